//! A session's revisions, and what people have said of them.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Comment, Footprint, RunTerms, Session};
use crate::plan::Plan;
use crate::text::list;
use crate::word::display_as_word;
use crate::{CommentId, Refusal, RevisionNumber, Seq, UserName};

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
    /// When it came up for review, or came back.
    pub since: Timestamp,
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

impl Approval {
    /// Approving again loosens no term, and takes no note back.
    pub(crate) fn and(&self, again: Self) -> Self {
        let has = |notes: &str, note: &str| format!("\n{notes}\n").contains(&format!("\n{note}\n"));
        let note = match (&self.note, again.note) {
            (Some(first), Some(second)) if !has(first, &second) => Some(format!("{first}\n{second}")),
            (first, second) => first.clone().or(second),
        };
        Self { by: again.by, terms: self.terms.and(again.terms), note }
    }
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

impl Revision {
    pub fn approvers(&self) -> Vec<UserName> {
        self.approvals.iter().map(|approval| approval.by.clone()).collect()
    }

    /// Who decided what: "bob skipped revision 2".
    pub fn verdict(&self) -> String {
        let (by, number) = (list(&self.decided_by), self.number);
        match self.status {
            PlanStatus::Pending => format!("revision {number} waits for review"),
            PlanStatus::Approved => format!("{by} approved revision {number}"),
            PlanStatus::ChangesRequested => format!("{by} sent revision {number} back with context"),
            PlanStatus::Skipped if by.is_empty() => format!("the review of revision {number} expired"),
            PlanStatus::Skipped => format!("{by} skipped revision {number}"),
            PlanStatus::Discarded => format!("{by} discarded revision {number}"),
            PlanStatus::Superseded => format!("a newer revision replaced revision {number}"),
        }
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
}

impl Session {
    /// The revision of that number, or else the latest.
    pub fn revision(&self, number: Option<RevisionNumber>) -> Result<&Revision, Refusal> {
        let name = &self.name;
        let latest = self.review.latest().ok_or_else(|| {
            Refusal::failed(format!(
                "{name} has no plan yet; ask the agent for one, or use `plan submit {name}`"
            ))
        })?;
        let Some(number) = number else { return Ok(latest) };
        let missing =
            || Refusal::failed(format!("{name} has no revision {number}; its latest is {}", latest.number));
        self.review.revision(number).ok_or_else(missing)
    }
}
