//! What is true in countersign: names, events, the plan document, the rules that decide, and SQLite.

mod call;
pub mod change;
pub mod chat;
pub mod command;
pub mod db;
mod effort;
pub mod event;
mod id;
mod name;
mod people;
pub mod permission;
pub mod plan;
mod policy;
mod refusal;
pub mod risk;
pub mod rules;
pub mod session;
pub mod text;
mod word;

pub use self::effort::Effort;
pub use self::id::{CommentId, QuestionId, RevisionNumber, Seq, SessionId, StepNumber};
pub use self::name::{BadName, SessionName, UserName};
pub use self::people::{Actor, Key, Person, Role, Roster};
pub use self::policy::{Autonomy, Caps, Policy, ReviewRules};
pub use self::refusal::{ADD_A_MODEL, Refusal, RefusalKind};
