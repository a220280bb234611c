//! What a person sees in countersign.

pub mod app;
mod changes;
mod composer;
pub mod console;
mod diff;
mod editor;
mod lobby;
mod markdown;
mod pager;
mod palette;
pub mod review;
pub mod room;
pub mod screen;
mod session;
#[cfg(test)]
mod stage;
pub mod terminal;
mod text;
mod theme;
mod transcript;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Does work that may outlast a frame. Whoever else's keys and frames this thread serves moves to another.
fn aside<T>(work: impl FnOnce() -> T) -> T {
    tokio::task::block_in_place(work)
}

/// A viewer's panic must not take the room with it, and nothing behind these locks is left half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
