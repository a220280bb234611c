//! What a person has typed in a session and not sent. It outlasts their connection.

use countersign_store::event::{Event, TurnEvent};
use countersign_store::{RevisionNumber, Role, UserName};

use super::layers::Layer;
use crate::composer::Composer;
use crate::composer::slash::Purpose;
use crate::room::Window;
use crate::screen::Unsent;

const BOXES: [(&str, Purpose); 3] =
    [("prompt", Purpose::Prompt), ("chat", Purpose::Chat), ("plan", Purpose::Plan)];

#[derive(Default)]
pub struct Notepad {
    pub(super) composer: Composer,
    pub(super) purpose: Purpose,
    /// The latest revision when the draft was begun.
    pub(super) revision: Option<RevisionNumber>,
    /// Screens that were closed with text in them.
    pub(super) parked: Vec<Layer>,
    /// A review's texts from before a restart, until the review is opened.
    pub(super) recovered: Unsent,
}

impl Notepad {
    pub fn is_blank(&self) -> bool {
        self.composer.text().is_empty() && self.parked.is_empty() && self.recovered.is_empty()
    }

    /// What can outlast the server.
    pub fn unsent(&self) -> Unsent {
        let mut unsent = self.recovered.clone();
        unsent.extend(self.parked.iter().flat_map(|layer| layer.screen.unsent()));
        let (purpose, text) = match (self.purpose, self.composer.text()) {
            // As a command, it still names the revision that it is about.
            (Purpose::Revise(number), text) if !text.is_empty() => {
                (Purpose::Prompt, format!("/plan context --rev {number} {text}"))
            }
            (purpose, text) => (purpose, text.to_owned()),
        };
        if let Some((name, _)) = BOXES.into_iter().find(|(_, of_box)| *of_box == purpose) {
            unsent.insert(name.to_owned(), text);
        }
        unsent.retain(|_, text| !text.is_empty());
        unsent
    }

    pub fn recover(mut unsent: Unsent) -> Self {
        let mut notepad = Self::default();
        for (name, purpose) in BOXES {
            if let Some(text) = unsent.remove(name) {
                notepad.give_back(&text, purpose);
            }
        }
        Self { recovered: unsent, ..notepad }
    }

    /// Whoever may not prompt, chats.
    pub(super) fn purpose_for(&self, role: Role) -> Purpose {
        match self.purpose {
            Purpose::Prompt if role < Role::Member => Purpose::Chat,
            purpose => purpose,
        }
    }

    /// Starts an empty history with this person's latest prompts.
    pub(super) fn recall_prompts(&mut self, window: &Window, me: &UserName) {
        if !self.composer.history.is_empty() {
            return;
        }
        for entry in window.items.iter().filter_map(|item| item.block.entry()) {
            if let Event::Turn(TurnEvent::Prompted { text }) = &entry.event
                && entry.by.as_ref() == Some(me)
            {
                self.composer.history.remember(text);
            }
        }
    }

    /// Says whether the words are back in the composer, and not only in its history.
    pub(super) fn give_back(&mut self, text: &str, purpose: Purpose) -> bool {
        let restored = self.composer.restore(text);
        if restored {
            self.purpose = purpose;
        }
        restored
    }
}
