//! One person's place in a plan: their tab, their cursor in each, and the lines that they have selected.

use std::collections::HashMap;
use std::ops::Range;

use countersign_store::plan::{Plan, Section};
use countersign_store::session::Lines;
use ratatui_core::text::{Line, Span};

use super::document::Document;
use super::page::{Ingredients, Page, Spot, Target, likely_rows};
use super::tab::Tab;
use crate::pager::{Sheet, Viewport};
use crate::screen::Scene;
use crate::terminal::Row;
use crate::theme;
use crate::transcript::Block;

pub(super) struct Reader {
    pub tab: Tab,
    /// The line at which the selection began.
    pub anchor: Option<u32>,
    panes: HashMap<Tab, Pane>,
}

struct Pane {
    viewport: Viewport,
    spots: Vec<Spot>,
    laid_out_for: Option<Ingredients>,
}

impl Reader {
    pub fn new(tab: Tab) -> Self {
        Self { tab, anchor: None, panes: HashMap::new() }
    }

    pub fn open(&mut self, tab: Tab) {
        (self.tab, self.anchor) = (tab, None);
    }

    /// Starts a tab from its top.
    pub fn rewind(&mut self, tab: Tab) {
        self.panes.remove(&tab);
    }

    pub fn viewport(&mut self) -> &mut Viewport {
        &mut self.pane().viewport
    }

    pub fn spot(&self) -> Spot {
        let pane = self.panes.get(&self.tab);
        pane.and_then(|pane| pane.spots.get(pane.viewport.cursor())).cloned().unwrap_or_default()
    }

    /// The selected lines, or else the one at the cursor.
    pub fn lines(&self) -> Option<Lines> {
        let here = self.spot().line.or(self.anchor)?;
        let anchor = self.anchor.unwrap_or(here);
        Some(Lines { first: anchor.min(here), last: anchor.max(here) })
    }

    pub fn show_line(&mut self, line: u32, document: &mut Document, scene: &Scene) {
        self.open(Tab::Full);
        self.lay_out(document, scene);
        let pane = self.pane();
        pane.viewport.jump(pane.text_at(line));
    }

    /// Moves to the next or the previous comment in this tab. Says whether there is one.
    pub fn step_to_thread(&mut self, forward: bool) -> bool {
        let Pane { viewport, spots, .. } = self.pane();
        let starts = |&row: &usize| {
            matches!(spots[row].target, Target::Thread(_)) && (row == 0 || spots[row - 1] != spots[row])
        };
        let (all, here) = (|| (0..spots.len()).filter(starts), viewport.cursor());
        let found = match forward {
            true => all().find(|&row| row > here).or_else(|| all().next()),
            false => all().rfind(|&row| row < here).or_else(|| all().next_back()),
        };
        found.inspect(|&row| viewport.jump(row)).is_some()
    }

    pub fn step_to_section(&mut self, forward: bool, document: &mut Document, scene: &Scene) {
        let here = self.spot().line.unwrap_or(0);
        let mut starts = document.plan.sections.iter().map(|section| *section.lines.start());
        let found =
            if forward { starts.find(|&line| line > here) } else { starts.rfind(|&line| line < here) };
        found.into_iter().for_each(|line| self.show_line(line, document, scene));
    }

    /// The section that the cursor is in, once its heading has scrolled away.
    pub fn section<'a>(&self, plan: &'a Plan) -> Option<&'a Section> {
        let pane = self.panes.get(&self.tab).filter(|_| self.tab == Tab::Full)?;
        let top = pane.spots.iter().take(pane.viewport.visible().start).rev().find_map(|spot| spot.line)?;
        let here = self.spot().line.unwrap_or(top);
        plan.sections.iter().find(|section| section.lines.contains(&top) && section.lines.contains(&here))
    }

    /// How far down the tab is, counting the diagrams further on, which are drawn only when they come into view.
    pub fn progress(&mut self, document: &Document) -> Line<'static> {
        let pane = self.pane();
        let below = pane.viewport.visible().end..pane.spots.len();
        let mut coming: Vec<usize> = pane.undrawn(below, document).collect();
        coming.dedup();
        let diagrams = coming.into_iter().filter_map(|index| document.plan.diagrams.get(index));
        pane.viewport.progress_with(diagrams.map(likely_rows).sum())
    }

    pub fn lay_out(&mut self, document: &mut Document, scene: &Scene) {
        let (tab, review, drift) = (self.tab, &scene.session.review, &scene.facts.drift);
        let width = scene.size.width.saturating_sub(self.gutter(document) + 2);
        let mut wanted = Ingredients::of(width, document, scene);
        wanted.answered = scene.answer.filter(|_| tab == Tab::Discussion).map(Block::bytes);
        let (pane, wanted) = (self.pane(), Some(wanted));
        if pane.laid_out_for == wanted {
            return;
        }
        let mut page = Page { palette: scene.palette, ..Page::new(width) };
        match tab {
            Tab::Summary => page.summary(&document.plan, drift),
            Tab::Steps => page.steps(document),
            Tab::Diagrams => page.diagrams(document),
            Tab::Risks => page.risks(&document.plan),
            Tab::Full => page.full_plan(document, review, drift),
            Tab::Changes => page.changes(document, review, drift),
            Tab::Comments => page.comments(document, review),
            Tab::Discussion => page.discussion(scene),
        }
        if tab == Tab::Discussion {
            pane.extend(page)
        } else {
            pane.show(page)
        }
        pane.laid_out_for = wanted;
    }

    pub fn body(&mut self, document: &mut Document, scene: &Scene, sheet: &Sheet) -> Vec<Row> {
        let gutter = self.gutter(document);
        self.viewport().resize(sheet.width().saturating_sub(gutter), sheet.body_height());
        self.lay_out(document, scene);
        while let Some(index) = self.pane().undrawn_in_view(document) {
            document.draw(index);
            self.lay_out(document, scene);
        }
        let selected = self.anchor.and(self.lines());
        let Pane { viewport, spots, .. } = self.pane();
        let row = |(index, line): (usize, Line<'static>)| {
            let spot = &spots[index];
            let chosen = selected.zip(spot.line).is_some_and(|(lines, line)| lines.range().contains(&line));
            let is_first = spot.target == Target::Text && (index == 0 || spots[index - 1] != *spot);
            let number = spot
                .line
                .filter(|_| is_first && gutter > 1)
                .map(|line| format!("{line} "))
                .unwrap_or_default();
            let style = if chosen { theme::SELECTED } else { theme::MUTED };
            let number = [Span::styled(format!("{number:>0$}", gutter - 1), style), Span::raw(" ")];
            sheet.pointed(index == viewport.cursor() || chosen, &number.into_iter().chain(line).collect())
        };
        viewport.shown().map(row).collect()
    }

    /// The columns between the cursor's bar and the text.
    fn gutter(&self, document: &Document) -> usize {
        if self.tab == Tab::Full { document.plan.text.lines().count().to_string().len() + 2 } else { 1 }
    }

    fn pane(&mut self) -> &mut Pane {
        let empty = || Pane { viewport: Viewport::with_cursor(), spots: Vec::new(), laid_out_for: None };
        self.panes.entry(self.tab).or_insert_with(empty)
    }
}

impl Pane {
    /// The cursor stays on what it was on, wherever that now is.
    fn show(&mut self, page: Page) {
        let cursor = self.viewport.cursor();

        let old = std::mem::replace(&mut self.spots, page.spots);
        let landmark = old.iter().take(cursor + 1).rfind(|spot| **spot != Spot::default());
        let start = |spots: &[Spot]| spots.iter().position(|spot| Some(spot) == landmark);
        let cursor = match (start(&old), start(&self.spots), landmark.and_then(|spot| spot.line)) {
            (Some(before), Some(now), _) => now + (cursor - before),
            (_, None, Some(line)) => self.text_at(line),
            _ => cursor,
        };
        self.viewport.replace(page.lines, cursor);
    }

    /// For a page that grows. It opens at its end, and from there moves on to the start of what is new.
    fn extend(&mut self, page: Page) {
        let (cursor, known) = (self.viewport.cursor(), self.spots.len());
        let (end, following) = (page.lines.len(), self.viewport.unseen() == 0);
        self.spots = page.spots;
        self.viewport.replace(page.lines, cursor);
        if following || cursor + 1 >= known {
            self.viewport.jump(if known == 0 { end } else { cursor });
        }
    }

    /// The first row of the plan's text at or after a line.
    fn text_at(&self, line: u32) -> usize {
        let found = self.spots.iter().position(|spot| spot.target == Target::Text && spot.line >= Some(line));
        found.unwrap_or(self.spots.len().saturating_sub(1))
    }

    fn undrawn_in_view(&self, document: &Document) -> Option<usize> {
        self.undrawn(self.viewport.visible(), document).next()
    }

    /// The diagram of each of these rows that is so far only a caption.
    fn undrawn(&self, rows: Range<usize>, document: &Document) -> impl Iterator<Item = usize> {
        rows.filter_map(|row| match self.spots.get(row)?.target {
            Target::Diagram(index) if document.drawings.get(index)?.get().is_none() => Some(index),
            _ => None,
        })
    }
}
