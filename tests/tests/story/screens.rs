//! Terminals: what they show as others act, and what survives them.

use std::collections::{BTreeSet, HashSet};

use countersign_tests::{Reply, Team};

use crate::plans::TALLY;
use crate::safety::HOSTILE;

#[tokio::test]
async fn a_session_made_in_the_lobby_streams_to_everyone() {
    let team = Team::start().await;
    let mut reply = team.model.hold();
    let mut alice = team.alice.open("").await;
    alice.press("demo<enter>").await;
    alice.shows("Describe a change").await;
    let mut vic = team.vic.open_at("attach demo", 40, 20).await;

    alice.press("what's here?").await;
    vic.shows("typing").await;
    alice.press("<enter>").await;
    reply.text("A small shop");
    vic.shows("A small shop").await;
    reply.call("read_file", serde_json::json!({ "path": "README.md" }));
    reply.finish();
    alice.shows("Read README.md").await;
}

#[tokio::test]
async fn a_draft_outlasts_a_dropped_link() {
    let team = Team::start().await;
    team.alice.does("session new demo").await;
    let mut bob = team.bob.open("attach demo").await;
    bob.press("half a thought").await;
    bob.shows("half a thought").await;
    drop(bob);
    team.alice.sees("demo", |session| session["present"] == serde_json::json!([])).await;

    team.bob.open("attach demo").await.shows("half a thought").await;
}

#[tokio::test]
async fn a_draft_reaches_someone_who_was_back_before_their_link_was_missed() {
    let team = Team::start().await;
    team.alice.does("session new demo").await;
    let mut old = team.bob.open("attach demo").await;
    old.press("half a thought").await;
    old.shows("half a thought").await;
    let mut new = team.bob.open("attach demo").await;
    new.shows("PLAN").await;

    drop(old);
    new.shows("half a thought").await;
}

#[tokio::test]
async fn a_removed_persons_draft_goes_with_them() {
    let team = Team::start().await;
    team.alice.does("session new demo").await;
    let mut bob = team.bob.open("attach demo").await;
    bob.press("private words").await;
    bob.shows("private words").await;
    team.alice.does("user remove bob").await;
    bob.closes().await;

    let namesake = team.stranger("bob");
    team.alice.pipe("user add bob --role member", namesake.public_key()).await.succeeds();
    let mut namesake = namesake.open("attach demo").await;
    namesake.press("hello").await;
    namesake.shows("hello").await;
    assert!(!namesake.received().contains("private"));
}

#[tokio::test]
async fn a_failure_opens_on_its_step_and_the_end_of_its_output() {
    let team = Team::without_model().await;
    team.alice.launch("demo", "# Try\n## Steps\n1. **Count**\n   - Run: `seq 1000 1099; false`\n").await;
    team.alice.settled("demo").await;
    let mut bob = team.bob.open_at("attach demo", 80, 24).await;
    bob.press("<ctrl-o>").await;
    for words in ["↑ pgup", "A step failed · Step 1 (Count)", "│ 1093", "│ 1099"] {
        bob.shows(words).await;
    }
}

#[tokio::test]
async fn a_new_role_shows_at_once_and_a_kick_restores_the_terminal() {
    let team = Team::start().await;
    team.alice.does("session new demo").await;
    let mut bob = team.bob.open("attach demo").await;
    team.alice.does("user role bob reviewer").await;
    bob.shows("chat ›").await;

    team.alice.does("kick bob").await;
    bob.closes().await;
    assert!(bob.received().contains("\x1b[?1049l"));
}

#[tokio::test]
async fn find_opens_the_transcript_at_the_latest_match() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    for words in ["the first needle", "the second needle", "only hay"] {
        team.bob.pipe("say demo -", format!("{words}{}", "\nhay".repeat(40))).await.succeeds();
    }
    let mut vic = team.vic.open("attach demo").await;

    vic.press("/find Needle<enter>").await;
    vic.shows("the second needle").await;
    vic.shows("2 of 2").await;
    vic.press("N").await;
    vic.shows("the first needle").await;
}

#[tokio::test]
async fn find_opens_only_the_end_of_a_long_session_and_the_earlier_matches() {
    let team = Team::without_model().await;
    for line in ["new demo", "new other"] {
        team.alice.does(&format!("session {line}")).await;
    }
    for line in ["demo an old needle", "other a needle elsewhere", "demo old straw"] {
        team.bob.does(&format!("say {line}")).await;
    }
    for _ in 0..9 {
        team.bob.pipe("say demo -", format!("{}\n", "h".repeat(63)).repeat(8 * 1024)).await.succeeds();
    }
    let mut vic = team.vic.open("attach demo").await;

    vic.press("/session log<enter>").await;
    vic.shows("limit of 4 MiB").await;
    vic.send("\x03").await;
    vic.press("/find Needle<enter>").await;
    vic.shows("an old needle").await;
    vic.shows("1 of 1").await;
    assert!(!vic.text().contains("old straw"));
}

#[tokio::test]
async fn everyone_has_a_colour_of_their_own_and_the_same_on_every_screen() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    let mut screens = Vec::new();
    for person in [&team.alice, &team.bob, &team.rita, &team.vic] {
        screens.push(person.open("attach demo").await);
    }
    let mut seen = HashSet::new();
    for screen in &mut screens {
        screen.shows("● alice  ● bob  ● rita  ● vic").await;
        let header = screen.text();
        let dots = (0..).zip(header.chars().take_while(|it| *it != '\n')).filter(|(_, it)| *it == '●');
        let colour = |column| format!("{:?}", screen.terminal().cell(0, column).unwrap().fgcolor());
        seen.insert(dots.map(|(column, _)| colour(column)).collect::<Vec<_>>());
    }

    assert_eq!((seen.len(), seen.iter().flatten().collect::<HashSet<_>>().len()), (1, 4), "{seen:?}");
}

#[tokio::test]
async fn a_terminal_gets_no_mouse_or_keyboard_mode_and_only_the_screens_own_clearing() {
    let team = Team::start().await;
    team.model.will([Reply::text(HOSTILE)]);
    team.alice.pipe("ask demo --new --wait -", HOSTILE).await.succeeds();
    let mut bob = team.bob.open("attach demo").await;
    bob.shows("? for keys").await;

    let received = bob.received();
    assert!(received.contains("before") && !received.contains(['\x07', '\x08']));
    assert_eq!(received.matches("\x1b[2J").count(), 1);
    let modes = received.split("\x1b[").filter(|rest| rest.starts_with(['?', '>', '=']));
    let numbers: BTreeSet<_> = modes.filter_map(|mode| mode.split(char::is_alphabetic).next()).collect();
    // The alternate screen, bracketed paste, the cursor, and wrapping.
    assert_eq!(numbers, ["?1049", "?2004", "?25", "?7"].into());
}

#[tokio::test]
async fn a_session_says_when_another_waits_and_the_draft_keeps_the_keys() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    let mut bob = team.bob.open("attach demo").await;
    bob.press("half ").await;

    team.alice.submit("other", TALLY).await;
    bob.shows("other waits for you").await;
    bob.press("a thought").await;
    bob.shows("half a thought").await;
    team.rita.open("attach demo").await.shows("other waits for you").await;
    team.alice.does("plan skip other --rev 1").await;
    bob.hides("waits for you").await;
}

#[tokio::test]
async fn a_plans_commands_are_headed_by_its_own_words_and_their_steps_title() {
    let team = Team::without_model().await;
    // Each step waits for the other to begin, so their work is interleaved.
    let first = "# Meet\n\n## Steps\n1. **Left**\n   - Run: `touch l; until [ -e r ]; do sleep 0.05; done`\n\
                 \x20  - Check: `test -e l`\n2. **Right** *(after nothing)*\n\
                 \x20  - Run: `until [ -e l ]; do sleep 0.05; done; touch r`\n\n## Verification\n- `test -e r`\n";
    for plan in [first, "# Next\n\n## Steps\n1. **Other**\n   - Run: `echo other`\n"] {
        team.alice.launch("demo", plan).await;
        team.vic.outcome("demo").await;
    }
    let mut vic = team.vic.open_at("attach demo", 100, 90).await;
    for text in ["Run $ touch l", "Check $ test -e l", "Verify $ test -e r", "   Step 1 · Left"] {
        vic.shows(text).await;
    }
}
