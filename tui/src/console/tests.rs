use std::sync::Arc;

use countersign_store::command::SessionCommand;
use countersign_store::db::{AuditRecord, Invitation};
use countersign_store::session::{Mode, State, Summary};
use countersign_store::{Actor, Person, Role, Roster};
use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::stage::{Stage, any_key, any_size, text_of, typed};

const KEY: &str = "SHA256:nThbg6kXUpJWGl7E1IGOCspRomTxdCARLviKw6E5SY8";

fn overview() -> Overview {
    let (at, name) = (Timestamp::UNIX_EPOCH, |name: &str| name.parse().unwrap());
    let waiting = Stage::new("alice").submit("alice", "# Add a CSV export\n").session.summary();
    let working = Summary {
        name: "fix-total".parse().unwrap(),
        mode: Mode::Build,
        state: State::Working,
        title: "Fix the order total".into(),
        tokens: 48_200,
        waiting: Vec::new(),
        ..waiting.clone()
    };
    let bob = Actor { name: name("bob"), role: Role::Member, key: Some(KEY.into()) };
    let person = |who, role| Person { name: name(who), role, email: None, keys: Vec::new() };
    Overview {
        ssh_line: "ssh -p 2222 dev.example.com".into(),
        facts: vec![
            ("Workspace", "shop (/srv/shop)".into()),
            ("Connect", "ssh -p 2222 dev.example.com".into()),
        ],
        notices: Vec::new(),
        sessions: vec![
            (Arc::new(waiting), vec![name("alice"), name("bob")]),
            (Arc::new(working), Vec::new()),
        ],
        audit: vec![AuditRecord { at, ..AuditRecord::now(&bob, "connected from 192.0.2.7:50122") }],
        connections: vec![Visitor { actor: bob, from: "192.0.2.7:50122".into(), since: at }],
        roster: Arc::new(Roster { people: vec![person("alice", Role::Admin), person("bob", Role::Member)] }),
        invitations: vec![(Invitation { name: name("carl"), role: Role::Reviewer }, at)],
        log: vec![LogLine { at, level: "WARN", text: "retrying \x1b[2J".into() }],
        zone: jiff::tz::TimeZone::UTC,
    }
}

/// What the last key asked for.
fn press(console: &mut Console, keys: &str) -> Option<Order> {
    typed(keys).into_iter().fold(None, |_, input| console.input(input, Size::new(80, 24)))
}

fn shown(console: &mut Console, width: u32) -> String {
    text_of(&console.draw(Size::new(width, 11)))
}

#[test]
fn every_tab_fits_a_small_terminal() {
    let mut console = Console::new(overview(), Leaving::StopsTheServer);
    let mut screens = vec![shown(&mut console, 120), shown(&mut console, 40)];
    for key in ["1", "2", "3", "4", "5", "6", "q"] {
        press(&mut console, key);
        screens.push(shown(&mut console, 80));
    }
    insta::assert_snapshot!(screens.join("\n\n"));
}

#[test]
fn a_change_is_typed_out_for_the_chosen_row_and_waits_for_enter() {
    let mut console = Console::new(overview(), Leaving::Detaches);
    press(&mut console, "j");
    let mut reordered = overview();
    reordered.sessions.reverse();
    console.refresh(reordered);
    assert_eq!(press(&mut console, "s"), None);
    let Some(Order::Run(task)) = press(&mut console, "\r") else { panic!("nothing ran") };
    assert_eq!(
        task.command,
        Command::Session(SessionCommand::Stop { session: "fix-total".parse().unwrap() })
    );
}

#[test]
fn a_paste_past_the_command_lines_limit_is_refused_by_name() {
    let mut console = Console::new(overview(), Leaving::Detaches);
    press(&mut console, &format!("/\x1b[200~{}\x1b[201~", "a".repeat(5000)));
    assert!(shown(&mut console, 80).contains("limit of 4096 bytes"));
}

#[test]
fn the_audit_trail_shows_keys_only_where_they_cut_nothing_else() {
    let mut console = Console::new(overview(), Leaving::Detaches);
    press(&mut console, "4");
    assert_eq!([100, 120].map(|width| shown(&mut console, width).contains("SHA256")), [false, true]);
}

#[test]
fn every_shortcut_that_looks_is_a_whole_command() {
    for shortcut in Tab::ALL.iter().flat_map(|tab| tab.shortcuts()).filter(|shortcut| shortcut.at_once) {
        let order = Console::new(overview(), Leaving::Detaches).obey(&shortcut.line.replace("{}", "demo"));
        assert!(order.is_some(), "{}", shortcut.line);
    }
}

#[test]
fn only_the_servers_own_console_asks_before_it_quits() {
    assert_eq!(press(&mut Console::new(overview(), Leaving::Detaches), "q"), Some(Order::Quit));
    let mut console = Console::new(overview(), Leaving::StopsTheServer);
    assert_eq!(press(&mut console, "q"), None);
    assert_eq!(press(&mut console, "\r"), Some(Order::Quit));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn any_keys_draw_at_any_size(keys in prop::collection::vec(any_key(), 0..20), size in any_size()) {
        let mut console = Console::new(overview(), Leaving::StopsTheServer);
        for key in keys {
            press(&mut console, &key);
            prop_assert!(console.draw(size).rows.iter().all(|row| row.width() <= size.width));
        }
    }
}
