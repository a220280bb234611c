//! The one task for each terminal: it feeds the interface, and paints what comes out.

mod errands;
mod keyboard;
mod notepads;
mod place;
mod runner;
mod wire;

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use countersign_store::Refusal;
use countersign_store::command::Command;
use countersign_tui::app::{App, Door, Landing, Outlook, Palette};
use countersign_tui::terminal::Size;
use futures_util::FutureExt;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tokio::io::AsyncWrite;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

pub use self::keyboard::{Heard, Inbound, Keyboard};
pub use self::notepads::Notepads;
use self::place::{LISTING_PACE, Place};
use self::runner::Runner;
pub use self::wire::Wire;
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

/// Why a viewer ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Quit,
    ToConsole,
}

struct Viewer<'a> {
    hub: Arc<Hub>,
    connection: Arc<Connection>,
    app: App,
    place: Place,
    /// Leaving a session leads back to the lobby, for someone who has been there.
    knows_lobby: bool,
    exit: Option<Exit>,
    runner: Runner,
    keyboard: Keyboard<'a>,
    wire: Wire<'a>,
}

/// Shows the lobby, or the screen that `start` names, until the person leaves.
pub async fn run(
    hub: Arc<Hub>,
    connection: Arc<Connection>,
    start: Option<Command>,
    terminal: &mut Terminal,
) -> Result<Exit, Refusal> {
    let Terminal { size, no_colour, inbound, output, gone } = terminal;
    let me = connection.actor(&hub)?;
    let door = match start {
        Some(Command::Attach { session }) => Door::Session(session, Landing::Transcript),
        Some(Command::Review { session }) => Door::Session(session, Landing::Review),
        _ => Door::Lobby,
    };
    let entrance = place::unlock(hub.clone(), me.clone(), door).await?;
    let mut viewer = Viewer {
        app: App::new(Outlook {
            me,
            palette: Palette::of(&hub.roster()),
            size: *size,
            now: Timestamp::now(),
            zone: TimeZone::system(),
        }),
        place: Place::lobby(&hub),
        knows_lobby: false,
        exit: None,
        runner: Runner::start(&connection),
        keyboard: Keyboard::new(inbound),
        wire: Wire::new(output, *size, *no_colour),
        hub,
        connection,
    };
    let served = async {
        viewer.enter(entrance);
        gone.run_until_cancelled(viewer.serve()).await.unwrap_or(Ok(()))
    };
    let outcome = AssertUnwindSafe(served).catch_unwind().await;
    viewer.leave();
    *size = viewer.app.outlook.size;
    tokio::join!(viewer.wire.restore(), viewer.runner.finish());
    outcome
        .map_err(|_| Refusal::failed("this screen failed; the session is unharmed, so connect again"))??;
    match viewer.connection.farewell() {
        Some(farewell) => Err(Refusal::failed(farewell)),
        None => Ok(viewer.exit.unwrap_or(Exit::Quit)),
    }
}

impl Viewer<'_> {
    /// Each turn draws at most once, so whatever happened while the last frame was in flight shares the next.
    async fn serve(&mut self) -> Result<(), Refusal> {
        let (mut roster, mut settings) = (self.hub.roster.subscribe(), self.hub.settings.subscribe());
        let (mut waiting, mut behind) = (self.hub.sessions.waiting.subscribe(), true);
        let mut left_drafts = self.hub.notepads.left.subscribe();
        // Every viewer hears of a change to what waits, so they put off listing it until the frames of those
        // whom it concerns have gone, and list a burst of changes once.
        let mut list_at = None;
        while self.exit.is_none() {
            if behind && self.wire.is_free() {
                behind = false;
                self.app.outlook.now = Timestamp::now();
                let frame = self.app.draw();
                self.run_errands();
                self.wire.send(frame);
            }
            // A viewer that is behind is owed a frame already.
            let redraw = self.redraw_at().filter(|_| !behind);
            tokio::select! {
                biased;
                sent = self.wire.sent() => match sent {
                    Ok(()) => continue,
                    Err(_) => break,
                },
                Ok(()) = roster.changed() => self.admit_again()?,
                Ok(()) = settings.changed() => self.admit_again()?,
                Ok(()) = left_drafts.changed(), if !behind => {
                    if !self.pick_up_draft() {
                        continue;
                    }
                }
                Some(done) = self.runner.next() => self.take_in(done),
                heard = self.keyboard.listen() => self.hear(heard).await,
                () = self.place.changed(), if !behind => self.look_again()?,
                Ok(()) = waiting.changed(), if list_at.is_none() => {
                    list_at = Some(Instant::now() + LISTING_PACE);
                    continue;
                }
                () = until(list_at), if !behind => {
                    list_at = None;
                    waiting.mark_unchanged();
                    self.list_waiting();
                }
                () = until(redraw) => {}
            }
            self.run_errands();
            behind = true;
        }
        Ok(())
    }

    async fn hear(&mut self, heard: Heard) {
        self.app.outlook.now = Timestamp::now();
        match heard {
            Heard::Keys => {}
            Heard::Resize(size) => {
                self.app.outlook.size = size;
                self.wire.resize(size);
            }
            Heard::End => self.exit = Some(Exit::Quit),
        }
        while let Some(input) = self.keyboard.take().await {
            self.app.input(input);
            self.run_errands();
        }
    }

    fn redraw_at(&self) -> Option<Instant> {
        let wait = self.app.deadline()?.duration_since(self.app.outlook.now);
        Some(Instant::now() + wait.try_into().unwrap_or(Duration::ZERO))
    }

    fn admit_again(&mut self) -> Result<(), Refusal> {
        self.app.outlook.me = self.connection.actor(&self.hub)?;
        self.app.outlook.palette = Palette::of(&self.hub.roster());
        self.check_access()
    }
}

async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
        None => std::future::pending().await,
    }
}
