//! A session's revisions, and what people have said of them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Comment, Mode, RunTerms, Session, ThreadId, add_new, briefing};
use crate::event::{Proposal, ReviewEvent};
use crate::plan::Plan;
use crate::word::display_as_word;
use crate::{CommentId, ReviewRules, RevisionNumber, Seq, UserName};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub revisions: Vec<Arc<Revision>>,
    /// The latest revision's. Earlier plans are in the log, each at its revision's `seq`.
    pub plan: Option<Arc<Plan>>,
    pub footprint: Footprint,
    /// Those on the latest revision, and those that stayed behind on the one before.
    pub comments: Vec<Arc<Comment>>,
    pub last_comment: CommentId,
    /// Questions about the plan since the last approval, and the agent's answers.
    pub discussion: Vec<Arc<Remark>>,
    /// Who has prompted the agent since a review last closed: the authors of what it drafts next.
    pub askers: Vec<UserName>,
    /// Who has sent a plan back to the agent since then, or spoken into its drafting.
    pub steerers: Vec<UserName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub number: RevisionNumber,
    pub seq: Seq,
    pub at: Timestamp,
    pub hash: String,
    pub title: String,
    pub drafter: Drafter,
    pub authors: Vec<UserName>,
    /// Whose context the agent drafted it from.
    pub steered_by: Vec<UserName>,
    pub status: PlanStatus,
    /// Who gave it that status. Nobody, if the review expired.
    pub decided_by: Vec<UserName>,
    pub approvals: Vec<Approval>,
    pub endorsed: bool,
    pub contexts: Vec<Context>,
    pub requested: Vec<UserName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Drafter {
    Agent,
    Person,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanStatus {
    Pending,
    Approved,
    ChangesRequested,
    Skipped,
    Discarded,
    Superseded,
}

display_as_word!(PlanStatus);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub by: UserName,
    pub terms: RunTerms,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// Nobody, for the agent.
    pub by: Option<UserName>,
    pub text: String,
}

/// What a reviewer sent a revision back with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    pub by: UserName,
    pub text: String,
    pub comments: Vec<Comment>,
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.by, self.text)?;
        self.comments.iter().try_for_each(|comment| write!(f, "\n\n{comment}"))
    }
}

/// A digest of each promised file and named agent that existed when a revision was drafted, by path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint(pub Arc<BTreeMap<String, String>>);

impl Footprint {
    pub fn digest(text: &str) -> String {
        hex::encode(Sha256::digest(text))
    }

    /// Whether the file was there, with this very text.
    pub fn holds(&self, path: &str, text: &str) -> bool {
        self.0.get(path) == Some(&Self::digest(text))
    }

    /// The files that have changed, appeared or gone between this and `now`.
    pub fn drift(&self, now: &Self) -> Vec<String> {
        let appeared = now.0.keys().filter(|path| !self.0.contains_key(*path));
        let changed = self.0.keys().filter(|path| self.0.get(*path) != now.0.get(*path));
        changed.chain(appeared).cloned().collect()
    }
}

impl Revision {
    pub fn approvers(&self) -> Vec<UserName> {
        self.approvals.iter().map(|approval| approval.by.clone()).collect()
    }

    /// Under a two-person rule, nobody may both dictate a revision and be the only one to sign it.
    pub fn wants_endorsement(&self, approvers: &[UserName]) -> bool {
        !self.endorsed && matches!(approvers, [only] if self.steered_by.contains(only))
    }

    /// Whether an author's endorsement could count: one approval is enough, and a reviewer steered the draft.
    pub fn may_be_endorsed(&self, rules: ReviewRules) -> bool {
        rules.approvals.get() == 1 && self.steered_by.iter().any(|name| !self.authors.contains(name))
    }

    /// Still being worked on: the next revision is a revision of this one, not a new plan.
    pub fn undecided(&self) -> bool {
        matches!(self.status, PlanStatus::Pending | PlanStatus::ChangesRequested)
    }
}

impl Review {
    pub fn latest(&self) -> Option<&Revision> {
        self.revisions.last().map(Arc::as_ref)
    }

    pub fn current(&self) -> Option<(&Revision, &Arc<Plan>)> {
        self.latest().zip(self.plan.as_ref())
    }

    pub fn pending(&self) -> Option<&Revision> {
        self.latest().filter(|revision| revision.status == PlanStatus::Pending)
    }

    pub fn revision(&self, number: RevisionNumber) -> Option<&Revision> {
        self.revisions.iter().rev().map(Arc::as_ref).find(|revision| revision.number == number)
    }

    pub fn comment(&self, id: CommentId) -> Option<&Comment> {
        self.comments.iter().map(Arc::as_ref).find(|comment| comment.id == id)
    }

    /// The comments that start a thread.
    pub fn threads(&self) -> impl Iterator<Item = &Comment> {
        self.comments.iter().map(Arc::as_ref).filter(|comment| comment.parent.is_none())
    }

    pub fn replies(&self, root: CommentId) -> impl Iterator<Item = &Comment> {
        self.comments.iter().map(Arc::as_ref).filter(move |comment| comment.parent == Some(root))
    }

    /// The unresolved comments on the latest revision, with their replies.
    pub fn open_comments(&self) -> impl Iterator<Item = &Comment> {
        let latest = self.latest().map(|revision| revision.number);
        self.comments
            .iter()
            .map(Arc::as_ref)
            .filter(move |comment| Some(comment.revision) == latest && !comment.resolved)
    }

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
        self.revisions.push(Arc::new(Revision {
            number: proposal.revision,
            seq,
            at,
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
            requested: self
                .latest()
                .filter(|_| proposal.churn.is_some())
                .map(|r| r.requested.clone())
                .unwrap_or_default(),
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
