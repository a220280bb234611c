//! A stretch of a session's log, as the blocks of a transcript.

use std::sync::Arc;

use countersign_store::event::Entry;
use countersign_store::session::Session;
use countersign_store::{Seq, UserName};

use crate::transcript::{Block, Item, implies};

const MOST_ITEMS: usize = 200;
const MOST_BYTES: usize = 1024 * 1024;

#[derive(Clone)]
pub(crate) struct Window {
    /// Entries before this one are only in the store.
    pub from: Seq,
    pub items: Vec<Item>,
}

impl Window {
    pub fn starting_at(from: Seq) -> Self {
        Self { from, items: Vec::new() }
    }

    /// `streamed` is the block in which people watched this entry arrive, with its layouts.
    pub fn push(&mut self, entry: &Entry, streamed: Option<Arc<Block>>, session: &Session) {
        while self.items.pop_if(|last| last.block.entry().is_some_and(|last| implies(entry, last))).is_some()
        {
        }
        if let Some(last) = self.items.last_mut()
            && let Some(folded) = last.block.fold_in(entry)
        {
            last.block = Arc::new(folded);
        } else if let Some(block) = streamed.or_else(|| Block::of(entry, session).map(Arc::new)) {
            self.items.push(Item { seq: entry.seq, block });
        }
    }

    pub fn has_deed_of(&self, person: &UserName, after: Seq) -> bool {
        let mut later = self.items.iter().rev().take_while(|item| item.seq > after);
        later.any(|item| item.block.entry().is_some_and(|entry| entry.by.as_ref() == Some(person)))
    }

    pub fn trim(&mut self) {
        let mut bytes = 0;
        let fits = |item: &&Item| {
            let has_room = bytes < MOST_BYTES;
            bytes += item.block.bytes();
            has_room
        };
        let kept = self.items.iter().rev().take(MOST_ITEMS).take_while(fits).count();
        if kept < self.items.len() {
            self.items.drain(..self.items.len() - kept);
            self.from = self.items.first().map_or(self.from, |first| first.seq);
        }
    }

    /// This window's older items and then all of `newer`, unless entries are missing between them.
    pub fn join(&mut self, newer: &Self, known: Seq) {
        if newer.from > known.next() || newer.from <= self.from {
            self.clone_from(newer);
        } else {
            self.items.retain(|item| item.seq < newer.from);
            self.items.extend(newer.items.iter().cloned());
        }
    }
}
