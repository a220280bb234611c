//! The whole server at one moment, and the tables that the console makes of it.

use std::sync::Arc;

use countersign_store::db::{AuditRecord, Invitation};
use countersign_store::session::{State, Summary};
use countersign_store::text::count;
use countersign_store::{Actor, Role, Roster, UserName};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::table::{FIRST_TO_GO, Listing, Record};
use crate::palette::Palette;
use crate::text::thousands;
use crate::theme;

pub struct Overview {
    /// The line that reaches the server.
    pub ssh_line: String,
    /// What the server says when it starts, by label.
    pub facts: Vec<(&'static str, String)>,
    /// What is amiss with the configuration.
    pub notices: Vec<String>,
    /// The latest first, each with who is there.
    pub sessions: Vec<(Arc<Summary>, Vec<UserName>)>,
    pub connections: Vec<Visitor>,
    pub roster: Arc<Roster>,
    /// The open ones, each with when it expires.
    pub invitations: Vec<(Invitation, Timestamp)>,
    /// Oldest first, as is the log.
    pub audit: Vec<AuditRecord>,
    pub log: Vec<LogLine>,
    pub zone: TimeZone,
}

pub struct Visitor {
    pub actor: Actor,
    pub from: String,
    pub since: Timestamp,
}

#[derive(Clone)]
pub struct LogLine {
    pub at: Timestamp,
    /// `ERROR`, `WARN`, `INFO` and so on.
    pub level: &'static str,
    pub text: Arc<str>,
}

impl Overview {
    pub(super) fn sessions(&self) -> Listing {
        let palette = Palette::of(&self.roster);
        let record = |(summary, present): &(Arc<Summary>, Vec<UserName>)| {
            let state = match summary.state {
                _ if summary.archived => cell("  archived", theme::MUTED),
                State::Working => cell("● working", theme::GOOD),
                State::Waiting => cell("◆ waiting", theme::WARN),
                State::Idle => cell("○ idle", theme::MUTED),
            };
            let waits = summary.waiting.first().map(|waiting| cell(waiting.describe(), theme::PLAIN));
            let cells = vec![
                cell(&summary.name, theme::STRONG),
                cell(&summary.workspace, theme::MUTED),
                state,
                cell(summary.mode, theme::accent(summary.mode)),
                present.iter().flat_map(|name| [Span::raw(" "), palette.name(name)]).skip(1).collect(),
                cell(format!("{:>6}", thousands(summary.tokens)), theme::MUTED),
                waits.unwrap_or_else(|| cell(&summary.title, theme::MUTED)),
            ];
            Record { id: summary.name.to_string(), name: summary.name.to_string(), cells }
        };
        Listing {
            columns: &[
                ("SESSION", 0),
                ("WORKSPACE", 4),
                ("STATE", 0),
                ("MODE", 1),
                ("HERE", 2),
                ("TOKENS", 3),
                ("WHAT WAITS", 0),
            ],
            records: self.sessions.iter().map(record).collect(),
            empty: "No sessions yet. Press n to make one.",
        }
    }

    pub(super) fn connections(&self) -> Listing {
        let palette = Palette::of(&self.roster);
        let record = |Visitor { actor, from, since }: &Visitor| Record {
            id: format!("{from} {since}"),
            name: actor.name.to_string(),
            cells: vec![
                palette.name(&actor.name).into(),
                role(actor.role),
                cell(from, theme::PLAIN),
                self.moment(*since),
                cell(actor.key.as_deref().unwrap_or_default(), theme::MUTED),
            ],
        };
        Listing {
            columns: &[("PERSON", 0), ("ROLE", 1), ("FROM", 0), ("SINCE", 0), ("KEY", 0)],
            records: self.connections.iter().map(record).collect(),
            empty: "Nobody is connected.",
        }
    }

    pub(super) fn people(&self) -> Listing {
        let palette = Palette::of(&self.roster);
        let records = self.roster.people.iter().map(|it| {
            let here = match self.connections.iter().filter(|visitor| visitor.actor.name == it.name).count() {
                0 => cell("○ away", theme::MUTED),
                open => cell(format!("● {}", count(open, "connection")), theme::GOOD),
            };
            let keys = match it.keys.as_slice() {
                [] => "by certificate".to_owned(),
                keys => keys.iter().map(|key| key.fingerprint.as_str()).collect::<Vec<_>>().join(" "),
            };
            let email = cell(it.email.as_deref().unwrap_or_default(), theme::PLAIN);
            let cells =
                vec![palette.name(&it.name).into(), role(it.role), here, email, cell(keys, theme::MUTED)];
            Record { id: it.name.to_string(), name: it.name.to_string(), cells }
        });
        let invited = self.invitations.iter().map(|(it, expires)| Record {
            id: format!("invited {}", it.name),
            name: it.name.to_string(),
            cells: vec![
                cell(&it.name, theme::MUTED),
                role(it.role),
                cell("◇ invited", theme::WARN),
                Line::default(),
                cell(format!("open until {}", self.moment(*expires)), theme::MUTED),
            ],
        });
        Listing {
            columns: &[("PERSON", 0), ("ROLE", 0), ("NOW", 0), ("EMAIL", 1), ("KEYS", 0)],
            records: records.chain(invited).collect(),
            empty: "Nobody yet. Press i to invite someone.",
        }
    }

    pub(super) fn audit(&self) -> Listing {
        let palette = Palette::of(&self.roster);
        let record = |AuditRecord { at, by, key, session, what }: &AuditRecord| Record {
            id: format!("{at} {what}"),
            name: String::new(),
            cells: vec![
                self.moment(*at),
                by.iter().map(|by| palette.name(by)).collect(),
                cell(key.as_deref().unwrap_or_default(), theme::MUTED),
                cell(session.as_ref().map_or("", |name| name.as_str()), theme::STRONG),
                cell(what, theme::PLAIN),
            ],
        };
        Listing {
            columns: &[("WHEN", 0), ("WHO", 0), ("KEY", FIRST_TO_GO), ("SESSION", 1), ("WHAT", 0)],
            records: self.audit.iter().rev().map(record).collect(),
            empty: "The audit trail is empty.",
        }
    }

    pub(super) fn log(&self) -> Listing {
        let record = |LogLine { at, level, text }: &LogLine| {
            let style = match *level {
                "ERROR" => theme::BAD,
                "WARN" => theme::WARN,
                _ => theme::MUTED,
            };
            let cells = vec![self.moment(*at), cell(level.to_lowercase(), style), cell(text, theme::PLAIN)];
            Record { id: at.to_string(), name: String::new(), cells }
        };
        Listing {
            columns: &[("WHEN", 0), ("LEVEL", 1), ("MESSAGE", 0)],
            records: self.log.iter().rev().map(record).collect(),
            empty: "Nothing has been logged.",
        }
    }

    fn moment(&self, at: Timestamp) -> Line<'static> {
        cell(self.zone.to_datetime(at).strftime("%b %d %H:%M"), theme::MUTED)
    }
}

fn cell(text: impl ToString, style: Style) -> Line<'static> {
    Span::styled(text.to_string(), style).into()
}

fn role(role: Role) -> Line<'static> {
    cell(role, if role == Role::Admin { theme::STRONG } else { theme::PLAIN })
}
