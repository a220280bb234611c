//! One viewer's place in a session's transcript. A frame is put together from rows that others share.

mod block;
mod calls;
mod events;
mod page;
mod speech;
mod stretch;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use countersign_store::Seq;
use countersign_store::event::Entry;

use ratatui_core::text::Line;

pub(crate) use self::block::{Block, Item, label_of, thread_of};
use self::block::{Layout, run_at};
pub(crate) use self::events::implies;
pub(crate) use self::page::Look;
pub(crate) use self::speech::mentions;
use self::stretch::Stretch;
use crate::room::Snapshot;
use crate::terminal::Row;
use crate::text::truncate;
use crate::{lock, theme};

pub(crate) struct Transcript {
    stretch: Stretch,
    /// The top row while scrolled back: its item, and how far down in it.
    anchor: Option<(Seq, usize)>,
    /// The same for the last frame, scrolled back or not.
    top: (Seq, usize),
    /// The entries that arrived while this person was away.
    unread: Range<Seq>,
    unread_line: Row,
    /// How many items the last frame wants in hand above its top.
    margin: usize,
    on_screen: Vec<Arc<Mutex<Layout>>>,
}

/// An item, ready to be copied to a screen.
struct Laid {
    seq: Seq,
    gap: Vec<Row>,
    layout: Arc<Mutex<Layout>>,
    height: usize,
}

impl Transcript {
    pub fn new(snapshot: &Snapshot, read: Seq) -> Self {
        let known = snapshot.session.seq;
        Self {
            stretch: Stretch::new(snapshot),
            anchor: None,
            top: (known, 0),
            unread: if read == Seq::default() { read..read } else { read.next()..known.next() },
            unread_line: Row::new(&Line::styled(" ── new since you were here ──", theme::WARN), usize::MAX),
            margin: 0,
            on_screen: Vec::new(),
        }
    }

    pub fn refresh(&mut self, snapshot: &Snapshot) {
        let keep = self.anchor.is_some() || self.stretch.reaches_end() && self.top.0 < snapshot.window.from;
        self.stretch.refresh(snapshot, keep.then_some(self.anchor.unwrap_or(self.top).0));
    }

    pub fn is_scrolled_back(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn follow(&mut self) {
        self.anchor = None;
        if !self.stretch.reaches_end() {
            self.stretch.go_to_end();
        }
    }

    pub fn rewind(&mut self) {
        self.anchor = Some((self.stretch.go_to_start(), 0));
    }

    pub fn scroll_up(&mut self, rows: usize, look: &Look) {
        let (seq, offset) = self.anchor.unwrap_or(self.top);
        self.anchor = Some(self.above(self.stretch.index_of(seq), offset, rows, look).0);
    }

    pub fn scroll_down(&mut self, rows: usize) {
        self.anchor = self.anchor.map(|(seq, offset)| (seq, offset + rows));
    }

    /// The entries to fetch, once someone has come near either end of those that are here.
    pub fn wants(&mut self) -> Option<Range<Seq>> {
        self.stretch.wants(self.stretch.index_of(self.top.0), self.margin)
    }

    pub fn add_page(&mut self, range: Range<Seq>, entries: &[Entry]) {
        self.stretch.add_page(range, entries, self.anchor.unwrap_or(self.top).0);
    }

    /// Appends at most `height` rows.
    pub fn draw(&mut self, look: &Look, height: usize, rows: &mut Vec<Row>) {
        let anchored = self.anchor.and_then(|anchor| self.below(anchor, height, look));
        let is_anchored = anchored.is_some() || !self.stretch.reaches_end();
        let (top, laid) = anchored.unwrap_or_else(|| self.above(self.stretch.count(), 0, height, look));
        let (mut skip, end) = (top.1, rows.len() + height);
        for Laid { gap, layout, .. } in &laid {
            let layout = lock(layout);
            rows.extend(gap.iter().chain(layout.rows()).skip(skip).take(end - rows.len()).cloned());
            skip = 0;
        }
        (self.top, self.anchor) = (top, is_anchored.then_some(top));
        self.margin = if is_anchored { height } else { 1 };
        self.on_screen = laid.into_iter().map(|laid| laid.layout).collect();
    }

    /// The place `rows` above a row of item `index`, and the items passed on the way, from the top.
    fn above(&self, index: usize, offset: usize, rows: usize, look: &Look) -> ((Seq, usize), Vec<Laid>) {
        let (mut seq, mut passed) =
            (self.stretch.item(index).map_or(self.stretch.end(), |item| item.seq), offset);
        let mut laid = Vec::new();
        let mut earlier = (0..index).rev().filter_map(|index| self.lay(index, look));
        while passed < rows
            && let Some(item) = earlier.next()
        {
            (seq, passed) = (item.seq, passed + item.height);
            laid.push(item);
        }
        laid.reverse();
        ((seq, passed.saturating_sub(rows)), laid)
    }

    /// The items that fill `height` rows from a place, unless the transcript ends within them.
    fn below(
        &self,
        (seq, mut skip): (Seq, usize),
        height: usize,
        look: &Look,
    ) -> Option<((Seq, usize), Vec<Laid>)> {
        let (mut laid, mut filled) = (Vec::<Laid>::new(), 0);
        for item in
            (self.stretch.index_of(seq)..self.stretch.count()).filter_map(|index| self.lay(index, look))
        {
            if laid.is_empty() && skip >= item.height {
                skip -= item.height;
                continue;
            }
            filled += item.height;
            laid.push(item);
            if filled > skip + height {
                return Some(((laid.first()?.seq, skip), laid));
            }
        }
        None
    }

    fn lay(&self, index: usize, look: &Look) -> Option<Laid> {
        let item = self.stretch.item(index)?;
        let gap = index
            .checked_sub(1)
            .and_then(|above| self.stretch.item(above))
            .map(|above| self.gap(above, item, look));
        let (gap, layout) = (gap.unwrap_or_default(), item.block.layout(look));
        let height = gap.len() + lock(&layout).rows().len();
        Some(Laid { seq: item.seq, gap, layout, height })
    }

    /// What stands between two items: space, the unread line, or whose turn it is among steps that run together.
    fn gap(&self, above: &Item, item: &Item, look: &Look) -> Vec<Row> {
        let mut gap = Vec::new();
        if !(above.block.slight && item.block.slight) {
            gap.push(Row::default());
        }
        if above.seq < self.unread.start && self.unread.contains(&item.seq) {
            gap.push(self.unread_line.clone());
        }
        if above.block.thread != item.block.thread
            && let Some(number) = item.block.unnamed_step()
        {
            let step = run_at(&self.stretch.session, item.seq).and_then(|run| run.step(number));
            let title = step.map(|step| format!(" · {}", step.title)).unwrap_or_default();
            let tag = Line::styled(format!("   Step {number}{title}"), theme::STRONG);
            gap.push(Row::new(&truncate(&tag, look.width), look.width));
        }
        gap
    }
}
