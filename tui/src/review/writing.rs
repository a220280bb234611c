//! Typing in a review: the text boxes, the plan's editor, and what each sends.

use countersign_store::command::{Command, PlanCommand};
use countersign_store::{BadName, UserName};

use super::answer::{Decision, Manner};
use super::drafts::Topic;
use super::editing::Base;
use super::{Focus, ReviewScreen};
use crate::editor::{Outcome, TOO_LONG};
use crate::screen::{Effect, Effects, Request, Scene};
use crate::terminal::{Input, Key};
use crate::theme;

impl ReviewScreen {
    pub(super) fn write(&mut self, topic: Topic, input: Input, scene: &Scene, effects: &mut Effects) {
        if !self.overtaken {
            self.notice = None;
        }
        let editor = self.drafts.editor(topic);
        let outcome = match (input, topic) {
            (Input::Key(Key::Esc | Key::Ctrl('c')), _) => return self.put_aside(topic),
            (Input::Key(Key::Ctrl('s')), Topic::Plan) => return self.submit(scene, effects),
            (Input::Key(Key::Ctrl('r')), Topic::Plan) => {
                self.edited = Base::of(&self.document);
                editor.set_text(&self.document.plan.text)
            }
            (Input::Key(Key::Enter), Topic::Plan) => editor.insert("\n"),
            (Input::Key(Key::Tab), Topic::Plan) => editor.insert("   "),
            (Input::Key(Key::Enter), _) if self.overtaken => return self.put_aside(topic),
            (Input::Key(Key::Enter), _) => return self.send(topic, scene, effects),
            (input, _) => editor.input(&input),
        };
        if outcome == Outcome::TooLong {
            self.tell(TOO_LONG, theme::BAD);
        }
    }

    pub(super) fn put_aside(&mut self, topic: Topic) {
        if topic == Topic::Plan && self.is_unedited() {
            self.drafts.forget(topic);
        }
        let kept = if self.drafts.has(topic) { topic.kept() } else { "" };
        let why =
            self.notice.take().filter(|_| self.overtaken).map(|news| format!("{news} ")).unwrap_or_default();
        (self.focus, self.overtaken, self.reader.anchor) = (Focus::Reading, false, None);
        if !why.is_empty() || !kept.is_empty() {
            self.tell(&(why + kept), theme::WARN);
        }
    }

    fn send(&mut self, topic: Topic, scene: &Scene, effects: &mut Effects) {
        let (session, rev) = (scene.session.name.clone(), self.document.number);
        let has_comments = scene.session.review.open_comments().any(|comment| !comment.sent);
        if !(self.drafts.has(topic) || topic == Topic::Context && has_comments) {
            return self.tell("Type something first, or press Esc.", theme::MUTED);
        }
        let typed = self.drafts.text(topic);
        let text = typed.to_owned().into();
        let command = match topic {
            Topic::Context => PlanCommand::Context { session, rev, text },
            Topic::Comment => PlanCommand::Comment { session, rev, line: self.commented, text },
            Topic::Reply(comment) => PlanCommand::Reply { session, comment, text },
            Topic::Question => PlanCommand::Discuss { session, text, wait: false },
            Topic::People => match names(typed) {
                Ok(users) => PlanCommand::Request { session, users },
                Err(bad) => return self.tell(&format!("Not sent: {bad}."), theme::BAD),
            },
            Topic::Note => return self.focus = Focus::confirming(Decision::Agree(Manner::Noted)),
            Topic::Plan => return self.submit(scene, effects),
        };
        self.dispatch(topic, Request::run(Command::Plan(command)), effects);
    }

    pub(super) fn dispatch(&mut self, topic: Topic, request: Request, effects: &mut Effects) {
        self.drafts.send(topic, &request);
        effects.push(Effect::Ask(request));
        (self.focus, self.reader.anchor) = (Focus::Reading, None);
    }
}

fn names(text: &str) -> Result<Vec<UserName>, BadName> {
    let names: Vec<&str> = text.split([' ', ',', '@', '\n']).filter(|name| !name.is_empty()).collect();
    if names.is_empty() { Err(BadName) } else { names.into_iter().map(str::parse).collect() }
}
