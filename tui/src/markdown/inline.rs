//! Emphasis, code and links within a line.
//!
//! The source itself is shown, less the marks that a style stands in for, so no construct can hide text.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use ratatui_core::style::Style;
use ratatui_core::text::Span;

use crate::theme;

/// Put before the text, so that the parser takes it for the middle of a paragraph.
const LEAD: &str = "a ";

pub(super) fn spans(text: &str, base: Style) -> Vec<Span<'static>> {
    if !text.contains(['*', '_', '~', '`', '[', '<', '\\']) {
        return vec![Span::styled(text.to_owned(), base)];
    }
    let mut source = format!("{LEAD}{}", text.replace('\r', "␍"));
    let mut looks = Looks(vec![Some(base); source.len()]);
    let mut spaces = Vec::new();
    for (event, bytes) in Parser::new_ext(&source, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
        let written = &source[bytes.clone()];
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong) if is_in_a_word(&source, &bytes) => {}
            Event::Start(Tag::Emphasis) => looks.enclose(bytes, 1, theme::EMPHASIS),
            Event::Start(Tag::Strong) => looks.enclose(bytes, 2, theme::STRONG),
            Event::Start(Tag::Strikethrough) if written.starts_with("~~") => {
                looks.enclose(bytes, 2, theme::STRUCK)
            }
            Event::Code(_) => {
                looks.enclose(bytes, written.len() - written.trim_start_matches('`').len(), theme::CODE)
            }
            Event::Start(Tag::Link { link_type: LinkType::Inline, .. })
                if let Some(label) = written.find("](") =>
            {
                let label_end = bytes.start + label;
                looks.hide(bytes.start..bytes.start + 1);
                looks.patch(bytes.start..label_end, theme::LINK);
                looks.patch(label_end..bytes.end, theme::MUTED);
                spaces.push(label_end);
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => looks.patch(bytes, theme::LINK),
            Event::Text(_)
                if written.starts_with(['*', '_', '`', '|']) && source[..bytes.start].ends_with('\\') =>
            {
                looks.hide(bytes.start - 1..bytes.start);
            }
            _ => {}
        }
    }
    for byte in spaces {
        source.replace_range(byte..=byte, " ");
    }
    looks.hide(0..LEAD.len());
    looks.spans(&source)
}

/// The marks in `pkg/__init__.py`, `src/**/*.rs` and `2*3*4` are no emphasis.
fn is_in_a_word(source: &str, marked: &Range<usize>) -> bool {
    let (before, after) = (source[..marked.start].trim_end_matches(['*', '_']), &source[marked.end..]);
    before.ends_with(|last: char| last == '/' || last.is_ascii_alphanumeric())
        || source[marked.clone()].trim_end_matches('*').ends_with('/') && after.starts_with(['/', '.', '*'])
        || after.strip_prefix('.').is_some_and(|extension| extension.starts_with(char::is_lowercase))
}

/// Where to cut the start of a long line: at its last space, outside code and emphasis if possible.
pub(super) fn last_break(text: &str) -> usize {
    let spaces = || text.rmatch_indices(' ').map(|(byte, _)| byte).filter(|&byte| byte > text.len() / 2);
    let balanced =
        |&byte: &usize| ["`", "*", "**"].iter().all(|mark| text[..byte].matches(mark).count() % 2 == 0);
    spaces().find(balanced).or_else(|| spaces().next()).unwrap_or(text.len())
}

/// The style of each byte, or `None` for a mark that is left out.
struct Looks(Vec<Option<Style>>);

impl Looks {
    fn enclose(&mut self, bytes: Range<usize>, marks: usize, style: Style) {
        self.hide(bytes.start..bytes.start + marks);
        self.hide(bytes.end - marks..bytes.end);
        self.patch(bytes, style);
    }

    fn patch(&mut self, bytes: Range<usize>, style: Style) {
        for look in self.0[bytes].iter_mut().flatten() {
            *look = look.patch(style);
        }
    }

    fn hide(&mut self, bytes: Range<usize>) {
        self.0[bytes].fill(None);
    }

    fn spans(&self, source: &str) -> Vec<Span<'static>> {
        let mut end = 0;
        let span = |run: &[Option<Style>]| {
            end += run.len();
            Some(Span::styled(source.get(end - run.len()..end)?.to_owned(), (*run.first()?)?))
        };
        self.0.chunk_by(PartialEq::eq).filter_map(span).collect()
    }
}
