//! `move_file`: renames one file, never over another.

use countersign_store::change::ChangeKind;
use countersign_store::chat::Output;
use countersign_store::permission::Preview;
use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use crate::sandbox::Link;

#[derive(Deserialize)]
pub(super) struct Arguments {
    from: String,
    to: String,
}

pub(super) fn run(arguments: Arguments, desk: &Desk) -> Tried {
    let from = desk.terms.writable(&arguments.from, Link::Itself)?;
    let to = desk.terms.writable(&arguments.to, Link::Itself)?;
    let _pen = desk.take_the_pen()?;
    if from.metadata()?.is_dir() {
        return Err(Stop::Failed(format!(
            "{from} is a folder; move its files one by one, or use a command."
        )));
    }
    if arguments.to.ends_with('/') || to.metadata_if_any()?.is_some() {
        return Err(Stop::Failed(format!("{to} is taken or a folder; give the file's whole new path.")));
    }
    // A file that stays in the workspace is not lost, so only one that leaves it counts as deleted.
    let leaving = if to.is_scratch() { ChangeKind::Deleted } else { ChangeKind::Modified };
    let changes = [(&from, leaving), (&to, ChangeKind::Created)];
    if let Some(plea) = desk.terms.plea(&format!("Move {from} to {to}"), &changes) {
        return Err(plea.showing(Preview::Text(format!("{from} → {to}"))));
    }
    desk.change(&[&from, &to], || {
        rustix::fs::renameat(from.parent()?, from.name(), to.make_parent()?, to.name())
            .map_err(|error| to.failure(error))
    })?;
    for moved in [&from, &to] {
        desk.seen.forget(&desk.terms.reader, &moved.absolute());
    }
    Ok(Output::done(format!("Moved {from} to {to}.")))
}
