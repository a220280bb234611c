//! Diagrams: among the text, and in their tab.

use countersign_store::plan::{Diagram, DiagramKind, Drawing, NodeClass, Plan, Purpose, Section};
use ratatui_core::text::{Line, Span};

use super::{Page, Spot, Target, dotted, muted};
use crate::review::document::Document;
use crate::text::width;
use crate::theme;

impl Page {
    pub fn diagrams(&mut self, document: &Document) {
        self.dropped(&document.plan);
        for index in 0..document.plan.diagrams.len() {
            self.gap();
            self.diagram(document, index);
        }
        for id in &document.plan.removed {
            self.gap();
            self.item("◇ ", [Span::raw(id), Span::styled(" · removed", theme::REMOVED)]);
        }
    }

    pub fn dropped(&mut self, plan: &Plan) {
        for dropped in &plan.dropped {
            self.warn(&format!("Diagram {} was dropped: {}", dropped.id, dropped.reason));
        }
    }

    /// Only its caption, until it has been drawn.
    pub fn diagram(&mut self, document: &Document, index: usize) {
        let Some(diagram) = document.plan.diagrams.get(index) else { return };
        self.spot = Spot { line: place(diagram, &document.plan), target: Target::Diagram(index) };
        self.item(Span::styled("◇ ", theme::PLAN), caption(diagram, document));
        if !diagram.explanation.is_empty() {
            self.item("  ", [Span::raw(&diagram.explanation)]);
        }
        match document.drawn(index) {
            Some(Ok(drawing)) => {
                if self.has_room_for(drawing) {
                    self.drawing(drawing);
                } else if let Some(upright) = document.upright(index).filter(|it| self.has_room_for(it)) {
                    self.item("  ", [muted("Turned to fit: Enter shows it as it was written.")]);
                    self.drawing(upright);
                } else {
                    self.item("  ", [muted("Wider than the screen: Enter opens it to scroll sideways.")]);
                    self.drawing(drawing);
                }
            }
            Some(Err(error)) => self.source_of(diagram, Some(error)),
            None => {}
        }
    }

    fn has_room_for(&self, drawing: &Drawing) -> bool {
        drawing.rows.iter().all(|row| width(row) <= self.width)
    }

    pub fn drawing(&mut self, drawing: &Drawing) {
        let mut tints = drawing.tints.iter().peekable();
        for (index, row) in drawing.rows.iter().enumerate() {
            let piece =
                |bytes, style| Span::styled(row.get(bytes).map(str::to_owned).unwrap_or_default(), style);
            let (mut line, mut done) = (Line::default(), 0);
            while let Some(tint) = tints.next_if(|tint| tint.row == index) {
                line.push_span(piece(done..tint.bytes.start, theme::PLAIN));
                line.push_span(piece(tint.bytes.clone(), theme::node(tint.class)));
                done = tint.bytes.end;
            }
            line.push_span(piece(done..row.len(), theme::PLAIN));
            self.row(line);
        }
        if !drawing.tints.is_empty() {
            let used = NodeClass::ALL
                .into_iter()
                .filter(|class| drawing.tints.iter().any(|tint| tint.class == *class));
            self.item(
                "",
                used.map(|class| Span::styled(format!("■\u{a0}{} ", class.name()), theme::node(class))),
            );
        }
    }

    pub fn source_of(&mut self, diagram: &Diagram, error: Option<&String>) {
        if let Some(error) = error {
            self.warn(&format!("It cannot be drawn: {error}"));
        }
        diagram.source.lines().for_each(|line| self.item("  ", [Span::styled(line, theme::CODE)]));
    }
}

pub fn caption(diagram: &Diagram, document: &Document) -> Line<'static> {
    let title = Span::styled(diagram.title.clone(), theme::STRONG);
    let section = diagram.section.iter().filter(|section| **section != diagram.title);
    let purpose = (diagram.purpose != Purpose::Other).then(|| muted(diagram.purpose.name()));
    let about = purpose.into_iter().chain(section.map(|title| muted(format!("in {title}"))));
    dotted([title].into_iter().chain(about).chain(document.badge(diagram.status)))
}

/// A guess, for a diagram that has yet to be drawn: each statement is a box and an arrow, or a message.
pub fn likely_rows(diagram: &Diagram) -> usize {
    let each = match diagram.kind {
        DiagramKind::Flowchart | DiagramKind::State => 5,
        DiagramKind::Sequence | DiagramKind::Er | DiagramKind::Class => 3,
        DiagramKind::Gantt | DiagramKind::Mindmap | DiagramKind::Timeline | DiagramKind::Journey => 1,
    };
    each * diagram.source.lines().count()
}

pub(super) fn section<'a>(diagram: &Diagram, plan: &'a Plan) -> Option<&'a Section> {
    let title = diagram.section.as_ref()?;
    plan.sections.iter().find(|section| section.title.eq_ignore_ascii_case(title))
}

/// The line at which a diagram's fence or section begins.
pub fn place(diagram: &Diagram, plan: &Plan) -> Option<u32> {
    diagram.lines.as_ref().or_else(|| Some(&section(diagram, plan)?.lines)).map(|lines| *lines.start())
}
