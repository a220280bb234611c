//! Catching up with the room, and what in it is worth a bell.

use std::sync::Arc;

use countersign_store::event::{Entry, Event, ReviewEvent, SessionEvent, TurnEvent};
use countersign_store::session::Waiting;
use countersign_store::{Actor, UserName};
use jiff::SignedDuration;

use super::Visit;
use crate::app::{Errands, Outlook};
use crate::room::Snapshot;
use crate::transcript::mentions;

const TIME_TO_READ: SignedDuration = SignedDuration::from_secs(5);

impl Visit {
    pub(super) fn refresh(&mut self, outlook: &Outlook, errands: &mut Errands) {
        let latest = self.seat.snapshot();
        if Arc::ptr_eq(&latest, &self.snapshot) {
            return;
        }
        let before = std::mem::replace(&mut self.snapshot, latest);
        self.transcript.refresh(&self.snapshot);
        self.chrome = None;
        if before.session.seq != self.snapshot.session.seq {
            if let Some(news) = alert(&before, &self.snapshot, &outlook.me) {
                errands.alert(&format!("{}: {news}", self.snapshot.session.name));
            }
            if let Some((top, (by, text))) =
                self.layers.last_mut().zip(chat(&before, &self.snapshot, &outlook.me))
            {
                top.screen.overhear(by, text);
            }
            let is_read = |shown| outlook.now.duration_since(shown) >= TIME_TO_READ;
            self.notice.take_if(|notice| !notice.warns && notice.shown.is_some_and(is_read));
            self.refresh_dialog();
        }
        self.refresh_layers(outlook, errands);
    }

    fn refresh_dialog(&mut self) {
        let Some(dialog) = &mut self.dialog else { return };
        let Some(ending) = dialog.refresh(&self.snapshot.session) else { return };
        // With text in either place, a key meant for the dialog could send it to the agent.
        if dialog.text().is_empty() && self.notepad.composer.text().is_empty() {
            self.dialog = None;
            self.tell(&ending);
        }
    }
}

/// Something newly waits for this person, or names them.
fn alert(before: &Snapshot, now: &Snapshot, me: &Actor) -> Option<String> {
    let entries: Vec<&Entry> = since(before, now).collect();
    let is_mine = |entry: &&Entry| entry.by.as_ref() == Some(&me.name);
    if let Some(entry) = entries.iter().find(|entry| !is_mine(entry) && names(entry, me)) {
        return Some(format!("{} {}", entry.by.as_ref()?, entry.narrate()?));
    }
    let for_me = |snapshot: &Snapshot| -> Vec<String> {
        snapshot
            .waiting
            .iter()
            .filter(|it| it.is_for(me, snapshot.facts.rules, &snapshot.facts.roster))
            .map(Waiting::describe)
            .collect()
    };
    let known = for_me(before);
    let is_own_doing =
        entries.last().is_some_and(|first| is_mine(first) && matches!(first.event, Event::Review(_)));
    for_me(now).into_iter().find(|waiting| !is_own_doing && !known.contains(waiting))
}

/// The latest that someone else has said.
fn chat<'a>(before: &Snapshot, now: &'a Snapshot, me: &Actor) -> Option<(&'a UserName, &'a str)> {
    since(before, now).find_map(|entry| match (&entry.by, &entry.event) {
        (Some(by), Event::Session(SessionEvent::Said { text })) if *by != me.name => {
            Some((by, text.as_str()))
        }
        _ => None,
    })
}

/// The latest first.
fn since<'a>(before: &Snapshot, now: &'a Snapshot) -> impl Iterator<Item = &'a Entry> {
    let known = before.session.seq;
    let items = now.window.items.iter().rev().take_while(move |item| item.seq > known);
    items.filter_map(|item| item.block.entry())
}

fn names(entry: &Entry, me: &Actor) -> bool {
    match &entry.event {
        Event::Session(SessionEvent::Said { text })
        | Event::Turn(TurnEvent::Prompted { text } | TurnEvent::Discussed { text })
        | Event::Review(ReviewEvent::ContextAdded { text, .. }) => mentions(text, &me.name),
        Event::Review(ReviewEvent::Commented { comment }) => mentions(&comment.text, &me.name),
        Event::Review(ReviewEvent::ReviewRequested { people, .. }) => people.contains(&me.name),
        _ => false,
    }
}
