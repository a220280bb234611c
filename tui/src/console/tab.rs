//! The console's tabs, and the command that each key stands for there.

use super::Overview;
use super::table::Listing;
use crate::terminal::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tab {
    Sessions,
    Connections,
    People,
    Audit,
    Log,
    Server,
}

/// A key, its name in the hints, and its command line, where `{}` is the row at the cursor.
pub(super) struct Shortcut {
    pub key: Key,
    pub does: &'static str,
    pub line: &'static str,
    /// Whatever changes something is only typed, for the admin to finish and confirm.
    pub at_once: bool,
}

const fn looks(key: Key, does: &'static str, line: &'static str) -> Shortcut {
    Shortcut { key, does, line, at_once: true }
}

const fn changes(key: char, does: &'static str, line: &'static str) -> Shortcut {
    Shortcut { key: Key::Char(key), does, line, at_once: false }
}

const INVITE: Shortcut = changes('i', "invite", "user invite --role member ");
const NEW_SESSION: Shortcut = changes('n', "new session", "session new ");
const SESSIONS: &[Shortcut] = &[
    looks(Key::Enter, "join", "attach {}"),
    looks(Key::Char('v'), "review", "review {}"),
    looks(Key::Char('t'), "transcript", "session log {}"),
    looks(Key::Char('p'), "plan", "plan show {}"),
    looks(Key::Char('r'), "runs", "session show {}"),
    looks(Key::Char('e'), "events", "session log {} --json"),
    changes('s', "stop", "session stop {}"),
    changes('a', "archive", "session archive {}"),
    NEW_SESSION,
    INVITE,
];
const CONNECTIONS: &[Shortcut] = &[changes('x', "kick", "kick {}"), INVITE];
const PEOPLE: &[Shortcut] =
    &[INVITE, changes('r', "role", "user role {} "), changes('x', "remove", "user remove {}")];
const AUDIT: &[Shortcut] = &[looks(Key::Char('v'), "verify", "audit verify"), INVITE];
const SERVER: &[Shortcut] = &[INVITE, NEW_SESSION, looks(Key::Char('s'), "settings", "settings")];

impl Tab {
    pub const ALL: [Self; 6] =
        [Self::Sessions, Self::Connections, Self::People, Self::Audit, Self::Log, Self::Server];

    /// With how many it lists, where that tells something.
    pub fn title(self, overview: &Overview) -> String {
        match self {
            Self::Sessions => format!("Sessions {}", overview.sessions.len()),
            Self::Connections => format!("Connections {}", overview.connections.len()),
            Self::People => format!("People {}", overview.roster.people.len()),
            Self::Audit | Self::Log | Self::Server => format!("{self:?}"),
        }
    }

    pub fn listing(self, overview: &Overview) -> Listing {
        match self {
            Self::Sessions => overview.sessions(),
            Self::Connections => overview.connections(),
            Self::People => overview.people(),
            Self::Audit => overview.audit(),
            Self::Log => overview.log(),
            Self::Server => Listing { columns: &[], records: Vec::new(), empty: "" },
        }
    }

    pub fn shortcuts(self) -> &'static [Shortcut] {
        match self {
            Self::Sessions => SESSIONS,
            Self::Connections => CONNECTIONS,
            Self::People => PEOPLE,
            Self::Audit => AUDIT,
            Self::Log => &[INVITE],
            Self::Server => SERVER,
        }
    }

    pub fn after(self, key: Key) -> Option<Self> {
        let (index, tabs) = (self as usize, Self::ALL.len());
        let index = match key {
            Key::Tab | Key::Right => (index + 1) % tabs,
            Key::BackTab | Key::Left => (index + tabs - 1) % tabs,
            Key::Char(digit) => (digit.to_digit(10)? as usize).checked_sub(1)?,
            _ => return None,
        };
        Self::ALL.get(index).copied()
    }
}
