//! Rules for revisions: proposing one, sending it back, and closing its review.

use std::cell::LazyCell;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Decision, words};
use crate::event::{Proposal, ReviewEvent};
use crate::plan::{self, Plan};
use crate::session::{
    Comment, Drafter, Footprint, Lines, Mode, Outcome, PlanStatus, Revision, Session, add_new,
};
use crate::text::list;
use crate::{Actor, CommentId, Refusal, ReviewRules, RevisionNumber, UserName};

/// A plan that has been read, and is not yet a revision.
#[derive(Clone, Debug)]
pub struct Submission {
    pub plan: Arc<Plan>,
    pub footprint: Footprint,
    /// Those who wrote the saved plan that it copies.
    pub coauthors: Vec<UserName>,
}

impl Decision<'_> {
    pub fn submit(
        &mut self,
        actor: &Actor,
        mut submission: Submission,
        base: Option<RevisionNumber>,
    ) -> Result<RevisionNumber, Refusal> {
        self.need_open_session()?;
        if let Some(base) =
            base.filter(|base| *base != RevisionNumber::default() || self.session.review.latest().is_some())
        {
            let edited = self.shown(base)?;
            if edited.status != PlanStatus::Approved || self.session.held_run().is_some() {
                submission.coauthors.extend(edited.authors.clone());
            }
        }
        self.propose(Some(&actor.name), submission)
    }

    /// By the agent, if by nobody. The same content as the pending revision is that revision.
    pub(super) fn propose(
        &mut self,
        by: Option<&UserName>,
        submission: Submission,
    ) -> Result<RevisionNumber, Refusal> {
        if let Some(run) = self.session.active_run() {
            let revision = run.revision;
            return Err(Refusal::conflict(format!(
                "revision {revision} is running; answer revise_plan or stop it first"
            )));
        }
        if let Some(pending) =
            self.session.review.pending().filter(|pending| pending.hash == submission.plan.hash)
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

    /// A second reviewer's context is passed on as well. Context that comes too late is kept as a comment.
    pub fn add_context(&mut self, actor: &Actor, number: RevisionNumber, text: &str) -> Result<(), Refusal> {
        let text = words(text)?;
        self.need_open_session()?;
        let given = self
            .known(number)?
            .contexts
            .iter()
            .any(|context| context.by == actor.name && context.text == text);
        let comments: Vec<Comment> =
            self.session.review.open_comments().filter(|each| !each.sent).cloned().collect();
        let open =
            self.shown(number).and_then(|each| if each.undecided() { Ok(each) } else { Err(decided(each)) });
        let drafter = match open {
            Ok(_) if given && comments.is_empty() => return Ok(()),
            Ok(revision) => revision.drafter,
            Err(refusal) if given => return Err(refusal),
            Err(refusal) => return Err(self.keep_as_comment(actor, text, refusal)),
        };
        if text.is_empty() && comments.is_empty() {
            return Err(Refusal::failed("there is nothing to send: add some text, or comment first"));
        }
        let text = if given { String::new() } else { text };
        if drafter == Drafter::Agent {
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
        if self.session.review_expires(self.policy.review).is_some_and(|expiry| expiry <= self.now)
            && let Some(revision) = self.session.review.pending().map(|pending| pending.number)
        {
            self.happened(ReviewEvent::PlanSkipped { revision });
        }
    }

    pub(super) fn latest(&self) -> Result<&Revision, Refusal> {
        self.session.revision(None)
    }

    pub(super) fn known(&self, number: RevisionNumber) -> Result<&Revision, Refusal> {
        self.session.revision(Some(number))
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

    pub fn review_expires(&self, rules: ReviewRules) -> Option<Timestamp> {
        rules.expiry(self.review.pending()?.at)
    }
}

impl Revision {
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
}

pub(super) fn decided(revision: &Revision) -> Refusal {
    Refusal::conflict(format!("{}; a revision is decided only once", revision.verdict()))
}
