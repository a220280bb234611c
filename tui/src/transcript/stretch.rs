//! The part of a session's log that one viewer holds: what is near their screen, however far they scroll.

use std::ops::Range;
use std::sync::Arc;

use countersign_store::Seq;
use countersign_store::event::Entry;
use countersign_store::session::Session;

use super::Item;
use crate::room::{Snapshot, Window};

/// How many entries are fetched at once.
const PAGE: u32 = 300;
/// How many items are kept on either side of the top row: more than the tallest screen asks for.
const NEAR: usize = 1600;
const FIRST: Seq = Seq(1);

pub(super) struct Stretch {
    pub session: Arc<Session>,
    /// The room's own window while following; with other pages while scrolled back.
    window: Arc<Window>,
    latest: Arc<Window>,
    live: Vec<Item>,
    /// The session's last entry.
    known: Seq,
    /// Where the window stops short of the session's end, if it does.
    until: Option<Seq>,
    fetching: bool,
}

impl Stretch {
    pub fn new(snapshot: &Snapshot) -> Self {
        let (window, live, known) = (snapshot.window.clone(), snapshot.live.clone(), snapshot.session.seq);
        Self {
            session: snapshot.session.clone(),
            latest: window.clone(),
            window,
            live,
            known,
            until: None,
            fetching: false,
        }
    }

    /// `keep` is the top of the screen, if that shows something that the room's window may no longer have.
    pub fn refresh(&mut self, snapshot: &Snapshot, keep: Option<Seq>) {
        (self.session, self.latest) = (snapshot.session.clone(), snapshot.window.clone());
        match keep {
            None => self.go_to_end(),
            Some(top) if self.reaches_end() && self.known != snapshot.session.seq => {
                Arc::make_mut(&mut self.window).join(&self.latest, self.known);
                self.keep_near(top);
            }
            Some(_) => {}
        }
        self.known = snapshot.session.seq;
        self.live.clone_from(&snapshot.live);
    }

    /// Gives the place of the first entry, which may have yet to be fetched.
    pub fn go_to_start(&mut self) -> Seq {
        if self.window.from > FIRST {
            (self.window, self.until) = (Arc::new(Window::starting_at(FIRST)), Some(FIRST));
        }
        FIRST
    }

    pub fn go_to_end(&mut self) {
        (self.window, self.until) = (self.latest.clone(), None);
    }

    pub fn reaches_end(&self) -> bool {
        self.until.is_none()
    }

    pub fn end(&self) -> Seq {
        self.until.unwrap_or(self.known.next())
    }

    /// The entries to fetch, once there are fewer than `margin` items on either side of item `top`.
    pub fn wants(&mut self, top: usize, margin: usize) -> Option<Range<Seq>> {
        let from = self.window.from;
        let earlier =
            (top < margin && from > FIRST).then(|| Seq(from.0.saturating_sub(PAGE)).max(FIRST)..from);
        let until = self.until.filter(|_| self.count() < top + 3 * margin);
        let later = until.map(|until| until..Seq(until.0.saturating_add(PAGE)).min(self.known.next()));
        let wanted = earlier.or(later).filter(|_| !self.fetching)?;
        self.fetching = true;
        Some(wanted)
    }

    /// Adds a page at whichever end it belongs, and lets go of what is far from `top`.
    pub fn add_page(&mut self, range: Range<Seq>, entries: &[Entry], top: Seq) {
        self.fetching = false;
        let mut page = Window::starting_at(range.start);
        entries.iter().for_each(|entry| page.push(entry, None, &self.session));
        let window = Arc::make_mut(&mut self.window);
        if range.end == window.from {
            window.items.splice(..0, page.items);
            window.from = range.start;
        } else if Some(range.start) == self.until {
            window.items.extend(page.items);
            self.until = Some(range.end).filter(|end| *end <= self.known);
        }
        self.keep_near(top);
    }

    fn keep_near(&mut self, top: Seq) {
        let window = Arc::make_mut(&mut self.window);
        let index = window.items.partition_point(|item| item.seq < top);
        if let Some(far) = window.items.get(index + NEAR) {
            self.until = Some(far.seq);
            window.items.truncate(index + NEAR);
        }
        if index > NEAR {
            window.items.drain(..index - NEAR);
            window.from = window.items.first().map_or(window.from, |first| first.seq);
        }
    }

    pub fn count(&self) -> usize {
        self.window.items.len() + self.live().len()
    }

    pub fn item(&self, index: usize) -> Option<&Item> {
        self.window.items.get(index).or_else(|| self.live().get(index - self.window.items.len()))
    }

    pub fn index_of(&self, seq: Seq) -> usize {
        let before = |items: &[Item]| items.partition_point(|item| item.seq < seq);
        before(&self.window.items) + before(self.live())
    }

    fn live(&self) -> &[Item] {
        if self.reaches_end() { &self.live } else { &[] }
    }
}
