//! Rules for approval: who may sign a revision, when the count is complete, and the one run that follows.

use serde::Serialize;

use super::review::decided;
use super::{Decision, words};
use crate::event::{ReviewEvent, RunEvent};
use crate::session::{Approval, Mode, PlanStatus, Question, Revision, Run, RunTerms};
use crate::text::list;
use crate::{ADD_A_MODEL, Actor, Autonomy, Refusal, RevisionNumber, UserName};

/// What one approver asks for.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub autonomy: Option<Autonomy>,
    pub fresh: bool,
    pub hold: bool,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Approved {
    pub outcome: Verdict,
    pub by: Vec<UserName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approved,
    /// More approvals are needed.
    Recorded,
    AlreadyApproved,
}

impl Decision<'_> {
    /// A repeat is not an error: the approver learns who was first.
    pub fn approve(
        &mut self,
        actor: &Actor,
        number: RevisionNumber,
        choices: Choices,
    ) -> Result<Approved, Refusal> {
        let note = choices.note.as_deref().map(words).transpose()?.filter(|note| !note.is_empty());
        if let Some(done) =
            self.session.review.revision(number).filter(|each| each.status == PlanStatus::Approved)
        {
            let by = done.decided_by.clone();
            let repeated = done.approvals.iter().any(|given| given.by == actor.name && given.note == note);
            if let Some(note) = note.filter(|_| !repeated) {
                self.keep_as_comment(actor, note, decided(done));
            }
            return Ok(Approved { outcome: Verdict::AlreadyApproved, by });
        }
        self.need_open_session()?;
        self.latest()?;
        let open = self.shown(number).and_then(|each| match each.status {
            PlanStatus::Pending => Ok(each.clone()),
            _ => Err(decided(each)),
        });
        let revision =
            open.map_err(|refusal| self.keep_as_comment(actor, note.clone().unwrap_or_default(), refusal))?;
        let autonomy = choices.autonomy.unwrap_or(self.policy.review.autonomy);
        let terms = RunTerms { autonomy, fresh: choices.fresh, hold: choices.hold };
        self.sign(actor, &revision, Approval { by: actor.name.clone(), terms, note })?;
        self.count(actor)
    }

    fn sign(&mut self, actor: &Actor, revision: &Revision, mut approval: Approval) -> Result<(), Refusal> {
        let (rules, number) = (self.policy.review, revision.number);
        if rules.two_person() && actor.is_console() {
            return Err(Refusal::forbidden(
                "the console is nobody, and cannot approve here; connect over ssh as yourself",
            ));
        }
        if !rules.author_may_approve && revision.authors.contains(&actor.name) {
            return self.endorse(actor, revision, approval);
        }
        let earlier = revision.approvals.iter().find(|earlier| earlier.by == actor.name);
        if let Some(earlier) = earlier {
            approval.terms = approval.terms.and(earlier.terms);
            approval.note = match (&earlier.note, approval.note) {
                (Some(first), Some(second)) if !format!("\n{first}\n").contains(&format!("\n{second}\n")) => {
                    Some(format!("{first}\n{second}"))
                }
                (first, second) => first.clone().or(second),
            };
        }
        if earlier != Some(&approval) {
            self.did(actor, ReviewEvent::ApprovalGiven { revision: number, approval });
        }
        Ok(())
    }

    /// An author who may not approve can still accept what a reviewer's context made of their plan.
    fn endorse(&mut self, actor: &Actor, revision: &Revision, approval: Approval) -> Result<(), Refusal> {
        let (rules, number) = (self.policy.review, revision.number);
        let refuse = |advice| Refusal::forbidden(format!("you are an author of revision {number}; {advice}"));
        if !revision.may_be_endorsed(rules) {
            return Err(refuse("someone else must approve it"));
        }
        if approval.note.is_some() || approval.terms.hold || approval.terms.autonomy > rules.autonomy {
            let refusal = refuse("you may endorse it as it is, but its approver chooses how it runs");
            return Err(self.keep_as_comment(actor, approval.note.unwrap_or_default(), refusal));
        }
        if !revision.endorsed {
            self.did(actor, ReviewEvent::Endorsed { revision: number });
        }
        Ok(())
    }

    /// Counts under the rules and the roles as they are now, not as they were when each person signed.
    /// Gives the approvers who count, and whether they are enough.
    fn tally(&self, revision: &Revision) -> (Vec<UserName>, bool) {
        let rules = self.policy.review;
        let counts = |name: &UserName| {
            let entitled =
                if *name == UserName::console() { !rules.two_person() } else { self.roster.may_review(name) };
            entitled && (rules.author_may_approve || !revision.authors.contains(name))
        };
        let by: Vec<UserName> = revision.approvers().into_iter().filter(counts).collect();
        let enough = u32::try_from(by.len()).is_ok_and(|signed| signed >= rules.approvals.get());
        let unendorsed = rules.two_person() && revision.wants_endorsement(&by);
        (by, enough && !unendorsed)
    }

    fn count(&mut self, actor: &Actor) -> Result<Approved, Refusal> {
        let revision = self.latest()?.clone();
        let (by, enough) = self.tally(&revision);
        if !enough {
            return Ok(Approved { outcome: Verdict::Recorded, by });
        }
        let (number, hash) = (revision.number, revision.hash.clone());
        self.happened(ReviewEvent::PlanApproved { revision: number, hash, approvers: by.clone() });
        self.stop_turns(actor);
        if !self.session.review_only {
            self.create_run(actor, &revision, &by);
        }
        Ok(Approved { outcome: Verdict::Approved, by })
    }

    fn create_run(&mut self, actor: &Actor, revision: &Revision, approvers: &[UserName]) {
        let chosen =
            revision.approvals.iter().map(|approval| approval.terms).fold(RunTerms::default(), RunTerms::and);
        let needs_model =
            self.session.review.plan.as_ref().is_some_and(|plan| {
                plan.steps.is_empty() || plan.steps.iter().any(|step| step.run.is_none())
            });
        let stranded = needs_model && !self.policy.has_model;
        // Nobody signed the conversation, so under a two-person rule the steps must not hear it.
        let fresh = chosen.fresh || self.policy.review.two_person();
        let terms = RunTerms { hold: chosen.hold || stranded, fresh, ..chosen };
        self.cut_checks();
        self.happened(RunEvent::RunCreated {
            revision: revision.number,
            terms,
            parallel_steps: self.policy.parallel_steps.get(),
        });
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
        let held = self.session.held_run().and_then(|run| self.session.review.revision(run.revision));
        let unsigned =
            self.policy.review.two_person() && self.session.held_run().is_some_and(|run| !run.terms.fresh);
        if let Some(revision) = held.filter(|held| unsigned || !self.tally(held).1).map(|held| held.number) {
            self.withdraw_questions(Question::belongs_to_run);
            self.change_mode(None, Mode::Plan);
            self.happened(ReviewEvent::ApprovalWithdrawn { revision });
        }
    }

    /// Until the run starts, an approver may think again.
    pub fn unapprove(&mut self, actor: &Actor, number: RevisionNumber) -> Result<(), Refusal> {
        let revision = self.shown(number)?;
        let endorsed = revision.endorsed && revision.authors.contains(&actor.name);
        if !endorsed && !revision.approvers().contains(&actor.name) {
            return Ok(());
        }
        let held = self.session.held_run().is_some_and(|run: &Run| run.revision == number);
        match revision.status {
            PlanStatus::Pending => {}
            PlanStatus::Approved if held => {
                self.withdraw_questions(|question| question.belongs_to_run());
                self.change_mode(Some(&actor.name), Mode::Plan);
            }
            PlanStatus::Approved if !self.session.review_only => {
                let by = list(&revision.decided_by);
                return Err(Refusal::conflict(format!(
                    "{by} approved revision {number}, and its run has started; use `run stop`"
                )));
            }
            _ => return Err(decided(revision)),
        }
        self.did(actor, ReviewEvent::ApprovalWithdrawn { revision: number });
        Ok(())
    }
}
