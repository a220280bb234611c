//! `list_dir`: the names in one folder.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{Dir, FileType};
use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use super::page::Page;
use super::target::Target;
use crate::sandbox::Link;

const ENTRY_LIMIT: usize = 1000;

#[derive(Deserialize)]
pub(super) struct Arguments {
    path: Option<String>,
}

pub(super) fn run(Arguments { path }: Arguments, desk: &Desk) -> Tried {
    let target = Target::find(&desk.terms.place, &path.unwrap_or_default(), Link::Destination)?;
    if !target.metadata()?.is_dir() {
        return Err(Stop::Failed(format!("{target} is not a folder; use read_file.")));
    }
    let (folder, hidden) = (target.absolute(), target.hidden(&desk.terms.place));
    let mut names = Vec::new();
    for entry in Dir::new(target.open()?).map_err(|error| target.failure(error))? {
        let entry = entry.map_err(|error| target.failure(error))?;
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        if name != "." && name != ".." && !hidden.covers(&folder.join(name)) {
            names.push(format!("{}{}", name.display(), sign(entry.file_type())));
        }
    }
    names.sort_unstable();
    let cut = format!("{} entries in all; use glob to find the others.", names.len());
    let mut page = Page::of(ENTRY_LIMIT);
    page.fill(names);
    Ok(page.finish("The folder is empty.", &cut))
}

fn sign(kind: FileType) -> &'static str {
    match kind {
        FileType::Directory => "/",
        FileType::Symlink => "@",
        _ => "",
    }
}
