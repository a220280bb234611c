//! The start of a line of prose: its indent, quote bars, bullet and task box.

use ratatui_core::text::{Line, Span};

use crate::text::line_width;
use crate::theme;

/// Markers past this many are shown as the text they are.
const DEEPEST: usize = 12;

#[derive(Default)]
pub(super) struct Margin {
    pub first: Line<'static>,
    /// What stands under `first` when the line wraps.
    pub indent: Line<'static>,
    pub is_item: bool,
}

impl Margin {
    /// Splits a line into its margin and the rest.
    pub fn read(mut text: &str) -> (Self, &str) {
        let mut margin = Self::default();
        for _ in 0..DEEPEST {
            let solid = text.trim_start_matches([' ', '\t']);
            if solid.len() < text.len() {
                margin.hang(Span::raw(text[..text.len() - solid.len()].to_owned()));
                text = solid;
            } else if let Some(quoted) = text.strip_prefix('>') {
                let bar = Span::styled("│ ", theme::MUTED);
                margin.first.push_span(bar.clone());
                margin.indent.push_span(bar);
                text = quoted.strip_prefix(' ').unwrap_or(quoted);
            } else if let Some((marker, item)) = marker(text, margin.is_item) {
                margin.hang(marker);
                (margin.is_item, text) = (true, item);
            } else {
                break;
            }
        }
        (margin, text)
    }

    fn hang(&mut self, span: Span<'static>) {
        self.first.push_span(span);
        self.indent.push_span(" ".repeat(line_width(&self.first).saturating_sub(line_width(&self.indent))));
    }
}

fn marker(text: &str, in_item: bool) -> Option<(Span<'static>, &str)> {
    if in_item {
        match text.split_at_checked(4) {
            Some(("[ ] ", rest)) => return Some((Span::raw("[ ] "), rest)),
            Some(("[x] " | "[X] ", rest)) => return Some((Span::styled("[✓] ", theme::GOOD), rest)),
            _ => {}
        }
    }
    let (mark, rest) = text.split_once(' ')?;
    if matches!(mark, "-" | "*" | "+") {
        return Some((Span::raw("• "), rest));
    }
    mark.strip_suffix(['.', ')'])?.parse::<u32>().ok().map(|_| (Span::raw(format!("{mark} ")), rest))
}
