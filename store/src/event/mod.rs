//! What happens in a session. The log of these is the session; all else is derived from it.
//!
//! Their JSON is the storage format and what `session log --json` prints. Each carries what a
//! transcript needs to show it, so that any page of the log reads on its own.

mod agent;
mod markdown;
mod narrate;

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::agent::AgentEvent;
use crate::change::{FileChange, FileVerdict, SnapshotId};
use crate::chat::{Call, CallId, Output, Reply};
use crate::plan::Plan;
use crate::session::{
    Action, Approval, Comment, Drafter, Footprint, Lines, Mode, Origin, Outcome, Question, RunCommand,
    RunReport, RunTerms, Step, ThreadId, Workspace, Worktree,
};
use crate::{CommentId, QuestionId, RevisionNumber, Seq, SessionName, StepNumber, UserName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub seq: Seq,
    pub at: Timestamp,
    /// Nobody, for what the agent or the server did.
    pub by: Option<UserName>,
    #[serde(flatten)]
    pub event: Event,
}

macro_rules! events {
    ($($area:ident($event:ident)),+) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(untagged)]
        pub enum Event {
            $($area($event)),+
        }

        $(impl From<$event> for Event {
            fn from(event: $event) -> Self {
                Self::$area(event)
            }
        })+
    };
}

events!(
    Turn(TurnEvent),
    Session(SessionEvent),
    Review(ReviewEvent),
    Question(QuestionEvent),
    Run(RunEvent),
    Ledger(LedgerEvent),
    Agent(AgentEvent)
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SessionEvent {
    Created {
        name: SessionName,
        workspace: Workspace,
        worktree: Option<Worktree>,
        mode: Mode,
        review_only: bool,
    },
    Renamed {
        name: SessionName,
    },
    Archived {
        archived: bool,
    },
    ModeChanged {
        mode: Mode,
    },
    /// Chat between people. The agent never sees it.
    Said {
        text: String,
    },
    /// A line from the server to people.
    Notice {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnEvent {
    Prompted {
        text: String,
    },
    /// A question about the plan. The turn that answers it can neither write nor revise.
    Discussed {
        text: String,
    },
    /// A person's own `!command`.
    Commanded {
        call: Call,
    },
    /// What the model is told of the workspace before anything else.
    Briefed {
        thread: ThreadId,
        text: String,
    },
    /// `heard` counts the waiting notes that the request carried; later ones follow the reply.
    Replied {
        thread: ThreadId,
        heard: usize,
        reply: Reply,
    },
    CallEnded {
        thread: ThreadId,
        call: CallId,
        tool: String,
        label: String,
        output: Output,
    },
    /// The turn ended with something other than a reply.
    TurnEnded {
        thread: ThreadId,
        cause: Cause,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    PlanHandedOver,
    Stopped,
    Restart,
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewEvent {
    PlanProposed(Proposal),
    ApprovalGiven {
        revision: RevisionNumber,
        approval: Approval,
    },
    ApprovalWithdrawn {
        revision: RevisionNumber,
    },
    /// An author accepts what a reviewer's context made of their plan.
    Endorsed {
        revision: RevisionNumber,
    },
    PlanApproved {
        revision: RevisionNumber,
        hash: String,
        approvers: Vec<UserName>,
    },
    ContextAdded {
        revision: RevisionNumber,
        text: String,
        comments: Vec<Comment>,
    },
    /// By nobody when the review expired.
    PlanSkipped {
        revision: RevisionNumber,
    },
    PlanDiscarded {
        revision: RevisionNumber,
    },
    ReviewRequested {
        revision: RevisionNumber,
        people: Vec<UserName>,
    },
    Commented {
        comment: Comment,
    },
    CommentResolved {
        comment: CommentId,
        resolved: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub revision: RevisionNumber,
    /// Kept as it was read, so that no later parser can change what was shown.
    pub plan: Arc<Plan>,
    pub drafter: Drafter,
    pub authors: Vec<UserName>,
    pub footprint: Footprint,
    /// Lines added and removed since the revision before, if this one revises it.
    pub churn: Option<(usize, usize)>,
    /// The comments that come along, and where they now stand.
    pub carried: Vec<(CommentId, Option<Lines>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum QuestionEvent {
    Asked {
        question: Arc<Question>,
    },
    /// An answer that widens a run, and waits for a second person.
    AnswerProposed {
        question: QuestionId,
        action: Action,
        text: String,
    },
    /// `topic` repeats the question's first line.
    Answered {
        question: QuestionId,
        topic: String,
        action: Action,
        text: String,
    },
    QuestionWithdrawn {
        question: QuestionId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunEvent {
    RunCreated {
        revision: RevisionNumber,
        terms: RunTerms,
        parallel_steps: usize,
    },
    RunStarted {
        revision: RevisionNumber,
    },
    /// A message to the steps under way, and a note to those still to come.
    RunNoted {
        from: UserName,
        text: String,
    },
    PhaseCleared {
        phase: usize,
    },
    StepBegan {
        step: StepNumber,
        title: String,
        snapshot: SnapshotId,
    },
    StepEnded {
        step: StepNumber,
        title: String,
        files: Vec<FileVerdict>,
        failure: Option<String>,
    },
    StepInterrupted {
        step: StepNumber,
        title: String,
    },
    StepRetried {
        step: StepNumber,
    },
    StepSkipped {
        step: StepNumber,
        title: String,
    },
    /// A revised step, in place of one that failed or else at the end.
    StepAdded {
        step: Step,
        replaces: Option<StepNumber>,
    },
    ChecksProposed {
        commands: Vec<String>,
    },
    CheckBegan {
        check: usize,
    },
    CheckRetried {
        check: usize,
    },
    CheckSkipped {
        check: usize,
    },
    CommandEnded {
        of: RunCommand,
        command: String,
        output: Output,
    },
    /// A finished run's verification runs again.
    ValidationRequested,
    /// A model that has seen none of the conversation reads the run's diff.
    AuditRequested {
        diff: String,
    },
    /// The steps under way finish, and no other starts.
    RunStopping,
    /// All work has been cut; the run ends once its last changes are in the ledger.
    RunClosing {
        outcome: Outcome,
        rollback_since: Option<Seq>,
    },
    RevisionAsked {
        text: String,
    },
    RunEnded {
        revision: RevisionNumber,
        report: RunReport,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LedgerEvent {
    /// `changes` are those since the snapshot before, if the session has been writing since.
    Snapshotted {
        snapshot: SnapshotId,
        origin: Origin,
        changes: Arc<[FileChange]>,
    },
    /// The session stopped writing: what changes from here on is a person's doing.
    Settled,
    RolledBack {
        restored: Arc<[FileChange]>,
        kept: Vec<String>,
        spared: Vec<String>,
    },
    MarkedReviewed {
        paths: Vec<String>,
    },
    Committed {
        commit: String,
        branch: String,
        paths: Vec<String>,
    },
}
