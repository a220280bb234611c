//! What a person sees in countersign.

pub mod changes;
pub mod console;
pub mod diff;
pub mod editor;
pub mod markdown;
pub mod pager;
pub mod review;
pub mod room;
pub mod screen;
#[cfg(test)]
mod stage;
pub mod terminal;
pub mod text;
pub mod theme;
