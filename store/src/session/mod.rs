//! A session's state: what its log adds up to, and all that the rules need to decide.

mod agent_log;
mod briefing;
mod check;
mod comment;
mod compaction;
mod footprint;
mod goal;
mod ledger;
mod question;
mod question_log;
mod review;
mod review_log;
mod run;
mod run_log;
mod run_report;
mod run_threads;
mod spending;
mod step;
mod summary;
mod tally;
mod thread;
mod todo;
mod turn_log;
mod view;
mod wave;
mod work;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::agent_log::Setup;
pub use self::check::{Check, CheckState};
pub use self::comment::{Comment, Lines};
pub use self::footprint::Footprint;
pub use self::goal::{Goal, GoalStatus};
pub use self::ledger::{Checkout, Ledger, LedgerRow, Origin, Owner, RowStatus};
pub use self::question::{About, Action, Answer, Question, QuestionKind};
pub use self::question_log::Questions;
pub use self::review::{Approval, Context, Drafter, PlanStatus, Remark, Review, Revision};
pub use self::run::{Outcome, Run, RunCommand, RunStatus, RunTerms, Stage};
pub use self::run_report::RunReport;
pub use self::spending::{Share, Spending};
pub use self::step::{Progress, Step, StepStatus, Task};
pub use self::summary::{Summary, Waiting};
pub use self::tally::{Lack, Tally};
pub use self::thread::{OpenCall, Thread, ThreadId};
pub use self::todo::{Todo, TodoStatus, Todos};
pub use self::view::{QuestionView, RunView, SessionView};
pub use self::work::{State, Work};
use crate::event::{Entry, Event, LedgerEvent, SessionEvent};
use crate::permission::Allowance;
use crate::word::display_as_word;
use crate::{Seq, SessionName, UserName};

/// Only [`Session::apply`] changes it. Its large parts are shared, so a copy is cheap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub name: SessionName,
    pub workspace: Workspace,
    pub worktree: Option<Worktree>,
    pub review_only: bool,
    pub archived: bool,
    pub mode: Mode,
    /// The last entry applied.
    pub seq: Seq,
    pub updated: Timestamp,
    /// The start of the first prompt, which names the work until a plan does.
    pub topic: String,
    pub threads: Vec<Thread>,
    /// Spent by all requests so far.
    pub tokens: u64,
    pub spending: Spending,
    pub setup: Setup,
    pub goal: Option<Goal>,
    pub todos: Todos,
    pub review: Review,
    pub runs: Vec<Arc<Run>>,
    pub questions: Questions,
    pub allowances: Vec<Allowance>,
    pub ledger: Ledger,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Nothing in the workspace can change
    #[default]
    Plan,
    /// The agent edits files and runs commands
    Build,
}

display_as_word!(Mode);

impl Mode {
    /// The two modes are also the two built-in agents.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_str(name, true).ok()
    }
}

/// A session stays bound to the path, whatever the server later calls it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    pub name: String,
    pub path: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: String,
}

impl Session {
    /// The state after a log's first entry, unless that entry creates no session.
    pub fn begin(first: &Entry) -> Option<Self> {
        let Event::Session(SessionEvent::Created { name, workspace, worktree, mode, review_only }) =
            &first.event
        else {
            return None;
        };
        Some(Self {
            name: name.clone(),
            workspace: workspace.clone(),
            worktree: worktree.clone(),
            review_only: *review_only,
            archived: false,
            mode: *mode,
            seq: first.seq,
            updated: first.at,
            topic: String::new(),
            threads: Vec::new(),
            tokens: 0,
            spending: Spending::default(),
            setup: Setup::default(),
            goal: None,
            todos: Todos::default(),
            review: Review::default(),
            runs: Vec::new(),
            questions: Questions::default(),
            allowances: Vec::new(),
            ledger: Ledger::default(),
        })
    }

    /// Where the agent works.
    pub fn folder(&self) -> &Path {
        self.worktree.as_ref().map_or(&self.workspace.path, |worktree| &worktree.path)
    }

    /// Entries are facts: this decides nothing and cannot fail.
    pub fn apply(&mut self, entry: &Entry) {
        self.seq = entry.seq;
        self.updated = entry.at;
        self.spending.note_payer(entry);
        let by = entry.by.as_ref();
        match &entry.event {
            Event::Session(event) => self.apply_session(event),
            Event::Turn(event) => self.apply_turn(by, event),
            Event::Review(event) => self.apply_review(by, event),
            Event::Question(event) => self.apply_question(by, event),
            Event::Run(event) => self.apply_run(by, event),
            Event::Ledger(event) => self.apply_ledger(by, event),
            Event::Agent(event) => self.apply_agent(by, event),
        }
        self.threads.iter_mut().for_each(|thread| thread.date_notes(entry.seq));
        self.begin_calls();
    }

    fn apply_session(&mut self, event: &SessionEvent) {
        match event {
            SessionEvent::Renamed { name } => self.name = name.clone(),
            SessionEvent::Archived { archived } => self.archived = *archived,
            SessionEvent::ModeChanged { mode } => {
                self.mode = *mode;
                if self.thread(ThreadId::Main).is_some_and(|main| main.awake) {
                    self.tell_mode();
                }
            }
            SessionEvent::Created { .. } | SessionEvent::Said { .. } | SessionEvent::Notice { .. } => {}
        }
    }

    fn apply_ledger(&mut self, by: Option<&UserName>, event: &LedgerEvent) {
        self.ledger.began.get_or_insert(self.updated);
        self.ledger.apply(self.seq, event);
        if let LedgerEvent::RolledBack { restored, .. } = event {
            self.thread_mut(ThreadId::Main).tell(briefing::rolled_back(by, restored));
            if let Some(Stage::Closing { rollback_since, .. }) = self.run_mut().map(|run| &mut run.stage) {
                *rollback_since = None;
            }
        }
    }
}

/// Adds to a list that keeps its order and holds nothing twice.
pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
