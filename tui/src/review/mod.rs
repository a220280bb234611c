//! The review of a session's plan.

mod answer;
mod closeup;
mod deciding;
mod document;
mod drafts;
mod draw;
mod editing;
mod keys;
mod menu;
mod news;
mod page;
mod reader;
mod recovery;
mod results;
mod standing;
mod tab;
#[cfg(test)]
mod tests;
mod writing;

use std::sync::Arc;

use countersign_store::UserName;
use countersign_store::session::{Lines, Revision, Session};
use ratatui_core::style::Style;
use ratatui_core::text::Line;

pub(crate) use self::answer::obstacle_to_agreeing;
use self::closeup::Closeup;
use self::deciding::Confirmation;
use self::document::Document;
pub use self::document::prepare;
use self::drafts::{Drafts, Topic};
use self::editing::Base;
use self::menu::Menu;
pub(crate) use self::page::permits_in_words;
use self::reader::Reader;
use self::tab::Tab;

use crate::room::Activity;
use crate::screen::{Effects, Replied, Request, Scene, Screen, Unsent};
use crate::terminal::{Frame, Input, Key};
use crate::theme;

pub(crate) struct ReviewScreen {
    /// Every decision names this revision, whatever the session has come to since.
    document: Document,
    /// The document replaced another, and has not been on the screen yet.
    unseen: bool,
    reader: Reader,
    focus: Focus,
    /// Someone overtook what this person was about to confirm, so their next Enter must do nothing.
    overtaken: bool,
    /// The run has just begun, so their next Enter goes to it.
    invited: bool,
    drafts: Drafts,
    /// What the comment being written is about.
    commented: Option<Lines>,
    edited: Base,
    notice: Option<Line<'static>>,
    /// The session as this person was last told of it.
    known: Arc<Session>,
    known_drift: Vec<String>,
    /// Until the first refresh.
    opening: Option<Opening>,
    /// It has just been opened, or opened again, and has yet to say which drafts wait.
    arriving: bool,
    /// The person has left, and the screen only waits for the server to take their text.
    leaving: bool,
}

/// What the review is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    Read,
    /// In the editor, to tweak the plan and then run it.
    Edit,
}

/// What keys go to. Nothing that others do takes it out of a text box.
enum Focus {
    Reading,
    Diagram(Closeup),
    Choosing(Menu),
    Confirming(Confirmation),
    Writing(Topic),
}

impl ReviewScreen {
    pub fn new(scene: &Scene, opening: Opening) -> Self {
        Self {
            document: Document::latest(scene.session),
            unseen: false,
            reader: Reader::new(Tab::Full),
            focus: Focus::Reading,
            overtaken: false,
            drafts: Drafts::default(),
            commented: None,
            edited: Base::default(),
            invited: false,
            known_drift: scene.facts.drift.clone(),
            notice: None,
            known: scene.session.clone(),
            opening: Some(opening),
            arriving: true,
            leaving: false,
        }
    }

    fn revision<'a>(&self, scene: &Scene<'a>) -> Option<&'a Revision> {
        scene.session.review.revision(self.document.number)
    }

    fn tell(&mut self, text: &str, style: Style) {
        self.notice = Some(Line::styled(text.to_owned(), style));
    }
}

impl Screen for ReviewScreen {
    fn refresh(&mut self, scene: &Scene, effects: &mut Effects) {
        match self.opening.take() {
            Some(opening) => self.open(opening, scene, effects),
            None => self.catch_up(scene, effects),
        }
        if std::mem::take(&mut self.arriving) {
            self.point_out_drafts();
        }
    }

    fn reopen(&mut self) {
        self.arriving = true;
        self.notice.take_if(|_| !self.overtaken);
    }

    fn input(&mut self, input: Input, scene: &Scene, effects: &mut Effects) {
        self.leaving = false;
        if let Focus::Writing(topic) = self.focus {
            return self.write(topic, input, scene, effects);
        }
        if std::mem::take(&mut self.overtaken) && input == Input::Key(Key::Enter) && !self.invited {
            return;
        }
        if !(self.invited && input == Input::Key(Key::Enter)) {
            self.notice = None;
        }
        match std::mem::replace(&mut self.focus, Focus::Reading) {
            Focus::Reading | Focus::Writing(_) => self.read(&input, scene, effects),
            Focus::Diagram(closeup) => self.study(closeup, &input, scene, effects),
            Focus::Choosing(menu) => self.choose(menu, &input, scene, effects),
            Focus::Confirming(confirmation) => self.confirm(confirmation, &input, scene, effects),
        }
    }

    fn replied(&mut self, request: Request, result: Replied, scene: &Scene, effects: &mut Effects) {
        self.refresh(scene, effects);
        self.hear(request, result, scene, effects);
    }

    fn overhear(&mut self, by: &UserName, text: &str) {
        if !self.overtaken {
            self.tell(&format!("{by} says {}", news::excerpt(text)), theme::PLAIN);
        }
    }

    fn draw(&mut self, scene: &Scene) -> Frame {
        self.unseen = false;
        self.frame(scene)
    }

    fn activity(&self) -> Activity {
        match self.focus {
            Focus::Reading | Focus::Diagram(_) | Focus::Choosing(_) => Activity::ReadingPlan,
            Focus::Confirming(_) | Focus::Writing(Topic::Context | Topic::Note) => Activity::Deciding,
            Focus::Writing(Topic::Comment | Topic::Reply(_)) => Activity::Commenting,
            Focus::Writing(Topic::Question | Topic::People) => Activity::Typing,
            Focus::Writing(Topic::Plan) => Activity::EditingPlan,
        }
    }

    fn holds_text(&self) -> bool {
        self.drafts.written().next().is_some()
    }

    fn unsent(&self) -> Unsent {
        self.saved_drafts()
    }
}
