//! Rules for the goal, which people and the agent both set and finish.

use super::{Decision, some_words};
use crate::event::AgentEvent;
use crate::session::{Goal, GoalStatus, Thread, ThreadId};
use crate::text::start_and_end;
use crate::{Actor, Refusal, UserName};

/// Every request carries the goal, and compaction never shortens it.
const GOAL_LIMIT: usize = 8000;

/// What the agent's `goal` tool asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GoalCall {
    Get,
    Create(String),
    Move(GoalStatus),
}

impl Decision<'_> {
    /// An unfinished goal that this replaces leaves it its budget.
    pub fn set_goal(&mut self, by: Option<&UserName>, objective: &str) -> Result<(), Refusal> {
        let objective = some_words(objective)?;
        self.need_open_session()?;
        if objective.len() > GOAL_LIMIT {
            return Err(Refusal::failed(format!(
                "the goal is over the limit of {GOAL_LIMIT} bytes; shorten it"
            )));
        }
        if self.session.open_goal().is_none_or(|goal| *goal.objective != objective) {
            self.emit(by, AgentEvent::GoalSet { objective });
        }
        Ok(())
    }

    pub fn move_goal(&mut self, by: Option<&UserName>, status: GoalStatus) -> Result<(), Refusal> {
        if self.session.goal.as_ref().is_some_and(|goal| goal.status == status) {
            return Ok(());
        }
        if self.goal()?.overspent() && status == GoalStatus::Active {
            return Err(Refusal::conflict(self.budget_is_spent()));
        }
        self.emit(by, AgentEvent::GoalMoved { status });
        Ok(())
    }

    pub fn budget_goal(&mut self, actor: &Actor, tokens: Option<u64>) -> Result<(), Refusal> {
        if self.goal()?.budget != tokens {
            self.did(actor, AgentEvent::GoalBudgeted { tokens });
        }
        let goal = self.goal()?;
        if goal.status == GoalStatus::OutOfBudget && !goal.overspent() {
            self.did(actor, AgentEvent::GoalMoved { status: GoalStatus::Active });
        }
        Ok(())
    }

    pub fn continue_goal(&mut self, actor: &Actor) -> Result<(), Refusal> {
        self.need_open_session()?;
        self.need_model()?;
        self.move_goal(Some(&actor.name), GoalStatus::Active)?;
        self.prompt(actor, "Go on with the goal.")
    }

    pub fn draft_goal(&mut self, actor: &Actor, intent: &str) -> Result<(), Refusal> {
        let intent = some_words(intent)?;
        self.need_open_session()?;
        self.need_model()?;
        if self.session.thread(ThreadId::Main).is_some_and(Thread::busy) {
            return Err(Refusal::conflict("the agent is at work; ask when its turn is over"));
        }
        self.did(actor, AgentEvent::GoalDraftAsked { intent });
        Ok(())
    }

    /// The draft waits, paused, for a person to read it. It never replaces an unfinished goal.
    pub(super) fn keep_goal_draft(&mut self, id: ThreadId, reply: &str) {
        let drafted = |main: &Thread| {
            !main.awake && main.discussing && Some(main.turn) == self.session.setup.drafting_goal
        };
        if self.session.thread(id).is_some_and(drafted)
            && self.session.open_goal().is_none()
            && self.set_goal(None, &start_and_end(reply, GOAL_LIMIT)).is_ok()
        {
            self.happened(AgentEvent::GoalMoved { status: GoalStatus::Paused });
        }
    }

    /// The agent may neither replace an open goal, nor end one whose budget is spent.
    pub(super) fn call_goal(&mut self, call: GoalCall) -> Result<String, Refusal> {
        let open = self.session.open_goal();
        match call {
            GoalCall::Get => {}
            GoalCall::Create(_) if open.is_some() => {
                return Err(Refusal::conflict("There is a goal already; complete or drop it first."));
            }
            GoalCall::Move(_) if open.is_some_and(Goal::overspent) => {
                return Err(Refusal::conflict(self.budget_is_spent()));
            }
            GoalCall::Create(objective) => self.set_goal(None, &objective)?,
            GoalCall::Move(status) => self.move_goal(None, status)?,
        }
        Ok(match (self.session.open_goal(), &self.session.goal) {
            (Some(open), _) => open.to_string(),
            (None, Some(finished)) => format!("The goal is {}.", finished.status),
            (None, None) => "There is no goal.".to_owned(),
        })
    }

    pub(super) fn budget_is_spent(&self) -> String {
        format!("the goal's budget is spent; raise it with `goal {} budget TOKENS`", self.session.name)
    }

    fn goal(&self) -> Result<&Goal, Refusal> {
        let name = &self.session.name;
        let none = || Refusal::failed(format!("{name} has no open goal; set one with `goal {name} TEXT`"));
        self.session.open_goal().ok_or_else(none)
    }
}
