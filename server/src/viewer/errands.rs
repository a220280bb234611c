//! What the interface asks the server for, and handing it the answers.

use std::ops::Range;
use std::sync::Arc;

use countersign_store::command::{Command, RunCommand, SessionCommand};
use countersign_store::event::Entry;
use countersign_store::{Refusal, Role, Seq, SessionId};
use countersign_tui::app::{Door, Errand, Names, Ticket};
use countersign_tui::screen::{Replied, Reply, Request};
use futures_util::FutureExt;

use super::place::{self, Entrance};
use super::runner::Lane;
use super::{Exit, Viewer};
use crate::hub::{Connection, Hub};
use crate::session::{LiveSession, gone};
use crate::{blocking, command, tool};

/// How many of a workspace's files `@` completes.
const MOST_FILES: usize = 50_000;

pub(super) enum Done {
    Replied(Ticket, Box<Request>, Replied),
    Unlocked(Entrance),
    Page(SessionId, Range<Seq>, Vec<Entry>),
    Names(Names),
    Refused(Refusal),
}

impl Viewer<'_> {
    pub(super) fn run_errands(&mut self) {
        for errand in self.app.take_errands() {
            match errand {
                Errand::Signal(bytes) => self.wire.signal(&bytes),
                Errand::Detach if self.knows_lobby => self.go(Door::Lobby),
                Errand::Detach | Errand::Quit => self.exit = Some(Exit::Quit),
                Errand::Go(door) => self.go(door),
                Errand::Ask(ticket, request) => self.ask(ticket, request),
                Errand::Page(range) => self.in_session(|hub, live| async move {
                    let (id, wanted) = (live.id, range.clone());
                    Ok(Done::Page(id, range, hub.store.read(move |db| db.entries(id, wanted)).await?))
                }),
                Errand::Names => {
                    let may_read = self.app.outlook.me.role >= Role::Reviewer;
                    self.in_session(|hub, live| names(hub, live, may_read));
                }
            }
        }
    }

    fn go(&mut self, door: Door) {
        self.queue(
            place::unlock(self.hub.clone(), self.app.outlook.me.clone(), door)
                .map(|it| it.map(Done::Unlocked)),
        );
    }

    fn in_session<F>(&mut self, errand: impl FnOnce(Arc<Hub>, Arc<LiveSession>) -> F)
    where
        F: Future<Output = Result<Done, Refusal>> + Send + 'static,
    {
        if let Some(live) = self.place.session() {
            self.queue(errand(self.hub.clone(), live.clone()));
        }
    }

    fn queue(&mut self, errand: impl Future<Output = Result<Done, Refusal>> + Send + 'static) {
        let errand = errand.map(|done| Some(done.unwrap_or_else(Done::Refused)));
        if let Err(refusal) = self.runner.queue(Lane::Ordinary, errand) {
            self.app.warn(&refusal.message);
        }
    }

    fn ask(&mut self, ticket: Ticket, request: Request) {
        let (hub, connection, live) =
            (self.hub.clone(), self.connection.clone(), self.place.session().cloned());
        let asked = Box::new(request.clone());
        let errand = async move {
            let result = serve(&hub, &connection, live, (*asked).clone()).await;
            Some(Done::Replied(ticket, asked, result))
        };
        if let Err(refusal) = self.runner.queue(lane(&request), errand) {
            self.app.replied(ticket, request, Err(refusal));
        }
    }

    pub(super) fn take_in(&mut self, done: Done) {
        match done {
            Done::Replied(ticket, request, result) => self.app.replied(ticket, *request, result),
            Done::Unlocked(entrance) => self.enter(entrance),
            Done::Page(id, range, entries) if self.place.session().is_some_and(|live| live.id == id) => {
                self.app.add_page(range, &entries);
            }
            Done::Page(..) => {}
            Done::Names(names) => self.app.offer(names),
            Done::Refused(refusal) => self.app.warn(&refusal.message),
        }
    }
}

fn lane(request: &Request) -> Lane {
    match request {
        Request::Run {
            command: Command::Session(SessionCommand::Stop { .. }) | Command::Run(RunCommand::Stop { .. }),
            ..
        } => Lane::Urgent,
        Request::Run { .. } | Request::Plan(_) | Request::Ledger | Request::Find(_) => Lane::Ordinary,
    }
}

async fn serve(
    hub: &Arc<Hub>,
    connection: &Connection,
    live: Option<Arc<LiveSession>>,
    request: Request,
) -> Replied {
    match request {
        Request::Run { command, stdin, json } => {
            let printed = command::capture(hub, connection, command, stdin, json).await;
            printed.map(Reply::Printed).map_err(|refusal| match live {
                Some(live) => refusal.on_screen_of(&live.session().name),
                None => refusal,
            })
        }
        Request::Plan(number) => {
            Ok(Reply::Plan(command::stored(hub, &*live.ok_or_else(gone)?, Some(number)).await?.1))
        }
        Request::Ledger => command::ledger(&*live.ok_or_else(gone)?).await.map(Reply::Ledger),
        Request::Find(words) => {
            command::excerpt(hub, &*live.ok_or_else(gone)?, words).await.map(Reply::Printed)
        }
    }
}

/// Only those who may read files are told their names.
async fn names(hub: Arc<Hub>, live: Arc<LiveSession>, may_read: bool) -> Result<Done, Refusal> {
    let people = hub.roster().people.iter().map(|person| person.name.clone()).collect();
    let place = may_read.then(|| hub.place(live.id, &live.session()));
    let list =
        move || Ok::<_, Refusal>(place.map(|place| tool::list_files(&place, MOST_FILES)).unwrap_or_default());
    Ok(Done::Names(Names { people, files: blocking(list).await? }))
}
