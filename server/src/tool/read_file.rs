//! `read_file`: a range of a text file's lines, numbered. People read files under the same path rules.

use std::io::Read;

use countersign_store::permission::Allowance;
use countersign_store::text::{count, unix_lines};
use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use super::page::{Page, clip};
use super::target::Target;
use super::text_file::TextFile;
use crate::sandbox::{Link, Place};

const USUAL_LINES: usize = 2000;
const START: u64 = 4096;
const LINE_LIMIT: usize = 16 * 1024;

#[derive(Deserialize)]
pub(super) struct Arguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub(super) fn run(Arguments { path, offset, limit }: Arguments, desk: &Desk) -> Tried {
    let target = Target::find(&desk.terms.place, &path, Link::Destination)?;
    let file = TextFile::load(&target)?;
    if target.is_secret() {
        desk.terms.need_leave(
            Allowance::Read(target.to_string()),
            format!("Read {target}: it may hold secrets"),
            format!("The model and everyone in this session would see {target}."),
        )?;
    }
    let text = unix_lines(&file.text);
    let (skipped, total) = (offset.unwrap_or(1).saturating_sub(1), text.lines().count());
    if skipped >= total.max(1) {
        return Err(Stop::Failed(format!("{target} has only {}; use a lower offset.", count(total, "line"))));
    }
    desk.seen.note(&desk.terms.reader, &target, Some(&file));
    let mut page = Page::of(limit.filter(|&limit| limit > 0).unwrap_or(USUAL_LINES));
    let lines = text.lines().zip(1_usize..).skip(skipped);
    let last =
        skipped + page.fill(lines.map(|(line, number)| format!("{number}\t{}", clip(line, LINE_LIMIT))));
    Ok(page.finish("The file is empty.", &format!("Line {last} of {total}. Go on with offset {}.", last + 1)))
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NotShown(String);

/// A whole file for a person, with LF line ends. Blocks.
pub fn show_file(place: &Place, path: &str) -> Result<String, NotShown> {
    public_text(place, path).map_err(|stop| match stop {
        Stop::Failed(text) | Stop::Refused(text) => NotShown(text),
        Stop::Asks(petition) => NotShown(petition.text),
    })
}

/// The first few lines of a file of any size. Blocks.
pub fn show_start(place: &Place, path: &str) -> Option<String> {
    let target = Target::find(place, path, Link::Destination).ok().filter(|target| !target.is_secret())?;
    let mut start = Vec::new();
    target.open().ok()?.take(START).read_to_end(&mut start).ok()?;
    Some(unix_lines(&encoding_rs::UTF_8.decode(&start).0))
}

/// The text of a file that anyone may read unasked.
pub(super) fn public_text(place: &Place, path: &str) -> Tried<String> {
    let target = Target::find(place, path, Link::Destination)?;
    if target.is_secret() {
        return Err(Stop::Refused(format!("{target} may hold secrets, so it is not shown.")));
    }
    Ok(unix_lines(&TextFile::load(&target)?.text))
}
