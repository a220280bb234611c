//! Rules for compaction: when it is due, and when to give up on it.

use super::{Decision, words};
use crate::chat::Usage;
use crate::event::{AgentEvent, Cause};
use crate::session::{Session, Thread, ThreadId};
use crate::{Actor, Refusal};

/// Each leaves half the room or less, so this many reach from any message to any model.
const COMPACTIONS_IN_A_ROW: u32 = 6;

impl Decision<'_> {
    /// Nobody signed `focus`, so it steers no step's summary.
    pub fn compact(&mut self, actor: &Actor, focus: &str) -> Result<(), Refusal> {
        let focus = words(focus)?;
        self.need_open_session()?;
        let threads = self.session.threads.iter().filter(|thread| thread.history().next().is_some());
        let threads: Vec<ThreadId> = threads.map(|thread| thread.id).collect();
        if threads.is_empty() {
            return Err(Refusal::failed("there is no conversation to compact yet"));
        }
        for thread in threads {
            let focus = if thread == ThreadId::Main { focus.clone() } else { String::new() };
            self.did(actor, AgentEvent::CompactionAsked { thread, focus });
        }
        Ok(())
    }

    pub(super) fn make_room(&mut self, id: ThreadId) {
        if self.session.thread(id).is_some_and(|thread| thread.compactions < COMPACTIONS_IN_A_ROW) {
            return self.happened(AgentEvent::CompactionAsked { thread: id, focus: String::new() });
        }
        let reason =
            "the request does not fit the model's context, even when compacted; choose a larger `model`";
        self.cut_turn(None, id, Cause::Failed(reason.to_owned()));
    }

    pub(super) fn end_compaction(&mut self, id: ThreadId, summary: String, room: usize, usage: Usage) {
        let shortened = |session: &Session| session.thread(id).map(Thread::shortened_notes);
        let before = shortened(&self.session);
        self.happened(AgentEvent::Compacted { thread: id, summary, room, usage });
        if shortened(&self.session) > before {
            self.notice("A message is too long for the model, which gets only its start and end.");
        }
    }
}
