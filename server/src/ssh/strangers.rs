//! Connections that have not logged in. Neither their number nor their failures keep a teammate out.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::lock;

const PLACES: usize = 1024;
/// Nobody loses their place before they have had it for this long, so a crowd of teammates only queues.
const FAIR_CHANCE: Duration = Duration::from_secs(3);
const FULL_RECHECK: Duration = Duration::from_millis(50);

const FREE_FAILURES: u32 = 10;
const SLOWER_EACH_TIME: Duration = Duration::from_millis(25);
/// Short, since a teammate at that address pays it for each other key in their agent.
const SLOWEST: Duration = Duration::from_millis(300);
const FORGIVEN_AFTER: Duration = Duration::from_mins(10);
const REMEMBERED_ADDRESSES: usize = 4096;

#[derive(Default)]
pub(super) struct Strangers(Mutex<State>);

#[derive(Default)]
struct State {
    arrivals: u64,
    /// By order of arrival.
    waiting: BTreeMap<u64, (IpAddr, Instant, CancellationToken)>,
    /// How many logins from each address have failed, and when the last did.
    failures: HashMap<IpAddr, (u32, Instant)>,
}

/// One stranger's place, until it is dropped.
pub(super) struct Place {
    strangers: Arc<Strangers>,
    arrival: u64,
    from: IpAddr,
    /// A newcomer needs it.
    pub lost: CancellationToken,
}

impl Strangers {
    pub(super) async fn place(self: &Arc<Self>, from: IpAddr) -> Place {
        while !lock(&self.0).make_room(Instant::now()) {
            sleep(FULL_RECHECK).await;
        }
        let (mut state, lost) = (lock(&self.0), CancellationToken::new());
        state.arrivals += 1;
        let arrival = state.arrivals;
        state.waiting.insert(arrival, (from, Instant::now(), lost.clone()));
        Place { strangers: self.clone(), arrival, from, lost }
    }

    /// How long a wrong key from this address waits for its refusal. A right one never waits.
    pub(super) fn penalty(&self, from: IpAddr) -> Duration {
        let recent =
            lock(&self.0).failures.get(&from).copied().filter(|(_, last)| last.elapsed() < FORGIVEN_AFTER);
        let failures = recent.map_or(0, |(failures, _)| failures);
        SLOWER_EACH_TIME.saturating_mul(failures.saturating_sub(FREE_FAILURES)).min(SLOWEST)
    }
}

impl State {
    /// When every place is taken, the address that holds the most gives up its oldest.
    fn make_room(&mut self, now: Instant) -> bool {
        if self.waiting.len() < PLACES {
            return true;
        }
        let mut held: HashMap<IpAddr, usize> = HashMap::new();
        self.waiting.values().for_each(|(from, ..)| *held.entry(*from).or_default() += 1);
        let loser = self.waiting.iter().rev().max_by_key(|(_, (from, ..))| held.get(from));
        let loser =
            loser.filter(|(_, (_, since, _))| now.duration_since(*since) >= FAIR_CHANCE).map(|(key, _)| *key);
        loser.and_then(|arrival| self.waiting.remove(&arrival)).map(|(.., lost)| lost.cancel()).is_some()
    }
}

impl Place {
    /// Its connection ended without a login.
    pub(super) fn fail(self) {
        let failures = &mut lock(&self.strangers.0).failures;
        if failures.len() >= REMEMBERED_ADDRESSES {
            failures.clear();
        }
        let (count, last) = failures.entry(self.from).or_insert((0, Instant::now()));
        *count = if last.elapsed() < FORGIVEN_AFTER { count.saturating_add(1) } else { 1 };
        *last = Instant::now();
        if *count == FREE_FAILURES {
            tracing::warn!(from = %self.from, "{FREE_FAILURES} logins have failed; wrong keys now wait for their refusal");
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.strangers.0).waiting.remove(&self.arrival);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OFFICE: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1));
    const CROWD: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 2));

    #[tokio::test]
    async fn the_most_crowded_address_gives_up_its_oldest_place_after_a_fair_chance() {
        let (strangers, start) = (Arc::new(Strangers::default()), Instant::now());
        let mut places = vec![strangers.place(OFFICE).await];
        for _ in 1..PLACES {
            places.push(strangers.place(CROWD).await);
        }
        assert!(!lock(&strangers.0).make_room(start));
        assert!(lock(&strangers.0).make_room(Instant::now() + FAIR_CHANCE));
        let lost: Vec<usize> = (0..PLACES).filter(|index| places[*index].lost.is_cancelled()).collect();
        assert_eq!(lost, [1]);
    }

    #[tokio::test]
    async fn failures_slow_only_their_own_address_and_only_so_far() {
        let strangers = Arc::new(Strangers::default());
        for _ in 0..1000 {
            strangers.place(CROWD).await.fail();
        }
        assert_eq!((strangers.penalty(CROWD), strangers.penalty(OFFICE)), (SLOWEST, Duration::ZERO));
    }
}
