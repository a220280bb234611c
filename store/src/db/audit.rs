//! The audit trail: who did what, with which key, in one chain for the whole server.

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::{Error, Reader, Writer, link};
use crate::{Actor, Refusal, SessionName, UserName};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditRecord {
    pub at: Timestamp,
    pub by: Option<UserName>,
    /// The fingerprint of the key that they came in with.
    pub key: Option<String>,
    pub session: Option<SessionName>,
    pub what: String,
}

impl AuditRecord {
    pub fn now(actor: &Actor, what: impl Into<String>) -> Self {
        Self {
            at: Timestamp::now(),
            by: Some(actor.name.clone()),
            key: actor.key.clone(),
            session: None,
            what: what.into(),
        }
    }
}

impl Writer<'_> {
    pub fn audit(&self, record: &AuditRecord) -> Result<(), Error> {
        let (sql, json) = (self.0.0, serde_json::to_string(record)?);
        let head = "SELECT hash FROM audit ORDER BY id DESC LIMIT 1";
        let previous: Option<Vec<u8>> =
            sql.prepare_cached(head)?.query_row([], |row| row.get(0)).optional()?;
        let hash = link(&previous.unwrap_or_default(), &json);
        sql.prepare_cached("INSERT INTO audit (hash, record) VALUES (?, ?)")?.execute(params![hash, json])?;
        Ok(())
    }
}

impl Reader<'_> {
    /// The latest `limit` records, oldest first.
    pub fn audit_trail(&self, limit: u32) -> Result<Vec<AuditRecord>, Error> {
        let select = "SELECT record FROM (SELECT id, record FROM audit ORDER BY id DESC LIMIT ?) ORDER BY id";
        let mut select = self.0.prepare_cached(select)?;
        let rows =
            select.query_and_then([limit], |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))?;
        rows.collect()
    }

    /// Walks every hash chain, and counts its links. Refuses with the first that does not hold.
    pub fn verify(&self) -> Result<u64, Error> {
        let broken =
            |place: String| Error::from(Refusal::failed(format!("{place} does not match its hash chain")));
        let mut select = self.0.prepare("SELECT id, hash, record FROM audit ORDER BY id")?;
        let (mut links, _) = walk(select.query([])?, |id| broken(format!("audit record {id}")))?;
        let written = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'audit'";
        if u64::from(self.0.query_row(written, [], |row| row.get::<_, u32>(0))?) != links {
            return Err(broken(format!("audit record {}, which is missing,", links + 1)));
        }
        let mut select =
            self.0.prepare("SELECT seq, hash, entry FROM events WHERE session = ? ORDER BY seq")?;
        let mut sessions = self.0.prepare("SELECT id, name, hash FROM sessions ORDER BY id")?;
        for session in sessions.query_map([], |row| <(u32, String, Vec<u8>)>::try_from(row))? {
            let (id, name, head) = session?;
            let (length, last) =
                walk(select.query([id])?, |seq| broken(format!("event {seq} of session {name}")))?;
            if last != head {
                return Err(broken(format!("event {} of session {name}, which is missing,", length + 1)));
            }
            links += length;
        }
        Ok(links)
    }
}

/// Follows rows of number, hash and text. Gives their count and the last hash.
fn walk(mut rows: rusqlite::Rows<'_>, broken: impl Fn(u64) -> Error) -> Result<(u64, Vec<u8>), Error> {
    let (mut length, mut hash) = (0, Vec::new());
    while let Some(row) = rows.next()? {
        let (number, stored, text) = <(u32, Vec<u8>, String)>::try_from(row)?;
        (length, hash) = (length + 1, link(&hash, &text));
        if stored != hash || u64::from(number) != length {
            return Err(broken(length));
        }
    }
    Ok((length, hash))
}
