//! What all viewers of one session share.

mod presence;

use std::sync::Arc;
use std::time::Duration;

use countersign_store::event::Entry;
use countersign_store::session::{Session, Work};
use countersign_store::{ReviewRules, UserName};

pub use self::presence::{Activity, Presence};

pub struct Room;

/// What a piece of work says while it is under way. None of it is stored.
pub enum Live<'a> {
    Text(&'a str),
    Thinking(&'a str),
    Calling(&'a str),
    /// The text so far is void.
    Retrying {
        attempt: u32,
        after: Duration,
        reason: &'a str,
    },
    /// A command's output.
    Output(&'a str),
}

/// What screens show of a session that is not in its log.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    /// The model's name, and the size of its context in tokens.
    pub model: Option<(String, u64)>,
    pub rules: ReviewRules,
    /// The promised files that have changed since the plan was drafted.
    pub drift: Vec<String>,
    /// The session whose turn it is to write in this folder.
    pub queued_behind: Option<String>,
}

impl Room {
    pub fn new(_session: Arc<Session>, _latest: Vec<Entry>) -> Self {
        Self
    }

    pub fn commit(&self, _session: Arc<Session>, _entries: &[Entry]) {}

    pub fn stream(&self, _work: &Work, _live: Live<'_>) {}

    /// Forgets what `work` has streamed. Its result, if it has one, comes with the same wake-up.
    pub fn end(&self, _work: &Work) {}

    pub fn amend_facts(&self, _amend: impl FnOnce(&mut Facts)) {}

    pub fn present(&self) -> Vec<UserName> {
        Vec::new()
    }
}
