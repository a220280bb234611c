//! Git's hooks and configuration, put back after a command that no mount kept from them.
//!
//! They decide what runs, outside any sandbox, the next time that a person uses git there.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use cap_std::fs::{Dir, Permissions, PermissionsExt};
use serde::{Deserialize, Serialize};

const CONTROLS: [&str; 4] = ["config", "config.worktree", "commondir", "hooks"];

/// What is set aside gets this ending, under which git ignores it: it may be a person's work.
const REJECTED: &str = "rejected";

/// Commands that overlap share one baseline, or the second would take the first one's changes for good.
#[derive(Debug, Default)]
pub struct Baselines(Mutex<HashMap<PathBuf, Weak<GitControls>>>);

impl Baselines {
    pub fn of(&self, folder: &Path) -> io::Result<Arc<GitControls>> {
        let mut in_use = crate::lock(&self.0);
        in_use.retain(|_, baseline| baseline.strong_count() > 0);
        if let Some(baseline) = in_use.get(folder).and_then(Weak::upgrade) {
            return Ok(baseline);
        }
        let baseline = Arc::new(GitControls::read(folder)?);
        in_use.insert(folder.to_owned(), Arc::downgrade(&baseline));
        Ok(baseline)
    }
}

/// Paths start at the workspace.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct GitControls {
    /// `.git`, and its submodules' folders.
    repositories: Vec<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
enum Entry {
    Folder { mode: u32 },
    File { mode: u32, content: Vec<u8> },
    Link(PathBuf),
}

impl GitControls {
    fn read(folder: &Path) -> io::Result<Self> {
        let workspace = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
        let mut controls = Self::default();
        let mut unvisited = vec![PathBuf::from(".git")];
        while let Some(path) = unvisited.pop() {
            if path == Path::new(".git") || workspace.is_file(path.join("HEAD")) {
                let own = [path.clone()].into_iter().chain(controls_in(&workspace, &path));
                controls
                    .entries
                    .extend(own.filter_map(|path| Some((path.clone(), Entry::read(&workspace, &path)?))));
                unvisited.push(path.join("modules"));
                controls.repositories.push(path);
            } else {
                unvisited.extend(children(&workspace, &path));
            }
        }
        // A repository that the command itself creates has nothing to go back to.
        controls.repositories.retain(|repository| controls.entries.contains_key(repository));
        Ok(controls)
    }

    /// Gives a line for each path that had changed.
    pub fn put_back(&self, folder: &Path) -> io::Result<Vec<String>> {
        let workspace = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
        let mut changed = Vec::new();
        let mut note = |path: &Path, undone: io::Result<()>| match undone {
            Ok(()) => changed.push(path.display().to_string()),
            Err(error) => changed.push(format!("{} (which failed: {error})", path.display())),
        };
        for (path, entry) in self.entries.iter().filter(|(path, entry)| !entry.is_at(&workspace, path)) {
            note(path, entry.write(&workspace, path));
        }
        let present = self.repositories.iter().flat_map(|repository| controls_in(&workspace, repository));
        for path in present.filter(|path| !self.entries.contains_key(path)) {
            if workspace.symlink_metadata(&path).is_ok() {
                note(&path, set_aside(&workspace, &path));
            }
        }
        Ok(changed)
    }
}

impl Entry {
    fn read(workspace: &Dir, path: &Path) -> Option<Self> {
        let found = workspace.symlink_metadata(path).ok()?;
        let mode = found.permissions().mode();
        match found.file_type() {
            kind if kind.is_dir() => Some(Self::Folder { mode }),
            kind if kind.is_file() => Some(Self::File { mode, content: workspace.read(path).ok()? }),
            _ => workspace.read_link_contents(path).ok().map(Self::Link),
        }
    }

    fn is_at(&self, workspace: &Dir, path: &Path) -> bool {
        let Ok(found) = workspace.symlink_metadata(path) else { return false };
        // A mode includes the kind of file.
        let has = |mode: &u32| found.permissions().mode() == *mode;
        match self {
            Self::Folder { mode } => has(mode),
            Self::File { mode, content } => {
                has(mode)
                    && found.len() == content.len() as u64
                    && workspace.read(path).is_ok_and(|now| now == *content)
            }
            Self::Link(target) => workspace.read_link_contents(path).is_ok_and(|now| now == *target),
        }
    }

    fn write(&self, workspace: &Dir, path: &Path) -> io::Result<()> {
        let set_mode = |mode: &u32| workspace.set_permissions(path, Permissions::from_mode(*mode));
        match (self, workspace.symlink_metadata(path)) {
            (Self::Folder { mode }, Ok(found)) if found.is_dir() => return set_mode(mode),
            (_, Ok(_)) => set_aside(workspace, path)?,
            (_, Err(_)) => {}
        }
        match self {
            Self::Folder { mode } => workspace.create_dir(path).and_then(|()| set_mode(mode)),
            Self::File { mode, content } => workspace.write(path, content).and_then(|()| set_mode(mode)),
            Self::Link(target) => workspace.symlink_contents(target, path),
        }
    }
}

/// The paths that steer a repository, whether or not they exist.
fn controls_in(workspace: &Dir, repository: &Path) -> Vec<PathBuf> {
    let mut hooks = children(workspace, &repository.join("hooks"));
    hooks.retain(|hook| !hook.extension().is_some_and(|ending| ending == "sample" || ending == REJECTED));
    CONTROLS.iter().map(|name| repository.join(name)).chain(hooks).collect()
}

/// None for a link to a folder.
fn children(workspace: &Dir, folder: &Path) -> Vec<PathBuf> {
    let real = workspace.symlink_metadata(folder).ok().filter(|found| found.is_dir());
    let entries = real.and_then(|_| workspace.read_dir(folder).ok()).into_iter().flatten().flatten();
    entries.map(|entry| folder.join(entry.file_name())).collect()
}

fn set_aside(workspace: &Dir, path: &Path) -> io::Result<()> {
    let aside = path.with_added_extension(format!("{:08x}.{REJECTED}", rand::random::<u32>()));
    workspace.rename(path, workspace, aside)
}
