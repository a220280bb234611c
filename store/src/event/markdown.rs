//! Each event as Markdown, for `session export`. Nobody's text can pose as an entry or add HTML.

use pulldown_cmark::{Event as Part, Options, Parser, Tag};

use super::{Entry, Event, ReviewEvent, SessionEvent, TurnEvent};

impl Entry {
    /// Whole blocks, with a blank line after them. `time` is when it happened, in the reader's terms.
    pub fn markdown(&self, time: &str) -> Option<String> {
        let (name, words) = (self.by.as_ref().map(|name| escaped(name.as_str())), self.narrate()?);
        let speech = |what: &str, text: &str| {
            format!("**{}** · {time}{what}\n\n{}\n", name.as_deref().unwrap_or("Agent"), quoted(text))
        };
        Some(match &self.event {
            Event::Turn(TurnEvent::Prompted { text, .. }) => speech("", text),
            Event::Turn(TurnEvent::Discussed { text }) => speech(" · about the plan", text),
            Event::Turn(TurnEvent::Replied { .. }) => speech("", &words),
            Event::Session(SessionEvent::Said { text }) => speech(" · chat", text),
            Event::Review(ReviewEvent::PlanProposed(proposal)) => {
                speech(&format!(" · plan, revision {}", proposal.revision), &proposal.plan.text)
            }
            _ => {
                let (first, rest) = words.trim().split_once('\n').unwrap_or((words.trim(), ""));
                let by = name.map(|name| format!("**{name}** ")).unwrap_or_default();
                let more = if rest.is_empty() { String::new() } else { fenced(rest) + "\n" };
                format!("- {time} · {by}{}\n\n{more}", escaped(first))
            }
        })
    }
}

/// A quote ends whatever its text left open. Text that would be HTML, or fetch an image, shows as source.
fn quoted(text: &str) -> String {
    let quote: String = text.trim_end().lines().map(|line| format!("> {line}\n")).collect();
    let mut parts = Parser::new_ext(&quote, Options::ENABLE_TABLES);
    let acts = parts
        .any(|part| matches!(part, Part::Html(_) | Part::InlineHtml(_) | Part::Start(Tag::Image { .. })));
    if acts || parts.reference_definitions().iter().next().is_some() { fenced(text) } else { quote }
}

fn fenced(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}

fn escaped(line: &str) -> String {
    line.chars().flat_map(|it| "\\`*_[]<&~".contains(it).then_some('\\').into_iter().chain([it])).collect()
}
