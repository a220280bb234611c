//! One diagram, with the whole screen to itself.

use ratatui_core::text::Line;

use super::document::Document;
use super::page::{Page, caption, muted, place};
use super::{Focus, ReviewScreen};
use crate::pager::{Sheet, Viewport};
use crate::screen::{Effect, Effects, Scene};
use crate::terminal::{Input, Key, Row};
use crate::text::justify;
use crate::theme;

pub(super) struct Closeup {
    index: usize,
    pub viewport: Viewport,
    as_source: bool,
    laid_out_for: Option<usize>,
}

impl Closeup {
    pub fn new(index: usize, as_source: bool) -> Self {
        Self { index, viewport: Viewport::default(), as_source, laid_out_for: None }
    }

    /// Its source in place of its drawing, or the other way round.
    fn flipped(&self) -> Self {
        Self::new(self.index, !self.as_source)
    }

    pub fn keys(&self) -> [(&'static str, &'static str); 6] {
        let flip = ("s", if self.as_source { "drawing" } else { "source" });
        [("↑↓←→", "scroll"), flip, ("y", "copy"), ("enter", "its section"), ("tab", "next"), ("esc", "back")]
    }

    pub fn head(&self, document: &Document, sheet: &mut Sheet) {
        if let Some(diagram) = document.plan.diagrams.get(self.index) {
            let place = muted(format!("{} of {}", self.index + 1, document.plan.diagrams.len()));
            sheet.head(&justify(&caption(diagram, document), &place.into(), sheet.width()));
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

impl ReviewScreen {
    pub(super) fn study(
        &mut self,
        mut closeup: Closeup,
        input: &Input,
        scene: &Scene,
        effects: &mut Effects,
    ) {
        let plan = self.document.plan.clone();
        let Some(diagram) = plan.diagrams.get(closeup.index) else { return };
        let beside = |offset| Closeup::new((closeup.index + offset) % plan.diagrams.len(), false);
        let (next, previous) = (beside(1), beside(plan.diagrams.len() - 1));
        self.focus = Focus::Diagram(match input {
            _ if closeup.viewport.input(input) => closeup,
            Input::Key(Key::Tab) => next,
            Input::Key(Key::BackTab) => previous,
            Input::Key(Key::Char('s')) => closeup.flipped(),
            Input::Key(Key::Char('y')) => {
                effects.push(Effect::Copy(diagram.source.clone()));
                self.tell("Copied the diagram's source.", theme::GOOD);
                closeup
            }
            Input::Key(Key::Enter) => {
                return self.reader.show_line(place(diagram, &plan).unwrap_or(1), &mut self.document, scene);
            }
            Input::Key(key) if key.closes() => return,
            _ => closeup,
        });
    }
}
