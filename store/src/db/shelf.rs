//! Saved prompts, each kept for one session or for all of a workspace's.

use std::path::PathBuf;

use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::{Error, Reader, Writer};
use crate::command::Shelf;
use crate::{SessionId, UserName};

#[derive(Clone, Debug)]
pub struct ShelfPlace {
    pub workspace: PathBuf,
    /// With none, the shelf is the workspace's.
    pub session: Option<SessionId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SavedPrompt {
    pub shelf: Shelf,
    /// `session` or `workspace`.
    pub scope: String,
    pub by: String,
    pub text: String,
}

impl Writer<'_> {
    /// With no text, empties the shelf.
    pub fn shelve(
        &self,
        at: &ShelfPlace,
        shelf: Shelf,
        by: &UserName,
        text: Option<&str>,
    ) -> Result<(), Error> {
        let (workspace, session) = (at.workspace.to_string_lossy(), at.session.map(|id| id.0));
        let (sql, shelf) = (self.0.0, shelf.to_string());
        let delete = "DELETE FROM shelves WHERE workspace = ? AND session IS ? AND shelf = ?";
        sql.execute(delete, params![workspace, session, shelf])?;
        if let Some(text) = text {
            let values = params![workspace, session, shelf, by.as_str(), text];
            sql.execute("INSERT INTO shelves VALUES (?, ?, ?, ?, ?)", values)?;
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// The session's own prompt, or else the workspace's.
    pub fn shelved(&self, at: &ShelfPlace, shelf: Shelf) -> Result<Option<SavedPrompt>, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT iif(session IS NULL, 'workspace', 'session'), person, prompt FROM shelves
             WHERE workspace = ? AND (session IS NULL OR session = ?) AND shelf = ? ORDER BY session IS NULL",
        )?;
        let key = params![at.workspace.to_string_lossy(), at.session.map(|id| id.0), shelf.to_string()];
        let found = select.query_row(key, |row| {
            Ok(SavedPrompt { shelf, scope: row.get(0)?, by: row.get(1)?, text: row.get(2)? })
        });
        Ok(found.optional()?)
    }
}
