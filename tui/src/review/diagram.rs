//! Diagrams: among the text, in their tab, and alone on the screen.

use countersign_store::plan::{Diagram, DiagramKind, Drawing, NodeClass, Plan, Purpose, Section};
use ratatui::text::{Line, Span};

use super::document::Document;
use super::page::{Page, Spot, Target, dotted, muted};
use crate::pager::{Sheet, Viewport};
use crate::terminal::Row;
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

    fn drawing(&mut self, drawing: &Drawing) {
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

    fn source_of(&mut self, diagram: &Diagram, error: Option<&String>) {
        if let Some(error) = error {
            self.warn(&format!("It cannot be drawn: {error}"));
        }
        diagram.source.lines().for_each(|line| self.item("  ", [Span::styled(line, theme::CODE)]));
    }
}

/// One diagram, with the whole screen to itself.
pub(super) struct Closeup {
    pub index: usize,
    pub viewport: Viewport,
    as_source: bool,
    laid_out_for: Option<usize>,
}

impl Closeup {
    pub fn new(index: usize, as_source: bool) -> Self {
        Self { index, viewport: Viewport::default(), as_source, laid_out_for: None }
    }

    /// Its source in place of its drawing, or the other way round.
    pub fn flipped(&self) -> Self {
        Self::new(self.index, !self.as_source)
    }

    pub fn keys(&self) -> [(&'static str, &'static str); 6] {
        let flip = ("s", if self.as_source { "drawing" } else { "source" });
        [("↑↓←→", "scroll"), flip, ("y", "copy"), ("enter", "its section"), ("tab", "next"), ("esc", "back")]
    }

    pub fn head(&self, document: &Document, sheet: &mut Sheet) {
        if let Some(diagram) = document.plan.diagrams.get(self.index) {
            let place = muted(format!("{} of {}", self.index + 1, document.plan.diagrams.len()));
            sheet.head(&crate::text::justify(&caption(diagram, document), &place.into(), sheet.width()));
        }
        sheet.head(&sheet.rule());
    }

    pub fn body(&mut self, document: &Document, sheet: &mut Sheet) -> Vec<Row> {
        self.viewport.resize(sheet.width(), sheet.body_height());
        if self.laid_out_for.replace(sheet.width()) != Some(sheet.width())
            && let Some((diagram, drawing)) =
                document.plan.diagrams.get(self.index).zip(document.draw(self.index))
        {
            let mut page = Page::new(sheet.width());
            diagram.explanation.lines().for_each(|line| page.text(line, theme::PLAIN));
            page.gap();
            match drawing {
                Ok(drawing) if !self.as_source => page.drawing(drawing),
                _ => page.source_of(diagram, drawing.as_ref().err()),
            }
            self.viewport.reflow(page.lines);
        }
        sheet.label_rule(&Line::default(), &self.viewport.progress());
        self.viewport.shown().map(|(_, line)| sheet.inset(&line)).collect()
    }
}

fn caption(diagram: &Diagram, document: &Document) -> Line<'static> {
    let title = Span::styled(diagram.title.clone(), theme::STRONG);
    let section = diagram.section.iter().filter(|section| **section != diagram.title);
    let purpose = (diagram.purpose != Purpose::Other).then(|| muted(diagram.purpose.name()));
    let about = purpose.into_iter().chain(section.map(|title| muted(format!("in {title}"))));
    dotted([title].into_iter().chain(about).chain(document.badge(diagram.status)))
}

/// A guess, for a diagram that has yet to be drawn: each statement is a box and an arrow, or a message.
pub(super) fn likely_rows(diagram: &Diagram) -> usize {
    let each = match diagram.kind {
        DiagramKind::Flowchart | DiagramKind::State => 5,
        DiagramKind::Sequence | DiagramKind::Er | DiagramKind::Class => 3,
        DiagramKind::Gantt | DiagramKind::Mindmap | DiagramKind::Timeline | DiagramKind::Journey => 1,
    };
    each * diagram.source.lines().count()
}

/// The same flowchart from top to bottom, which is mostly narrower.
pub(super) fn turned_upright(diagram: &Diagram) -> Option<Diagram> {
    let sideways = ["flowchart LR", "flowchart RL", "graph LR", "graph RL"];
    let rest = sideways.iter().find_map(|header| diagram.source.trim_start().strip_prefix(header))?;
    Some(diagram.with_source(format!("flowchart TD{rest}")))
}

pub(super) fn section<'a>(diagram: &Diagram, plan: &'a Plan) -> Option<&'a Section> {
    let title = diagram.section.as_ref()?;
    plan.sections.iter().find(|section| section.title.eq_ignore_ascii_case(title))
}

/// The line at which a diagram's fence or section begins.
pub(super) fn place(diagram: &Diagram, plan: &Plan) -> Option<u32> {
    diagram.lines.as_ref().or_else(|| Some(&section(diagram, plan)?.lines)).map(|lines| *lines.start())
}
