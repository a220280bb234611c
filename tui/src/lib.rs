//! What a person sees in countersign.

pub mod diff;
pub mod editor;
pub mod markdown;
pub mod room;
pub mod terminal;
pub mod text;
pub mod theme;
