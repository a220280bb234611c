//! `write_file`: makes a file, or replaces all of its text.

use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use super::text_file::{line_ends, with_line_ends_of};
use crate::sandbox::Link;

#[derive(Deserialize)]
pub(super) struct Arguments {
    path: String,
    content: String,
}

pub(super) fn run(Arguments { path, content }: Arguments, desk: &Desk) -> Tried {
    let target = desk.terms.writable(&path, Link::Destination)?;
    if path.ends_with('/') {
        return Err(Stop::Failed(format!(
            "{path} names a folder. Write a file in it; folders are made as needed."
        )));
    }
    desk.rewrite(&target, |old| match old {
        // A model is shown no carriage returns, so it sends some only on purpose.
        Some(old) if !content.contains('\r') => {
            Ok(with_line_ends_of(old, &content, line_ends(old).next().unwrap_or("\n")))
        }
        _ => Ok(content),
    })
}
