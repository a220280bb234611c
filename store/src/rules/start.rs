//! Rules for the start of a run: creating it from its approvals, holding it, and letting it go.

use super::Decision;
use crate::event::{ReviewEvent, RunEvent};
use crate::session::{
    About, Approval, Mode, Outcome, Question, QuestionKind, Revision, RunTerms, Stage, Step,
};
use crate::text::list;
use crate::{ADD_A_MODEL, Actor, Refusal, Role, UserName};

impl Decision<'_> {
    pub(super) fn create_run(&mut self, actor: &Actor, revision: &Revision, approvers: &[UserName]) {
        let steps = self.session.review.plan.as_ref().map_or(&[][..], |plan| &plan.steps);
        let needs_model = steps.is_empty() || steps.iter().any(|step| step.run.is_none());
        let stranded = needs_model && !self.policy.has_model;
        // Nobody signed the conversation, so under a two-person rule the steps must not hear it.
        let least =
            RunTerms { hold: stranded, fresh: self.policy.review.two_person(), ..RunTerms::default() };
        let terms = revision.approvals.iter().map(|approval| approval.terms).fold(least, RunTerms::and);
        let parallel_steps = self.policy.parallel_steps.get();
        self.cut_checks();
        self.happened(RunEvent::RunCreated { revision: revision.number, terms, parallel_steps });
        for Approval { by, note, .. } in &revision.approvals {
            if let Some(note) = note.clone().filter(|_| needs_model && approvers.contains(by)) {
                self.note_run(by, note);
            }
        }
        self.enter_build_mode(actor);
        if stranded {
            self.notice(format!("Its steps need a model: {ADD_A_MODEL}."));
        } else if !terms.hold {
            self.begin_run(actor);
        }
    }

    /// A held run goes back to review, keeping its approvals, when they are no longer enough, or when a
    /// two-person rule has come in and its steps would still hear what nobody signed.
    pub(super) fn recount_held_run(&mut self) {
        let Some((run, revision)) = self.session.held_run().zip(self.session.review.latest()) else { return };
        let hears_the_unsigned = self.policy.review.two_person() && !run.terms.fresh;
        if hears_the_unsigned || self.tally(revision).lack.is_some() {
            let revision = revision.number;
            self.withdraw_questions(Question::belongs_to_run);
            self.change_mode(None, Mode::Plan);
            self.happened(ReviewEvent::ApprovalWithdrawn { revision });
        }
    }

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
        if run.stage == Stage::Ended(Outcome::Stopped) && run.no_step_began() {
            let revision = run.revision;
            return Err(Refusal::conflict(format!(
                "the run of revision {revision} was stopped before it began"
            )));
        }
        if run.stage != Stage::Held || self.session.questions.any(|each| each.about == About::Start) {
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

    /// A turn that began in plan mode does not gain the right to write by a decision on a run.
    pub(super) fn enter_build_mode(&mut self, actor: &Actor) {
        if self.session.mode == Mode::Plan && !self.policy.review.runs_only() {
            self.stop_turns(actor);
            self.change_mode(Some(&actor.name), Mode::Build);
        }
    }
}
