//! Runs the admin console on a terminal: the server's own, a local program's, or an admin's over ssh.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::command::Command;
use countersign_store::{Actor, Refusal, Role};
use countersign_tui::console::{Console, Leaving, Order, Overview, Task, Visitor};
use countersign_tui::terminal::{Size, signal};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval};

use crate::hub::{Connection, Hub};
use crate::viewer::{self, Heard, Keyboard, Terminal, Wire};
use crate::{command, log};

/// A busy server changes thousands of times a second, and nobody reads a table that fast.
const REFRESH: Duration = Duration::from_millis(400);
const MOST_TASKS: usize = 8;
/// The latest sessions and audit records. The commands that list them have the rest.
const ROWS: u32 = 500;

struct Desk<'a> {
    hub: &'a Arc<Hub>,
    connection: &'a Arc<Connection>,
    console: Console,
    tasks: JoinSet<(Task, Result<String, Refusal>)>,
}

/// Joining a session lends the terminal to the interface that everyone else sees, until they leave that.
pub async fn run(
    hub: &Arc<Hub>,
    connection: &Arc<Connection>,
    terminal: &mut Terminal,
    leaving: Leaving,
) -> Result<(), Refusal> {
    let console = Console::new(overview(hub, connection).await?, leaving);
    let mut desk = Desk { hub, connection, console, tasks: JoinSet::new() };
    loop {
        let Terminal { size, no_colour, inbound, output, gone } = terminal;
        let mut wire = Wire::new(output, *size, *no_colour);
        let served = gone.run_until_cancelled(desk.serve(&mut wire, Keyboard::new(inbound), size)).await;
        wire.restore().await;
        let Some(Ok(Some(command))) = served else {
            // A command is never cut short between two of its effects.
            desk.tasks.detach_all();
            return served.unwrap_or_else(|| Err(Refusal::failed("the connection is closing"))).map(drop);
        };
        if let Err(refusal) =
            Box::pin(viewer::run(hub.clone(), connection.clone(), Some(command), terminal)).await
        {
            desk.console.refused(&refusal);
        }
    }
}

impl Desk<'_> {
    /// Until the admin quits, or gives a command that opens another screen.
    async fn serve(
        &mut self,
        wire: &mut Wire<'_>,
        mut keyboard: Keyboard<'_>,
        size: &mut Size,
    ) -> Result<Option<Command>, Refusal> {
        let (mut refresh, mut behind) = (interval(REFRESH), true);
        refresh.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            if wire.is_free() && std::mem::take(&mut behind) {
                wire.send(self.console.draw(*size));
            }
            tokio::select! {
                sent = wire.sent() => {
                    sent.map_err(Refusal::failed)?;
                    continue;
                }
                heard = keyboard.listen() => match heard {
                    Heard::Keys => {}
                    Heard::Resize(new) => {
                        *size = new;
                        wire.resize(new);
                    }
                    Heard::End => return Ok(None),
                },
                Some(Ok((task, result))) = self.tasks.join_next() => {
                    self.console.finished(&task, result);
                    refresh.reset_immediately();
                }
                _ = refresh.tick() => self.console.refresh(overview(self.hub, self.connection).await?),
            }
            while let Some(input) = keyboard.take().await {
                match self.console.input(input, *size) {
                    Some(Order::Run(task)) => self.start(task),
                    Some(Order::Join(command)) => return Ok(Some(command)),
                    Some(Order::Copy(text)) => wire.signal(&signal::copy(&text)),
                    Some(Order::Quit) => return Ok(None),
                    None => {}
                }
            }
            behind = true;
        }
    }

    fn start(&mut self, task: Task) {
        if self.tasks.len() >= MOST_TASKS {
            return self.console.refused(&Refusal::failed(format!(
                "{MOST_TASKS} commands are under way; try again in a moment"
            )));
        }
        let (hub, connection) = (self.hub.clone(), self.connection.clone());
        self.tasks.spawn(async move {
            let result = command::capture(&hub, &connection, task.command.clone(), None, task.json).await;
            (task, result)
        });
    }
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
        invitations: hub.open_invitations().await.unwrap_or_default(),
        log: log::latest(),
        zone: jiff::tz::TimeZone::system(),
    })
}
