//! Work under way, and what it has said so far. None of it is stored.

use std::sync::Arc;

use countersign_store::chat::Progress;
use countersign_store::event::{Entry, Event, TurnEvent};
use countersign_store::session::{Session, ThreadId, Work};
use jiff::Timestamp;

use super::Snapshot;
use crate::text::first_line;
use crate::transcript::{Block, Item, label_of, thread_of};

/// The most of a running command's output that is kept, from its end.
const TAIL_BYTES: usize = 2000;

pub enum Live<'a> {
    Reply(Progress<'a>),
    /// A command's output.
    Output(&'a str),
}

/// A few words for a piece of work under way.
#[derive(Clone)]
pub(crate) struct Doing {
    pub thread: Option<ThreadId>,
    pub words: Arc<str>,
    since: Timestamp,
}

impl Doing {
    /// " 12s", once it has taken long enough to wonder.
    pub fn time(&self, now: Timestamp) -> String {
        match now.as_second() - self.since.as_second() {
            ..3 => String::new(),
            seconds @ 3..60 => format!(" {seconds}s"),
            seconds => format!(" {}m {:02}s", seconds / 60, seconds % 60),
        }
    }
}

#[derive(Default)]
pub(super) struct Underway(Vec<Job>);

struct Job {
    work: Work,
    doing: Doing,
    /// The whole of a call's label, of which `doing` has the first line.
    label: String,
    block: Option<Arc<Block>>,
    tail: String,
    ended: bool,
}

impl Underway {
    pub fn keep_to(&mut self, work: Vec<Work>, session: &Session) {
        self.0.retain(|job| work.contains(&job.work));
        for work in work {
            if !self.0.iter().any(|job| job.work == work) {
                self.0.push(Job::new(work, session));
            }
        }
    }

    /// Ends the request that `entry` answers, and gives its block if that holds the very reply.
    pub fn finished_by(&mut self, entry: &Entry) -> Option<Arc<Block>> {
        let Event::Turn(event @ (TurnEvent::Replied { thread, .. } | TurnEvent::TurnEnded { thread, .. })) =
            &entry.event
        else {
            return None;
        };
        let index = self.0.iter().position(|job| job.work == Work::Think(*thread))?;
        let streamed = self.0.remove(index).block;
        streamed
            .filter(|block| matches!(event, TurnEvent::Replied { reply, .. } if block.says(&reply.text())))
    }

    pub fn end(&mut self, work: &Work) {
        self.0.iter_mut().filter(|job| job.work == *work).for_each(|job| job.ended = true);
    }

    /// Says whether more has changed than the text within a block.
    pub fn hear(&mut self, work: &Work, live: Live<'_>) -> bool {
        self.0.iter_mut().find(|job| job.work == *work).is_some_and(|job| job.hear(live))
    }

    pub fn show(&self, snapshot: &mut Snapshot) {
        let blocks = self.0.iter().filter_map(|job| job.block.clone());
        let places = std::iter::successors(Some(snapshot.session.seq.next()), |seq| Some(seq.next()));
        snapshot.live = places.zip(blocks).map(|(seq, block)| Item { seq, block }).collect();
        snapshot.doing = self.0.iter().map(|job| job.doing.clone()).collect();
    }
}

impl Job {
    fn new(work: Work, session: &Session) -> Self {
        let (thread, label) = match &work {
            Work::Brief(thread) | Work::Think(thread) => (Some(*thread), "Thinking".to_owned()),
            Work::Call(thread, id) => {
                let open = session.thread(*thread).and_then(|thread| thread.call(id));
                (Some(*thread), open.map(|open| open.call.label()).unwrap_or_default())
            }
            Work::Command(which) => {
                let command = session.run().and_then(|run| run.command(*which)).unwrap_or_default();
                (thread_of(*which), label_of(*which, command, session.run()))
            }
            Work::Compact(thread) => (Some(*thread), "Compacting the conversation".to_owned()),
            Work::Snapshot => (None, "Recording the files".to_owned()),
            Work::FindChecks => (None, "Looking for the project's tests".to_owned()),
            Work::Rollback { .. } => (None, "Rolling back".to_owned()),
        };
        let is_command = matches!(work, Work::Command(_)) || label.starts_with("$ ");
        let block = is_command.then(|| Arc::new(Block::running(thread, &label, "")));
        let doing = Doing { thread, words: first_line(&label).0.into(), since: session.updated };
        Self { work, doing, label, block, tail: String::new(), ended: false }
    }

    fn hear(&mut self, live: Live<'_>) -> bool {
        let started_over = std::mem::take(&mut self.ended);
        if started_over {
            (self.block, self.tail) = (None, String::new());
        }
        let changed = match live {
            Live::Reply(Progress::Text(text)) => {
                let is_first = self.block.is_none();
                self.block
                    .get_or_insert_with(|| Arc::new(Block::reply(self.doing.thread, String::new())))
                    .extend(text);
                self.now("Writing") || is_first
            }
            Live::Reply(Progress::Thinking(_)) => self.now("Thinking"),
            Live::Reply(Progress::Calling(tool)) => self.now(match tool {
                "exit_plan" => "Writing the plan",
                "edit_file" => "Writing an edit",
                "write_file" => "Writing a file",
                "bash" => "Writing a command",
                "ask_user" => "Writing a question",
                _ => "Working",
            }),
            Live::Reply(Progress::Retrying { attempt, after, reason }) => {
                self.block = None;
                self.now(&format!("Retry {attempt} in {:.0} s: {reason}", after.as_secs_f32().ceil()));
                true
            }
            Live::Output(text) => {
                self.tail.push_str(text);
                self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len().saturating_sub(TAIL_BYTES)));
                self.block = Some(Arc::new(Block::running(self.doing.thread, &self.label, &self.tail)));
                true
            }
        };
        changed || started_over
    }

    fn now(&mut self, doing: &str) -> bool {
        let changed = *self.doing.words != *doing;
        if changed {
            self.doing.words = doing.into();
        }
        changed
    }
}
