//! Rules for a run's course: starting, stopping, interrupting and ending it.

use super::Decision;
use crate::chat::Output;
use crate::event::{Cause, RunEvent};
use crate::permission::Preview;
use crate::session::{
    About, Action, Answer, Mode, Origin, Outcome, Question, QuestionKind, Run, RunCommand, RunReport,
    Session, Stage, Step, ThreadId,
};
use crate::text::list;
use crate::{Actor, Refusal, Role, Seq, UserName};

impl Session {
    pub fn latest_run(&self) -> Result<&Run, Refusal> {
        self.run().ok_or_else(|| {
            Refusal::failed(format!("{} has no run; one begins when a plan is approved", self.name))
        })
    }

    /// The latest run, once there is nothing more to come of it.
    pub fn finished_run(&self) -> Result<&Run, Refusal> {
        let run = self.latest_run()?;
        if run.finished() {
            return Ok(run);
        }
        let (revision, status) = (run.revision, self.run_status(run));
        Err(Refusal::conflict(format!(
            "the run of revision {revision} is {status}; let it finish, or stop it"
        )))
    }
}

impl Decision<'_> {
    /// Begins a held run. `drift` is the promised files that have changed since the plan was drafted.
    pub fn start_run(&mut self, actor: &Actor, drift: &[String]) -> Result<(), Refusal> {
        self.recount_held_run();
        if let Some(short) = self.session.review.pending().filter(|pending| !pending.approvals.is_empty()) {
            return Err(Refusal::conflict(format!("revision {} needs another approval first", short.number)));
        }
        let run = self.session.latest_run()?;
        if !run.approvers.contains(&actor.name) {
            actor.require(Role::Member)?;
        }
        if run.stage == Stage::Ended(Outcome::Stopped) && run.steps.iter().all(|step| step.start.is_none()) {
            return Err(Refusal::conflict(format!(
                "the run of revision {} was stopped before it began",
                run.revision
            )));
        }
        if run.stage != Stage::Held
            || self.session.questions.open.iter().any(|each| each.about == About::Start)
        {
            return Ok(());
        }
        self.need_open_session()?;
        if run.steps.iter().any(Step::needs_model) {
            self.need_model()?;
        }
        if drift.is_empty() {
            self.begin_run(actor);
        } else {
            let text = format!("{} changed after the plan was drafted. Start the run anyway?", list(drift));
            self.ask(Question::new(QuestionKind::Permission, About::Start, text));
        }
        Ok(())
    }

    pub(super) fn begin_run(&mut self, actor: &Actor) {
        self.recount_held_run();
        let Some(revision) = self.session.held_run().map(|run| run.revision) else { return };
        self.stop_turns(actor);
        self.enter_build_mode(actor);
        self.did(actor, RunEvent::RunStarted { revision });
    }

    pub(super) fn stop_turns(&mut self, actor: &Actor) {
        self.cut_turn(Some(&actor.name), ThreadId::Main, Cause::Stopped);
        self.cut_turn(Some(&actor.name), ThreadId::Shell, Cause::Stopped);
    }

    /// A turn that began in plan mode does not gain the right to write by a decision on a run.
    pub(super) fn enter_build_mode(&mut self, actor: &Actor) {
        if self.session.mode == Mode::Plan && !self.policy.review.runs_only() {
            self.stop_turns(actor);
            self.change_mode(Some(&actor.name), Mode::Build);
        }
    }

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
        let open = |run: &&Run| matches!(run.stage, Stage::Held | Stage::Going | Stage::Stopping);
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
        let run = self.session.finished_run()?;
        if !run.checks.iter().any(|check| check.signed) {
            return Err(Refusal::failed(format!("revision {} has no verification commands", run.revision)));
        }
        if run.steps.iter().all(|step| step.start.is_none()) {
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
        self.session.latest_run()?;
        self.need_model()?;
        if !self.session.thread(ThreadId::Audit).is_some_and(|thread| thread.busy()) {
            self.did(actor, RunEvent::AuditRequested { plan: Some(plan), diff });
        }
        Ok(())
    }
}
