//! The one task for each terminal: it feeds the interface, and paints what comes out.

use std::pin::Pin;
use std::sync::Arc;

use bytes::Bytes;
use countersign_store::Refusal;
use countersign_store::command::Command;
use countersign_tui::terminal::Size;
use tokio::io::AsyncWrite;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::hub::{Connection, Hub};

/// A person's terminal, in raw mode, whatever carries it.
pub struct Terminal {
    pub size: Size,
    pub no_colour: bool,
    pub inbound: mpsc::Receiver<Inbound>,
    pub output: Pin<Box<dyn AsyncWrite + Send>>,
    /// The other end has gone, or the connection is closing: [`Connection::farewell`] then says why.
    pub gone: CancellationToken,
}

pub enum Inbound {
    Bytes(Bytes),
    Resize(Size),
}

/// Shows the lobby, or the screen that `start` names, until the person leaves.
pub async fn run(
    _: Arc<Hub>,
    _: Arc<Connection>,
    _start: Option<Command>,
    _: Terminal,
) -> Result<(), Refusal> {
    Err(Refusal::failed("no screens yet"))
}
