//! Whose requests a session's tokens were spent on.

use serde::{Deserialize, Serialize};

use super::{GoalStatus, Session, ThreadId};
use crate::UserName;
use crate::chat::Usage;
use crate::event::{AgentEvent, Entry, Event, ReviewEvent, RunEvent, TurnEvent};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spending {
    pub shares: Vec<Share>,
    /// Who last set the agent to work.
    asker: Option<UserName>,
    auditor: Option<UserName>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub name: UserName,
    #[serde(flatten)]
    pub usage: Usage,
}

impl Share {
    pub fn add(shares: &mut Vec<Self>, name: &UserName, more: Usage) {
        match shares.iter_mut().find(|share| share.name == *name) {
            Some(Self { usage, .. }) => {
                usage.input = usage.input.saturating_add(more.input);
                usage.cached = usage.cached.saturating_add(more.cached);
                usage.output = usage.output.saturating_add(more.output);
            }
            None => shares.push(Self { name: name.clone(), usage: more }),
        }
    }
}

impl Spending {
    pub(super) fn note_payer(&mut self, entry: &Entry) {
        let payer = match &entry.event {
            Event::Turn(TurnEvent::Prompted { .. } | TurnEvent::Discussed { .. })
            | Event::Review(ReviewEvent::ContextAdded { .. })
            | Event::Run(RunEvent::RevisionAsked { .. })
            | Event::Agent(AgentEvent::CompactionAsked { .. } | AgentEvent::GoalDraftAsked { .. }) => {
                &mut self.asker
            }
            Event::Run(RunEvent::AuditRequested { .. }) => &mut self.auditor,
            _ => return,
        };
        *payer = entry.by.clone().or(payer.take());
    }
}

impl Session {
    /// A turn is charged to whoever asked for it, and a run to its plan's first author.
    pub(super) fn spend(&mut self, thread: ThreadId, usage: Usage) {
        self.tokens = self.tokens.saturating_add(usage.total());
        let payer = match thread {
            ThreadId::Main | ThreadId::Shell => None,
            ThreadId::Step(_) => self.review.latest().and_then(|revision| revision.authors.first()),
            ThreadId::Audit => self.spending.auditor.as_ref(),
        };
        if let Some(payer) = payer.or(self.spending.asker.as_ref()) {
            Share::add(&mut self.spending.shares, payer, usage);
        }
        if let Some(goal) = &mut self.goal
            && matches!(goal.status, GoalStatus::Active | GoalStatus::OutOfBudget)
        {
            goal.spent = goal.spent.saturating_add(usage.total());
        }
    }
}
