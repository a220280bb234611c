//! What happens to a plan, from its draft to its verdict.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::session::{Approval, Comment, Drafter, Footprint, Lines};
use crate::{CommentId, RevisionNumber, UserName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewEvent {
    PlanProposed(Proposal),
    ApprovalGiven {
        revision: RevisionNumber,
        approval: Approval,
    },
    /// By nobody, it sends a held run back to review and takes no approval away.
    ApprovalWithdrawn {
        revision: RevisionNumber,
    },
    /// An author accepts what a reviewer's context made of their plan.
    Endorsed {
        revision: RevisionNumber,
    },
    PlanApproved {
        revision: RevisionNumber,
        hash: String,
        approvers: Vec<UserName>,
    },
    ContextAdded {
        revision: RevisionNumber,
        text: String,
        comments: Vec<Comment>,
    },
    /// By nobody when the review expired.
    PlanSkipped {
        revision: RevisionNumber,
    },
    PlanDiscarded {
        revision: RevisionNumber,
    },
    ReviewRequested {
        revision: RevisionNumber,
        people: Vec<UserName>,
    },
    Commented {
        comment: Comment,
    },
    CommentResolved {
        comment: CommentId,
        resolved: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub revision: RevisionNumber,
    /// Kept as it was read, so that no later parser can change what was shown.
    pub plan: Arc<Plan>,
    pub drafter: Drafter,
    pub authors: Vec<UserName>,
    pub footprint: Footprint,
    /// Lines added and removed since the revision before, if this one revises it.
    pub churn: Option<(usize, usize)>,
    /// The comments that come along, and where they now stand.
    pub carried: Vec<(CommentId, Option<Lines>)>,
}
