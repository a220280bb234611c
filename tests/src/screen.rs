//! A person's terminal, emulated. It reads from the server only while a test waits on it.

use std::num::NonZeroU16;
use std::time::Duration;

use russh::client::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::time::timeout;

use crate::patience::patiently;
use crate::{Link, start};

pub struct Screen {
    terminal: vt100::Parser,
    received: Vec<u8>,
    status: Option<u32>,
    closed: bool,
    reader: ChannelReadHalf,
    writer: ChannelWriteHalf<Msg>,
    _link: Link,
}

impl Screen {
    pub(crate) async fn open(link: Link, line: &str, columns: u16, rows: u16) -> Self {
        let channel = start(&link, line, Some((columns.into(), rows.into()))).await;
        let (reader, writer) = channel.expect("the server refused a channel").split();
        let terminal = vt100::Parser::new(cells(rows), cells(columns), 0);
        let mut screen =
            Self { terminal, received: Vec::new(), status: None, closed: false, reader, writer, _link: link };
        screen.reaches("anything", |screen| !screen.text().trim().is_empty()).await;
        screen
    }

    /// Types text, in which `<enter>`, `<esc>`, `<up>`, `<shift-tab>`, `<ctrl-o>` and the like are keys.
    ///
    /// Text hard on the heels of an Enter reads as a paste, so wait for what the Enter does before typing on.
    pub async fn press(&mut self, mut keys: &str) {
        let mut bytes = String::new();
        while let Some(first) = keys.chars().next() {
            let named = keys.strip_prefix('<').and_then(|rest| rest.split_once('>'));
            let named = named.and_then(|(name, rest)| Some((key(name)?, rest)));
            let (typed, rest) = named.unwrap_or_else(|| (first.into(), &keys[first.len_utf8()..]));
            bytes += &typed;
            keys = rest;
        }
        self.send(bytes).await;
    }

    pub async fn paste(&mut self, text: &str) {
        self.send(format!("\x1b[200~{text}\x1b[201~")).await;
    }

    pub async fn send(&mut self, bytes: impl Into<Vec<u8>>) {
        self.writer.data_bytes(bytes.into()).await.expect("the screen has closed");
    }

    pub async fn resize(&mut self, columns: u16, rows: u16) {
        self.catch_up().await;
        self.terminal.set_size(cells(rows), cells(columns));
        self.writer.window_change(columns.into(), rows.into(), 0, 0).await.unwrap();
    }

    pub async fn shows(&mut self, text: &str) {
        self.until(&format!("{text:?}"), |screen| screen.text().contains(text)).await;
    }

    /// Waits until the text is no longer there.
    pub async fn hides(&mut self, text: &str) {
        self.until(&format!("the end of {text:?}"), |screen| !screen.text().contains(text)).await;
    }

    /// Waits until the server closes the screen, and gives its exit status.
    pub async fn closes(&mut self) -> Option<u32> {
        self.until("the screen to close", |screen| screen.closed).await;
        self.status
    }

    pub async fn until(&mut self, what: &str, condition: impl Fn(&Self) -> bool) {
        self.catch_up().await;
        self.reaches(what, condition).await;
    }

    /// Reads no further than it must, so that it can be timed. What was on the screen already counts.
    pub async fn reaches(&mut self, what: &str, condition: impl Fn(&Self) -> bool) {
        patiently(async {
            while !condition(self) && !self.closed {
                self.read().await;
            }
        })
        .await;
        assert!(condition(self), "gave up waiting for {what} on this screen:\n{}", self.text());
    }

    /// Takes whatever comes, until the screen closes.
    pub async fn watch(&mut self) {
        while !self.closed {
            self.read().await;
        }
    }

    /// Every row, as of the last wait.
    pub fn text(&self) -> String {
        let rows = self.terminal().rows(0, self.terminal().size().1.get());
        rows.map(|row| format!("{}\n", row.trim_end())).collect()
    }

    /// For colours, the cursor and modes.
    pub fn terminal(&self) -> &vt100::Screen {
        self.terminal.screen()
    }

    /// Every byte from the server, as of the last wait.
    pub fn received(&self) -> String {
        String::from_utf8_lossy(&self.received).into_owned()
    }

    async fn catch_up(&mut self) {
        while !self.closed && timeout(Duration::ZERO, self.read()).await.is_ok() {}
    }

    async fn read(&mut self) {
        match self.reader.wait().await {
            Some(ChannelMsg::Data { data } | ChannelMsg::ExtendedData { data, .. }) => {
                self.terminal.process(&data);
                self.received.extend(data);
            }
            Some(ChannelMsg::ExitStatus { exit_status }) => self.status = Some(exit_status),
            None | Some(ChannelMsg::Close) => self.closed = true,
            Some(_) => {}
        }
    }
}

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).expect("a terminal has at least one cell")
}

fn key(name: &str) -> Option<String> {
    let sequence = match name {
        "enter" => "\r",
        "tab" => "\t",
        "shift-tab" => "\x1b[Z",
        "backspace" => "\x7f",
        "delete" => "\x1b[3~",
        // The spelling that cannot be taken for Alt and the next key, however soon that follows.
        "esc" => "\x1b[27u",
        "up" => "\x1b[A",
        "down" => "\x1b[B",
        "right" => "\x1b[C",
        "left" => "\x1b[D",
        "home" => "\x1b[H",
        "end" => "\x1b[F",
        "page-up" => "\x1b[5~",
        "page-down" => "\x1b[6~",
        _ => {
            return match name.split_once('-')? {
                ("ctrl", letter) => Some(char::from(letter.bytes().next()? & 0x1f).into()),
                ("alt", rest) => Some(format!("\x1b{}", key(rest).as_deref().unwrap_or(rest))),
                _ => None,
            };
        }
    };
    Some(sequence.to_owned())
}
