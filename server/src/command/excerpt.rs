//! As much of a transcript as `/find` opens: its end, and the messages before that which have the words.

use std::ops::Range;

use countersign_store::db::{self, Reader};
use countersign_store::{Refusal, Seq, SessionId};

use super::history::told;
use crate::hub::Hub;
use crate::session::LiveSession;

/// The end is read no further back than either of these, whatever little of it there is to show.
const LATEST_ENTRIES: u32 = 10_000;
const LATEST_PAGES: usize = 64;
const EARLIER_MATCHES: u32 = 200;
/// The end and the matches each stop growing at this many bytes.
const PART: usize = 512 * 1024;

const TOP: &str = "── This session is long. Down to the next such line are only messages with these words; \
    `session log` over ssh has everything. ──";
const SEAM: &str = "── From here on, everything is shown. ──";

pub async fn excerpt(hub: &Hub, live: &LiveSession, words: String) -> Result<String, Refusal> {
    let (id, last) = (live.id, live.session().seq);
    let read = hub.store.read(move |db| {
        let (mut lines, left_out) = latest(db, id, last)?;
        if left_out > Seq(0) {
            lines.push(SEAM.to_owned());
            lines.extend(earlier(db, id, left_out, &words)?);
            lines.push(TOP.to_owned());
        }
        lines.reverse();
        Ok(lines.join("\n"))
    });
    Ok(read.await?)
}

/// The latest first, and the last entry that is left out.
fn latest(db: &Reader<'_>, id: SessionId, last: Seq) -> Result<(Vec<String>, Seq), db::Error> {
    let pages = db.pages(id, Seq(last.0.saturating_sub(LATEST_ENTRIES)), last)?;
    let (mut part, mut left_out) = (Part::default(), last);
    for page in pages.into_iter().rev().take(LATEST_PAGES) {
        left_out = Seq(page.start.0.saturating_sub(1));
        if !part.add(db, id, page)? {
            break;
        }
    }
    Ok((part.lines, left_out))
}

/// The latest first.
fn earlier(db: &Reader<'_>, id: SessionId, last: Seq, words: &str) -> Result<Vec<String>, db::Error> {
    let mut part = Part::default();
    for seq in db.places_of(words, id, last, EARLIER_MATCHES)? {
        if !part.add(db, id, seq..seq.next())? {
            break;
        }
    }
    Ok(part.lines)
}

#[derive(Default)]
struct Part {
    lines: Vec<String>,
    bytes: usize,
}

impl Part {
    /// Says whether there is room for more.
    fn add(&mut self, db: &Reader<'_>, id: SessionId, range: Range<Seq>) -> Result<bool, db::Error> {
        for line in db.entries(id, range)?.iter().rev().filter_map(told) {
            self.bytes += line.len();
            self.lines.push(line);
        }
        Ok(self.bytes < PART)
    }
}
