//! What people had typed when they left a session, or lost their link to it.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use countersign_store::{Roster, SessionId, UserName};
use countersign_tui::app::Notepad;
use countersign_tui::screen::Unsent;
use tokio::sync::watch;

use crate::lock;

/// Past this many of one person's, their oldest goes.
const MOST: usize = 32;
/// In the data folder, from when a server stops until the next one starts.
const FILE: &str = "drafts.json";

#[derive(Default)]
pub struct Notepads {
    by_person: Mutex<HashMap<UserName, VecDeque<(SessionId, Notepad)>>>,
    /// A dead link is noticed late, when its person may well be back on another screen.
    pub(super) left: watch::Sender<()>,
}

impl Notepads {
    /// The file goes, or a crash would bring back what has been sent since.
    pub fn recover(&self, data: &Path) -> io::Result<()> {
        let file = data.join(FILE);
        if file.exists() {
            let saved: Vec<(SessionId, UserName, Unsent)> = serde_json::from_slice(&std::fs::read(&file)?)?;
            for (session, person, unsent) in saved {
                self.keep(session, person, Notepad::recover(unsent));
            }
            std::fs::remove_file(file)?;
        }
        Ok(())
    }

    /// Once every screen has closed.
    pub fn save(&self, data: &Path) -> io::Result<()> {
        let mut saved = Vec::new();
        for (person, theirs) in lock(&self.by_person).iter() {
            saved.extend(
                theirs.iter().rev().map(|(session, notepad)| (*session, person.clone(), notepad.unsent())),
            );
        }
        if !saved.is_empty() {
            let mut file = tempfile::NamedTempFile::new_in(data)?;
            file.write_all(&serde_json::to_vec(&saved)?)?;
            file.as_file().sync_all()?;
            file.persist(data.join(FILE))?;
        }
        Ok(())
    }

    pub(super) fn keep(&self, session: SessionId, person: UserName, notepad: Notepad) {
        if !notepad.is_blank() {
            let mut all = lock(&self.by_person);
            let theirs = all.entry(person).or_default();
            theirs.push_front((session, notepad));
            theirs.truncate(MOST);
            self.left.send_replace(());
        }
    }

    /// Somebody else may be given a removed person's name.
    pub fn forget_strangers(&self, roster: &Roster) {
        lock(&self.by_person).retain(|name, _| roster.person(name).is_some());
    }

    /// The latest, if they left several.
    pub(super) fn take(&self, session: SessionId, person: &UserName) -> Option<Notepad> {
        let mut all = lock(&self.by_person);
        let theirs = all.get_mut(person)?;
        let index = theirs.iter().position(|(id, _)| *id == session)?;
        theirs.remove(index).map(|(_, notepad)| notepad)
    }
}
