//! Rules that stop the agent at a cap on its tokens or its requests.

use super::Decision;
use crate::event::{AgentEvent, Cause};
use crate::session::{GoalStatus, Thread, ThreadId};

impl Decision<'_> {
    /// A turn is stopped between requests, so no call is cut short.
    pub(super) fn enforce_caps(&mut self) {
        if self.session.goal.as_ref().is_some_and(|it| it.status == GoalStatus::Active && it.overspent()) {
            self.happened(AgentEvent::GoalMoved { status: GoalStatus::OutOfBudget });
        }
        let thinking = self.session.threads.iter().filter(|thread| thread.thinking());
        let stopped: Vec<_> = thinking.filter_map(|thread| Some((thread.id, self.cap_on(thread)?))).collect();
        for (thread, reason) in stopped {
            self.cut_turn(None, thread, Cause::Failed(reason));
        }
    }

    /// Out of budget, the agent still gives a person one reply: they may ask where things stand.
    fn cap_on(&self, thread: &Thread) -> Option<String> {
        let (caps, session) = (self.policy.caps, &self.session);
        let out_of_budget = session.goal.as_ref().is_some_and(|goal| goal.status == GoalStatus::OutOfBudget);
        if let Some(cap) = caps.session_tokens.filter(|cap| session.tokens >= cap.get()) {
            Some(format!("this session has spent its {cap} tokens; an admin can raise agent.session_tokens"))
        } else if let Some(cap) = caps.turn_requests.filter(|cap| thread.requests >= cap.get()) {
            Some(format!("it reached the cap of {cap} requests (agent.turn_requests); tell it to go on"))
        } else if out_of_budget && (thread.requests > 0 || matches!(thread.id, ThreadId::Step(_))) {
            Some(self.budget_is_spent())
        } else {
            None
        }
    }
}
