//! How a revision's approvals add up under the rules and roles of now, not those of when each was given.

use std::fmt;

use super::Revision;
use crate::text::distinct;
use crate::{ReviewRules, Roster, UserName};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// The approvers who count.
    pub by: Vec<UserName>,
    needed: usize,
    /// A pending revision lacks nothing once the rules have been eased. Only an approval completes a
    /// count, so that no edit of the configuration starts a run.
    pub lack: Option<Lack>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    Approvals(usize),
    /// Its only approver's context shaped it, so an author must accept it too.
    Endorsement,
}

impl Tally {
    /// Under a two-person rule, nobody may both dictate a revision and be the only one to sign it.
    pub(super) fn new(
        rules: ReviewRules,
        roster: &Roster,
        signers: impl IntoIterator<Item = UserName>,
        authors: &[UserName],
        dictated_by: &[UserName],
    ) -> Self {
        let counts = |name: &UserName| roster.counts(name) && rules.lets_approve(name, authors);
        let by = distinct(signers.into_iter().filter(counts));
        let dictated = matches!(&by[..], [only] if dictated_by.contains(only));
        let needed = rules.approvals.get() as usize;
        let lack = match needed.saturating_sub(by.len()) {
            0 => (rules.two_person() && dictated).then_some(Lack::Endorsement),
            missing => Some(Lack::Approvals(missing)),
        };
        Self { by, needed, lack }
    }

    /// Why a pending revision still waits, where the numbers do not say.
    pub fn hint(&self) -> Option<&'static str> {
        match self.lack {
            Some(Lack::Approvals(_)) => None,
            Some(Lack::Endorsement) => Some("an author must endorse it"),
            None => Some("agree again to confirm"),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} approvals", self.by.len(), self.needed)
    }
}

impl Revision {
    pub fn tally(&self, rules: ReviewRules, roster: &Roster) -> Tally {
        self.tally_of(self.approvers(), rules, roster)
    }

    /// The tally if these were its approvers.
    pub fn tally_of(
        &self,
        signers: impl IntoIterator<Item = UserName>,
        rules: ReviewRules,
        roster: &Roster,
    ) -> Tally {
        Tally::new(rules, roster, signers, &self.authors, self.dictated_by())
    }

    /// Whose context shaped it, until an author endorses it.
    pub(super) fn dictated_by(&self) -> &[UserName] {
        if self.endorsed { &[] } else { &self.steered_by }
    }

    /// Whether an author's endorsement could count: one approval is enough, and a reviewer steered the draft.
    pub fn may_be_endorsed(&self, rules: ReviewRules) -> bool {
        rules.approvals.get() == 1 && self.steered_by.iter().any(|name| !self.authors.contains(name))
    }
}
