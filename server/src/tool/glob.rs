//! `glob`: the files whose paths match a pattern.

use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::Desk;
use super::gate::Tried;
use super::page::Page;
use super::target::Target;
use super::walk::Walk;
use crate::sandbox::Place;

const FILE_LIMIT: usize = 500;

#[derive(Deserialize)]
pub(super) struct Arguments {
    pattern: String,
    path: Option<String>,
}

pub(super) fn run(Arguments { pattern, path }: Arguments, desk: &Desk) -> Tried {
    let files =
        Walk::new(&desk.terms.place, path.as_deref(), Some(&pattern))?.files(&desk.abandoned, || |_| true)?;
    let mut page = Page::of(FILE_LIMIT);
    page.fill(files.iter().map(Target::to_string));
    Ok(page.finish("No files match.", &format!("{} files match in all; narrow the pattern.", files.len())))
}

/// The workspace's files for completion, the least deep first. Blocks.
pub fn list_files(place: &Place, limit: usize) -> Vec<String> {
    let files =
        Walk::new(place, None, None).and_then(|walk| walk.files(&CancellationToken::new(), || |_| true));
    let mut paths: Vec<String> = files.iter().flatten().map(Target::to_string).collect();
    paths.sort_by_cached_key(|path| path.matches('/').count());
    paths.truncate(limit);
    paths
}
