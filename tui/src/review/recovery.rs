//! A review's drafts across a restart of the server, each with the plan that it was written against.

use countersign_store::plan::carry;
use countersign_store::session::Lines;

use super::drafts::Topic;
use super::editing::Base;
use super::{Focus, ReviewScreen};
use crate::screen::Unsent;
use crate::theme;

const COMMENT_LINES: &str = "comment lines";
const COMMENT_BASE: &str = "comment base";
const EDIT_REVISION: &str = "edit revision";
const EDIT_BASE: &str = "edit base";

impl Topic {
    fn name(self) -> String {
        match self {
            Self::Context => "context".into(),
            Self::Note => "note".into(),
            Self::Comment => "comment".into(),
            Self::Reply(comment) => format!("reply {comment}"),
            Self::Question => "question".into(),
            Self::People => "people".into(),
            Self::Plan => "edit".into(),
        }
    }

    fn named(name: &str) -> Option<Self> {
        let reply = name.strip_prefix("reply ").and_then(|comment| comment.parse().ok()).map(Self::Reply);
        let others = [Self::Context, Self::Note, Self::Comment, Self::Question, Self::People, Self::Plan];
        reply.or_else(|| others.into_iter().find(|topic| topic.name() == name))
    }
}

impl ReviewScreen {
    pub(super) fn saved_drafts(&self) -> Unsent {
        let mut unsent = Unsent::new();
        for topic in self.drafts.written() {
            match (topic, self.commented) {
                (Topic::Plan, _) if self.is_unedited() => continue,
                (Topic::Plan, _) => {
                    unsent.insert(EDIT_REVISION.into(), self.edited.number.to_string());
                    unsent.insert(EDIT_BASE.into(), self.edited.text.clone());
                }
                (Topic::Comment, Some(Lines { first, last })) => {
                    unsent.insert(COMMENT_LINES.into(), format!("{first}-{last}"));
                    unsent.insert(COMMENT_BASE.into(), self.document.plan.text.clone());
                }
                _ => {}
            }
            unsent.insert(topic.name(), self.drafts.text(topic).to_owned());
        }
        unsent
    }

    /// A comment follows its lines to the latest revision. An edit is merged with it when it is submitted.
    pub(crate) fn with_drafts(mut self, unsent: &Unsent) -> Self {
        let number = unsent.get(EDIT_REVISION).and_then(|number| number.parse().ok());
        if let Some((number, text)) = number.zip(unsent.get(EDIT_BASE).cloned()) {
            self.edited = Base { number, text };
        }
        let lines = unsent.get(COMMENT_LINES).and_then(|lines| lines.parse::<Lines>().ok());
        if let Some((lines, base)) = lines.zip(unsent.get(COMMENT_BASE)) {
            self.commented = carry(base, &self.document.plan.text)(lines.range()).map(Into::into);
        }
        for (topic, text) in unsent.iter().filter_map(|(name, text)| Some((Topic::named(name)?, text))) {
            let untouched = text.bytes().zip(self.edited.text.bytes()).take_while(|(now, was)| now == was);
            let cursor = if topic == Topic::Plan { untouched.count() } else { text.len() };
            self.drafts.editor(topic).load(text, cursor);
        }
        self
    }

    /// After any news, unless a text box is open already.
    pub(super) fn point_out_drafts(&mut self) {
        let mut kept: Vec<&str> = self.drafts.written().map(Topic::kept).collect();
        kept.dedup();
        if !kept.is_empty() && matches!(self.focus, Focus::Reading) {
            let news = self.notice.take().map(|news| format!("{news} ")).unwrap_or_default();
            self.tell(&(news + &kept.join(" ")), theme::WARN);
        }
    }
}
