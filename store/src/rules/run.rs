//! Rules for a run that has begun: words for it, stopping and ending it, and checking it afterwards.

use super::Decision;
use crate::chat::Output;
use crate::event::RunEvent;
use crate::permission::Preview;
use crate::session::{
    About, Action, Answer, Mode, Origin, Outcome, Question, QuestionKind, Run, RunCommand, RunReport, Stage,
    Thread, ThreadId,
};
use crate::{Actor, Refusal, Seq, UserName};

impl Decision<'_> {
    /// Words for a run's agent were never signed, so under a two-person rule they wait for a second person.
    pub(super) fn note_run(&mut self, from: &UserName, text: String) {
        if !self.policy.review.two_person() {
            return self.emit(Some(from), RunEvent::RunNoted { from: from.clone(), text });
        }
        let proposal = Answer { by: from.clone(), action: Action::Allow, text: String::new() };
        let about = About::Note { from: from.clone(), text: text.clone() };
        self.ask(Question {
            preview: Some(Preview::Text(text)),
            proposal: (*from != UserName::console()).then_some(proposal),
            ..Question::new(QuestionKind::Permission, about, format!("Pass {from}'s words on to the run?"))
        });
    }

    /// The first stop lets the steps under way finish. A second does not wait.
    pub fn stop_run(&mut self, actor: &Actor) -> Result<(), Refusal> {
        let run = self.session.latest_run()?;
        if run.stage == Stage::Going && run.steps.iter().any(|step| step.progress.active()) {
            self.did(actor, RunEvent::RunStopping);
        } else {
            self.close_run(Some(&actor.name), Outcome::Stopped, None);
            self.cut_checks();
        }
        Ok(())
    }

    pub(super) fn close_run(&mut self, by: Option<&UserName>, outcome: Outcome, rollback_since: Option<Seq>) {
        let open = |run: &&Run| run.stage == Stage::Held || run.is_going();
        let Some(run) = self.session.run().filter(open).cloned() else { return };
        run.steps.iter().for_each(|step| self.close_calls(ThreadId::Step(step.number)));
        self.withdraw_questions(Question::belongs_to_run);
        self.emit(by, RunEvent::RunClosing { outcome, rollback_since });
    }

    pub(super) fn end_command(&mut self, of: RunCommand, output: Output) {
        if let Some(command) = self.session.run().and_then(|run| run.command(of)).map(str::to_owned) {
            self.happened(RunEvent::CommandEnded { of, command, output });
        }
    }

    pub(super) fn give_up_rollback(&mut self, reason: &str) {
        self.notice(format!("The rollback failed: {reason}. `run rollback` tries again."));
        if let Some(Stage::Closing { .. }) = self.session.run().map(|run| run.stage) {
            self.happened(RunEvent::RunClosing { outcome: Outcome::Failed, rollback_since: None });
        }
    }

    /// A closing run ends once its last changes are in the ledger, so that its report is whole.
    pub(super) fn end_closed_run(&mut self) {
        let ledger = &self.session.ledger;
        if let Some(run) = self.session.run()
            && let Stage::Closing { outcome, rollback_since: None } = run.stage
            && ledger.writer != Some(Origin::Run(run.revision))
        {
            self.happened(RunEvent::RunEnded {
                revision: run.revision,
                report: RunReport::new(run, ledger, outcome),
            });
        }
    }

    /// Runs a finished run's signed checks again. They write, so plan mode refuses them.
    pub fn validate(&mut self, actor: &Actor) -> Result<(), Refusal> {
        self.need_open_session()?;
        let run = self.session.finished_run()?;
        if !run.checks.iter().any(|check| check.signed) {
            return Err(Refusal::failed(format!("revision {} has no verification commands", run.revision)));
        }
        if run.no_step_began() {
            return Err(Refusal::conflict(format!("the run of revision {} never began", run.revision)));
        }
        if self.session.mode == Mode::Plan && !self.policy.review.runs_only() {
            return Err(Refusal::conflict(
                "verification may write, and the session is in plan mode; switch to build",
            ));
        }
        if run.commands().next().is_none() {
            if self.session.writing() {
                return Err(Refusal::conflict("the agent is building; validate when its turn is over"));
            }
            self.did(actor, RunEvent::ValidationRequested);
        }
        Ok(())
    }

    pub fn audit(&mut self, actor: &Actor, plan: String, diff: String) -> Result<(), Refusal> {
        self.need_open_session()?;
        self.session.latest_run()?;
        self.need_model()?;
        if !self.session.thread(ThreadId::Audit).is_some_and(Thread::busy) {
            self.did(actor, RunEvent::AuditRequested { plan: Some(plan), diff });
        }
        Ok(())
    }
}
