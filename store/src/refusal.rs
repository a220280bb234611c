//! Why a command was not done.

/// One line that says what happened and what to do next, and the kind that a script branches on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
}

/// The values are exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    Failed = 1,
    Usage = 2,
    /// A stale revision, or someone decided otherwise.
    Conflict = 3,
    Forbidden = 4,
    NotApproved = 5,
}

impl Refusal {
    pub fn new(kind: RefusalKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn failed(message: impl ToString) -> Self {
        Self::new(RefusalKind::Failed, message)
    }

    pub fn usage(message: impl ToString) -> Self {
        Self::new(RefusalKind::Usage, message)
    }

    pub fn conflict(message: impl ToString) -> Self {
        Self::new(RefusalKind::Conflict, message)
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self::new(RefusalKind::Forbidden, message)
    }

    pub fn no_model() -> Self {
        Self::failed(format!("no model is configured; {ADD_A_MODEL}"))
    }
}

pub const ADD_A_MODEL: &str = "start the server with ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY set, \
                               or add [model] to its configuration file";
