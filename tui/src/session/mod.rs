//! One person's visit to a session: its screen, and those that they have opened over it.

mod board;
mod chrome;
mod dialog;
mod draw;
mod keys;
mod layers;
mod news;
mod notepad;
mod offers;
mod results;
mod sending;
mod status;
mod waiting;
mod welcome;

use std::ops::Range;
use std::sync::Arc;

use countersign_store::db::Bookmark;
use countersign_store::event::Entry;
use countersign_store::session::{About, ThreadId};
use countersign_store::{Seq, SessionName};
use jiff::Timestamp;

use self::chrome::Chrome;
use self::dialog::Dialog;
use self::layers::Layer;
pub use self::notepad::Notepad;
use self::sending::Sent;
use crate::app::{Errands, Landing, Listing, Outlook};
use crate::composer::Names;
use crate::composer::slash::Intent;
use crate::review::Opening;
use crate::room::{Activity, Seat, Snapshot};
use crate::screen::Scene;

use crate::transcript::Transcript;

pub struct Arrival {
    pub seat: Seat,
    pub bookmark: Bookmark,
    pub notepad: Notepad,
    pub landing: Landing,
}

pub struct Departure {
    pub bookmark: Bookmark,
    pub notepad: Notepad,
}

pub(crate) struct Visit {
    seat: Seat,
    /// The room as this person last saw it. Their input acts on this, whatever has happened since.
    snapshot: Arc<Snapshot>,
    bookmark: Bookmark,
    notepad: Notepad,
    transcript: Transcript,
    dialog: Option<Dialog>,
    /// The topmost is last.
    layers: Vec<Layer>,
    sent: Vec<Sent>,
    notice: Option<Notice>,
    /// The sessions in which something waits for this person.
    wanted_in: Vec<SessionName>,
    stop_offered: bool,
    unfolded: bool,
    whole_board: bool,
    typing_until: Option<Timestamp>,
    /// Dropped when anything but streamed text changes.
    chrome: Option<Chrome>,
}

/// A few words above the composer. They stay until the next key, or unless they warn, until newer news.
struct Notice {
    text: String,
    warns: bool,
    /// When it was first drawn.
    shown: Option<Timestamp>,
}

impl Visit {
    pub fn new(arrival: Arrival, outlook: &Outlook, errands: &mut Errands) -> Self {
        let Arrival { seat, bookmark, notepad, landing } = arrival;
        let snapshot = seat.snapshot();
        let mut visit = Self {
            transcript: Transcript::new(&snapshot, bookmark.seq),
            seat,
            snapshot,
            bookmark,
            notepad,
            dialog: None,
            layers: Vec::new(),
            sent: Vec::new(),
            notice: None,
            wanted_in: Vec::new(),
            stop_offered: false,
            unfolded: false,
            whole_board: false,
            typing_until: None,
            chrome: None,
        };
        visit.notepad.recall_prompts(&visit.snapshot.window, &outlook.me.name);
        visit.land(landing, outlook, errands);
        visit
    }

    fn land(&mut self, landing: Landing, outlook: &Outlook, errands: &mut Errands) {
        let session = &self.snapshot.session;
        match landing {
            Landing::Transcript => {}
            Landing::Review => self.perform(vec![Intent::Review(Opening::Read)], None, outlook, errands),
            Landing::Question(id) => match session.questions.get(id) {
                Some(question) => self.dialog = Some(offers::question(session, question, outlook.me.role)),
                None => self.tell(&format!("Question {id} no longer waits.")),
            },
        }
    }

    pub fn leave(mut self) -> Departure {
        self.close_dialog();
        while let Some(layer) = self.layers.pop() {
            self.park(layer);
        }
        self.give_back_unanswered();
        Departure {
            bookmark: Bookmark { seq: self.snapshot.session.seq, ..self.bookmark },
            notepad: self.notepad,
        }
    }

    pub fn adopt(&mut self, take: impl FnOnce() -> Option<Notepad>) -> bool {
        let is_free = self.notepad.is_blank() && self.layers.is_empty() && self.dialog.is_none();
        let Some(notepad) = is_free.then(take).flatten() else { return false };
        self.notepad = notepad;
        self.tell("What you had typed on another connection is here now.");
        true
    }

    fn close_dialog(&mut self) {
        if let Some(dialog) = self.dialog.take() {
            self.notepad.composer.history.remember(dialog.text());
        }
    }

    pub fn deadline(&self, now: Timestamp) -> Option<Timestamp> {
        let tick = Timestamp::from_second(now.as_second() + 1).ok().filter(|_| self.is_timing());
        self.typing_until.into_iter().chain(tick).min()
    }

    /// Whether the screen shows how long some work has taken.
    fn is_timing(&self) -> bool {
        self.layers.is_empty() && !self.snapshot.doing.is_empty()
    }

    fn activity(&self) -> Activity {
        match (self.layers.last(), &self.dialog, self.typing_until) {
            (Some(layer), ..) => layer.screen.activity(),
            (None, Some(_), _) => Activity::Answering,
            (None, None, Some(_)) if !self.notepad.composer.text().is_empty() => Activity::Typing,
            (None, None, _) => Activity::Watching,
        }
    }

    /// Whether the agent hears nothing until a question of its own is answered.
    fn agent_waits(&self) -> bool {
        let mut open = self.snapshot.session.questions.open.iter();
        open.any(|question| matches!(question.about, About::Call { thread: ThreadId::Main, .. }))
    }

    fn tell(&mut self, text: &str) {
        (self.notice, self.chrome) =
            (Some(Notice { text: text.to_owned(), warns: false, shown: None }), None);
    }

    pub fn warn(&mut self, text: &str) {
        (self.notice, self.chrome) = (Some(Notice { text: text.to_owned(), warns: true, shown: None }), None);
    }

    pub fn list(&mut self, sessions: &[Listing]) {
        let waiting = sessions.iter().filter(|listing| listing.mine.is_some());
        (self.wanted_in, self.chrome) = (waiting.map(|listing| listing.summary.name.clone()).collect(), None);
    }

    pub fn add_page(&mut self, range: Range<Seq>, entries: &[Entry]) {
        self.transcript.add_page(range, entries);
    }

    pub fn offer(&mut self, names: Names, outlook: &Outlook) {
        self.notepad.composer.offer(names, outlook.me.role);
        self.chrome = None;
    }
}

fn scene<'a>(snapshot: &'a Snapshot, bookmark: Bookmark, outlook: &'a Outlook) -> Scene<'a> {
    let Snapshot { session, facts, present, .. } = snapshot;
    Scene {
        me: &outlook.me,
        session,
        facts,
        palette: outlook.palette,
        present,
        answer: snapshot.answer(),
        bookmark,
        size: outlook.size,
    }
}
