//! What the events of a run do to the conversations: those of its steps, and the main one.

use super::{Session, Thread, ThreadId, add_new, briefing};
use crate::event::RunEvent;
use crate::{StepNumber, UserName};

impl Session {
    /// Reads the run as it was before the event.
    pub(super) fn tell_threads(&mut self, by: Option<&UserName>, event: &RunEvent) {
        let seq = self.seq;
        match event {
            RunEvent::RunNoted { from, text } => {
                for thread in self.threads.iter_mut().filter(|thread| matches!(thread.id, ThreadId::Step(_)))
                {
                    let text = briefing::prompt(Some(from), text);
                    if thread.awake { thread.wake(seq, text) } else { thread.tell(text) }
                }
            }
            RunEvent::RunStarted { .. } => {
                let main = self.thread(ThreadId::Main).cloned();
                if let Some(run) = self.run_mut().filter(|run| !run.terms.fresh) {
                    run.conversation = main;
                }
            }
            RunEvent::StepBegan { step, .. } => self.brief_step(*step),
            RunEvent::StepInterrupted { step, .. } => {
                let its_own = self.threads.iter_mut().filter(|thread| thread.id == ThreadId::Step(*step));
                its_own.for_each(Thread::cut);
            }
            RunEvent::StepEnded { step, failure: None, .. }
            | RunEvent::StepSkipped { step, .. }
            | RunEvent::StepAdded { replaces: Some(step), .. } => self.drop_thread(ThreadId::Step(*step)),
            RunEvent::AuditRequested { plan, diff } => {
                let text = briefing::audit(plan.as_deref(), self.run(), diff);
                self.thread_mut(ThreadId::Audit).wake(seq, text);
            }
            RunEvent::RunClosing { .. } => {
                self.threads.retain(|thread| !matches!(thread.id, ThreadId::Step(_)))
            }
            RunEvent::RevisionAsked { text } => {
                let authors = self.review.latest().map(|revision| revision.authors.clone());
                add_new(&mut self.review.askers, authors.unwrap_or_default());
                add_new(&mut self.review.steerers, by.cloned());
                self.address_agent(briefing::revise(by, text));
            }
            RunEvent::RunEnded { report, .. } => {
                if let Some(text) = self.run().map(|run| briefing::run_ended(run, report)) {
                    self.thread_mut(ThreadId::Main).tell(text);
                }
            }
            _ => {}
        }
    }

    /// A step's turn goes on from the conversation that planned it, which keeps the prompt cache warm.
    fn brief_step(&mut self, number: StepNumber) {
        let (id, seq) = (ThreadId::Step(number), self.seq);
        let Some((run, plan)) = self.run().zip(self.review.plan.as_ref()) else { return };
        let Some(step) = run.step(number).filter(|step| step.needs_model()) else { return };
        if self.thread(id).is_some() {
            let text = briefing::retry(step);
            return self.thread_mut(id).wake(seq, text);
        }
        let text = briefing::step(run, plan, step);
        let fork = run.conversation.as_ref().map(|main| main.fork(id));
        self.threads.extend(fork);
        self.thread_mut(id).wake(seq, text);
    }
}
