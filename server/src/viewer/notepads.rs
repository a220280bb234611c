//! What people had typed when they left a session, or lost their link to it. It is kept in memory.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use countersign_store::{SessionId, UserName};
use countersign_tui::app::Notepad;

use crate::lock;

/// Past this many of one person's, their oldest goes.
const MOST: usize = 32;

#[derive(Default)]
pub struct Notepads(Mutex<HashMap<UserName, VecDeque<(SessionId, Notepad)>>>);

impl Notepads {
    pub(super) fn keep(&self, session: SessionId, person: UserName, notepad: Notepad) {
        if !notepad.is_blank() {
            let mut all = lock(&self.0);
            let theirs = all.entry(person).or_default();
            theirs.push_front((session, notepad));
            theirs.truncate(MOST);
        }
    }

    /// The latest, if they left several.
    pub(super) fn take(&self, session: SessionId, person: &UserName) -> Option<Notepad> {
        let mut all = lock(&self.0);
        let theirs = all.get_mut(person)?;
        let index = theirs.iter().position(|(id, _)| *id == session)?;
        theirs.remove(index).map(|(_, notepad)| notepad)
    }
}
