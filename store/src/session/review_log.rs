//! How the events of a review change it, and what the agent is told of them.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Comment, Context, Drafter, Mode, PlanStatus, Review, Revision, Session, ThreadId, add_new, briefing,
};
use crate::event::{Proposal, ReviewEvent};
use crate::{RevisionNumber, Seq, UserName};

impl Review {
    fn propose(&mut self, seq: Seq, at: Timestamp, proposal: &Proposal) {
        self.amend(|previous| {
            if previous.status == PlanStatus::Pending {
                previous.status = PlanStatus::Superseded;
            }
        });
        self.comments.retain(|comment| comment.revision.next() == proposal.revision);
        for (id, lines) in &proposal.carried {
            self.amend_comments(
                |comment| comment.id == *id,
                |comment| {
                    (comment.revision, comment.lines, comment.sent) = (proposal.revision, *lines, false)
                },
            );
        }
        self.plan = Some(proposal.plan.clone());
        self.footprint = proposal.footprint.clone();
        let revised = self.latest().filter(|_| proposal.churn.is_some());
        let requested = revised.map(|previous| previous.requested.clone()).unwrap_or_default();
        self.revisions.push(Arc::new(Revision {
            number: proposal.revision,
            seq,
            since: at,
            hash: proposal.plan.hash.clone(),
            title: proposal.plan.title.clone(),
            drafter: proposal.drafter,
            authors: proposal.authors.clone(),
            steered_by: if proposal.drafter == Drafter::Agent { self.steerers.clone() } else { Vec::new() },
            status: PlanStatus::Pending,
            decided_by: Vec::new(),
            approvals: Vec::new(),
            endorsed: false,
            contexts: Vec::new(),
            requested,
        }));
    }

    fn decide(&mut self, status: PlanStatus, by: impl IntoIterator<Item = UserName>) {
        self.amend(|revision| {
            if revision.status != status {
                (revision.status, revision.decided_by) = (status, Vec::new());
            }
            add_new(&mut revision.decided_by, by);
        });
    }

    /// Only the latest revision ever changes.
    fn amend(&mut self, change: impl FnOnce(&mut Revision)) {
        if let Some(latest) = self.revisions.last_mut() {
            change(Arc::make_mut(latest));
        }
    }

    fn amend_comments(&mut self, which: impl Fn(&Comment) -> bool, change: impl Fn(&mut Comment)) {
        self.comments.iter_mut().filter(|comment| which(comment)).map(Arc::make_mut).for_each(change);
    }
}

impl Session {
    pub(super) fn apply_review(&mut self, by: Option<&UserName>, event: &ReviewEvent) {
        let review = &mut self.review;
        match event {
            ReviewEvent::PlanProposed(proposal) => {
                review.propose(self.seq, self.updated, proposal);
                if proposal.drafter == Drafter::Agent {
                    self.thread_mut(ThreadId::Main).told_revision = Some(proposal.revision);
                }
            }
            ReviewEvent::ApprovalGiven { approval, .. } => review.amend(|revision| {
                revision.approvals.retain(|earlier| earlier.by != approval.by);
                revision.approvals.push(approval.clone());
            }),
            ReviewEvent::ApprovalWithdrawn { revision: number } => {
                review.amend(|revision| {
                    if revision.status == PlanStatus::Approved {
                        revision.since = self.updated;
                    }
                    revision.approvals.retain(|approval| Some(&approval.by) != by);
                    revision.endorsed &= !by.is_some_and(|by| revision.authors.contains(by));
                });
                review.decide(PlanStatus::Pending, None);
                self.runs.retain(|run| run.revision != *number);
            }
            ReviewEvent::Endorsed { .. } => review.amend(|revision| revision.endorsed = true),
            ReviewEvent::PlanApproved { approvers, .. } => {
                review.decide(PlanStatus::Approved, approvers.clone());
                review.discussion.clear();
                review.askers.clear();
                review.steerers.clear();
            }
            ReviewEvent::ContextAdded { revision, text, comments } => {
                if let Some(by) = by {
                    self.send_back(
                        *revision,
                        Context { by: by.clone(), text: text.clone(), comments: comments.clone() },
                    );
                }
            }
            ReviewEvent::PlanSkipped { revision } => self.set_aside(by, PlanStatus::Skipped, *revision),
            ReviewEvent::PlanDiscarded { revision } => self.set_aside(by, PlanStatus::Discarded, *revision),
            ReviewEvent::ReviewRequested { people, .. } => {
                review.amend(|revision| add_new(&mut revision.requested, people.clone()));
            }
            ReviewEvent::Commented { comment } => {
                review.last_comment = comment.id;
                review.comments.push(Arc::new(comment.clone()));
            }
            ReviewEvent::CommentResolved { comment: root, resolved } => {
                review.amend_comments(
                    |comment| comment.root() == *root,
                    |comment| comment.resolved = *resolved,
                );
            }
        }
    }

    /// The next plan is a new one with authors of its own, unless the agent is drafting it already.
    fn set_aside(&mut self, by: Option<&UserName>, status: PlanStatus, number: RevisionNumber) {
        self.review.decide(status, by.cloned());
        let main = self.thread_mut(ThreadId::Main);
        main.tell(briefing::decided(by, &status.to_string(), number));
        if !main.busy() {
            self.review.askers.clear();
            self.review.steerers.clear();
        }
    }

    fn send_back(&mut self, number: RevisionNumber, context: Context) {
        let review = &mut self.review;
        review.decide(PlanStatus::ChangesRequested, [context.by.clone()]);
        review.amend_comments(
            |each| context.comments.iter().any(|sent| sent.id == each.id),
            |each| each.sent = true,
        );
        review.amend(|revision| revision.contexts.push(context.clone()));
        if review.latest().is_some_and(|revision| revision.drafter == Drafter::Agent) {
            add_new(&mut review.steerers, [context.by.clone()]);
            debug_assert_eq!(
                self.mode,
                Mode::Plan,
                "a reviewer's words must not reach an agent that can write"
            );
            self.address_agent(briefing::context(number, &context));
        }
    }
}
