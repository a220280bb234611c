//! Rules for a new revision: when there is one, who its authors are, and which comments come along.

use std::cell::LazyCell;
use std::sync::Arc;

use super::Decision;
use crate::chat::{CallId, Output};
use crate::event::{Cause, Proposal, ReviewEvent, TurnEvent};
use crate::plan::{self, Plan};
use crate::session::{Comment, Drafter, Footprint, Lines, Mode, Outcome, PlanStatus, ThreadId, add_new};
use crate::{Actor, CommentId, Refusal, RevisionNumber, UserName};

/// A plan that has been read, and is not yet a revision.
#[derive(Clone, Debug)]
pub struct Submission {
    pub plan: Arc<Plan>,
    pub footprint: Footprint,
    /// Those who wrote the saved plan that it copies.
    pub coauthors: Vec<UserName>,
}

impl Decision<'_> {
    /// `base` is the revision that was edited, which must still be the latest; 0 if there was none.
    pub fn submit(
        &mut self,
        actor: &Actor,
        mut submission: Submission,
        base: Option<RevisionNumber>,
    ) -> Result<RevisionNumber, Refusal> {
        self.need_open_session()?;
        match (base, self.session.review.latest()) {
            (None, _) | (Some(RevisionNumber(0)), None) => {}
            (Some(base), None) => {
                return Err(Refusal::conflict(format!(
                    "revision {base} is not the latest; there is no plan yet"
                )));
            }
            (Some(base), Some(_)) => {
                let edited = self.shown(base)?;
                if edited.status != PlanStatus::Approved || self.session.held_run().is_some() {
                    submission.coauthors.extend(edited.authors.clone());
                }
            }
        }
        self.propose(Some(&actor.name), submission)
    }

    /// `exit_plan` stores a revision and ends the turn. The decision reaches the model later, as a message.
    pub(super) fn hand_over(&mut self, thread: ThreadId, call: &CallId, submission: Submission) {
        if thread != ThreadId::Main || self.session.thread(thread).is_some_and(|main| main.discussing) {
            let text = "This turn cannot propose a plan. Say in your reply what you would change.";
            return self.end_call(thread, call, Output::refused(text));
        }
        let report = submission.plan.report();
        let text = match self.propose(None, submission) {
            Ok(revision) => format!("Revision {revision} is stored, and waits for review.\n{report}"),
            Err(refusal) => return self.end_call(thread, call, Output::refused(refusal.message)),
        };
        self.end_call(thread, call, Output::done(text.trim_end()));
        for open in self.session.thread(thread).map(|main| main.calls.clone()).unwrap_or_default() {
            self.end_call(thread, &open.call.id, Output::refused("Not run: exit_plan ended the turn."));
        }
        self.happened(TurnEvent::TurnEnded { thread, cause: Cause::PlanHandedOver });
        self.change_mode(None, Mode::Plan);
    }

    /// By the agent, if by nobody. The same content as the pending revision is that revision.
    fn propose(&mut self, by: Option<&UserName>, submission: Submission) -> Result<RevisionNumber, Refusal> {
        if let Some(revision) = self.session.active_run().map(|run| run.revision) {
            let advice = "answer revise_plan or stop it first";
            return Err(Refusal::conflict(format!("revision {revision} is running; {advice}")));
        }
        if let Some(pending) = self.session.review.pending()
            && pending.hash == submission.plan.hash
        {
            return Ok(pending.number);
        }
        self.close_run(by, Outcome::Stopped, None);
        self.advance_run();
        let review = &self.session.review;
        let revised = review.current().filter(|(previous, _)| previous.undecided());
        let revision = review.latest().map(|latest| latest.number).unwrap_or_default().next();
        let proposal = Proposal {
            revision,
            drafter: if by.is_some() { Drafter::Person } else { Drafter::Agent },
            authors: self.authors(by, &submission),
            churn: revised.map(|(_, previous)| plan::line_counts(&previous.text, &submission.plan.text)),
            carried: self.carried(&submission.plan),
            plan: submission.plan,
            footprint: submission.footprint,
        };
        self.emit(by, ReviewEvent::PlanProposed(proposal));
        Ok(revision)
    }

    /// Nobody stops being an author by having someone else edit or resubmit their plan.
    fn authors(&self, by: Option<&UserName>, submission: &Submission) -> Vec<UserName> {
        let review = &self.session.review;
        let mut authors = by.map_or_else(|| review.askers.clone(), |person| vec![person.clone()]);
        let revised = review.latest().filter(|previous| previous.undecided() || authors.is_empty());
        let repeated =
            review.revisions.iter().map(Arc::as_ref).filter(|earlier| earlier.hash == submission.plan.hash);
        add_new(
            &mut authors,
            revised.into_iter().chain(repeated).flat_map(|earlier| earlier.authors.clone()),
        );
        add_new(&mut authors, submission.coauthors.clone());
        authors
    }

    /// An open comment comes along if its lines survive, or if it has not been sent to anyone yet.
    fn carried(&self, next: &Plan) -> Vec<(CommentId, Option<Lines>)> {
        let review = &self.session.review;
        let Some((_, previous)) =
            review.current().filter(|(revision, _)| revision.status != PlanStatus::Approved)
        else {
            return Vec::new();
        };
        let (mut carried, carry) = (Vec::new(), LazyCell::new(|| plan::carry(&previous.text, &next.text)));
        for root in review.open_comments().filter(|comment| comment.parent.is_none()) {
            let thread: Vec<&Comment> =
                review.open_comments().filter(|comment| comment.root() == root.id).collect();
            let lines = root.lines.and_then(|lines| carry(lines.range()));
            if lines.is_some() || thread.iter().any(|comment| !comment.sent) {
                carried.extend(thread.iter().map(|comment| (comment.id, lines.clone().map(Lines::from))));
            }
        }
        carried
    }
}
