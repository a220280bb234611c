//! A styled line as one harmless string, so that it can be measured and cut without regard to spans.

use std::ops::Range;

use countersign_store::text::harmless;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::{TAB, graphemes, width};

#[derive(Default)]
pub(crate) struct Flat {
    /// Holds no control character, not even a tab or a line end.
    pub text: String,
    /// Each style, with the byte at which it ends.
    pub runs: Vec<(usize, Style)>,
}

impl Flat {
    pub fn new(line: &Line) -> Self {
        let mut flat = Self::default();
        let mut last_tab_stop = 0;
        for span in line.iter().filter(|span| !span.content.is_empty()) {
            for (index, piece) in harmless(&span.content).split('\t').enumerate() {
                if index > 0 {
                    flat.text.push_str(&TAB[width(&flat.text[last_tab_stop..]) % TAB.len()..]);
                    last_tab_stop = flat.text.len();
                }
                flat.text.extend(piece.chars().map(|letter| if letter == '\n' { ' ' } else { letter }));
            }
            flat.runs.push((flat.text.len(), line.style.patch(span.style)));
        }
        flat
    }

    /// The longest stretch from `start` that fits in `room`: the byte where it ends, and its width.
    pub fn fit(&self, start: usize, room: usize) -> (usize, usize) {
        let (mut end, mut used) = (start, 0);
        for grapheme in graphemes(&self.text[start..]) {
            let wider = used + width(grapheme);
            if wider > room {
                break;
            }
            (end, used) = (end + grapheme.len(), wider);
        }
        (end, used)
    }

    pub fn spans(&self, bytes: Range<usize>) -> impl Iterator<Item = Span<'static>> {
        let first = self.runs.partition_point(|&(end, _)| end <= bytes.start);
        let mut start = bytes.start;
        self.runs[first..].iter().map_while(move |&(end, style)| {
            let piece = start..end.min(bytes.end);
            start = piece.end;
            (!piece.is_empty()).then(|| Span::styled(self.text[piece].to_owned(), style))
        })
    }
}
