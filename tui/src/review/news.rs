//! What reaches a review from outside: other people's doings, new revisions, and the server's replies.

use countersign_store::RevisionNumber;
use countersign_store::command::{Command, FileCommand, PlanCommand, RunCommand};
use countersign_store::plan::carry;
use countersign_store::session::{Drafter, PlanStatus, Review, Revision};
use countersign_store::text::list;

use super::answer::Answer;
use super::document::Document;
use super::drafts::Topic;
use super::tab::Tab;
use super::{Focus, Opening, ReviewScreen};
use crate::pager::Pager;
use crate::screen::{Effect, Effects, Replied, Reply, Request, Scene};
use crate::theme;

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
        let discussion = &scene.session.review.discussion;
        let answered =
            discussion.iter().skip(known.review.discussion.len()).any(|remark| remark.by.is_none());
        let elsewhere = (answered && self.reader.tab != Tab::Discussion)
            .then(|| "The agent answered, in the Discussion tab".into());
        let Some(news) = news(&known.review, latest, scene).or(elsewhere) else { return };
        let halted = |answer: Answer| replaced || answer.obstacle(latest, scene).is_some();
        let cancelled = match &self.focus {
            Focus::Confirming(open) if halted(Answer::Decide(open.decision)) => {
                Some(" Your answer was not given.")
            }
            Focus::Writing(topic @ (Topic::Context | Topic::Note)) if halted(topic.answer()) => {
                Some(" Your text was not sent.")
            }
            Focus::Choosing(_) | Focus::Diagram(_) if replaced => Some(""),
            _ if self.overtaken && !replaced => return,
            _ => None,
        };
        self.overtaken |= cancelled.is_some();
        if cancelled.is_some() && !matches!(self.focus, Focus::Writing(_)) {
            self.focus = Focus::Reading;
        }
        self.tell(&format!("{news}.{}", cancelled.unwrap_or_default()), theme::WARN);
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

    pub(super) fn hear(&mut self, request: Request, result: Replied, scene: &Scene, effects: &mut Effects) {
        let topic = self.drafts.settle(&request, result.is_err());
        match (request, result) {
            (_, Err(refusal)) => {
                let kept = topic.filter(|topic| self.drafts.has(*topic)).map_or("", Topic::kept);
                self.leaving = false;
                self.tell(format!("Not done: {refusal}. {kept}").trim_end(), theme::BAD);
            }
            (Request::Plan(number), Ok(Reply::Plan(plan))) => {
                self.document.compare_with(number, plan);
                self.reader.rewind(Tab::Changes);
            }
            (Request::Run { command, .. }, Ok(Reply::Printed(text))) => {
                self.done(command, text, scene, effects)
            }
            _ => {}
        }
        if self.leaving {
            self.leave(effects);
        }
    }

    fn done(&mut self, command: Command, printed: String, scene: &Scene, effects: &mut Effects) {
        let approved = self.revision(scene).is_some_and(|revision| revision.status == PlanStatus::Approved);
        let reading = matches!(self.focus, Focus::Reading);
        match command {
            Command::File(FileCommand::Show { path, .. }) if reading => {
                effects.push(Effect::Open(Box::new(Pager::file(&path, printed))));
            }
            Command::Plan(PlanCommand::Approve { .. }) if !approved => self.notice = None,
            Command::Plan(
                PlanCommand::Approve { .. } | PlanCommand::Skip { .. } | PlanCommand::Discard { .. },
            )
            | Command::Run(RunCommand::Start { .. }) => self.leaving = reading,
            Command::Plan(PlanCommand::Discuss { .. }) if reading => {
                self.reader.rewind(Tab::Discussion);
                self.reader.open(Tab::Discussion);
            }
            Command::Plan(PlanCommand::Comment { line: None, .. }) if reading => {
                self.reader.open(Tab::Comments)
            }
            Command::Plan(PlanCommand::Request { users, .. }) => {
                self.tell(&format!("Asked {} to review.", list(users)), theme::GOOD);
            }
            _ => {}
        }
    }

    pub(super) fn leave(&mut self, effects: &mut Effects) {
        self.leaving = self.drafts.any_on_its_way();
        if !self.leaving {
            effects.push(Effect::Close);
        }
    }
}

/// Whether `later` is a later draft of the plan that `earlier` was, and not the session's next plan.
fn revises(review: &Review, earlier: RevisionNumber, later: RevisionNumber) -> bool {
    let mut between = review.revisions.iter().filter(|each| (earlier..later).contains(&each.number));
    earlier < later
        && review.revision(earlier).is_some()
        && between.all(|each| each.status != PlanStatus::Approved)
}

/// Who did what since `known`, if anyone but this person did anything.
fn news(known: &Review, latest: &Revision, scene: &Scene) -> Option<String> {
    let (me, number) = (&scene.me.name, latest.number);
    let Some(before) = known.revision(number) else {
        return Some(match (latest.drafter, latest.authors.first()) {
            (Drafter::Person, Some(author)) => format!("Revision {number} is here, from {author}"),
            _ => format!("Revision {number} is here, from the agent"),
        });
    };
    if before.status != latest.status {
        let verdict = if latest.status == PlanStatus::Pending {
            "An approval was withdrawn".into()
        } else {
            latest.verdict()
        };
        return (latest.decided_by != [me.clone()]).then_some(verdict);
    }
    let signed = latest.approvers().into_iter().find(|name| name != me && !before.approvers().contains(name));
    let comment =
        scene.session.review.comments.iter().rfind(|each| each.id > known.last_comment && each.by != *me);
    signed.map(|name| format!("{name} approved revision {number}")).or_else(|| {
        let place = comment?.lines.map(|lines| format!(", on {lines}")).unwrap_or_default();
        Some(format!("New comment from {}{place}", comment?.by))
    })
}
