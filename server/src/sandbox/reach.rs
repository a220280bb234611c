//! The files that one command may read and write. All else is closed to it.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Bound::{Excluded, Unbounded};
use std::path::{Path, PathBuf};

use countersign_store::permission::Access;
use serde::{Deserialize, Serialize};

use super::Place;
use super::links::resolve_avoiding;
use super::toolchains::Toolchains;
use crate::config::expand_home;

/// Every path is canonical, and stands for all that lies below it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reach {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Folders whose names show, though not every file in them opens.
    pub list: Vec<PathBuf>,
    /// A writable workspace's `.git`, which only a mount can keep read-only.
    pub frozen_git: Option<PathBuf>,
    /// Hidden files in a writable workspace, which only a mount can cover.
    pub masked: Vec<PathBuf>,
}

impl Reach {
    pub fn of(place: &Place, access: Access, toolchains: &Toolchains) -> Self {
        let hidden = canonical(&place.hidden);
        let closed = Closed { credentials: canonical(&toolchains.credentials), hidden };
        let configured = |paths| closed.outside_hidden(place, &absolute(paths, place, toolchains));
        let mut readable = configured(&place.settings.read);
        let mut writable = configured(&place.settings.write);
        let installed = closed.outside_hidden(place, toolchains.shared.iter().chain(&toolchains.personal));
        readable.extend(installed.into_iter().filter(|path| !is_within(path, &closed.credentials)));
        readable.extend(canonical(&place.also_read));

        let mut reach = Self::default();
        match access {
            Access::Read => {
                readable.append(&mut writable);
                readable.extend([place.folder.clone(), place.cache.clone()]);
            }
            Access::Write => reach.open_workspace(place, &closed, toolchains),
        }
        reach.write.push(place.scratch.clone());
        for path in readable {
            closed.grant_around(path, &mut reach.read, &mut reach.list);
        }
        for path in writable {
            closed.grant_around(path, &mut reach.write, &mut reach.list);
        }
        // A folder is mounted before those in it.
        reach.write.sort();
        reach
    }

    fn open_workspace(&mut self, place: &Place, closed: &Closed, toolchains: &Toolchains) {
        self.write.extend([place.folder.clone(), place.cache.clone()]);
        let git = place.folder.join(".git");
        let in_workspace = entries_below(&place.folder, &closed.hidden).filter(|path| path.is_file());
        self.masked = in_workspace.filter(|path| !is_tracked(&place.folder, path)).cloned().collect();
        let thawed = absolute(&place.settings.write, place, toolchains).contains(&git);
        self.frozen_git = Some(git).filter(|git| !thawed && git.exists() && !git.is_symlink());
    }
}

/// Covering a tracked file would break `git diff` and hide nothing, since git has a copy.
fn is_tracked(folder: &Path, file: &Path) -> bool {
    let index = Some(folder.join(".git/index")).filter(|index| index.is_file());
    let index = index.and_then(|index| fs::read(index).ok()).unwrap_or_default();
    // An entry ends with its name's length, then the name.
    let name = file.strip_prefix(folder).unwrap_or(file).as_os_str().as_encoded_bytes();
    let ending = [&[name.len() as u8], name, &[0]].concat();
    index.windows(ending.len()).any(|window| window == ending)
}

/// The paths of a setting, made absolute.
pub fn absolute(paths: &[PathBuf], place: &Place, toolchains: &Toolchains) -> Vec<PathBuf> {
    let home = toolchains.homes.first().map(PathBuf::as_path);
    paths.iter().map(|path| from_folder(&place.folder, &expand_home(path, home))).collect()
}

/// Takes leading `..` off the folder, so that the result starts with it only if it passes through it.
fn from_folder(folder: &Path, path: &Path) -> PathBuf {
    match (folder.parent(), path.strip_prefix("..")) {
        (Some(parent), Ok(rest)) => from_folder(parent, rest),
        _ => folder.join(path),
    }
}

/// What a grant of a folder above does not open. A credential opens when a setting names it.
struct Closed {
    hidden: BTreeSet<PathBuf>,
    credentials: BTreeSet<PathBuf>,
}

impl Closed {
    /// A path that passes through any workspace is left out: a command could have made it a link to anywhere.
    fn outside_hidden<'a>(
        &self,
        place: &Place,
        paths: impl IntoIterator<Item = &'a PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let is_avoided = |step: &Path| step.starts_with(&place.folder) || is_within(step, &self.hidden);
        let real = paths.into_iter().filter_map(|path| resolve_avoiding(path, is_avoided));
        real.filter(|path| path.exists()).collect()
    }

    /// Landlock can only allow, so a folder with something closed in it is granted entry by entry.
    fn grant_around(&self, path: PathBuf, granted: &mut Vec<PathBuf>, listed: &mut Vec<PathBuf>) {
        let below = entries_below(&path, &self.hidden).chain(entries_below(&path, &self.credentials));
        let below: Vec<&PathBuf> = below.collect();
        if below.is_empty() {
            return granted.push(path);
        }
        for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
            let (child, is_link) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            if !is_link && child.to_str().is_some() && !below.contains(&&child) {
                self.grant_around(child, granted, listed);
            }
        }
        if !entries_below(&path, &self.hidden).any(|hidden| hidden.is_dir()) {
            listed.push(path);
        }
    }
}

/// In order, what lies below a folder comes right after it.
fn entries_below<'a>(folder: &'a Path, paths: &'a BTreeSet<PathBuf>) -> impl Iterator<Item = &'a PathBuf> {
    paths.range::<Path, _>((Excluded(folder), Unbounded)).take_while(move |path| path.starts_with(folder))
}

/// Those that exist, with their links resolved.
pub fn canonical<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect()
}

pub fn is_within<'a>(path: &Path, folders: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    folders.into_iter().any(|folder| path.starts_with(folder))
}
