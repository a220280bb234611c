//! The people in every test, and the rules that they work under.

use countersign_store::rules::Situation;
use countersign_store::{Actor, Person, Policy, Role, Roster};
use jiff::Timestamp;

use crate::room::Facts;

const PEOPLE: [(&str, Role); 4] =
    [("alice", Role::Admin), ("bob", Role::Member), ("rita", Role::Reviewer), ("vic", Role::Viewer)];

pub fn actor(name: &str) -> Actor {
    let (_, role) = PEOPLE.into_iter().find(|(known, _)| *known == name).unwrap();
    Actor { name: name.parse().unwrap(), role, key: None }
}

pub fn roster() -> Roster {
    let person = |(name, role): (&str, Role)| Person {
        name: name.parse().unwrap(),
        role,
        email: None,
        keys: Vec::new(),
    };
    Roster { people: PEOPLE.map(person).into() }
}

pub fn situation<'a>(facts: &Facts, roster: &'a Roster) -> Situation<'a> {
    let parallel_steps = 4.try_into().unwrap();
    let policy = Policy {
        review: facts.rules,
        permissions: Default::default(),
        parallel_steps,
        has_model: true,
        plans_unasked: false,
        caps: Default::default(),
    };
    Situation { policy, roster, now: Timestamp::UNIX_EPOCH }
}
