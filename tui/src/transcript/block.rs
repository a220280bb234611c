//! One part of a transcript, laid out once for everyone who sees it at the same width.

use std::sync::{Arc, Mutex, Weak};

use countersign_store::chat::{Call, Ending, Output};
use countersign_store::event::{Entry, Event, RunEvent, TurnEvent};
use countersign_store::session::{Check, Run, RunCommand, Session, Step, Task, ThreadId};
use countersign_store::{Seq, StepNumber};

use super::page::{Look, MARGIN, Page};
use super::{calls, events};
use crate::markdown::Stream;
use crate::terminal::Row;
use crate::{aside, lock};

const MOST_READS: usize = 40;
/// This much text is laid out in well under a millisecond.
const QUICK_BYTES: usize = 8 * 1024;

#[derive(Clone)]
pub(crate) struct Item {
    pub seq: Seq,
    pub block: Arc<Block>,
}

pub(crate) struct Block {
    pub thread: Option<ThreadId>,
    /// A line or so, which needs no space between it and another such.
    pub(super) slight: bool,
    bytes: usize,
    content: Content,
    /// A layout lives for as long as it is on someone's screen.
    layouts: Mutex<Vec<(Look, Weak<Mutex<Layout>>)>>,
}

enum Content {
    Entry(Box<Entry>),
    /// Only ever grows.
    Reply(Mutex<String>),
    /// The labels of calls in a row that only read.
    Reads(Vec<String>),
    Running {
        label: String,
        tail: String,
    },
    /// One of the plan's own commands.
    Ran {
        label: String,
        output: Box<Output>,
    },
}

pub(super) enum Layout {
    Fixed(Vec<Row>),
    Flowing { stream: Box<Stream>, fed: usize },
}

pub(crate) fn thread_of(command: RunCommand) -> Option<ThreadId> {
    match command {
        RunCommand::Step(step, _) => Some(ThreadId::Step(step)),
        RunCommand::Check(_) => None,
    }
}

/// Sets a plan's own commands apart from those that the agent chose, by the plan's word for each.
pub(crate) fn label_of(of: RunCommand, command: &str, run: Option<&Run>) -> String {
    let is_command = |number| run.and_then(|run| run.step(number)).is_some_and(|it| it.task == Task::Command);
    let ends_phase =
        |index| run.and_then(|run| run.checks.get(index)).is_some_and(|it: &Check| it.phase.is_some());
    let word = match of {
        RunCommand::Step(number, 0) if is_command(number) => "Run",
        RunCommand::Step(..) => "Check",
        RunCommand::Check(index) if ends_phase(index) => "Check",
        RunCommand::Check(_) => "Verify",
    };
    format!("{word} $ {command}")
}

/// The run that had last begun a step by that place in the log.
pub(super) fn run_at(session: &Session, seq: Seq) -> Option<&Run> {
    let had_begun = |step: &Step| step.start.as_ref().is_some_and(|(began, _)| *began <= seq);
    session.runs.iter().rfind(|run| run.steps.iter().any(had_begun)).map(Arc::as_ref)
}

impl Block {
    /// Bookkeeping has no block.
    pub fn of(entry: &Entry, session: &Session) -> Option<Self> {
        if let Some((thread, label)) = read(entry) {
            return Some(Self::new(Some(thread), true, 0, Content::Reads(vec![label.to_owned()])));
        }
        let words = entry.narrate().filter(|_| events::is_shown(entry))?;
        let (thread, output) = match &entry.event {
            Event::Turn(TurnEvent::Replied { thread, .. }) => return Some(Self::reply(Some(*thread), words)),
            Event::Turn(TurnEvent::CallEnded { thread, output, .. }) => (Some(*thread), Some(output)),
            Event::Run(RunEvent::CommandEnded { of, output, .. }) => (thread_of(*of), Some(output)),
            Event::Run(RunEvent::StepBegan { step, .. }) => (Some(ThreadId::Step(*step)), None),
            _ => (None, None),
        };
        let printed =
            output.map_or(0, |output| output.text.len() + output.diff.as_ref().map_or(0, String::len));
        let content = match &entry.event {
            Event::Run(RunEvent::CommandEnded { of, command, output }) => Content::Ran {
                label: label_of(*of, command, run_at(session, entry.seq)),
                output: Box::new(output.clone()),
            },
            _ => Content::Entry(Box::new(entry.clone())),
        };
        Some(Self::new(thread, events::is_slight(entry), words.len() + printed, content))
    }

    pub fn reply(thread: Option<ThreadId>, text: String) -> Self {
        Self::new(thread, false, 0, Content::Reply(Mutex::new(text)))
    }

    pub fn running(thread: Option<ThreadId>, label: &str, tail: &str) -> Self {
        Self::new(thread, false, 0, Content::Running { label: label.to_owned(), tail: tail.to_owned() })
    }

    fn new(thread: Option<ThreadId>, slight: bool, bytes: usize, content: Content) -> Self {
        Self { thread, slight, bytes, content, layouts: Mutex::default() }
    }

    /// The step whose work it is, unless it says so itself.
    pub(super) fn unnamed_step(&self) -> Option<StepNumber> {
        match (self.thread, self.entry().map(|entry| &entry.event)) {
            (_, Some(Event::Run(RunEvent::StepBegan { .. }))) => None,
            (Some(ThreadId::Step(step)), _) => Some(step),
            _ => None,
        }
    }

    /// This block with one more read in it, if that is what `entry` is.
    pub fn fold_in(&self, entry: &Entry) -> Option<Self> {
        let Content::Reads(labels) = &self.content else { return None };
        let (thread, label) = read(entry)?;
        (self.thread == Some(thread) && labels.len() < MOST_READS).then(|| {
            let labels = labels.iter().cloned().chain([label.to_owned()]).collect();
            Self::new(self.thread, true, 0, Content::Reads(labels))
        })
    }

    pub fn extend(&self, more: &str) {
        if let Content::Reply(text) = &self.content {
            lock(text).push_str(more);
        }
    }

    /// A reply's text so far.
    pub fn words(&self) -> Option<String> {
        if let Content::Reply(text) = &self.content { Some(lock(text).clone()) } else { None }
    }

    pub fn says(&self, reply: &str) -> bool {
        matches!(&self.content, Content::Reply(text) if *lock(text) == reply) && !reply.trim().is_empty()
    }

    pub fn entry(&self) -> Option<&Entry> {
        if let Content::Entry(entry) = &self.content { Some(entry) } else { None }
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        if let Content::Reply(text) = &self.content { lock(text).len() } else { self.bytes }
    }

    /// Up to date with the text so far. Whoever keeps it spares everyone the work of making it again.
    pub(super) fn layout(&self, look: &Look) -> Arc<Mutex<Layout>> {
        let layout = self.shared_layout(look);
        // Whoever holds it may have a whole reply to lay out.
        let mut held = layout.try_lock().unwrap_or_else(|_| aside(|| lock(&layout)));
        if let (Content::Reply(text), Layout::Flowing { stream, fed }) = (&self.content, &mut *held) {
            let fresh = lock(text).get(*fed..).unwrap_or_default().to_owned();
            *fed += fresh.len();
            match fresh.len() {
                0 => {}
                1..QUICK_BYTES => stream.push(&fresh),
                QUICK_BYTES.. => aside(|| stream.push(&fresh)),
            }
        }
        drop(held);
        layout
    }

    fn shared_layout(&self, look: &Look) -> Arc<Mutex<Layout>> {
        let mut layouts = lock(&self.layouts);
        if let Some(kept) =
            layouts.iter().filter(|(each, _)| each == look).find_map(|(_, kept)| kept.upgrade())
        {
            return kept;
        }
        let layout = Arc::new(Mutex::new(self.lay_out(look)));
        layouts.retain(|(_, kept)| kept.strong_count() > 0);
        layouts.push((look.clone(), Arc::downgrade(&layout)));
        layout
    }

    fn lay_out(&self, look: &Look) -> Layout {
        let mut page = Page::new(look);
        match &self.content {
            Content::Reply(_) => {
                let stream = Stream::new(look.width.saturating_sub(1), MARGIN);
                return Layout::Flowing { stream: Box::new(stream), fed: 0 };
            }
            Content::Entry(entry) => events::write(&mut page, entry),
            Content::Reads(labels) => calls::reads(&mut page, labels),
            Content::Running { label, tail } => calls::running(&mut page, label, tail),
            Content::Ran { label, output } => calls::ended(&mut page, label, output),
        }
        Layout::Fixed(page.into_rows())
    }
}

impl Layout {
    pub fn rows(&self) -> &[Row] {
        match self {
            Self::Fixed(rows) => rows,
            Self::Flowing { stream, .. } => stream.rows(),
        }
    }
}

/// The thread and label of a call that only read, and succeeded.
fn read(entry: &Entry) -> Option<(ThreadId, &str)> {
    let Event::Turn(TurnEvent::CallEnded { thread, tool, label, output, .. }) = &entry.event else {
        return None;
    };
    (output.ending == Ending::Done && Call::tool_only_reads(tool)).then_some((*thread, label))
}
