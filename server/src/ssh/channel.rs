//! One SSH channel: a terminal gets the interface, and a command gets the command tree.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use clap::CommandFactory;
use countersign_store::Refusal;
use countersign_store::command::{self as tree, Command, Invocation};
use countersign_tui::console::Leaving;
use countersign_tui::terminal::Size;
use futures_util::stream;
use russh::server::Msg;
use russh::{Channel, ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::sync::mpsc;
use tokio_util::io::StreamReader;
use tokio_util::sync::CancellationToken;

use crate::command::{self, Caller, Streams};
use crate::console;
use crate::hub::{Connection, Hub};
use crate::viewer::{self, Exit, Inbound, Terminal};

const STANDARD_ERROR: u32 = 1;
const CTRL_C: &[u8] = b"\x03";
const CTRL_D: &[u8] = b"\x04";

/// What the client asked for before it started anything.
#[derive(Default)]
struct Request {
    line: Vec<u8>,
    terminal: Option<Size>,
    no_colour: bool,
    git_protocol: Option<String>,
}

struct Exchange {
    hub: Arc<Hub>,
    connection: Arc<Connection>,
    writer: ChannelWriteHalf<Msg>,
    /// The client has closed the channel, or the connection is closing.
    gone: CancellationToken,
}

pub(super) async fn serve(hub: Arc<Hub>, connection: Arc<Connection>, channel: Channel<Msg>) {
    let ((mut reader, writer), gone) = (channel.split(), connection.closing.child_token());
    let Some(Some(request)) = gone.run_until_cancelled(read_request(&mut reader)).await else { return };
    let (sender, inbound) = mpsc::channel(8);
    let exchange = Exchange { hub, connection, writer, gone: gone.clone() };
    let words = countersign_store::text::decode(&request.line)
        .map_err(Refusal::usage)
        .and_then(|line| tree::split(&line));
    let screen = words.clone().ok().and_then(|words| screen(&request, words));
    let interruptible = request.terminal.is_some() && screen.is_none();
    let work = async {
        match screen {
            Some((start, size)) => exchange.show(start, size, &request, inbound).await,
            None => exchange.obey(words, &request, inbound).await,
        }
    };
    // A blocked write does not wake when the client dies, so the read half is always drained beside it.
    let status = tokio::select! {
        status = work => status,
        never = pump(reader, sender, interruptible, gone) => never,
    };
    _ = exchange.writer.exit_status(status.into()).await;
    _ = exchange.writer.eof().await;
    _ = exchange.writer.close().await;
}

async fn read_request(reader: &mut ChannelReadHalf) -> Option<Request> {
    let mut request = Request::default();
    loop {
        match reader.wait().await? {
            ChannelMsg::RequestPty { col_width, row_height, .. } => {
                request.terminal = Some(Size::new(col_width, row_height))
            }
            ChannelMsg::SetEnv { variable_name, variable_value, .. } => match variable_name.as_str() {
                "NO_COLOR" => request.no_colour = !variable_value.is_empty(),
                "GIT_PROTOCOL" => request.git_protocol = Some(variable_value),
                _ => {}
            },
            ChannelMsg::RequestShell { .. } => return Some(request),
            ChannelMsg::Exec { command, .. } => return Some(Request { line: command, ..request }),
            ChannelMsg::Close => return None,
            _ => {}
        }
    }
}

/// The screen to start on, if these words open one and there is a terminal for it.
fn screen(request: &Request, words: Vec<String>) -> Option<(Option<Command>, Size)> {
    let size = request.terminal?;
    let start = Invocation::read(words).ok()?.command;
    matches!(start, None | Some(Command::Attach { .. } | Command::Review { .. } | Command::Console))
        .then_some((start, size))
}

/// Passes on what the client sends. A plain command on a terminal has no line discipline but this.
async fn pump<T>(
    mut reader: ChannelReadHalf,
    sender: mpsc::Sender<Inbound>,
    interruptible: bool,
    gone: CancellationToken,
) -> T {
    let mut sender = Some(sender);
    loop {
        let inbound = match reader.wait().await {
            None | Some(ChannelMsg::Close) => break,
            Some(ChannelMsg::Data { data }) if interruptible && data == CTRL_C => break,
            Some(ChannelMsg::Data { data }) if interruptible && data == CTRL_D => None,
            Some(ChannelMsg::Eof) => None,
            Some(ChannelMsg::Data { data }) => Some(Inbound::Bytes(data)),
            Some(ChannelMsg::WindowChange { col_width, row_height, .. }) => {
                Some(Inbound::Resize(Size::new(col_width, row_height)))
            }
            Some(_) => continue,
        };
        match (inbound, &sender) {
            (Some(inbound), Some(sender)) => _ = sender.send(inbound).await,
            _ => sender = None,
        }
    }
    gone.cancel();
    std::future::pending().await
}

impl Exchange {
    async fn show(
        &self,
        start: Option<Command>,
        size: Size,
        request: &Request,
        inbound: mpsc::Receiver<Inbound>,
    ) -> u8 {
        let (output, gone) = (Box::pin(self.writer.make_writer()), self.gone.clone());
        let mut terminal = Terminal { size, no_colour: request.no_colour, inbound, output, gone };
        let shown = async {
            let (hub, connection) = (&self.hub, &self.connection);
            if start == Some(Command::Console)
                || viewer::run(hub.clone(), connection.clone(), start, &mut terminal).await?
                    == Exit::ToConsole
            {
                console::run(hub, connection, &mut terminal, Leaving::Detaches).await?;
            }
            Ok(())
        };
        let outcome = Box::pin(shown).await;
        self.conclude(outcome, true).await
    }

    async fn obey(
        &self,
        words: Result<Vec<String>, Refusal>,
        request: &Request,
        mut inbound: mpsc::Receiver<Inbound>,
    ) -> u8 {
        let bytes =
            |inbound| io::Result::Ok(if let Inbound::Bytes(bytes) = inbound { bytes } else { Bytes::new() });
        let mut input = StreamReader::new(stream::poll_fn(move |context| {
            inbound.poll_recv(context).map(|next| next.map(bytes))
        }));
        let mut output = Box::pin(self.writer.make_writer());
        let mut notes = Box::pin(self.writer.make_writer_ext(Some(STANDARD_ERROR)));
        let (crlf, gone) = (request.terminal.is_some(), self.gone.clone());
        let streams = Streams { input: &mut input, output: &mut output, notes: &mut notes, crlf, gone };
        let outcome = async {
            let (hub, actor) = (self.hub.clone(), self.connection.actor(&self.hub)?);
            let mut caller = Caller { hub, actor, json: false, on_screen: false, streams };
            Box::pin(interpret(&mut caller, words?, request.git_protocol.clone())).await
        };
        self.conclude(outcome.await, crlf).await
    }

    /// Says what went wrong, if anything, and gives the exit status.
    async fn conclude(&self, outcome: Result<(), Refusal>, crlf: bool) -> u8 {
        let Err(refusal) = outcome else { return 0 };
        let message =
            countersign_store::text::harmless(self.connection.farewell().unwrap_or(&refusal.message));
        let line = format!("error: {}\n", message.trim_end()).replace('\n', if crlf { "\r\n" } else { "\n" });
        _ = tokio::time::timeout(super::GOODBYE, self.writer.extended_data_bytes(STANDARD_ERROR, line)).await;
        refusal.kind as u8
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
