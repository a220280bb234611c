//! How far each person has read in each session.

use rusqlite::{OptionalExtension, params};

use super::{Error, Reader, Writer};
use crate::{RevisionNumber, Seq, SessionId, UserName};

/// Zero where they have read nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub seq: Seq,
    /// The last revision that they opened.
    pub revision: RevisionNumber,
}

impl Writer<'_> {
    /// A bookmark only moves forward, whichever of a person's connections reports last.
    pub fn move_bookmark(&self, id: SessionId, person: &UserName, to: Bookmark) -> Result<(), Error> {
        self.0.0.execute(
            "INSERT INTO bookmarks SELECT id, ?2, ?3, ?4 FROM sessions WHERE id = ?1
             ON CONFLICT DO UPDATE SET seq = max(seq, ?3), revision = max(revision, ?4)",
            params![id.0, person.as_str(), to.seq.0, to.revision.0],
        )?;
        Ok(())
    }
}

impl Reader<'_> {
    pub fn bookmark(&self, id: SessionId, person: &UserName) -> Result<Bookmark, Error> {
        let mut select =
            self.0.prepare_cached("SELECT seq, revision FROM bookmarks WHERE session = ? AND person = ?")?;
        let found = select.query_row(params![id.0, person.as_str()], |row| {
            Ok(Bookmark { seq: Seq(row.get(0)?), revision: RevisionNumber(row.get(1)?) })
        });
        Ok(found.optional()?.unwrap_or_default())
    }
}
