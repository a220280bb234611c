//! What people had typed when they left a session, or lost their link to it. It is kept in memory.

use std::collections::VecDeque;
use std::sync::Mutex;

use countersign_store::{SessionId, UserName};
use countersign_tui::app::Notepad;

use crate::lock;

/// Past this many, the oldest goes.
const MOST: usize = 1000;

#[derive(Default)]
pub struct Notepads(Mutex<VecDeque<(SessionId, UserName, Notepad)>>);

impl Notepads {
    pub(super) fn keep(&self, session: SessionId, person: UserName, notepad: Notepad) {
        if !notepad.is_blank() {
            let mut kept = lock(&self.0);
            kept.push_front((session, person, notepad));
            kept.truncate(MOST);
        }
    }

    pub(super) fn take(&self, session: SessionId, person: &UserName) -> Notepad {
        let mut kept = lock(&self.0);
        let index = kept.iter().position(|(id, name, _)| *id == session && name == person);
        index.and_then(|index| kept.remove(index)).map(|(.., notepad)| notepad).unwrap_or_default()
    }
}
