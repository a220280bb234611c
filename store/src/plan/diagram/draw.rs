//! A diagram in a terminal's cells.

use std::ops::Range;
use std::sync::OnceLock;

use merman::ascii::{AsciiColorMode, AsciiRenderOptions, AsciiViewportPolicy, OverflowPolicy};
use merman::{AsciiRequest, OperationControl, Renderer};
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use super::engine::{describe, guarded};
use super::{Diagram, DiagramKind, NodeClass, er, gantt, vet};
use crate::text::harmless;

/// What fits beside a margin in 80 columns. A wider drawing is scrolled, never cut.
const PREFERRED_WIDTH: usize = 76;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawing {
    /// Plain and harmless text, never wrapped.
    pub rows: Vec<String>,
    /// In reading order, and never overlapping.
    pub tints: Vec<Tint>,
}

/// Cells of one row that belong to a node with a class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tint {
    pub row: usize,
    pub columns: Range<usize>,
    /// The same cells, as a range of the row's string.
    pub bytes: Range<usize>,
    pub class: NodeClass,
}

/// A diagram's drawing, once anyone has asked for it. It follows from the source, so it sets none apart.
#[derive(Clone, Debug, Default, Eq)]
pub(super) struct Drawn(OnceLock<Result<Drawing, String>>);

impl PartialEq for Drawn {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Diagram {
    /// Only the first call lays the diagram out, which can take a while.
    pub fn draw(&self) -> Result<Drawing, String> {
        self.drawn.0.get_or_init(|| self.lay_out()).clone()
    }

    /// A variant, which gets a drawing of its own.
    pub fn with_source(&self, source: String) -> Self {
        Self { source, drawn: Drawn::default(), ..self.clone() }
    }

    fn lay_out(&self) -> Result<Drawing, String> {
        let marked = self.styled(|class| format!("stroke:#0102{0:02x},color:#0102{0:02x}", class as u8))?;
        let (kind, marked) = (self.kind, harmless(&marked).into_owned());
        let plain = vet::settings_and_body(&harmless(&self.source)).1;
        let text = guarded(move |control| match kind {
            // mermaid-text draws wrong edges for these, and a wrong picture is worse than the source.
            DiagramKind::Class => by_merman(&marked, control),
            DiagramKind::Er => by_merman(&er::as_classes(&plain, &control)?, control),
            DiagramKind::Flowchart | DiagramKind::Sequence | DiagramKind::State => {
                by_merman(&marked, control.clone()).or_else(|error| {
                    if control.checkpoint().is_ok() { by_mermaid_text(&plain) } else { Err(error) }
                })
            }
            DiagramKind::Gantt => gantt::draw(&plain, &control),
            DiagramKind::Mindmap | DiagramKind::Timeline | DiagramKind::Journey => {
                by_mermaid_text(&plain).or_else(|_| by_merman(&marked, control))
            }
        })?;
        let mut drawing = Drawing::default();
        text.lines().for_each(|line| drawing.push(line));
        while drawing.rows.pop_if(|row| row.is_empty()).is_some() {}
        if drawing.rows.is_empty() { Err("this diagram is empty".to_owned()) } else { Ok(drawing) }
    }
}

fn by_merman(source: &str, control: OperationControl) -> Result<String, String> {
    let options = AsciiRenderOptions::unicode()
        .with_color_mode(AsciiColorMode::TrueColor)
        .with_node_padding_x(1)
        .with_node_padding_y(0)
        .with_graph_padding_y(3)
        .with_flowchart_node_label_wrap_width(24);
    let viewport = AsciiViewportPolicy::with_max_width(PREFERRED_WIDTH).overflow(OverflowPolicy::Allow);
    let request = AsciiRequest { options, viewport, ..AsciiRequest::default() };
    Ok(Renderer::new().render_ascii_with(source, request, control).map_err(describe)?.text)
}

fn by_mermaid_text(source: &str) -> Result<String, String> {
    mermaid_text::render(source).map_err(describe)
}

impl Drawing {
    /// Each class was drawn in a colour that nothing else has, which tells its cells. The colours are dropped.
    fn push(&mut self, line: &str) {
        let mut parts = line.split("\x1b[");
        let mut row = harmless(parts.next().unwrap_or_default()).into_owned();
        let mut class = None;
        for (code, text) in parts.filter_map(|part| part.split_once('m')) {
            if !code.starts_with("48;") {
                let index = code
                    .strip_prefix("38;2;1;2;")
                    .and_then(|rest| rest.split(';').next()?.parse::<usize>().ok());
                class = index.and_then(|index| NodeClass::ALL.get(index).copied());
            }
            let start = row.len();
            row += &harmless(text);
            if let Some(class) = class {
                self.tint(&row, start, class);
            }
        }
        row.truncate(row.trim_end().len());
        if !row.is_empty() || !self.rows.is_empty() {
            self.rows.push(row);
        }
    }

    fn tint(&mut self, row: &str, start: usize, class: NodeClass) {
        let (Some(before), own) = (row.get(..start), row.trim_end()) else { return };
        if own.len() > start {
            self.tints.push(Tint {
                row: self.rows.len(),
                columns: before.width()..own.width(),
                bytes: start..own.len(),
                class,
            });
        }
    }
}
