//! Why git fails in a workspace whose repository lies outside it.
//!
//! That repository stays closed by default, since its history shows all that is beside the workspace.

use std::path::Path;

use super::Place;
use super::reach::{Reach, is_within};

/// The cause and the setting, should git find no repository.
pub fn why_closed(place: &Place, reach: &Reach) -> Option<String> {
    let mut candidates = place.folder.ancestors().map(|top| top.join(".git")).enumerate();
    let (depth, git) = candidates.find(|(_, git)| git.exists())?;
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
