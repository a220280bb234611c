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
