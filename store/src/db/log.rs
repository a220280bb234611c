//! Each session's event log, chained by SHA-256, and what is derived from it.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{ErrorCode, OptionalExtension, params};
use serde::Serialize;

use super::{AuditRecord, Error, Reader, Writer, link};
use crate::event::{Entry, Event, ReviewEvent, RunEvent, SessionEvent};
use crate::plan::Plan;
use crate::session::{Session, Summary};
use crate::{Refusal, RevisionNumber, Seq, SessionId, SessionName};

/// A session's state is saved once in this many entries.
const STATE_EVERY: u32 = 256;
/// A saved state is only a shortcut through the log, so another version's is ignored.
const STATE_VERSION: &str = env!("CARGO_PKG_VERSION");
/// About how much of a log its reader holds at once, however slowly they take it.
const PAGE_BYTES: u32 = 128 * 1024;

/// One revision in the library of plans.
#[derive(Clone, Debug, Serialize)]
pub struct SavedPlan {
    #[serde(skip)]
    pub id: SessionId,
    pub session: String,
    pub revision: RevisionNumber,
    #[serde(skip)]
    pub seq: Seq,
    pub at: Timestamp,
    pub hash: String,
    pub title: String,
    pub diagrams: usize,
}

impl Writer<'_> {
    pub fn create_session(
        &self,
        session: &Session,
        first: &Entry,
        key: Option<&str>,
    ) -> Result<SessionId, Error> {
        let sql = "INSERT INTO sessions (name) VALUES (?) RETURNING id";
        let id = self
            .0
            .0
            .query_row(sql, [session.name.as_str()], |row| row.get(0))
            .map_err(taken(&session.name))?;
        self.append(SessionId(id), session, std::slice::from_ref(first), key)?;
        Ok(SessionId(id))
    }

    /// Adds `entries`, after which the state is `session`. `key` is that of the person who caused them.
    /// Gives the summary that it stored.
    pub fn append(
        &self,
        id: SessionId,
        session: &Session,
        entries: &[Entry],
        key: Option<&str>,
    ) -> Result<Summary, Error> {
        let sql = self.0.0;
        let head = "SELECT hash FROM sessions WHERE id = ?";
        let mut hash: Vec<u8> = sql.prepare_cached(head)?.query_row([id.0], |row| row.get(0))?;
        for entry in entries {
            let json = serde_json::to_string(entry)?;
            hash = link(&hash, &json);
            let insert = "INSERT INTO events (session, seq, hash, entry) VALUES (?, ?, ?, ?)";
            sql.prepare_cached(insert)?.execute(params![id.0, entry.seq.0, hash, json])?;
            self.index_words(&session.workspace.path, entry)?;
            self.index(id, entry)?;
            if let Some(what) = entry.is_decision().then(|| entry.narrate()).flatten() {
                let (by, key) = (entry.by.clone(), entry.by.as_ref().and(key).map(str::to_owned));
                self.audit(&AuditRecord {
                    at: entry.at,
                    by,
                    key,
                    session: Some(session.name.clone()),
                    what,
                })?;
            }
        }
        let summary = session.summary();
        let update = "UPDATE sessions SET seq = ?, hash = ?, summary = ? WHERE id = ?";
        sql.prepare_cached(update)?.execute(params![
            session.seq.0,
            hash,
            serde_json::to_string(&summary)?,
            id.0
        ])?;
        if entries.iter().any(|entry| entry.seq.0.is_multiple_of(STATE_EVERY)) {
            let save = "REPLACE INTO states (session, version, state) VALUES (?, ?, ?)";
            sql.execute(save, params![id.0, STATE_VERSION, serde_json::to_string(session)?])?;
        }
        Ok(summary)
    }

    fn index(&self, id: SessionId, entry: &Entry) -> Result<(), Error> {
        let sql = self.0.0;
        match &entry.event {
            Event::Session(SessionEvent::Renamed { name }) => sql
                .execute("UPDATE sessions SET name = ? WHERE id = ?", params![name.as_str(), id.0])
                .map_err(taken(name))?,
            Event::Review(ReviewEvent::PlanProposed(proposal)) => {
                let (plan, at) = (&proposal.plan, entry.at.as_millisecond());
                let diagrams = u32::try_from(plan.diagrams.len()).unwrap_or(u32::MAX);
                let values =
                    params![id.0, proposal.revision.0, entry.seq.0, at, plan.hash, plan.title, diagrams];
                sql.execute("INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?)", values)?
            }
            Event::Run(RunEvent::RunStarted { revision }) => {
                sql.execute("INSERT INTO runs VALUES (?, ?)", [id.0, revision.0])?
            }
            _ => 0,
        };
        Ok(())
    }

    /// Its decisions stay in the audit trail.
    pub fn delete_session(&self, id: SessionId) -> Result<(), Error> {
        self.forget_words(id)?;
        self.0.0.execute("DELETE FROM sessions WHERE id = ?", [id.0])?;
        Ok(())
    }
}

fn taken(name: &SessionName) -> impl FnOnce(rusqlite::Error) -> Error {
    move |error| match error.sqlite_error_code() {
        Some(ErrorCode::ConstraintViolation) => {
            Refusal::failed(format!("a session called {name} already exists")).into()
        }
        _ => error.into(),
    }
}

impl Reader<'_> {
    pub fn summaries(&self) -> Result<Vec<(SessionId, Summary)>, Error> {
        let mut select = self.0.prepare("SELECT id, summary FROM sessions")?;
        let rows = select.query_and_then([], |row| {
            let id = SessionId(row.get(0)?);
            let summary = serde_json::from_str(&row.get::<_, String>(1)?);
            Ok((id, summary.or_else(|_| self.session(id).map(|session| session.summary()))?))
        })?;
        rows.collect()
    }

    /// The saved state, if there is one that this version reads, and then the rest of the log.
    pub fn session(&self, id: SessionId) -> Result<Session, Error> {
        let select = "SELECT state FROM states WHERE session = ? AND version = ?";
        let saved: Option<String> =
            self.0.query_row(select, params![id.0, STATE_VERSION], |row| row.get(0)).optional()?;
        self.replay(id, saved.and_then(|state| serde_json::from_str(&state).ok()))
    }

    pub(super) fn replay(&self, id: SessionId, mut state: Option<Session>) -> Result<Session, Error> {
        let from = state.as_ref().map_or(Seq(1), |session| session.seq.next());
        self.each_entry(id, from..Seq(u32::MAX), |entry| match &mut state {
            Some(session) => session.apply(&entry),
            None => state = Session::begin(&entry),
        })?;
        state.ok_or_else(|| Refusal::failed("the session has been deleted").into())
    }

    pub fn entries(&self, id: SessionId, range: Range<Seq>) -> Result<Vec<Entry>, Error> {
        let mut entries = Vec::new();
        self.each_entry(id, range, |entry| entries.push(entry))?;
        Ok(entries)
    }

    /// Cuts a stretch of a log into parts to read one at a time.
    pub fn pages(&self, id: SessionId, first: Seq, last: Seq) -> Result<Vec<Range<Seq>>, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT seq, octet_length(entry) FROM events WHERE session = ? AND seq BETWEEN ? AND ? ORDER BY seq",
        )?;
        let (mut pages, mut room) = (Vec::<Range<Seq>>::new(), 0_u32);
        for row in select.query_map([id.0, first.0, last.0], |row| Ok((Seq(row.get(0)?), row.get(1)?)))? {
            let (seq, bytes) = row?;
            match pages.last_mut().filter(|_| bytes <= room) {
                Some(page) => page.end = seq.next(),
                None => {
                    pages.push(seq..seq.next());
                    room = PAGE_BYTES;
                }
            }
            room = room.saturating_sub(bytes);
        }
        Ok(pages)
    }

    fn each_entry(&self, id: SessionId, range: Range<Seq>, mut take: impl FnMut(Entry)) -> Result<(), Error> {
        let select = "SELECT entry FROM events WHERE session = ? AND seq >= ? AND seq < ? ORDER BY seq";
        let mut select = self.0.prepare_cached(select)?;
        let mut rows = select.query([id.0, range.start.0, range.end.0])?;
        while let Some(row) = rows.next()? {
            take(serde_json::from_str(&row.get::<_, String>(0)?)?);
        }
        Ok(())
    }

    /// The plan proposed at `seq`, which is a revision's.
    pub fn plan(&self, id: SessionId, seq: Seq) -> Result<Arc<Plan>, Error> {
        match self.entries(id, seq..seq.next())?.pop().map(|entry| entry.event) {
            Some(Event::Review(ReviewEvent::PlanProposed(proposal))) => Ok(proposal.plan),
            _ => Err(Refusal::failed("that revision is missing from the log; run `audit verify`").into()),
        }
    }

    /// The revisions of one session or of all, newest first.
    pub fn saved_plans(&self, of: Option<SessionId>) -> Result<Vec<SavedPlan>, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT session, name, revision, revisions.seq, at, revisions.hash, title, diagrams
             FROM revisions JOIN sessions ON id = session
             WHERE session = ifnull(?, session) ORDER BY at DESC, revision DESC",
        )?;
        let rows = select.query_map([of.map(|id| id.0)], |row| {
            Ok(SavedPlan {
                id: SessionId(row.get(0)?),
                session: row.get(1)?,
                revision: RevisionNumber(row.get(2)?),
                seq: Seq(row.get(3)?),
                at: Timestamp::from_millisecond(row.get(4)?).unwrap_or_default(),
                hash: row.get(5)?,
                title: row.get(6)?,
                diagrams: row.get::<_, u8>(7)?.into(),
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
