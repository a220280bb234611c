//! Rules for a review, short of approval: sending a revision back, asking for reviewers, and closing it.

use super::{Decision, need_room, words};
use crate::event::ReviewEvent;
use crate::session::{Comment, Drafter, Mode, PlanStatus, Revision, add_new};
use crate::text::list;
use crate::{Actor, Refusal, RevisionNumber, UserName};

impl Decision<'_> {
    /// A second reviewer's context is passed on as well. Context that comes too late is kept as a comment.
    pub fn add_context(&mut self, actor: &Actor, number: RevisionNumber, text: &str) -> Result<(), Refusal> {
        let text = words(text)?;
        self.need_open_session()?;
        let contexts = &self.known(number)?.contexts;
        let repeated = contexts.iter().any(|context| context.by == actor.name && context.text == text);
        let revision = match self.still(number, Revision::undecided) {
            Ok(revision) => revision,
            Err(late) if repeated => return Err(late),
            Err(late) => return Err(self.keep_as_comment(actor, text, late)),
        };
        let text = if repeated { String::new() } else { text };
        let comments: Vec<Comment> =
            self.session.review.open_comments().filter(|each| !each.sent).cloned().collect();
        if text.is_empty() && comments.is_empty() {
            let nothing = Refusal::failed("there is nothing to send: add some text, or comment first");
            return if repeated { Ok(()) } else { Err(nothing) };
        }
        let sizes = revision.contexts.iter().map(|context| context.text.len()).chain([text.len()]);
        need_room(sizes, "the contexts on one revision", "wait for the next revision")?;
        if revision.drafter == Drafter::Agent {
            self.change_mode(Some(&actor.name), Mode::Plan);
        }
        self.did(actor, ReviewEvent::ContextAdded { revision: number, text, comments });
        Ok(())
    }

    pub fn skip(&mut self, actor: &Actor, number: RevisionNumber) -> Result<(), Refusal> {
        let revision = self.shown(number)?;
        match revision.status {
            PlanStatus::Pending => self.did(actor, ReviewEvent::PlanSkipped { revision: number }),
            PlanStatus::Skipped => {}
            _ => return Err(decided(revision)),
        }
        Ok(())
    }

    pub fn discard(
        &mut self,
        actor: &Actor,
        number: Option<RevisionNumber>,
    ) -> Result<RevisionNumber, Refusal> {
        let revision = number.map_or_else(|| self.latest(), |number| self.shown(number))?;
        let number = revision.number;
        match revision.status {
            PlanStatus::Approved => return Err(decided(revision)),
            PlanStatus::Discarded => {}
            _ => self.did(actor, ReviewEvent::PlanDiscarded { revision: number }),
        }
        Ok(number)
    }

    pub fn request_review(&mut self, actor: &Actor, names: &[UserName]) -> Result<Vec<UserName>, Refusal> {
        let latest = self.latest()?;
        if latest.status != PlanStatus::Pending {
            return Err(decided(latest));
        }
        let mut people = Vec::new();
        for name in names {
            let name = &self.roster.known(name)?.name;
            if !self.roster.may_review(name) {
                return Err(Refusal::failed(format!("{name} is a viewer, and cannot review")));
            }
            add_new(&mut people, [name.clone()]);
        }
        self.did(actor, ReviewEvent::ReviewRequested { revision: latest.number, people: people.clone() });
        Ok(people)
    }

    pub(super) fn expire_review(&mut self) {
        if let Some(pending) = self.session.review.pending()
            && self.policy.review.expiry(pending.since).is_some_and(|expiry| expiry <= self.now)
        {
            self.happened(ReviewEvent::PlanSkipped { revision: pending.number });
        }
    }

    pub(super) fn latest(&self) -> Result<&Revision, Refusal> {
        self.session.revision(None)
    }

    pub(super) fn known(&self, number: RevisionNumber) -> Result<&Revision, Refusal> {
        self.session.revision(Some(number))
    }

    /// The revision that a person had before them, if it is still the latest and still `open`.
    pub(super) fn still(
        &self,
        number: RevisionNumber,
        open: fn(&Revision) -> bool,
    ) -> Result<&Revision, Refusal> {
        let revision = self.shown(number)?;
        if open(revision) { Ok(revision) } else { Err(decided(revision)) }
    }

    /// The revision that a person had before them, if it is still the latest.
    pub(super) fn shown(&self, number: RevisionNumber) -> Result<&Revision, Refusal> {
        let latest = self.latest()?;
        if latest.number == number {
            return Ok(latest);
        }
        let (current, authors) = (latest.number, list(&latest.authors));
        Err(Refusal::conflict(format!(
            "revision {number} is not the latest; read revision {current}, by {authors}"
        )))
    }
}

pub(super) fn decided(revision: &Revision) -> Refusal {
    Refusal::conflict(format!("{}; a revision is decided only once", revision.verdict()))
}
