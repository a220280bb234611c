//! Runs the admin console on a terminal: the server's own, a local program's, or an admin's over ssh.

use std::sync::Arc;
use std::time::{Duration, Instant};

use countersign_store::command::Command;
use countersign_store::{Actor, Refusal, Role};
use countersign_tui::console::{Console, Leaving, Order, Overview, Task, Visitor};
use countersign_tui::terminal::{Colour, Decoder, Input, Painter, signal};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, sleep_until, timeout};

use crate::hub::{Connection, Hub};
use crate::viewer::{self, Inbound, Terminal};
use crate::{command, log};

/// A busy server changes thousands of times a second, and nobody reads a table that fast.
const REFRESH: Duration = Duration::from_millis(400);
const GOODBYE: Duration = Duration::from_millis(500);
/// The latest sessions and audit records. The commands that list them have the rest.
const ROWS: u32 = 500;

struct Desk<'a> {
    hub: &'a Arc<Hub>,
    connection: &'a Arc<Connection>,
    terminal: &'a mut Terminal,
    console: Console,
    painter: Painter,
    /// Bytes for the terminal, ahead of the next frame.
    unsent: Vec<u8>,
    tasks: JoinSet<(Task, Result<String, Refusal>)>,
}

pub async fn run(
    hub: &Arc<Hub>,
    connection: &Arc<Connection>,
    terminal: &mut Terminal,
    leaving: Leaving,
) -> Result<(), Refusal> {
    let console = Console::new(overview(hub, connection).await?, leaving);
    let painter = Painter::new(terminal.size, if terminal.no_colour { Colour::Off } else { Colour::On });
    let (unsent, tasks) = (signal::ENTER.to_vec(), JoinSet::new());
    let mut desk = Desk { hub, connection, terminal, console, painter, unsent, tasks };
    let outcome = desk.serve().await;
    // A command is never cut short between two of its effects.
    desk.tasks.detach_all();
    let output = &mut desk.terminal.output;
    _ = timeout(GOODBYE, async { output.write_all(signal::LEAVE).await.and(output.flush().await) }).await;
    outcome
}

impl Desk<'_> {
    async fn serve(&mut self) -> Result<(), Refusal> {
        let (mut decoder, mut refresh) = (Decoder::default(), interval(REFRESH));
        refresh.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.paint().await?;
            let (mut inputs, deadline): (Vec<Input>, _) = (Vec::new(), decoder.deadline());
            tokio::select! {
                inbound = self.terminal.inbound.recv() => match inbound {
                    Some(Inbound::Bytes(bytes)) => inputs = decoder.feed(&bytes, Instant::now()),
                    Some(Inbound::Resize(size)) => self.painter.resize(size),
                    None => return Ok(()),
                },
                () = sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => {
                    inputs.extend(decoder.flush(Instant::now()));
                }
                Some(Ok((task, result))) = self.tasks.join_next() => {
                    self.console.finished(&task, result);
                    refresh.reset_immediately();
                }
                _ = refresh.tick() => self.console.refresh(overview(self.hub, self.connection).await?),
                () = self.terminal.gone.cancelled() => return Err(closing()),
            }
            for input in inputs {
                match self.console.input(input, self.painter.size()) {
                    Some(Order::Run(task)) => self.start(task),
                    Some(Order::Join(command)) => self.join(command).await,
                    Some(Order::Copy(text)) => self.unsent.extend(signal::copy(&text)),
                    Some(Order::Quit) => return Ok(()),
                    None => {}
                }
            }
        }
    }

    /// One frame is in flight at a time, so a stalled terminal costs only that.
    async fn paint(&mut self) -> Result<(), Refusal> {
        self.painter.paint(self.console.draw(self.painter.size()), &mut self.unsent);
        let (Terminal { output, gone, .. }, bytes) = (&mut *self.terminal, std::mem::take(&mut self.unsent));
        let sent =
            gone.run_until_cancelled(async { output.write_all(&bytes).await.and(output.flush().await) });
        sent.await.ok_or_else(closing)?.map_err(Refusal::failed)
    }

    fn start(&mut self, task: Task) {
        let (hub, connection) = (self.hub.clone(), self.connection.clone());
        self.tasks.spawn(async move {
            let result = command::capture(&hub, &connection, task.command.clone(), None, task.json).await;
            (task, result)
        });
    }

    /// Lends the terminal to the interface that everyone else sees, and takes it back when they leave that.
    async fn join(&mut self, command: Command) {
        let Terminal { inbound, output, gone, no_colour, .. } = &mut *self.terminal;
        let ((keys, lent_inbound), (lent_output, mut frames)) =
            (mpsc::channel(1), tokio::io::duplex(1 << 16));
        let (mut size, no_colour) = (self.painter.size(), *no_colour);
        let lent = Terminal {
            size,
            no_colour,
            inbound: lent_inbound,
            output: Box::pin(lent_output),
            gone: gone.clone(),
        };
        let screen = Box::pin(viewer::run(self.hub.clone(), self.connection.clone(), Some(command), lent));
        let shown =
            async { tokio::join!(screen, gone.run_until_cancelled(tokio::io::copy(&mut frames, output))).0 };
        let typed = async {
            while let Some(next) = inbound.recv().await {
                if let Inbound::Resize(new) = next {
                    size = new;
                }
                _ = keys.send(next).await;
            }
            drop(keys);
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = shown => outcome,
            never = typed => never,
        };
        outcome.unwrap_or_else(|refusal| self.console.refused(&refusal));
        self.painter.resize(size);
        self.unsent.extend(signal::ENTER);
    }
}

fn closing() -> Refusal {
    Refusal::failed("the connection is closing")
}

/// Refuses anyone who is not an admin now.
async fn overview(hub: &Hub, connection: &Connection) -> Result<Overview, Refusal> {
    let actor: Actor = connection.actor(hub)?;
    actor.require(Role::Admin)?;
    let present = |id| hub.sessions.live(id).map(|live| live.room.present()).unwrap_or_default();
    let mut summaries = hub.summaries(&actor);
    summaries.sort_by_key(|(_, summary)| summary.archived);
    let visitor = |it: Arc<Connection>| {
        Some(Visitor { actor: it.actor(hub).ok()?, from: it.from.clone(), since: it.since })
    };
    Ok(Overview {
        audit: hub.store.read(|db| db.audit_trail(ROWS)).await.unwrap_or_default(),
        ssh_line: hub.ssh_line(None),
        facts: hub.facts(),
        notices: hub.notices(),
        sessions: summaries
            .into_iter()
            .take(ROWS as usize)
            .map(|(id, summary)| (summary, present(id)))
            .collect(),
        connections: hub.connections.all().into_iter().filter_map(visitor).collect(),
        roster: hub.roster(),
        log: log::latest(),
        zone: jiff::tz::TimeZone::system(),
    })
}
