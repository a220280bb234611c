//! The terminal that this program was started on.

use std::io::{self, IsTerminal, Write};

use bytes::BytesMut;
use countersign_store::Refusal;
use countersign_tui::terminal::{Size, signal::LEAVE};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcgetwinsize, tcsetattr};
use tokio::io::AsyncReadExt;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use crate::viewer::Inbound;

/// A job in the background has none: the shell would stop it for touching the terminal.
pub(super) fn is_present() -> bool {
    let in_background = tcgetpgrp(io::stdin()).is_ok_and(|group| group != rustix::process::getpgrp());
    let can_draw = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    io::stdin().is_terminal() && can_draw && !in_background
}

pub(super) fn size() -> Size {
    let size = tcgetwinsize(io::stdout());
    size.map_or(Size::new(0, 0), |size| Size::new(size.ws_col.into(), size.ws_row.into()))
}

pub(super) fn no_colour() -> bool {
    std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}

/// Raw mode, until it is dropped.
pub(super) struct Raw {
    before: Termios,
    /// The screen has already put the terminal's modes back. Doing so twice would move the cursor.
    pub left: bool,
}

impl Raw {
    /// Gives the keys and resizes too, until the terminal closes.
    pub(super) fn enter() -> Result<(Self, mpsc::Receiver<Inbound>), Refusal> {
        let failed = |error: io::Error| Refusal::failed(format!("cannot use this terminal: {error}"));
        let mut resizes = signal(SignalKind::window_change()).map_err(failed)?;
        let before = tcgetattr(io::stdin()).map_err(|error| failed(error.into()))?;
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(io::stdin(), OptionalActions::Now, &raw).map_err(|error| failed(error.into()))?;
        let (sender, inbound) = mpsc::channel(8);
        tokio::spawn(async move {
            let mut keys = tokio::io::stdin();
            loop {
                let mut bytes = BytesMut::with_capacity(4096);
                let next = tokio::select! {
                    _ = resizes.recv() => Inbound::Resize(size()),
                    read = keys.read_buf(&mut bytes) => match read {
                        Ok(1..) => Inbound::Bytes(bytes.freeze()),
                        Ok(0) | Err(_) => return,
                    },
                };
                if sender.send(next).await.is_err() {
                    return;
                }
            }
        });
        Ok((Self { before, left: false }, inbound))
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        if !self.left {
            _ = io::stdout().write_all(LEAVE).and_then(|()| io::stdout().flush());
        }
        _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.before);
    }
}

/// Ends when the program is told to. A hang-up counts only with a screen up, so that `nohup` keeps its meaning.
pub(super) fn told_to_end(on_screen: bool) -> Result<impl Future<Output = ()>, Refusal> {
    let with_screen = [SignalKind::hangup(), SignalKind::quit()].into_iter().filter(|_| on_screen);
    let kinds = [SignalKind::terminate(), SignalKind::interrupt()].into_iter().chain(with_screen);
    let signals = kinds.map(signal).collect::<io::Result<Vec<_>>>();
    let signals = signals.map_err(|error| Refusal::failed(format!("cannot listen for signals: {error}")))?;
    let waits = signals.into_iter().map(|mut signal| Box::pin(async move { signal.recv().await }));
    Ok(async { _ = futures_util::future::select_all(waits).await })
}
