//! `delete_file`: removes one file, symlink or empty folder.

use countersign_store::change::ChangeKind;
use countersign_store::chat::Output;
use countersign_store::permission::Preview;
use rustix::fs::AtFlags;
use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use super::rewrite::{changed, diff};
use super::text_file::TextFile;
use crate::sandbox::Link;

#[derive(Deserialize)]
pub(super) struct Arguments {
    path: String,
}

pub(super) fn run(Arguments { path }: Arguments, desk: &Desk) -> Tried {
    let target = desk.terms.writable(&path, Link::Itself)?;
    let reader = &desk.terms.reader;
    let _pen = desk.take_the_pen()?;
    let is_folder = target.metadata()?.is_dir();
    if is_folder && target.absolute().read_dir().map_err(|error| target.failure(error))?.next().is_some() {
        return Err(Stop::Failed(format!(
            "{target} is a folder with files; delete them first, or use a command."
        )));
    }
    let file = TextFile::load(&target).ok();
    if let Some(file) = &file {
        desk.seen.check(reader, &target, file)?;
    }
    let lost = file.as_ref().map(|file| diff(&target, &file.text, "")).filter(|lost| !lost.is_empty());
    if let Some(plea) = desk.terms.plea(&format!("Delete {target}"), &[(&target, ChangeKind::Deleted)]) {
        // The answer is to this text, so it must not apply to a file that changes meanwhile.
        if file.is_some() {
            desk.seen.note(reader, &target, file.as_ref());
        }
        return Err(plea.showing(lost.map_or_else(|| Preview::Text(target.to_string()), Preview::Diff)));
    }
    let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
    desk.change(&[&target], || {
        rustix::fs::unlinkat(target.parent()?, target.name(), flags).map_err(|error| target.failure(error))
    })?;
    desk.seen.forget(reader, &target.absolute());
    let text = format!("Deleted {target}.");
    Ok(match lost {
        Some(lost) => changed(text, &lost),
        None => Output::done(text),
    })
}
