//! What a person sees in countersign.

pub mod app;
pub mod changes;
mod composer;
pub mod console;
pub mod diff;
pub mod editor;
mod lobby;
pub mod markdown;
pub mod pager;
mod palette;
pub mod review;
pub mod room;
pub mod screen;
mod session;
#[cfg(test)]
mod stage;
pub mod terminal;
pub mod text;
pub mod theme;
mod transcript;

/// Does work that may outlast a frame. Whoever else's keys and frames this thread serves moves to another.
fn aside<T>(work: impl FnOnce() -> T) -> T {
    tokio::task::block_in_place(work)
}
