//! What a client sends on a channel: first its request, then keys or standard input.

use countersign_tui::terminal::Size;
use russh::{ChannelMsg, ChannelReadHalf};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;

use crate::viewer::Inbound;

const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;

/// What the client asked for before it started anything.
#[derive(Default)]
pub(super) struct Request {
    pub line: Vec<u8>,
    pub terminal: Option<Size>,
    pub no_colour: bool,
    pub git_protocol: Option<String>,
}

pub(super) async fn read_request(reader: &mut ChannelReadHalf) -> Option<Request> {
    let mut request = Request::default();
    loop {
        match reader.wait().await? {
            ChannelMsg::RequestPty { term, col_width, row_height, .. } => {
                request.no_colour |=
                    matches!(term.as_str(), "dumb" | "vt100" | "vt102" | "vt220") || term.ends_with("-mono");
                request.terminal = Some(Size::new(col_width, row_height));
            }
            ChannelMsg::SetEnv { variable_name, variable_value, .. } => match variable_name.as_str() {
                "NO_COLOR" => request.no_colour |= !variable_value.is_empty(),
                "GIT_PROTOCOL" => request.git_protocol = Some(variable_value),
                _ => {}
            },
            ChannelMsg::RequestShell { .. } => return Some(request),
            ChannelMsg::Exec { command, .. } => return Some(Request { line: command, ..request }),
            _ => {}
        }
    }
}

/// Feeds a screen, until the client has no more for it.
pub(super) async fn relay_keys(mut reader: ChannelReadHalf, screen: mpsc::Sender<Inbound>) {
    while let Some(message) = reader.wait().await {
        let inbound = match message {
            ChannelMsg::Data { data } => Inbound::Bytes(data),
            ChannelMsg::WindowChange { col_width, row_height, .. } => {
                Inbound::Resize(Size::new(col_width, row_height))
            }
            ChannelMsg::Eof => return,
            _ => continue,
        };
        _ = screen.send(inbound).await;
    }
}

/// Feeds a command, until the client interrupts it. On a terminal it has no line discipline but this.
/// Only the client's own end of input ends the command's, so that half a plan is never taken for a whole one.
pub(super) async fn relay_input(mut reader: ChannelReadHalf, command: &mut DuplexStream, on_terminal: bool) {
    while let Some(message) = reader.wait().await {
        match message {
            ChannelMsg::Data { data } if on_terminal && data.contains(&CTRL_C) => return,
            ChannelMsg::Data { data } if on_terminal && *data == [CTRL_D] => _ = command.shutdown().await,
            ChannelMsg::Data { data } => _ = command.write_all(&data).await,
            ChannelMsg::Eof => _ = command.shutdown().await,
            _ => {}
        }
    }
}
