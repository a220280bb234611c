//! All that one terminal shows: the lobby or a session. It does no I/O, and asks for it with errands.

mod errand;
#[cfg(test)]
mod tests;

use std::ops::Range;

use countersign_store::event::Entry;
use countersign_store::{Actor, Seq};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub(crate) use self::errand::Errands;
pub use self::errand::{Door, Errand, Landing, Ticket};
pub use crate::composer::Names;
pub use crate::lobby::Listing;
use crate::lobby::Lobby;
pub use crate::palette::Palette;
use crate::screen::{Replied, Request};
use crate::session::Visit;
pub use crate::session::{Arrival, Departure, Notepad};
use crate::terminal::{Frame, Input, Size};

/// Who is looking, through what, and when.
pub struct Outlook {
    pub me: Actor,
    pub palette: Palette,
    pub size: Size,
    pub now: Timestamp,
    pub zone: TimeZone,
}

pub struct App {
    pub outlook: Outlook,
    place: Place,
    errands: Errands,
}

enum Place {
    Lobby(Box<Lobby>),
    Session(Box<Visit>),
}

impl Outlook {
    /// A name for a session that is not given one.
    pub(crate) fn new_name(&self) -> String {
        let moment = self.now.to_zoned_datetime(self.zone.clone()).strftime("%b%-d-%H%M%S").to_string();
        format!("{:.40}-{}", self.me.name, moment.to_lowercase())
    }
}

impl App {
    pub fn new(outlook: Outlook) -> Self {
        Self { outlook, place: Place::Lobby(Box::default()), errands: Errands::default() }
    }

    /// Gives what there is to keep of the session that was left, if there was one.
    pub fn enter_lobby(&mut self) -> Option<Departure> {
        match std::mem::replace(&mut self.place, Place::Lobby(Box::default())) {
            Place::Session(visit) => Some(visit.leave()),
            Place::Lobby(_) => None,
        }
    }

    /// Only from the lobby, so that no departure is lost.
    pub fn enter_session(&mut self, arrival: Arrival) {
        self.place = Place::Session(Box::new(Visit::new(arrival, &self.outlook, &mut self.errands)));
    }

    /// Takes a notepad in place of the session's own, but only if nothing is being typed here. Says whether it did.
    pub fn adopt(&mut self, take: impl FnOnce() -> Option<Notepad>) -> bool {
        match &mut self.place {
            Place::Lobby(_) => false,
            Place::Session(visit) => visit.adopt(take),
        }
    }

    pub fn input(&mut self, input: Input) {
        match &mut self.place {
            Place::Lobby(lobby) => lobby.input(&input, &self.outlook, &mut self.errands),
            Place::Session(visit) => visit.input(input, &self.outlook, &mut self.errands),
        }
    }

    pub fn draw(&mut self) -> Frame {
        match &mut self.place {
            Place::Lobby(lobby) => lobby.draw(&self.outlook),
            Place::Session(visit) => visit.draw(&self.outlook, &mut self.errands),
        }
    }

    /// When to draw again, even if nothing happens.
    pub fn deadline(&self) -> Option<Timestamp> {
        match &self.place {
            Place::Lobby(_) => None,
            Place::Session(visit) => visit.deadline(self.outlook.now),
        }
    }

    pub fn take_errands(&mut self) -> Vec<Errand> {
        self.errands.take()
    }

    pub fn replied(&mut self, ticket: Ticket, request: Request, result: Replied) {
        match &mut self.place {
            Place::Lobby(lobby) => lobby.replied(request, result, &mut self.errands),
            Place::Session(visit) => visit.replied(ticket, request, result, &self.outlook, &mut self.errands),
        }
    }

    pub fn warn(&mut self, text: &str) {
        match &mut self.place {
            Place::Lobby(lobby) => lobby.warn(text),
            Place::Session(visit) => visit.warn(text),
        }
    }

    /// The latest first. A session's screen needs only those in which something waits.
    pub fn list(&mut self, sessions: Vec<Listing>) {
        match &mut self.place {
            Place::Lobby(lobby) => lobby.list(sessions, &mut self.errands),
            Place::Session(visit) => visit.list(&sessions),
        }
    }

    pub fn add_page(&mut self, range: Range<Seq>, entries: &[Entry]) {
        if let Place::Session(visit) = &mut self.place {
            visit.add_page(range, entries);
        }
    }

    pub fn offer(&mut self, names: Names) {
        if let Place::Session(visit) = &mut self.place {
            visit.offer(names, &self.outlook);
        }
    }
}
