//! What a reviewer has typed. It stays until the server has taken it.

use std::collections::BTreeMap;

use countersign_store::CommentId;
use countersign_store::text::MESSAGE_LIMIT;

use super::answer::{Answer, Decision, Manner};
use crate::editor::Editor;
use crate::screen::Request;

/// What a text is for. Each has one draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Context,
    Note,
    Comment,
    Reply(CommentId),
    Question,
    People,
    Plan,
}

impl Topic {
    pub fn answer(self) -> Answer {
        match self {
            Self::Context => Answer::AddContext,
            Self::Note => Answer::Decide(Decision::Agree(Manner::Noted)),
            Self::Comment | Self::Reply(_) => Answer::Comment,
            Self::Question => Answer::Discuss,
            Self::People => Answer::AskPeople,
            Self::Plan => Answer::Edit,
        }
    }

    /// Tells the person that their text is kept, and how to get back to it.
    pub fn kept(self) -> &'static str {
        match self {
            Self::Context => "Your context is kept: x brings it back.",
            Self::Note => "Your note is kept, under m.",
            Self::Comment => "Your comment is kept: c brings it back.",
            Self::Reply(_) => "Your reply is kept: Enter on the comment brings it back.",
            Self::Question => "Your question is kept: t brings it back.",
            Self::People => "The names are kept, under m.",
            Self::Plan => "Your edit is kept: e brings it back.",
        }
    }
}

#[derive(Default)]
pub(super) struct Drafts {
    editors: BTreeMap<Topic, Editor>,
    /// Texts on their way to the server.
    sent: Vec<(Request, Topic, String)>,
}

impl Drafts {
    pub fn editor(&mut self, topic: Topic) -> &mut Editor {
        self.editors.entry(topic).or_insert_with(|| Editor::new(MESSAGE_LIMIT))
    }

    pub fn text(&self, topic: Topic) -> &str {
        self.editors.get(&topic).map_or("", Editor::text)
    }

    pub fn has(&self, topic: Topic) -> bool {
        !self.text(topic).trim().is_empty()
    }

    pub fn written(&self) -> impl Iterator<Item = Topic> {
        self.editors.keys().copied().filter(|topic| self.has(*topic))
    }

    pub fn forget(&mut self, topic: Topic) {
        self.editors.remove(&topic);
    }

    pub fn send(&mut self, topic: Topic, request: &Request) {
        let text = self.editor(topic).take();
        self.sent.push((request.clone(), topic, text));
    }

    pub fn any_on_its_way(&self) -> bool {
        !self.sent.is_empty()
    }

    /// Lets go of a request's text, or if it was `refused`, puts it back before anything typed since.
    pub fn settle(&mut self, request: &Request, refused: bool) -> Option<Topic> {
        let (_, topic, text) = self.sent.remove(self.sent.iter().position(|(sent, ..)| sent == request)?);
        if refused {
            let both = if self.has(topic) { format!("{text}\n{}", self.text(topic)) } else { text };
            self.editor(topic).set_text(&both);
        }
        Some(topic)
    }
}
