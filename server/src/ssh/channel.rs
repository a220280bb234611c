//! One SSH channel: a terminal gets the interface, and a command gets the command tree.

use std::sync::Arc;

use clap::CommandFactory;
use countersign_store::command::{self as tree, Command, Invocation};
use countersign_store::{Refusal, text};
use countersign_tui::console::Leaving;
use countersign_tui::terminal::Size;
use russh::server::Msg;
use russh::{Channel, ChannelReadHalf, ChannelWriteHalf};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::inbound::{Request, read_request, relay_input, relay_keys};
use crate::command::{self, Caller, Streams};
use crate::console;
use crate::hub::{Connection, Hub};
use crate::viewer::{self, Exit, Terminal};

const STANDARD_ERROR: u32 = 1;
/// How much input a command may leave unread before the client is made to wait.
const UNREAD_INPUT: usize = 64 * 1024;

struct Exchange {
    hub: Arc<Hub>,
    connection: Arc<Connection>,
    request: Request,
    writer: ChannelWriteHalf<Msg>,
    /// The client has closed the channel, or the connection is closing.
    gone: CancellationToken,
}

pub(super) async fn serve(
    hub: Arc<Hub>,
    connection: Arc<Connection>,
    channel: Channel<Msg>,
    gone: CancellationToken,
) {
    let ((mut reader, writer), _however_it_ends) = (channel.split(), gone.clone().drop_guard());
    let request = connection.closing.run_until_cancelled(read_request(&mut reader)).await;
    let Some(request) = request.flatten() else { return };
    let words = text::decode(&request.line).map_err(Refusal::usage).and_then(|line| tree::split(&line));
    let screen = request.terminal.and_then(|size| Some((screen(words.clone().ok()?)?, size)));
    let exchange = Exchange { hub, connection, request, writer, gone };
    let outcome = match screen {
        Some((start, size)) => exchange.show(start, size, reader).await,
        None => exchange.obey(words, reader).await,
    };
    exchange.conclude(outcome).await;
}

/// The screen to start on, if these words open one. No command opens the lobby.
fn screen(words: Vec<String>) -> Option<Option<Command>> {
    let start = Invocation::read(words).ok()?.command;
    matches!(start, None | Some(Command::Attach { .. } | Command::Review { .. } | Command::Console))
        .then_some(start)
}

/// The work decides when the channel ends, whether or not the client has more to send.
async fn beside<T>(work: impl Future<Output = T>, relay: impl Future<Output = ()>) -> T {
    let relay = async {
        relay.await;
        std::future::pending().await
    };
    tokio::select! {
        outcome = work => outcome,
        never = relay => never,
    }
}

impl Exchange {
    async fn show(&self, start: Option<Command>, size: Size, reader: ChannelReadHalf) -> Result<(), Refusal> {
        let (Self { hub, connection, request, writer, gone }, (keys, inbound)) = (self, mpsc::channel(8));
        let output = Box::pin(writer.make_writer());
        let mut terminal =
            Terminal { size, no_colour: request.no_colour, inbound, output, gone: gone.clone() };
        let shown = async {
            if start == Some(Command::Console)
                || viewer::run(hub.clone(), connection.clone(), start, &mut terminal).await?
                    == Exit::ToConsole
            {
                console::run(hub, connection, &mut terminal, Leaving::Detaches).await?;
            }
            Ok(())
        };
        beside(Box::pin(shown), relay_keys(reader, keys)).await
    }

    async fn obey(
        &self,
        words: Result<Vec<String>, Refusal>,
        reader: ChannelReadHalf,
    ) -> Result<(), Refusal> {
        let Self { hub, connection, request, writer, gone } = self;
        let ((mut pipe, mut input), crlf) = (tokio::io::duplex(UNREAD_INPUT), request.terminal.is_some());
        let mut output = Box::pin(writer.make_writer());
        let mut notes = Box::pin(writer.make_writer_ext(Some(STANDARD_ERROR)));
        let streams =
            Streams { input: &mut input, output: &mut output, notes: &mut notes, crlf, gone: gone.clone() };
        let mut caller = Caller {
            hub: hub.clone(),
            actor: connection.actor(hub)?,
            json: false,
            on_screen: false,
            streams,
        };
        let relay = async {
            relay_input(reader, &mut pipe, crlf).await;
            gone.cancel();
        };
        beside(Box::pin(interpret(&mut caller, words?, request.git_protocol.clone())), relay).await
    }

    /// Says what went wrong, if anything, and gives the exit status.
    async fn conclude(self, outcome: Result<(), Refusal>) {
        let Self { connection, request, writer, .. } = self;
        if let Err(refusal) = &outcome {
            let message = text::harmless(connection.farewell().unwrap_or(&refusal.message));
            let line_end = if request.terminal.is_some() { "\r\n" } else { "\n" };
            let line = format!("error: {}\n", message.trim_end()).replace('\n', line_end);
            _ = tokio::time::timeout(super::GOODBYE, writer.extended_data_bytes(STANDARD_ERROR, line)).await;
        }
        _ = writer.exit_status(outcome.map_or_else(|refusal| refusal.kind as u32, |()| 0)).await;
        _ = writer.eof().await;
        _ = writer.close().await;
    }
}

async fn interpret(
    caller: &mut Caller<'_>,
    words: Vec<String>,
    git_protocol: Option<String>,
) -> Result<(), Refusal> {
    match words.as_slice() {
        [git, path] if git == "git-upload-pack" => return command::fetch(caller, path, git_protocol).await,
        [git, ..] if git.starts_with("git-") => {
            return Err(Refusal::forbidden("workspaces can only be cloned and fetched"));
        }
        _ => {}
    }
    match Invocation::read(words) {
        Ok(Invocation { json, command: Some(command) }) => {
            caller.json = json;
            command::run(caller, command).await
        }
        Ok(Invocation { command: None, .. }) => Err(Refusal::usage(format!(
            "give a command, or use `ssh -t` for the interface\n\n{}",
            Invocation::command().render_help()
        ))),
        Err(error) if error.use_stderr() => Err(error.into()),
        Err(help) => caller.streams.print(&help.to_string()).await,
    }
}
