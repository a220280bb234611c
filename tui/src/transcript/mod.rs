//! One viewer's place in a session's transcript. A frame is put together from rows that others share.

mod block;
mod calls;
mod events;
mod page;
mod speech;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use countersign_store::Seq;
use countersign_store::event::Entry;
use countersign_store::session::ThreadId;
use ratatui::text::Line;

use self::block::Layout;
pub(crate) use self::block::{Block, Item, lock, thread_of};
pub(crate) use self::page::Look;
pub(crate) use self::speech::mentions;
use crate::room::{Snapshot, Window};
use crate::terminal::Row;
use crate::theme;

/// How many earlier entries are fetched at once.
const PAGE: u32 = 300;
const FIRST: Seq = Seq(1);

pub(crate) struct Transcript {
    /// The room's own window while following; with earlier pages before it while scrolled back.
    window: Arc<Window>,
    live: Vec<Item>,
    /// The last entry that the window accounts for.
    known: Seq,
    /// The top row while scrolled back: its item, and how far down in it.
    anchor: Option<(Seq, usize)>,
    /// The same for the last frame, scrolled back or not.
    top: (Seq, usize),
    /// The entries that arrived while this person was away.
    unread: Range<Seq>,
    unread_line: Row,
    /// The last frame reached the first item, and there is more in the store.
    starved: bool,
    fetching: bool,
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
            window: snapshot.window.clone(),
            live: snapshot.live.clone(),
            known,
            anchor: None,
            top: (known, 0),
            unread: if read < FIRST { read..read } else { read.next()..known.next() },
            unread_line: Row::new(&Line::styled(" ── new since you were here ──", theme::WARN), usize::MAX),
            starved: false,
            fetching: false,
            on_screen: Vec::new(),
        }
    }

    pub fn refresh(&mut self, snapshot: &Snapshot) {
        if self.anchor.is_none() && !self.needs_earlier_pages(&snapshot.window) {
            self.window = snapshot.window.clone();
        } else if self.known != snapshot.session.seq {
            Arc::make_mut(&mut self.window).join(&snapshot.window, self.known);
        }
        self.known = snapshot.session.seq;
        self.live.clone_from(&snapshot.live);
    }

    fn needs_earlier_pages(&self, latest: &Window) -> bool {
        self.top.0 < latest.from
    }

    pub fn is_scrolled_back(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn follow(&mut self) {
        self.anchor = None;
    }

    pub fn scroll_up(&mut self, rows: usize, look: &Look) {
        let (seq, offset) = self.anchor.unwrap_or(self.top);
        self.anchor = Some(self.above(self.index_of(seq), offset, rows, look).0);
    }

    pub fn scroll_down(&mut self, rows: usize) {
        self.anchor = self.anchor.map(|(seq, offset)| (seq, offset + rows));
    }

    /// The entries to fetch, once someone has come near the first that is here.
    pub fn wants(&mut self) -> Option<Range<Seq>> {
        let from = self.window.from;
        (self.starved && !self.fetching && from > FIRST).then(|| {
            self.fetching = true;
            Seq(from.0.saturating_sub(PAGE)).max(FIRST)..from
        })
    }

    pub fn prepend(&mut self, range: Range<Seq>, entries: &[Entry]) {
        self.fetching = false;
        if range.end == self.window.from {
            let mut earlier = Window::starting_at(range.start);
            entries.iter().for_each(|entry| earlier.push(entry, None));
            earlier.items.extend(self.window.items.iter().cloned());
            self.window = Arc::new(earlier);
        }
    }

    /// Appends at most `height` rows.
    pub fn draw(&mut self, look: &Look, height: usize, rows: &mut Vec<Row>) {
        let anchored = self.anchor.and_then(|anchor| self.below(anchor, height, look));
        let is_anchored = anchored.is_some();
        let (top, laid) = anchored.unwrap_or_else(|| self.above(self.count(), 0, height, look));
        let (mut skip, end) = (top.1, rows.len() + height);
        for Laid { gap, layout, .. } in &laid {
            let layout = lock(layout);
            rows.extend(gap.iter().chain(layout.rows()).skip(skip).take(end - rows.len()).cloned());
            skip = 0;
        }
        (self.top, self.anchor) = (top, is_anchored.then_some(top));
        self.starved = self.index_of(top.0) < if is_anchored { height } else { 1 };
        self.on_screen = laid.into_iter().map(|laid| laid.layout).collect();
    }

    /// The place `rows` above a row of item `index`, and the items passed on the way, from the top.
    fn above(&self, index: usize, offset: usize, rows: usize, look: &Look) -> ((Seq, usize), Vec<Laid>) {
        let (mut seq, mut passed) = (self.item(index).map_or(self.known.next(), |item| item.seq), offset);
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
        for item in (self.index_of(seq)..self.count()).filter_map(|index| self.lay(index, look)) {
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
        let item = self.item(index)?;
        let gap = index.checked_sub(1).and_then(|above| self.item(above)).map(|above| self.gap(above, item));
        let (gap, layout) = (gap.unwrap_or_default(), item.block.layout(look));
        let height = gap.len() + lock(&layout).rows().len();
        Some(Laid { seq: item.seq, gap, layout, height })
    }

    /// What stands between two items: space, the unread line, or whose turn it is among steps that run together.
    fn gap(&self, above: &Item, item: &Item) -> Vec<Row> {
        let mut gap = Vec::new();
        if !(above.block.slight && item.block.slight) {
            gap.push(Row::default());
        }
        if above.seq < self.unread.start && self.unread.contains(&item.seq) {
            gap.push(self.unread_line.clone());
        }
        if above.block.thread != item.block.thread && matches!(above.block.thread, Some(ThreadId::Step(_))) {
            gap.extend(item.block.step_tag.clone());
        }
        gap
    }

    fn count(&self) -> usize {
        self.window.items.len() + self.live.len()
    }

    fn item(&self, index: usize) -> Option<&Item> {
        self.window.items.get(index).or_else(|| self.live.get(index - self.window.items.len()))
    }

    fn index_of(&self, seq: Seq) -> usize {
        let before = |items: &[Item]| items.partition_point(|item| item.seq < seq);
        before(&self.window.items) + before(&self.live)
    }
}
