//! A session in brief: what the lobby and the inbox show without opening it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Action, Drafter, Lack, Mode, PlanStatus, QuestionKind, Session, Share, State, Tally};
use crate::{Actor, QuestionId, ReviewRules, RevisionNumber, Role, Roster, Seq, SessionName, UserName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub name: SessionName,
    pub workspace: String,
    pub path: PathBuf,
    pub mode: Mode,
    pub state: State,
    pub archived: bool,
    /// The plan's title, or else the start of the first prompt.
    pub title: String,
    pub seq: Seq,
    pub updated: Timestamp,
    pub tokens: u64,
    pub spent_by: Vec<Share>,
    pub waiting: Vec<Waiting>,
    /// It is its folder's writer, or in line to be.
    pub writes: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Waiting {
    Review {
        revision: RevisionNumber,
        title: String,
        since: Timestamp,
        authors: Vec<UserName>,
        approvals: Vec<UserName>,
        requested: Vec<UserName>,
        /// Whose context shaped it, until an author endorses it.
        dictated_by: Vec<UserName>,
    },
    /// A person's plan was sent back to them.
    ChangesRequested {
        revision: RevisionNumber,
        title: String,
        authors: Vec<UserName>,
    },
    HeldRun {
        revision: RevisionNumber,
        title: String,
        approvers: Vec<UserName>,
    },
    Question {
        id: QuestionId,
        kind: QuestionKind,
        text: String,
        actions: Vec<Action>,
        proposed_by: Option<UserName>,
    },
}

impl Waiting {
    /// Whether this person can do something about it.
    pub fn is_for(&self, actor: &Actor, rules: ReviewRules, roster: &Roster) -> bool {
        let among = |people: &[UserName]| people.contains(&actor.name);
        actor.role >= Role::Reviewer
            && match self {
                Self::Review { authors, approvals, dictated_by, .. } => {
                    let may_approve = rules.author_may_approve || !among(authors);
                    match Tally::new(rules, roster, approvals.clone(), authors, dictated_by).lack {
                        Some(Lack::Approvals(_)) => may_approve && !among(approvals),
                        Some(Lack::Endorsement) => among(authors) || !among(approvals),
                        None => may_approve,
                    }
                }
                Self::ChangesRequested { authors, .. } => among(authors),
                Self::HeldRun { approvers, .. } => actor.role >= Role::Member || among(approvers),
                Self::Question { proposed_by, .. } => proposed_by.as_ref() != Some(&actor.name),
            }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Review { revision, title, .. } => format!("Revision {revision} waits for review: {title}"),
            Self::ChangesRequested { revision, title, .. } => {
                format!("Revision {revision} was sent back: {title}")
            }
            Self::HeldRun { revision, title, .. } => {
                format!("Revision {revision} is approved and held: {title}")
            }
            Self::Question { id, text, .. } => format!("Question {id}: {text}"),
        }
    }
}

impl Session {
    pub fn summary(&self) -> Summary {
        Summary {
            name: self.name.clone(),
            workspace: self.workspace.name.clone(),
            path: self.workspace.path.clone(),
            mode: self.mode,
            state: self.state(),
            archived: self.archived,
            title: self.review.latest().map_or(&self.topic, |revision| &revision.title).clone(),
            seq: self.seq,
            updated: self.updated,
            tokens: self.tokens,
            spent_by: self.spending.shares.clone(),
            waiting: self.waiting(),
            writes: self.needs_folder(),
        }
    }

    pub fn waiting(&self) -> Vec<Waiting> {
        let questions = self.questions.open.iter().map(|question| Waiting::Question {
            id: question.id,
            kind: question.kind,
            text: question.topic(),
            actions: question.kind.actions().to_vec(),
            proposed_by: question.proposal.as_ref().map(|answer| answer.by.clone()),
        });
        questions.chain(self.waiting_plan()).collect()
    }

    fn waiting_plan(&self) -> Option<Waiting> {
        let latest = self.review.latest()?;
        let (revision, title, authors) = (latest.number, latest.title.clone(), latest.authors.clone());
        match latest.status {
            PlanStatus::Pending => Some(Waiting::Review {
                revision,
                title,
                since: latest.since,
                authors,
                approvals: latest.approvers(),
                requested: latest.requested.clone(),
                dictated_by: latest.dictated_by().to_vec(),
            }),
            PlanStatus::ChangesRequested if latest.drafter == Drafter::Person => {
                Some(Waiting::ChangesRequested { revision, title, authors })
            }
            _ => self.held_run().map(|run| Waiting::HeldRun {
                revision,
                title,
                approvers: run.approvers.clone(),
            }),
        }
    }
}
