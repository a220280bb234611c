//! Rules for what a session's agent is, and when it plans unasked.

use super::{Decision, several_steps};
use crate::event::AgentEvent;
use crate::session::{Mode, Thread};
use crate::{Actor, Effort, Refusal};

impl Decision<'_> {
    pub fn choose_model(&mut self, actor: &Actor, model: Option<String>) -> Result<(), Refusal> {
        self.need_open_session()?;
        if model != self.session.setup.model {
            self.did(actor, AgentEvent::ModelChosen { model });
        }
        Ok(())
    }

    pub fn choose_effort(&mut self, actor: &Actor, effort: Option<Effort>) -> Result<(), Refusal> {
        self.need_open_session()?;
        if effort != self.session.setup.effort {
            self.did(actor, AgentEvent::EffortChosen { effort });
        }
        Ok(())
    }

    /// A workspace's agent works in the mode that the session is in: choosing it grants nothing.
    pub fn choose_agent(&mut self, actor: &Actor, name: &str) -> Result<(), Refusal> {
        self.need_open_session()?;
        let mode = Mode::named(name);
        mode.map(|mode| self.set_mode(actor, mode)).transpose()?;
        let agent = mode.is_none().then(|| name.to_owned());
        if agent != self.session.setup.agent {
            self.did(actor, AgentEvent::AgentChosen { agent });
        }
        Ok(())
    }

    /// Plan, build where it is allowed, each of `others`, and round again.
    pub fn next_agent(&mut self, actor: &Actor, others: &[String]) -> Result<String, Refusal> {
        let build = (!self.policy.review.runs_only() || others.is_empty()).then(|| Mode::Build.to_string());
        let ring: Vec<String> =
            [Mode::Plan.to_string()].into_iter().chain(build).chain(others.to_vec()).collect();
        let current = self.session.agent_name();
        let next = ring.into_iter().skip_while(|name| *name != current).nth(1);
        let next = next.unwrap_or_else(|| Mode::Plan.to_string());
        self.choose_agent(actor, &next).map(|()| next)
    }

    /// Only a request that starts a turn: one that joins a turn or a run steers what is under way.
    pub(super) fn reason_to_plan(&self, request: &str) -> Option<String> {
        let session = &self.session;
        let starts = session.active_run().is_none() && !session.threads.iter().any(Thread::busy);
        let insists = session.setup.planned_first.as_deref() == Some(request);
        let may = self.policy.plans_unasked && session.mode == Mode::Build && starts && !insists;
        may.then(|| several_steps::reason(request))?
    }
}
