//! Rules for approval: who may sign a revision, and when the count is complete.

use serde::Serialize;

use super::review::decided;
use super::{Decision, words};
use crate::event::ReviewEvent;
use crate::session::{Approval, Lack, Mode, PlanStatus, Question, Revision, RunTerms, Tally};
use crate::text::list;
use crate::{Actor, Autonomy, Refusal, RevisionNumber, UserName};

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
    /// What is still lacking, if the approval was only recorded.
    #[serde(skip)]
    pub lack: Option<Lack>,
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
        if let Some(revision) = self.session.review.revision(number)
            && revision.status == PlanStatus::Approved
        {
            return Ok(self.approve_late(actor, &revision.clone(), note));
        }
        self.need_open_session()?;
        self.latest()?;
        let revision = match self.still(number, |revision| revision.status == PlanStatus::Pending) {
            Ok(revision) => revision.clone(),
            Err(late) => return Err(self.keep_as_comment(actor, note.unwrap_or_default(), late)),
        };
        let autonomy = choices.autonomy.unwrap_or(self.policy.review.autonomy);
        let terms = RunTerms { autonomy, fresh: choices.fresh, hold: choices.hold };
        self.sign(actor, &revision, Approval { by: actor.name.clone(), terms, note })?;
        self.count(actor)
    }

    /// A note that comes too late for the run is kept as a comment.
    fn approve_late(&mut self, actor: &Actor, revision: &Revision, note: Option<String>) -> Approved {
        let repeated = revision.approvals.iter().any(|given| given.by == actor.name && given.note == note);
        if let Some(note) = note.filter(|_| !repeated) {
            self.keep_as_comment(actor, note, decided(revision));
        }
        Approved { outcome: Verdict::AlreadyApproved, by: revision.decided_by.clone(), lack: None }
    }

    fn sign(&mut self, actor: &Actor, revision: &Revision, approval: Approval) -> Result<(), Refusal> {
        let (rules, number) = (self.policy.review, revision.number);
        self.need_a_person(actor, "approve here")?;
        if !rules.author_may_approve && revision.authors.contains(&actor.name) {
            return self.endorse(actor, revision, approval);
        }
        let earlier = revision.approvals.iter().find(|earlier| earlier.by == actor.name);
        let approval = match earlier {
            Some(earlier) => earlier.and(approval),
            None => approval,
        };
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

    pub(super) fn tally(&self, revision: &Revision) -> Tally {
        revision.tally(self.policy.review, self.roster)
    }

    fn count(&mut self, actor: &Actor) -> Result<Approved, Refusal> {
        let revision = self.latest()?.clone();
        let Tally { by, lack, .. } = self.tally(&revision);
        if lack.is_some() {
            return Ok(Approved { outcome: Verdict::Recorded, by, lack });
        }
        let (number, hash) = (revision.number, revision.hash.clone());
        self.happened(ReviewEvent::PlanApproved { revision: number, hash, approvers: by.clone() });
        self.stop_turns(actor);
        if !self.session.review_only {
            self.create_run(actor, &revision, &by);
        }
        Ok(Approved { outcome: Verdict::Approved, by, lack })
    }

    /// Until the run starts, an approver may think again.
    pub fn unapprove(&mut self, actor: &Actor, number: RevisionNumber) -> Result<(), Refusal> {
        let revision = self.shown(number)?;
        let endorsed = revision.endorsed && revision.authors.contains(&actor.name);
        if !endorsed && !revision.approvers().contains(&actor.name) {
            return Ok(());
        }
        match revision.status {
            PlanStatus::Pending => {}
            PlanStatus::Approved if self.session.held_run().is_some() => {
                self.withdraw_questions(Question::belongs_to_run);
                self.change_mode(Some(&actor.name), Mode::Plan);
            }
            PlanStatus::Approved if self.session.active_run().is_some() => {
                let (by, name) = (list(&revision.decided_by), &self.session.name);
                return Err(Refusal::conflict(format!(
                    "{by} approved revision {number}, and its run has started; use `run stop {name}`"
                )));
            }
            _ => return Err(decided(revision)),
        }
        self.did(actor, ReviewEvent::ApprovalWithdrawn { revision: number });
        Ok(())
    }
}
