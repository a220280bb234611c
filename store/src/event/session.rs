//! What happens to a session as a whole, and to its questions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::session::{Action, Mode, Question, Workspace, Worktree};
use crate::{QuestionId, SessionName};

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
