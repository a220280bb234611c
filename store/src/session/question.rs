//! Anything but a review that waits for a person.

use std::collections::VecDeque;
use std::sync::Arc;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Session, ThreadId, add_new};
use crate::chat::CallId;
use crate::event::QuestionEvent;
use crate::permission::{Allowance, Preview};
use crate::word::display_as_word;
use crate::{QuestionId, Role, StepNumber, UserName};

/// How many answers are remembered, to tell a late answerer who was first.
const REMEMBERED: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Questions {
    pub open: Vec<Arc<Question>>,
    pub last: QuestionId,
    answered: VecDeque<Arc<(QuestionId, Answer)>>,
}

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
    pub fn full_text(&self) -> String {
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

    /// One line that recalls it in a transcript.
    pub fn topic(&self) -> &str {
        let text = if let Some(Preview::Command(command)) = &self.preview { command } else { &self.text };
        text.lines().next().unwrap_or_default()
    }

    pub fn belongs_to_run(&self) -> bool {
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
    pub fn halts_run(&self) -> bool {
        matches!(self.about, About::Step(_) | About::Check(_) | About::Note { .. } | About::Run)
    }
}

impl Questions {
    pub fn get(&self, id: QuestionId) -> Option<&Arc<Question>> {
        self.open.iter().find(|question| question.id == id)
    }

    pub fn answer_to(&self, id: QuestionId) -> Option<&Answer> {
        self.answered.iter().find(|answered| answered.0 == id).map(|answered| &answered.1)
    }

    fn close(&mut self, id: QuestionId) -> Option<Arc<Question>> {
        let index = self.open.iter().position(|question| question.id == id)?;
        Some(self.open.remove(index))
    }
}

impl Session {
    pub(super) fn apply_question(&mut self, by: Option<&UserName>, event: &QuestionEvent) {
        let answer = |action: &Action, text: &String| {
            Some(Answer { by: by?.clone(), action: *action, text: text.clone() })
        };
        match event {
            QuestionEvent::Asked { question } => {
                self.questions.last = question.id;
                self.questions.open.push(question.clone());
                self.mark_call(question, true, false);
            }
            QuestionEvent::AnswerProposed { question, action, text } => {
                for open in self.questions.open.iter_mut().filter(|open| open.id == *question) {
                    Arc::make_mut(open).proposal = answer(action, text);
                }
            }
            QuestionEvent::Answered { question: id, action, text, .. } => {
                let Some(question) = self.questions.close(*id) else { return };
                self.mark_call(&question, false, action.allows());
                if *action == Action::AllowAlways {
                    add_new(&mut self.allowances, question.grants.clone());
                }
                let answered = &mut self.questions.answered;
                answered.extend(answer(action, text).map(|answer| Arc::new((*id, answer))));
                answered.drain(..answered.len().saturating_sub(REMEMBERED));
            }
            QuestionEvent::QuestionWithdrawn { question } => _ = self.questions.close(*question),
        }
    }

    fn mark_call(&mut self, question: &Question, asking: bool, permitted: bool) {
        if let About::Call { thread, call } = &question.about
            && let Some(open) = self.thread_mut(*thread).call_mut(call)
        {
            (open.asking, open.permitted, open.began) = (asking, permitted, None);
        }
    }
}
