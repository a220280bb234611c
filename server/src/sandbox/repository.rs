//! Why git fails in a workspace whose repository lies outside it.
//!
//! That repository stays closed by default, since its history shows all that is beside the workspace.

use std::path::Path;

use super::Place;
use super::reach::{Reach, is_within};

/// The cause and the setting, if git is going to fail.
pub fn why_closed(place: &Place, reach: &Reach) -> Option<String> {
    let mut folders = place.folder.ancestors().enumerate();
    let (depth, git) =
        folders.find_map(|(depth, top)| Some((depth, Some(top.join(".git")).filter(|git| git.exists())?)))?;
    if depth > 0 && !is_within(&git, &reach.read) {
        let top = vec![".."; depth].join("/");
        return Some(format!(
            "This workspace is a subfolder of its git repository, and the sandbox closes the rest, history \
             included; `changes` and `commit` still work. To let commands read all of it, an admin adds \
             \"{top}\" to `read` under [sandbox]."
        ));
    }
    is_elsewhere(&git, place).then(|| {
        "This workspace is a git worktree or submodule, whose history lies outside the sandbox. To let commands \
         read it, an admin adds the main repository's .git folder to `read` under [sandbox]."
            .into()
    })
}

/// A session's own worktree is given its repository.
fn is_elsewhere(git: &Path, place: &Place) -> bool {
    git.is_file() && place.also_read.is_empty()
}
