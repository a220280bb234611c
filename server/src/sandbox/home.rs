//! The home folder that a workspace's commands share, in place of the real one.
//!
//! Every tool keeps its cache below `~`, so a private `~` makes all caches private at once. Links
//! in it lead to the toolchains in the real home.

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};

use super::Place;
use super::reach::absolute;
use super::toolchains::Toolchains;

/// The real configuration may hold tokens. Any other that git finds outranks this one.
const GIT_CONFIG: &str =
    "[user]\nname = countersign\nemail = agent@countersign.invalid\n[safe]\ndirectory = *\n";

/// Makes a folder for the server's user alone, and gives its canonical path.
pub fn private_folder(path: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    path.canonicalize()
}

/// Adds what is missing. Commands write here, so whatever they put in the way stays, unfollowed.
pub fn furnish(place: &Place, toolchains: &Toolchains) -> io::Result<()> {
    let home = Dir::open_ambient_dir(&place.cache, cap_std::ambient_authority())?;
    let configured =
        [&place.settings.read, &place.settings.write].map(|paths| absolute(paths, place, toolchains));
    for target in configured.iter().flatten().chain(&toolchains.personal) {
        let name = toolchains.homes.iter().find_map(|real| target.strip_prefix(real).ok());
        if let Some(name) = name.filter(|_| !target.starts_with(&place.folder) && target.exists()) {
            _ = add(&home, name, || home.symlink_contents(target, name));
        }
    }
    let config = Path::new(".config/git/config");
    let create = || home.open_with(config, OpenOptions::new().write(true).create_new(true));
    _ = add(&home, config, || create()?.write_all(GIT_CONFIG.as_bytes()));
    Ok(())
}

fn add(home: &Dir, name: &Path, create: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    if home.symlink_metadata(name).is_ok() {
        return Ok(());
    }
    name.parent().map_or(Ok(()), |parent| home.create_dir_all(parent))?;
    create()
}
