//! Which files a checkpoint leaves out unless it is asked for them.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::{Disk, Found, folders_above};
use super::repository::Location;

/// Ignored in any project, unless its own rules say otherwise.
static CACHES: LazyLock<Arc<Ignores>> = LazyLock::new(|| {
    let names = "node_modules/\n__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n.venv/\n.tox/";
    Arc::new(Ignores { rules: parse(names), lead: String::new(), depth: 0, outer: None })
});

/// A folder with one of these in it was made by a tool.
pub(super) const CACHE_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Whether a path below `root` is in a cache or in build output, whatever the project's own rules say.
pub(super) fn is_in_cache(root: &Path, path: &str) -> bool {
    let is_marked = |folder| CACHE_MARKS.iter().any(|mark| root.join(folder).join(mark).exists());
    folders_above(path).any(|folder| CACHES.hide(folder, true) || is_marked(folder))
}

/// The rules of one ignore file, and those that it overrides.
pub(super) struct Ignores {
    rules: Gitignore,
    /// For a file above the working folder, the way down from it.
    lead: String,
    /// For a file within the working folder, the length of its folder's path.
    depth: usize,
    outer: Option<Arc<Ignores>>,
}

impl Ignores {
    /// The rules that hold before the working folder's own.
    pub fn above(repository: Option<&Location>) -> Arc<Self> {
        let mut ignores = CACHES.clone();
        let Some(at @ Location { root, prefix, .. }) = repository else { return ignores };
        let mut add = |folder: &Path, file: &str, lead: &str| {
            if let Ok(disk) = Disk::open(folder) {
                ignores = ignores.with(&disk, file, lead, 0);
            }
        };
        add(&at.main_git_folder(), "info/exclude", prefix);
        let mut folder = root.clone();
        let starts = [0].into_iter().chain(folders_above(prefix).map(|folder| folder.len() + 1));
        for (start, name) in starts.zip(prefix.split_terminator('/')) {
            add(&folder, ".gitignore", prefix.get(start..).unwrap_or_default());
            folder.push(name);
        }
        ignores
    }

    /// Adds the `.gitignore` of a folder, whose path is empty or ends in `/`.
    pub fn within(self: &Arc<Self>, disk: &Disk, folder: &str) -> Arc<Self> {
        self.with(disk, &format!("{folder}.gitignore"), "", folder.len())
    }

    fn with(self: &Arc<Self>, disk: &Disk, file: &str, lead: &str, depth: usize) -> Arc<Self> {
        let Found::File(content) = disk.read(file) else { return self.clone() };
        let rules = parse(String::from_utf8_lossy(&content.bytes).trim_start_matches('\u{feff}'));
        // Rules that ignore the whole working folder, as a home folder's `*`, were not written for it.
        if !lead.is_empty() && rules.matched_path_or_any_parents(lead.trim_end_matches('/'), true).is_ignore()
        {
            return self.clone();
        }
        Arc::new(Self { rules, lead: lead.to_owned(), depth, outer: Some(self.clone()) })
    }

    pub fn hide(&self, path: &str, is_folder: bool) -> bool {
        let seen_from_file = format!("{}{}", self.lead, path.get(self.depth..).unwrap_or(path));
        match self.rules.matched(seen_from_file, is_folder) {
            ignore::Match::None => self.outer.as_ref().is_some_and(|outer| outer.hide(path, is_folder)),
            decided => decided.is_ignore(),
        }
    }
}

/// Like git, passes over a line that makes no sense.
fn parse(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    text.lines().for_each(|line| _ = builder.add_line(None, line));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
