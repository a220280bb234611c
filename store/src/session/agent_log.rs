//! How choices for the agent, its goal and its to-dos change a session.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Goal, GoalStatus, Session, ThreadId, add_new, briefing};
use crate::event::AgentEvent;
use crate::{Effort, Seq, UserName};

/// What people have chosen for this session. The configuration decides the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub agent: Option<String>,
    /// The last request that was planned unasked. Whoever sends it again means it.
    pub(crate) planned_first: Option<Arc<str>>,
    /// The turn whose reply is the draft of a goal.
    pub(crate) drafting_goal: Option<Seq>,
}

impl Session {
    pub fn agent_name(&self) -> String {
        self.setup.agent.clone().unwrap_or_else(|| self.mode.to_string())
    }

    /// Whether the goal and the to-dos reach a thread. Nobody signed them, so a fresh run hears neither.
    pub fn shares_notes_with(&self, thread: ThreadId) -> bool {
        match thread {
            ThreadId::Main => true,
            ThreadId::Step(_) => self.run().is_some_and(|run| !run.terms.fresh),
            ThreadId::Shell | ThreadId::Audit => false,
        }
    }

    pub(super) fn apply_agent(&mut self, by: Option<&UserName>, event: &AgentEvent) {
        match event {
            AgentEvent::ModelChosen { model } => self.setup.model = model.clone(),
            AgentEvent::EffortChosen { effort } => self.setup.effort = *effort,
            AgentEvent::AgentChosen { agent } => self.setup.agent = agent.clone(),
            AgentEvent::PlannedFirst { request, .. } => {
                self.setup.planned_first = Some(request.as_str().into());
            }
            AgentEvent::CompactionAsked { thread, focus } => {
                self.thread_mut(*thread).compacting = Some(focus.clone());
            }
            AgentEvent::Compacted { thread, summary, room, usage } => {
                self.spend(*thread, *usage);
                self.compacted(*thread, summary, *room);
            }
            AgentEvent::GoalSet { objective } => {
                let (objective, budget) =
                    (objective.as_str().into(), self.open_goal().and_then(|it| it.budget));
                self.goal = Some(Goal { objective, status: GoalStatus::Active, budget, spent: 0 });
                add_new(&mut self.review.askers, by.cloned());
            }
            AgentEvent::GoalDraftAsked { intent } => {
                self.address_agent(briefing::goal_draft(by, intent));
                self.thread_mut(ThreadId::Main).discussing = true;
                self.setup.drafting_goal = Some(self.seq);
            }
            AgentEvent::GoalBudgeted { tokens } => self.goal.iter_mut().for_each(|it| it.budget = *tokens),
            AgentEvent::GoalMoved { status } => self.goal.iter_mut().for_each(|it| it.status = *status),
            AgentEvent::TodosChanged { change, todos } => {
                self.todos = todos.clone();
                if let Some(by) = by {
                    add_new(&mut self.review.askers, [by.clone()]);
                    self.thread_mut(ThreadId::Main).tell(format!("[{by} {change}]"));
                }
            }
        }
    }
}
