//! What the interface needs the server to do.

use std::ops::Range;

use countersign_store::{QuestionId, Seq, SessionName};

use crate::screen::Request;
use crate::terminal::signal;

#[derive(Debug, PartialEq)]
pub enum Errand {
    /// Answered with [`super::App::replied`].
    Ask(Ticket, Request),
    Go(Door),
    /// Answered with [`super::App::add_page`].
    Page(Range<Seq>),
    /// Answered with [`super::App::offer`].
    Names,
    /// Bytes for the terminal that are no part of its picture.
    Signal(Vec<u8>),
    /// Leaves a session the way that it was entered: to the lobby, or out.
    Detach,
    Quit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Door {
    Lobby,
    Console,
    Session(SessionName, Landing),
}

/// What is open when someone enters a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landing {
    Transcript,
    Review,
    Question(QuestionId),
}

/// Ties a reply to whoever asked. No two are alike on one terminal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ticket(u64);

#[derive(Default)]
pub(crate) struct Errands {
    list: Vec<Errand>,
    last: Ticket,
}

impl Errands {
    pub fn push(&mut self, errand: Errand) {
        self.list.push(errand);
    }

    pub fn ticket(&mut self) -> Ticket {
        self.last.0 += 1;
        self.last
    }

    pub fn ask(&mut self, request: Request) -> Ticket {
        let ticket = self.ticket();
        self.push(Errand::Ask(ticket, request));
        ticket
    }

    /// The bell, and a desktop notification.
    pub fn alert(&mut self, text: &str) {
        self.push(Errand::Signal([signal::BELL, &signal::notify(text)].concat()));
    }

    pub fn take(&mut self) -> Vec<Errand> {
        std::mem::take(&mut self.list)
    }
}
