//! A conversation made smaller: what can be retold without a model, and what comes back from the store.
//!
//! No call or result survives as a message, so none can lose its partner or its signature.

use std::sync::Arc;

use super::{PlanStatus, Session, Thread, ThreadId, briefing};
use crate::chat::{Block, Call, Message};
use crate::text::start_and_end;

/// Starts the message that is made from the store. No person's message can: theirs start with a name.
const STANDING: &str = "[Where things stand, from the server's records.]";
/// The most that is retold of one tool result.
const RESULT_LIMIT: usize = 4000;
/// The most that is retold of what one call wrote.
const WRITTEN_LIMIT: usize = 1000;
/// Cut any shorter, a message would say nothing.
const LEAST: usize = 200;

impl Message {
    /// About how many bytes of a request it takes.
    pub fn size(&self) -> usize {
        let arguments = |call: &Call| match call.arguments.as_object() {
            Some(fields) => fields.values().map(|value| value.as_str().map_or(16, str::len)).sum(),
            None => call.arguments.as_str().map_or(0, str::len),
        };
        let block = |block: &Block| match block {
            Block::Text(text) | Block::Thinking { text, .. } => text.len(),
            Block::RedactedThinking(_) => 0,
            Block::Call(call) => call.tool.len() + arguments(call),
        };
        match self {
            Self::User(text) | Self::Result { text, .. } => text.len(),
            Self::Assistant(reply) => reply.blocks.iter().map(block).sum(),
        }
    }

    fn retold(&self, limit: usize) -> String {
        match self {
            Self::User(text) => start_and_end(text, limit).into_owned(),
            Self::Assistant(reply) => {
                let said = Some(reply.text()).filter(|text| !text.trim().is_empty());
                let calls = reply.calls().map(retold_call);
                let lines: Vec<_> =
                    said.map(|text| format!("You said: {text}")).into_iter().chain(calls).collect();
                start_and_end(&lines.join("\n"), limit).into_owned()
            }
            Self::Result { text, failed, .. } => {
                let text = start_and_end(text, limit.min(RESULT_LIMIT)).replace("</result", "<\\/result");
                format!("<result{}>\n{text}\n</result>", if *failed { " failed" } else { "" })
            }
        }
    }
}

/// With what it wrote: the file's text that was read before it is out of date.
fn retold_call(call: &Call) -> String {
    let written = call.argument("new").or(call.argument("content"));
    let written = written.map(|text| format!(", writing:\n{}", start_and_end(text, WRITTEN_LIMIT)));
    format!("You called: {}{}", call.label(), written.unwrap_or_default())
}

impl Thread {
    /// The messages that compaction replaces: all but those that come back from the store.
    pub fn history(&self) -> impl Iterator<Item = &Message> {
        let restored =
            |message: &Message| matches!(message, Message::User(text) if text.starts_with(STANDING));
        self.messages.iter().skip(self.briefed.into()).map(Arc::as_ref).filter(move |it| !restored(it))
    }

    /// The history as text of about `room` bytes. What people said has the first claim on half of it,
    /// and the latest of everything fills the rest.
    pub fn retell(&self, room: usize) -> String {
        let history: Vec<&Message> = self.history().collect();
        let mut told = vec![None; history.len()];
        let mut used = 0;
        for (only_people, limit) in [(true, room / 2), (false, room)] {
            for (message, slot) in history.iter().zip(&mut told).rev() {
                if slot.is_some() || only_people && !matches!(message, Message::User(_)) {
                    continue;
                }
                let text = message.retold((room / 4).max(LEAST));
                if used + text.len() > limit {
                    break;
                }
                used += text.len();
                *slot = Some(text);
            }
        }
        told.dedup_by(|next, before| next.is_none() && before.is_none());
        told.iter().map(|text| text.as_deref().unwrap_or("[…]")).collect::<Vec<_>>().join("\n\n")
    }

    pub(crate) fn shortened_notes(&self) -> usize {
        self.notes.iter().filter(|note| note.shortened).count()
    }

    /// The most of one waiting note that is kept, when the conversation must fit `room`.
    fn note_limit(&self, room: usize) -> usize {
        let mut sizes: Vec<usize> = self.notes.iter().map(|note| note.message.size()).collect();
        sizes.sort_unstable();
        let mut left = room / 2;
        for (index, size) in sizes.iter().enumerate() {
            let share = left / (sizes.len() - index);
            if *size > share {
                return share.max(LEAST);
            }
            left -= size;
        }
        usize::MAX
    }
}

impl Session {
    pub(super) fn compacted(&mut self, id: ThreadId, summary: &str, room: usize) {
        let standing = self.standing(id, room);
        let thread = self.thread_mut(id);
        thread.notes.retain(|note| !matches!(&*note.message, Message::User(text) if standing.contains(text)));
        let limit = thread.note_limit(room);
        thread.notes.iter_mut().for_each(|note| note.shortened |= shorten(&mut note.message, limit));
        thread.messages.truncate(thread.briefed.into());
        thread.messages.iter_mut().for_each(|brief| _ = shorten(brief, room / 2));
        let standing = (!standing.is_empty()).then(|| format!("{STANDING}\n{}", standing.join("\n\n")));
        let texts = [summary.to_owned()].into_iter().chain(standing).filter(|text| !text.is_empty());
        thread.messages.extend(texts.map(|text| Arc::new(Message::User(text))));
        (thread.compacting, thread.context_tokens) = (None, 0);
        thread.compactions += 1;
    }

    /// What no summary is trusted with. A step's plan is never cut: what was signed is what it reads.
    fn standing(&self, id: ThreadId, room: usize) -> Vec<String> {
        let mut parts = Vec::new();
        if self.shares_notes_with(id) && !self.todos.items.is_empty() {
            parts.push(self.todos.briefing());
        }
        match id {
            ThreadId::Main => {
                let live = |status| !matches!(status, PlanStatus::Skipped | PlanStatus::Discarded);
                let plan = self.review.current().filter(|(revision, _)| live(revision.status));
                parts.extend(
                    plan.map(|(it, plan)| start_and_end(&briefing::plan(it, plan), room).into_owned()),
                );
                parts.push(briefing::mode(self.mode).to_owned());
            }
            ThreadId::Step(number) => {
                let signed = self.run().zip(self.review.plan.as_ref());
                parts.extend(
                    signed.and_then(|(run, plan)| Some(briefing::step(run, plan, run.step(number)?))),
                );
            }
            ThreadId::Shell | ThreadId::Audit => {}
        }
        parts
    }
}

/// Says whether it had to.
fn shorten(message: &mut Arc<Message>, limit: usize) -> bool {
    let long = message.size() > limit;
    if long {
        *message = Arc::new(Message::User(message.retold(limit)));
    }
    long
}
