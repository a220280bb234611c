//! Full-text search over what people and the agent wrote. The index holds words only; the log has the text.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use super::{Error, Reader, Writer, link};
use crate::event::{Entry, Event, QuestionEvent, ReviewEvent, RunEvent, SessionEvent, TurnEvent};
use crate::text::fold_case;
use crate::word::display_as_word;
use crate::{Refusal, Seq, SessionId, UserName};

const MOST_WORDS: usize = 64;
/// How much of the text a snippet shows before and after the start of the match, in bytes.
const AROUND: (usize, usize) = (30, 90);

#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    pub session: String,
    pub seq: Seq,
    pub at: Timestamp,
    pub by: Option<UserName>,
    pub kind: HitKind,
    pub snippet: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HitKind {
    Prompt,
    Reply,
    Chat,
    Plan,
    Comment,
    Answer,
}

display_as_word!(HitKind);

impl Writer<'_> {
    /// Indexes the entry that was inserted last.
    pub(super) fn index_words(&self, workspace: &Path, entry: &Entry) -> Result<(), Error> {
        if let Some((_, text)) = searchable(&entry.event) {
            let insert = "INSERT INTO words (rowid, text, workspace) VALUES (last_insert_rowid(), ?, ?)";
            self.0.0.prepare_cached(insert)?.execute([spaced(&text), token(workspace)])?;
        }
        Ok(())
    }

    pub(super) fn forget_words(&self, id: SessionId) -> Result<(), Error> {
        let delete = "DELETE FROM words WHERE rowid IN (SELECT id FROM events WHERE session = ?)";
        self.0.0.execute(delete, [id.0])?;
        Ok(())
    }
}

impl Reader<'_> {
    /// The latest entries in these workspaces that have every word of `text`.
    pub fn search(&self, text: &str, workspaces: &[PathBuf], limit: u32) -> Result<Vec<Hit>, Error> {
        let words = || text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        need_few_words(text)?;
        if words().next().is_none() || workspaces.is_empty() {
            return Ok(Vec::new());
        }
        // The index narrows to the workspaces, so hidden matches cost nothing.
        let phrases: Vec<String> = text.split_whitespace().map(phrase).collect();
        let places: Vec<String> = workspaces.iter().map(|path| token(path)).collect();
        let query = format!("text : ({}) AND workspace : ({})", phrases.join(" "), places.join(" OR "));
        let mut select = self.0.prepare_cached(
            "SELECT name, entry FROM (SELECT rowid AS hit FROM words(?) ORDER BY rowid DESC LIMIT ?)
             JOIN events ON events.id = hit JOIN sessions ON sessions.id = session ORDER BY hit DESC",
        )?;
        let hits = select.query_and_then(params![query, limit], |row| {
            let Entry { seq, at, by, event } = serde_json::from_str(&row.get::<_, String>(1)?)?;
            let session = row.get(0)?;
            let hit = |(kind, text): (_, Cow<'_, str>)| Hit {
                session,
                seq,
                at,
                by,
                kind,
                snippet: snippet(&text, words()),
            };
            Ok(searchable(&event).map(hit))
        })?;
        hits.filter_map(Result::transpose).collect()
    }

    /// Where one session has `text` as a phrase, up to `last`, the latest first.
    pub fn places_of(&self, text: &str, id: SessionId, last: Seq, limit: u32) -> Result<Vec<Seq>, Error> {
        need_few_words(text)?;
        let mut select = self.0.prepare_cached(
            "SELECT seq FROM words(?1) CROSS JOIN events ON events.id = words.rowid
             WHERE session = ?2
               AND words.rowid >= (SELECT id FROM events WHERE session = ?2 AND seq = 1)
               AND words.rowid <= (SELECT id FROM events WHERE session = ?2 AND seq = ?3)
             ORDER BY words.rowid DESC LIMIT ?4",
        )?;
        let query = format!("text : {}", phrase(text));
        let places = select.query_map(params![query, id.0, last.0, limit], |row| row.get(0).map(Seq))?;
        Ok(places.collect::<Result<_, _>>()?)
    }
}

fn need_few_words(text: &str) -> Result<(), Refusal> {
    let words = spaced(text).split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    if words > MOST_WORDS {
        return Err(Refusal::failed(format!("a search has at most {MOST_WORDS} words")));
    }
    Ok(())
}

/// In quotes nothing is syntax.
fn phrase(text: &str) -> String {
    format!("\"{}\"", spaced(text).replace('"', " "))
}

fn searchable(event: &Event) -> Option<(HitKind, Cow<'_, str>)> {
    let (kind, text): (_, Cow<'_, str>) = match event {
        Event::Session(SessionEvent::Said { text }) => (HitKind::Chat, text.into()),
        Event::Turn(TurnEvent::Prompted { text, .. } | TurnEvent::Discussed { text })
        | Event::Run(RunEvent::RunNoted { text, .. }) => (HitKind::Prompt, text.into()),
        Event::Turn(TurnEvent::Replied { reply, .. }) => (HitKind::Reply, reply.text().into()),
        Event::Review(ReviewEvent::PlanProposed(proposal)) => (HitKind::Plan, (&*proposal.plan.text).into()),
        Event::Review(ReviewEvent::Commented { comment }) => (HitKind::Comment, (&*comment.text).into()),
        Event::Review(ReviewEvent::ContextAdded { text, .. }) => (HitKind::Comment, text.into()),
        Event::Review(ReviewEvent::ApprovalGiven { approval, .. }) => {
            (HitKind::Comment, approval.note.as_deref()?.into())
        }
        Event::Question(QuestionEvent::Answered { text, .. }) => (HitKind::Answer, text.into()),
        _ => return None,
    };
    (!text.is_empty()).then_some((kind, text))
}

/// A workspace as one word. Digits, since the index would take the ending off letters.
fn token(workspace: &Path) -> String {
    link(&[], &workspace.to_string_lossy()).iter().take(8).map(|byte| format!("{byte:03}")).collect()
}

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => spaced.extend([' ', character, ' ']),
            '\0' => spaced.push(' '),
            _ => spaced.push(character),
        }
    }
    spaced
}

/// One line around the longest of the words. The index ignores endings, so the start of the word will do.
fn snippet<'a>(text: &str, words: impl Iterator<Item = &'a str>) -> String {
    let (folded, word) =
        (fold_case(text), fold_case(words.max_by_key(|word| word.len()).unwrap_or_default()));
    let mut starts = (1..=word.len().min(AROUND.1)).rev().filter_map(|length| word.get(..length));
    let at = starts.find_map(|start| folded.find(start)).unwrap_or(0);
    let from = text.floor_char_boundary(at.saturating_sub(AROUND.0));
    let to = text.ceil_char_boundary(at + AROUND.1);
    let cut = |is_cut| if is_cut { "…" } else { "" };
    let line = text.get(from..to).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{}{line}{}", cut(from > 0), cut(to < text.len()))
}
