//! `grep`: the lines that match a regular expression, in the same order every time.
//!
//! All threads first look for the files that match at all. Only those that fit the result are read for lines.

use std::io;

use countersign_store::text::count;
use grep_regex::RegexMatcherBuilder;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use super::page::{Page, clip};
use super::walk::Walk;

const LINE_LIMIT: usize = 300;
const LINE_WIDTH: usize = 500;
const CONTEXT_LIMIT: usize = 20;
const MEMORY_LIMIT: usize = 64 << 20;

#[derive(Deserialize)]
pub(super) struct Arguments {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    context: Option<usize>,
    files_only: Option<bool>,
}

pub(super) fn run(Arguments { pattern, path, glob, context, files_only }: Arguments, desk: &Desk) -> Tried {
    let walk = Walk::new(&desk.terms.place, path.as_deref(), glob.as_deref())?;
    let matcher =
        RegexMatcherBuilder::new().multi_line(true).crlf(true).line_terminator(Some(b'\n')).build(&pattern);
    let matcher = matcher.map_err(|error| Stop::Failed(format!("Bad regular expression: {error}")))?;
    let mut searchers = SearcherBuilder::new();
    searchers.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(MEMORY_LIMIT));

    let files = walk.files(&desk.abandoned, || {
        let (matcher, mut searcher) = (matcher.clone(), searchers.clone().line_number(false).build());
        move |path| {
            let mut found = Found(false);
            searcher.search_path(&matcher, path, &mut found).is_ok() && found.0
        }
    })?;

    let context = context.unwrap_or(0).min(CONTEXT_LIMIT);
    let mut searcher = searchers.before_context(context).after_context(context).build();
    let mut page = Page::of(LINE_LIMIT);
    for file in &files {
        let path = file.to_string();
        if files_only == Some(true) {
            page.add(&path);
        } else if let Ok(opened) = file.open() {
            // A file that has gone or cannot be read to its end should not cost the matches in all the others.
            _ = searcher.search_file(&matcher, &opened, Lines { path: &path, page: &mut page });
        }
        if page.is_full() {
            break;
        }
    }
    Ok(page.finish(
        "No matches.",
        &format!("There is more, in {} in all; narrow the search.", count(files.len(), "file")),
    ))
}

struct Found(bool);

impl Sink for Found {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch<'_>) -> io::Result<bool> {
        self.0 = true;
        Ok(false)
    }
}

struct Lines<'a> {
    path: &'a str,
    page: &'a mut Page,
}

impl Lines<'_> {
    fn add(&mut self, sign: char, number: Option<u64>, line: &[u8]) -> io::Result<bool> {
        let line = clip(String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']), LINE_WIDTH);
        Ok(self.page.add(&format!("{}{sign}{}{sign}{line}", self.path, number.unwrap_or_default())))
    }
}

impl Sink for Lines<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch<'_>) -> io::Result<bool> {
        self.add(':', line.line_number(), line.bytes())
    }

    fn context(&mut self, _: &Searcher, line: &SinkContext<'_>) -> io::Result<bool> {
        self.add('-', line.line_number(), line.bytes())
    }
}
