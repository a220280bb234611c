//! Where a viewer is, how it gets there, and what wakes it there.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::db::Bookmark;
use countersign_store::session::Summary;
use countersign_store::{Actor, Refusal, Role};
use countersign_tui::app::{Arrival, Door, Landing, Listing};
use countersign_tui::room::Seat;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::errands::Done;
use super::runner::Lane;
use super::{Exit, Viewer};
use crate::hub::Hub;
use crate::session::{LiveSession, gone};

/// However busy the sessions are, a viewer lists them no more often than this.
pub(super) const LISTING_PACE: Duration = Duration::from_millis(200);

pub(super) enum Place {
    Lobby { changed: watch::Receiver<()>, listed: Instant },
    Session { live: Arc<LiveSession>, redraw: watch::Receiver<()>, bookmark: Bookmark },
}

/// A door that has been opened for one person.
pub(super) enum Entrance {
    Lobby,
    Console,
    Session { live: Arc<LiveSession>, bookmark: Bookmark, landing: Landing },
}

pub(super) async fn unlock(hub: Arc<Hub>, me: Actor, door: Door) -> Result<Entrance, Refusal> {
    let (name, landing) = match door {
        Door::Lobby => return Ok(Entrance::Lobby),
        Door::Console => return me.require(Role::Admin).map(|()| Entrance::Console),
        Door::Session(name, landing) => (name, landing),
    };
    let live = hub.session(&name, &me).await?;
    let id = live.id;
    let bookmark = hub.store.read(move |db| db.bookmark(id, &me.name)).await?;
    Ok(Entrance::Session { live, bookmark, landing })
}

impl Place {
    pub fn lobby(hub: &Hub) -> Self {
        Self::Lobby { changed: hub.sessions.changed.subscribe(), listed: Instant::now() }
    }

    pub fn session(&self) -> Option<&Arc<LiveSession>> {
        if let Self::Session { live, .. } = self { Some(live) } else { None }
    }

    pub async fn changed(&mut self) {
        match self {
            Self::Lobby { changed, listed } => {
                sleep_until(*listed + LISTING_PACE).await;
                _ = changed.changed().await;
            }
            Self::Session { live, redraw, .. } => tokio::select! {
                biased;
                () = live.deleted.cancelled() => {}
                _ = redraw.changed() => {}
            },
        }
    }
}

impl Viewer<'_> {
    pub(super) fn enter(&mut self, entrance: Entrance) {
        if matches!(entrance, Entrance::Console) {
            self.exit = Some(Exit::ToConsole);
            return;
        }
        self.leave();
        let Entrance::Session { live, bookmark, landing } = entrance else { return self.list_sessions() };
        let (name, wake, redraw) =
            (self.app.outlook.me.name.clone(), live.redraw.clone(), live.redraw.subscribe());
        let notepad = self.hub.notepads.take(live.id, &name).unwrap_or_default();
        let seat = Seat::take(live.room.clone(), name, move || wake.send_replace(()));
        self.app.enter_session(Arrival { seat, bookmark, notepad, landing });
        self.place = Place::Session { live, redraw, bookmark };
        self.list_waiting();
    }

    /// Takes over a draft that this person has left on another screen, and says whether there was one.
    pub(super) fn pick_up_draft(&mut self) -> bool {
        let Place::Session { live, .. } = &self.place else { return false };
        let name = self.app.outlook.me.name.clone();
        self.app.adopt(|| self.hub.notepads.take(live.id, &name))
    }

    /// Keeps the draft, and how far this person has read.
    pub(super) fn leave(&mut self) {
        let left = std::mem::replace(&mut self.place, Place::lobby(&self.hub));
        let (Some(departure), Place::Session { live, bookmark, .. }) = (self.app.enter_lobby(), left) else {
            return;
        };
        let (hub, id, name) = (self.hub.clone(), live.id, self.app.outlook.me.name.clone());
        if hub.roster().person(&name).is_some() {
            hub.notepads.keep(id, name.clone(), departure.notepad);
        }
        if departure.bookmark != bookmark {
            _ = self.runner.queue(Lane::Ordinary, async move {
                let moved = hub.store.write(move |db| db.move_bookmark(id, &name, departure.bookmark)).await;
                moved.err().map(|error| Done::Refused(error.into()))
            });
        }
    }

    pub(super) fn look_again(&mut self) -> Result<(), Refusal> {
        match self.place.session() {
            Some(live) if live.deleted.is_cancelled() => return self.turn_out(gone()),
            Some(_) => {}
            None => self.list_sessions(),
        }
        Ok(())
    }

    /// After a change to people or settings.
    pub(super) fn check_access(&mut self) -> Result<(), Refusal> {
        let shows = |live: &Arc<LiveSession>| {
            self.hub.settings().shows(&live.session().workspace.path, &self.app.outlook.me)
        };
        if self.place.session().is_none_or(shows) {
            self.list_waiting();
            return self.look_again();
        }
        self.turn_out(Refusal::forbidden("this workspace is no longer open to you"))
    }

    fn turn_out(&mut self, why: Refusal) -> Result<(), Refusal> {
        if !self.knows_lobby {
            return Err(why);
        }
        self.enter(Entrance::Lobby);
        self.app.warn(&why.message);
        Ok(())
    }

    fn list_sessions(&mut self) {
        (self.place, self.knows_lobby) = (Place::lobby(&self.hub), true);
        self.list(self.hub.summaries(&self.app.outlook.me).into_iter().map(|(_, summary)| summary).collect());
    }

    /// For a session's hint that others wait. The lobby lists them all anyway.
    pub(super) fn list_waiting(&mut self) {
        if self.place.session().is_some() {
            let (me, settings) = (&self.app.outlook.me, self.hub.settings());
            let mut waiting: Vec<_> = self.hub.sessions.waiting.borrow().values().cloned().collect();
            waiting.retain(|summary| settings.shows(&summary.path, me));
            self.list(waiting);
        }
    }

    fn list(&mut self, sessions: Vec<Arc<Summary>>) {
        let (me, settings, roster) = (&self.app.outlook.me, self.hub.settings(), self.hub.roster());
        let listing = |summary: Arc<Summary>| {
            let mine = summary
                .waiting
                .iter()
                .find(|waiting| waiting.is_for(me, settings.policy(&summary.path).review, &roster));
            Listing { mine: mine.filter(|_| !summary.archived).cloned(), summary }
        };
        self.app.list(sessions.into_iter().map(listing).collect());
    }
}
