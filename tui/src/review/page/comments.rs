//! What has been said about the plan: comments in their threads, and the discussion with the agent.

use countersign_store::UserName;
use countersign_store::session::{Comment, Review, ThreadId};
use countersign_store::text::start_and_end;
use ratatui_core::text::{Line, Span};

use super::{Page, Spot, Target, dotted, muted};
use crate::review::document::Document;
use crate::screen::Scene;
use crate::text::truncate;
use crate::theme;
use crate::transcript::Block;

/// The most of one comment that is shown among the plan's lines, in bytes.
const INLINE_LIMIT: usize = 2000;
const QUOTED_LINES: usize = 3;

impl Page {
    pub fn thread_inline(&mut self, root: &Comment, review: &Review) {
        let above = self.spots.last().and_then(|spot| spot.line);
        self.spot = Spot { line: root.lines.map(|lines| lines.last), target: Target::Thread(root.id) };
        if root.resolved {
            let folded =
                muted(format!("  └ resolved · {}: {}", root.by, start_and_end(&root.text, INLINE_LIMIT)));
            return self.row(truncate(&folded.into(), self.width));
        }
        let range = root
            .lines
            .filter(|lines| lines.first < lines.last || above != Some(lines.last))
            .map(|lines| format!(" ({lines})"));
        self.remark_by("  └ ", &root.by, range, &start_and_end(&root.text, INLINE_LIMIT));
        for reply in review.replies(root.id) {
            self.remark_by("    ", &reply.by, None, &start_and_end(&reply.text, INLINE_LIMIT));
        }
    }

    /// The open threads first.
    pub fn comments(&mut self, document: &Document, review: &Review) {
        let mut threads: Vec<&Comment> = review.threads().collect();
        threads.sort_by_key(|root| {
            (root.resolved || root.revision != document.number, root.lines.map(|lines| lines.first))
        });
        for root in threads {
            let line = root.lines.filter(|_| root.revision == document.number).map(|lines| lines.first);
            self.gap();
            self.spot =
                Spot { line, target: if line.is_some() { Target::Source } else { Target::Thread(root.id) } };
            self.item("", standing(root, document));
            for quoted in root.quote.lines().filter(|line| !line.trim().is_empty()).take(QUOTED_LINES) {
                self.row(truncate(&muted(format!("│ {}", quoted.trim())).into(), self.width));
            }
            self.spot.target = Target::Thread(root.id);
            self.remark_by("", &root.by, None, &root.text);
            review.replies(root.id).for_each(|reply| self.remark_by("  └ ", &reply.by, None, &reply.text));
        }
    }

    pub fn discussion(&mut self, scene: &Scene) {
        let session = scene.session;
        for remark in &session.review.discussion {
            self.gap();
            match &remark.by {
                Some(person) => self.remark_by("", person, None, &remark.text),
                None => self.markdown(&Span::raw("  "), &remark.text),
            }
        }
        if let Some(answer) = scene.answer.and_then(Block::words) {
            self.gap();
            self.markdown(&Span::raw("  "), &(answer + "…"));
        } else if session.thread(ThreadId::Main).is_some_and(|main| main.busy()) {
            self.gap();
            let waits = !session.questions.open.is_empty();
            let status = if waits {
                "The agent waits for an answer in the session."
            } else {
                "The agent is thinking…"
            };
            self.item("  ", [muted(status)]);
        }
    }

    fn remark_by(&mut self, lead: &'static str, by: &UserName, about: Option<String>, text: &str) {
        let indent = Line::raw(" ".repeat(lead.chars().count().max(2)));
        let name = self.palette.name(by);
        let mut start = vec![muted(lead), name, muted(about.unwrap_or_default()), Span::raw(": ")];
        for line in text.lines() {
            start.push(Span::raw(line.to_owned()));
            self.hang(&Line::from(std::mem::replace(&mut start, indent.spans.clone())), &indent);
        }
    }
}

/// "line 7 · sent with context".
fn standing(root: &Comment, document: &Document) -> Line<'static> {
    let place = root.lines.map_or_else(|| "the whole plan".to_owned(), |lines| lines.to_string());
    let notes = [
        Some(Span::styled(format!("On {place}"), theme::STRONG)),
        (root.revision != document.number).then(|| muted(format!("left on revision {}", root.revision))),
        root.sent.then(|| muted("sent with context")),
        root.resolved.then(|| Span::styled("resolved", theme::GOOD)),
    ];
    dotted(notes.into_iter().flatten())
}
