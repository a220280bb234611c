//! What all viewers of one session share. The lock is held to swap pointers, never to lay text out.

mod live;
mod presence;
mod window;

use std::sync::{Arc, Mutex};

use countersign_store::event::Entry;
use countersign_store::session::{Revision, Session, State, Summary, Tally, ThreadId, Waiting, Work};
use countersign_store::{ReviewRules, Roster, UserName};

pub(crate) use self::live::Doing;
pub use self::live::Live;
use self::live::Underway;
pub use self::presence::{Activity, Presence};
pub(crate) use self::window::Window;
use crate::lock;
use crate::transcript::{Block, Item};

pub struct Room(Mutex<Shared>);

struct Shared {
    snapshot: Arc<Snapshot>,
    underway: Underway,
    seats: Vec<(SeatId, Presence)>,
    last_seat: SeatId,
}

type SeatId = u64;

/// The room at one moment. Streamed text grows within it; any other change makes a new one.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub session: Arc<Session>,
    pub state: State,
    pub waiting: Arc<[Waiting]>,
    pub facts: Facts,
    pub present: Arc<[Presence]>,
    pub window: Arc<Window>,
    /// What follows the window: replies as they arrive, and commands as they run.
    pub live: Vec<Item>,
    pub doing: Vec<Doing>,
}

impl Snapshot {
    /// What the agent is saying in a discussion of the plan.
    pub fn answer(&self) -> Option<&Block> {
        self.session.thread(ThreadId::Main).filter(|main| main.discussing)?;
        self.live.iter().map(|item| &*item.block).find(|block| block.thread == Some(ThreadId::Main))
    }
}

/// What screens show of a session that is not in its log.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    /// The model's name, and the size of its context in tokens.
    pub model: Option<(String, u64)>,
    pub rules: ReviewRules,
    pub roster: Arc<Roster>,
    /// The promised files that have changed since the plan was drafted.
    pub drift: Vec<String>,
    /// The session whose turn it is to write in this folder.
    pub queued_behind: Option<String>,
    /// Something has been done that cannot be saved, so nothing that follows it starts.
    pub waits_for_disk: bool,
}

impl Facts {
    pub(crate) fn tally(&self, revision: &Revision) -> Tally {
        revision.tally(self.rules, &self.roster)
    }
}

impl Room {
    /// `latest` is the end of the session's log, in order.
    pub fn new(session: Arc<Session>, latest: Vec<Entry>) -> Self {
        let snapshot = Snapshot {
            window: Arc::new(Window::starting_at(
                latest.first().map_or(session.seq.next(), |first| first.seq),
            )),
            session: session.clone(),
            state: State::Idle,
            waiting: Arc::default(),
            facts: Facts::default(),
            present: Arc::default(),
            live: Vec::new(),
            doing: Vec::new(),
        };
        let shared = Shared {
            snapshot: Arc::new(snapshot),
            underway: Underway::default(),
            seats: Vec::new(),
            last_seat: 0,
        };
        let room = Self(Mutex::new(shared));
        room.commit(session.clone(), &latest, session.work(), &session.summary());
        room
    }

    /// `work` and `summary` are the session's own, which whoever commits has worked out already.
    pub fn commit(&self, session: Arc<Session>, entries: &[Entry], work: Vec<Work>, summary: &Summary) {
        let (state, waiting) = (summary.state, summary.waiting.clone());
        let shared = &mut *lock(&self.0);
        let snapshot = Arc::make_mut(&mut shared.snapshot);
        let window = Arc::make_mut(&mut snapshot.window);
        for entry in entries {
            window.push(entry, shared.underway.finished_by(entry), &session);
        }
        window.trim();
        shared.underway.keep_to(work, &session);
        (snapshot.session, snapshot.state, snapshot.waiting) = (session, state, waiting.into());
        shared.underway.show(snapshot);
    }

    pub fn stream(&self, work: &Work, live: Live<'_>) {
        let shared = &mut *lock(&self.0);
        if shared.underway.hear(work, live) {
            shared.underway.show(Arc::make_mut(&mut shared.snapshot));
        }
    }

    /// What `work` has streamed stays on the screens until its result is committed, or it starts over.
    pub fn end(&self, work: &Work) {
        lock(&self.0).underway.end(work);
    }

    pub fn amend_facts(&self, amend: impl FnOnce(&mut Facts)) {
        amend(&mut Arc::make_mut(&mut lock(&self.0).snapshot).facts);
    }

    pub fn present(&self) -> Vec<UserName> {
        self.snapshot().present.iter().map(|person| person.name.clone()).collect()
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        lock(&self.0).snapshot.clone()
    }
}

impl Shared {
    /// Says whether the others have anything new to see.
    fn call_roll(&mut self) -> bool {
        let mut present: Vec<Presence> = Vec::new();
        for (_, seated) in &self.seats {
            match present.iter_mut().find(|person| person.name == seated.name) {
                Some(person) => person.activity = person.activity.max(seated.activity),
                None => present.push(seated.clone()),
            }
        }
        let changed = *self.snapshot.present != present;
        if changed {
            Arc::make_mut(&mut self.snapshot).present = present.into();
        }
        changed
    }
}

/// One terminal's place in a room, given up when it is dropped.
pub struct Seat {
    room: Arc<Room>,
    id: SeatId,
    activity: Activity,
    wake_viewers: Box<dyn Fn() + Send>,
}

impl Seat {
    pub fn take(room: Arc<Room>, name: UserName, wake_viewers: impl Fn() + Send + 'static) -> Self {
        let id = {
            let mut shared = lock(&room.0);
            shared.last_seat += 1;
            shared.last_seat
        };
        let activity = Activity::default();
        let seat = Self { room, id, activity, wake_viewers: Box::new(wake_viewers) };
        seat.rearrange(|seats| seats.push((id, Presence { name, activity })));
        seat
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        self.room.snapshot()
    }

    pub(crate) fn report(&mut self, activity: Activity) {
        if std::mem::replace(&mut self.activity, activity) != activity {
            self.rearrange(|seats| {
                seats.iter_mut().filter(|(id, _)| *id == self.id).for_each(|(_, me)| me.activity = activity);
            });
        }
    }

    fn rearrange(&self, change: impl FnOnce(&mut Vec<(SeatId, Presence)>)) {
        let mut shared = lock(&self.room.0);
        change(&mut shared.seats);
        let changed = shared.call_roll();
        drop(shared);
        if changed {
            (self.wake_viewers)();
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.rearrange(|seats| seats.retain(|(id, _)| *id != self.id));
    }
}
