//! Where a path leads once its symlinks are followed, and what it passes on the way.

use std::path::{Component, Path, PathBuf};
use std::{fs, io, iter};

use rustix::io::Errno;

const LINK_LIMIT: usize = 40;

/// What a symlink at the very end of a path stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Destination,
    Itself,
}

/// Like `canonicalize`, for paths and link destinations that do not exist yet too.
pub fn resolve(start: &Path, path: &Path, link: Link) -> io::Result<PathBuf> {
    walk(start, path, link, |_| {})
}

/// Where an absolute path leads, unless it passes a place at which a command could have put a link to anywhere.
pub fn resolve_avoiding(path: &Path, is_avoided: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let mut passes = false;
    let real = walk(Path::new(""), path, Link::Destination, |step| passes |= is_avoided(step));
    real.ok().filter(|_| !passes)
}

fn walk(start: &Path, path: &Path, link: Link, mut visit: impl FnMut(&Path)) -> io::Result<PathBuf> {
    let (mut real, mut rest, mut links) = (start.to_owned(), path.to_owned(), 0);
    loop {
        let mut components = rest.components();
        let Some(first) = components.next() else { return Ok(real) };
        let mut remaining = components.as_path().to_owned();
        match first {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Prefix(_) | Component::RootDir | Component::Normal(_) => real.push(first),
        }
        visit(&real);
        let stays = link == Link::Itself && remaining.as_os_str().is_empty();
        if !stays && let Ok(destination) = fs::read_link(&real) {
            links += 1;
            if links > LINK_LIMIT {
                return Err(Errno::LOOP.into());
            }
            real.pop();
            remaining = iter::once(destination.as_os_str()).chain(&remaining).collect();
        }
        rest = remaining;
    }
}
