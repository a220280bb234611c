//! What a review finds when it opens, and what reaches it later: other people's doings, and new revisions.

use countersign_store::RevisionNumber;
use countersign_store::plan::carry;
use countersign_store::session::{Drafter, PlanStatus, Review, Revision, Session};
use countersign_store::text::list;

use super::answer::{Answer, Decision, Manner};
use super::document::Document;
use super::drafts::Topic;
use super::standing::outcome;
use super::tab::Tab;
use super::{Focus, Opening, ReviewScreen};
use crate::screen::{Effect, Effects, Request, Scene};
use crate::theme;

pub(super) const TOO_LATE: &str = "They were first.";

impl ReviewScreen {
    pub(super) fn open(&mut self, opening: Opening, scene: &Scene, effects: &mut Effects) {
        if let Err(no_plan) = scene.session.revision(None) {
            effects.push(Effect::Tell(no_plan.message));
            return effects.push(Effect::Close);
        }
        let (number, read) = (self.document.number, scene.bookmark.revision);
        if revises(&scene.session.review, read, number) {
            self.reader.open(Tab::Changes);
            effects.push(Effect::Ask(Request::Plan(read)));
        } else if let Some(previous) =
            scene.session.review.revisions.iter().rfind(|each| each.number < number)
        {
            effects.push(Effect::Ask(Request::Plan(previous.number)));
        }
        effects.push(Effect::MarkRead(number));
        if opening == Opening::Edit {
            self.begin(Answer::Edit, scene);
        }
    }

    pub(super) fn catch_up(&mut self, scene: &Scene, effects: &mut Effects) {
        let known = std::mem::replace(&mut self.known, scene.session.clone());
        let Some(latest) = scene.session.review.latest() else { return };
        let replaced = latest.number != self.document.number;
        if replaced {
            self.adopt(scene);
            effects.push(Effect::MarkRead(latest.number));
        }
        if !Tab::all(&self.document.plan, &scene.session.review).contains(&self.reader.tab) {
            self.reader.open(Tab::Full);
        }
        let began = has_run(scene.session, latest) && !has_run(&known, latest);
        self.invited = began || self.invited && !replaced;
        let drifted = self.fresh_drift(scene).filter(|_| !replaced);
        let discussion = &scene.session.review.discussion;
        let answered =
            discussion.iter().skip(known.review.discussion.len()).any(|remark| remark.by.is_none());
        let elsewhere = (answered && self.reader.tab != Tab::Discussion)
            .then(|| "The agent answered, in the Discussion tab".into());
        let started = began.then(|| outcome(latest, scene));
        let news = decision(&known.review, latest, scene).or(started);
        let Some(news) = news.or_else(|| remark(&known.review, scene)).or(drifted).or(elsewhere) else {
            return;
        };
        let halted = |answer: Answer| replaced || answer.obstacle(latest, scene).is_some();
        let cancelled = match &self.focus {
            Focus::Confirming(open) if halted(Answer::Decide(open.decision)) => {
                Some(unmade(open.decision, !replaced && latest.status == PlanStatus::Approved))
            }
            Focus::Writing(topic @ (Topic::Context | Topic::Note)) if halted(topic.answer()) => {
                Some("Your text was not sent.")
            }
            Focus::Choosing(_) | Focus::Diagram(_) if replaced => Some(""),
            _ if self.overtaken && !replaced => return,
            _ => None,
        };
        self.overtaken |= cancelled.is_some();
        if cancelled.is_some() && !matches!(self.focus, Focus::Writing(_)) {
            self.focus = Focus::Reading;
        }
        // The foot says how the run stands, and keeps that up to date.
        if began && cancelled.is_none() && matches!(self.focus, Focus::Reading) {
            return self.notice = None;
        }
        let stop = if news.ends_with('”') { "" } else { "." };
        self.tell(format!("{news}{stop} {}", cancelled.unwrap_or_default()).trim_end(), theme::WARN);
    }

    /// The warning above the plan may well be out of view.
    fn fresh_drift(&mut self, scene: &Scene) -> Option<String> {
        let known = std::mem::replace(&mut self.known_drift, scene.facts.drift.clone());
        let fresh = list(scene.facts.drift.iter().filter(|path| !known.contains(path)));
        (!fresh.is_empty()).then(|| format!("{fresh} changed after this plan was drafted"))
    }

    /// Puts the latest revision on the screen, as its changes since the one that was there.
    fn adopt(&mut self, scene: &Scene) {
        let old = std::mem::replace(&mut self.document, Document::latest(scene.session));
        let lines =
            self.commented.and_then(|lines| carry(&old.plan.text, &self.document.plan.text)(lines.range()));
        self.commented = lines.map(Into::into);
        let (number, plan) = old.baseline.filter(|_| self.unseen).unwrap_or((old.number, old.plan));
        self.document.compare_with(number, plan);
        let revised = revises(&scene.session.review, number, self.document.number);
        self.reader = super::Reader::new(if revised { Tab::Changes } else { Tab::Full });
        self.unseen = true;
    }
}

/// Whether `later` is a later draft of the plan that `earlier` was, and not the session's next plan.
fn revises(review: &Review, earlier: RevisionNumber, later: RevisionNumber) -> bool {
    let mut between = review.revisions.iter().filter(|each| (earlier..later).contains(&each.number));
    earlier < later
        && review.revision(earlier).is_some()
        && between.all(|each| each.status != PlanStatus::Approved)
}

fn has_run(session: &Session, revision: &Revision) -> bool {
    session.held_run().is_none() && session.run().is_some_and(|run| run.revision == revision.number)
}

/// What became of a decision that someone else's came before.
fn unmade(decision: Decision, approved: bool) -> &'static str {
    match decision {
        Decision::Agree(Manner::Plain) if approved => TOO_LATE,
        Decision::Agree(_) if approved => "They were first, so their terms hold.",
        Decision::StartRun if approved => "Someone else started it first.",
        _ => "Your answer was not given.",
    }
}

/// What anyone but this person has decided since `known`.
fn decision(known: &Review, latest: &Revision, scene: &Scene) -> Option<String> {
    let (me, number) = (&scene.me.name, latest.number);
    let Some(before) = known.revision(number) else {
        return Some(match (latest.drafter, latest.authors.first()) {
            (Drafter::Person, Some(author)) if author == me => format!("Revision {number} is here, from you"),
            (Drafter::Person, Some(author)) => format!("Revision {number} is here, from {author}"),
            _ => format!("Revision {number} is here, from the agent"),
        });
    };
    if before.status != latest.status && latest.status != PlanStatus::Pending {
        return (latest.decided_by != [me.clone()]).then(|| outcome(latest, scene));
    }
    let only_in = |one: &Revision, other: &Revision| {
        one.approvers().into_iter().find(|name| name != me && !other.approvers().contains(name))
    };
    let asked = latest.requested.contains(me) && !before.requested.contains(me);
    (only_in(latest, before).map(|name| format!("{name} approved revision {number}")))
        .or_else(|| only_in(before, latest).map(|name| format!("{name} withdrew their approval")))
        .or_else(|| asked.then(|| "You are asked to review this plan".into()))
}

/// The latest of others' comments since `known`.
fn remark(known: &Review, scene: &Scene) -> Option<String> {
    let comments = &scene.session.review.comments;
    let comment = comments.iter().rfind(|each| each.id > known.last_comment && each.by != scene.me.name)?;
    let did = if comment.parent.is_some() { "replied" } else { "commented" };
    let place = comment.lines.map(|lines| format!(" on {lines}")).unwrap_or_default();
    Some(format!("{} {did}{place}: {}", comment.by, excerpt(&comment.text)))
}

/// The start of what someone wrote, in quotes.
pub(super) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 120;
    let text = text.trim();
    format!("“{text:.LENGTH$}{}”", if text.chars().nth(LENGTH).is_some() { "…" } else { "" })
}
