//! What is true in countersign: names, events, the plan document, the rules that decide, and SQLite.

pub mod change;
pub mod chat;
pub mod permission;
pub mod plan;
pub mod risk;
pub mod text;
