//! Who may come in, and as what.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::word::display_as_word;
use crate::{Refusal, UserName};

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Watches and reads
    Viewer,
    /// Also chats, comments, decides plans and answers questions
    Reviewer,
    /// Also creates sessions, prompts the agent, submits plans, rolls back and commits
    Member,
    /// Also manages people, connections and settings
    Admin,
}

display_as_word!(Role);

/// Whoever gives a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    pub name: UserName,
    pub role: Role,
    /// The fingerprint of the key that they came in with, for the audit trail.
    pub key: Option<String>,
}

impl Actor {
    pub fn console() -> Self {
        Self { name: UserName::console(), role: Role::Admin, key: None }
    }

    pub fn is_console(&self) -> bool {
        self.name == UserName::console()
    }

    pub fn require(&self, role: Role) -> Result<(), Refusal> {
        if self.role >= role {
            return Ok(());
        }
        let Self { name, role: held, .. } = self;
        Err(Refusal::forbidden(format!(
            "that needs the {role} role, and you are a {held}; an admin can run `user role {name} {role}`"
        )))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Person {
    pub name: UserName,
    pub role: Role,
    pub email: Option<String>,
    pub keys: Vec<Key>,
}

/// A public key, in the words of `authorized_keys`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Key {
    /// `SHA256:…`, as `ssh-keygen -l` prints it.
    pub fingerprint: String,
    pub line: String,
}

/// Everyone who may come in, in the order in which they joined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    pub people: Vec<Person>,
}

impl Roster {
    pub fn person(&self, name: &UserName) -> Option<&Person> {
        self.people.iter().find(|person| person.name == *name)
    }

    pub fn known(&self, name: &UserName) -> Result<&Person, Refusal> {
        self.person(name).ok_or_else(|| Refusal::failed(format!("nobody is called {name}; see `user list`")))
    }

    pub fn holder(&self, fingerprint: &str) -> Option<&Person> {
        self.people.iter().find(|person| person.keys.iter().any(|key| key.fingerprint == fingerprint))
    }

    pub fn admins(&self) -> impl Iterator<Item = &Person> {
        self.people.iter().filter(|person| person.role == Role::Admin)
    }

    /// The approval of someone who may no longer review does not count.
    pub fn counts(&self, approver: &UserName) -> bool {
        *approver == UserName::console() || self.may_review(approver)
    }

    pub(crate) fn may_review(&self, name: &UserName) -> bool {
        self.person(name).is_some_and(|person| person.role >= Role::Reviewer)
    }
}
