//! Anything but a review that waits for a person.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::ThreadId;
use crate::chat::CallId;
use crate::permission::{Allowance, Preview};
use crate::text::headline;
use crate::word::display_as_word;
use crate::{QuestionId, Role, StepNumber, UserName};

const TOPIC_LENGTH: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: QuestionId,
    pub kind: QuestionKind,
    pub about: About,
    pub text: String,
    pub preview: Option<Preview>,
    /// Replies that the agent suggests.
    pub options: Vec<String>,
    /// What `allow_always` adds to the session.
    pub grants: Vec<Allowance>,
    /// One person's answer, while it waits for a second.
    pub proposal: Option<Answer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    Permission,
    PlanDeviation,
    Clarification,
    PhaseStart,
    StepFailure,
    ValidationFailure,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum About {
    Call {
        thread: ThreadId,
        call: CallId,
    },
    Phase(usize),
    Step(StepNumber),
    Check(usize),
    /// A message to a run, which a second person must let through.
    Note {
        from: UserName,
        text: String,
    },
    /// Starting a held run whose files have changed.
    Start,
    /// A run that was interrupted between steps.
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Action {
    Allow,
    AllowAlways,
    Deny,
    Reply,
    Continue,
    Retry,
    Modify,
    Skip,
    Rollback,
    Stop,
    RevisePlan,
}

display_as_word!(QuestionKind, Action);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub by: UserName,
    pub action: Action,
    pub text: String,
}

impl QuestionKind {
    pub fn actions(self) -> &'static [Action] {
        use Action::*;
        match self {
            Self::Permission | Self::PlanDeviation => &[Allow, AllowAlways, Deny],
            Self::Clarification => &[Reply],
            Self::PhaseStart => &[Continue, Modify, Skip, Stop, RevisePlan],
            Self::StepFailure | Self::ValidationFailure | Self::Interrupted => {
                &[Retry, Modify, Skip, Rollback, Stop, RevisePlan]
            }
        }
    }
}

impl Action {
    pub fn role(self) -> Role {
        if matches!(self, Self::Modify | Self::Rollback | Self::AllowAlways) {
            Role::Member
        } else {
            Role::Reviewer
        }
    }

    pub fn allows(self) -> bool {
        matches!(self, Self::Allow | Self::AllowAlways)
    }

    pub fn needs_text(self) -> bool {
        matches!(self, Self::Reply | Self::Modify)
    }

    /// "allow always", "revise plan".
    pub fn label(self) -> String {
        self.to_string().replace('_', " ")
    }
}

impl Question {
    pub(crate) fn new(kind: QuestionKind, about: About, text: impl Into<String>) -> Self {
        let (id, text) = (QuestionId::default(), text.into());
        Self { id, kind, about, text, preview: None, options: Vec::new(), grants: Vec::new(), proposal: None }
    }

    /// All that a person should read before they answer.
    pub(crate) fn full_text(&self) -> String {
        let mut text = self.text.clone();
        if let Some(Preview::Command(shown) | Preview::Diff(shown) | Preview::Text(shown)) = &self.preview {
            text += &format!("\n{}", shown.trim_end());
        }
        for option in &self.options {
            text += &format!("\n- {option}");
        }
        if let Some(Answer { by, action, text: words }) = &self.proposal {
            text += &format!("\n{by} answered {action}, and a second person must do the same. {words}");
        }
        text
    }

    /// One line that recalls it in a transcript. A part of a command never passes for the whole.
    pub fn topic(&self) -> String {
        match &self.preview {
            Some(Preview::Command(command)) => headline(command, TOPIC_LENGTH),
            _ => self.text.lines().next().unwrap_or_default().to_owned(),
        }
    }

    pub(crate) fn belongs_to_run(&self) -> bool {
        match &self.about {
            About::Call { thread, .. } => matches!(thread, ThreadId::Step(_)),
            About::Phase(_)
            | About::Step(_)
            | About::Check(_)
            | About::Note { .. }
            | About::Start
            | About::Run => true,
        }
    }

    /// While it is open, the run starts nothing new.
    pub(crate) fn halts_run(&self) -> bool {
        matches!(self.about, About::Step(_) | About::Check(_) | About::Note { .. } | About::Run)
    }
}
