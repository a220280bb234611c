//! Drives the countersign binary as its users do: over SSH, on a terminal, with a scripted model.
//!
//! Nothing here sleeps for a fixed time. Every wait is for a condition, and says what it saw if it gives up.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "a panic is how a test fails")]

mod flood;
mod folder;
mod machine;
mod model;
mod output;
mod patience;
mod person;
mod screen;
mod server;
mod team;

pub use self::flood::Flood;
pub use self::folder::Folder;
pub use self::machine::{API_KEY, Machine};
pub use self::model::{Model, Reply, Request, Stream};
pub use self::output::Output;
pub use self::patience::eventually;
pub use self::person::{Link, Person, Running, connect, start};
pub use self::screen::Screen;
pub use self::server::Server;
pub use self::team::Team;
