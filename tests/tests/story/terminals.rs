//! Terminals as they really are: slow, tiny, pasted into, and cut off.

use countersign_tests::{Reply, Screen, Team};
use tokio::net::TcpListener;

use crate::plans::TALLY;
use crate::safety::HOSTILE;

async fn attached() -> (Team, Screen) {
    let team = Team::start().await;
    team.alice.does("session new demo").await;
    let mut bob = team.bob.open("attach demo").await;
    bob.shows("PLAN").await;
    (team, bob)
}

#[tokio::test]
async fn a_stalled_viewer_falls_behind_alone() {
    let (team, mut bob) = attached().await;
    let mut stalled = team.vic.open_on_a_bad_line("attach demo").await;
    let reply = team.model.hold();
    team.alice.does("ask demo speak").await;

    for line in 0..100 {
        reply.text(&format!("{} line {line}.\n\n", "word ".repeat(50)));
        bob.shows(&format!("line {line}.")).await;
    }
    reply.finish();
    team.alice.settled("demo").await;

    stalled.shows("line 99.").await;
    assert!(stalled.received().len() < bob.received().len() / 2, "it was sent the frames that it had missed");
}

#[tokio::test]
async fn a_terminal_is_given_back_however_its_screen_ends() {
    let (mut team, mut detached) = attached().await;
    let (mut kicked, mut shut_down) = (team.rita.open("attach demo").await, team.vic.open("").await);
    assert!(kicked.terminal().alternate_screen());
    assert_eq!(kicked.terminal().mouse_protocol_mode(), vt100::MouseProtocolMode::None);

    detached.press("<ctrl-d>").await;
    assert_eq!(detached.closes().await, Some(0));
    team.alice.does("kick rita").await;
    kicked.shows("alice closed your connection").await;
    assert!(team.server.terminate().await.success());
    shut_down.shows("Nothing is lost").await;

    for mut screen in [detached, kicked, shut_down] {
        screen.closes().await;
        assert!(screen.received().contains("\x1b[?2004h"), "there was no mode to give back");
        let terminal = screen.terminal();
        assert!(!terminal.alternate_screen() && !terminal.bracketed_paste() && !terminal.hide_cursor());
    }
}

#[tokio::test]
async fn a_paste_is_one_message_with_or_without_brackets() {
    let (team, mut bob) = attached().await;
    bob.paste("one\r\ntwo").await;
    bob.press("<enter>").await;
    team.model.hears("one\ntwo").await;

    bob.send("three\rfour").await;
    bob.shows("four").await;
    assert!(!team.vic.does("session log demo").await.contains("three"));
}

#[tokio::test]
async fn a_paste_past_the_limit_is_refused_by_name() {
    let (_team, mut bob) = attached().await;
    bob.press("my draft").await;
    bob.paste(&"m".repeat((1 << 20) + 1)).await;
    bob.shows("1 MiB").await;
    bob.shows("my draft").await;
}

#[tokio::test]
async fn wide_text_survives_any_window() {
    let (team, mut bob) = attached().await;
    let wide = "日本語 e\u{301} 👩‍👩‍👧";
    team.rita.pipe("say demo -", wide).await.succeeds();
    team.alice.submit("demo", &TALLY.replace("a tally", wide)).await;
    bob.press(wide).await;

    for (keys, landmark) in [("", "waits for review"), ("<ctrl-o>", "Agree")] {
        bob.press(keys).await;
        bob.shows(landmark).await;
        for (columns, rows) in [(2, 2), (3, 40), (200, 2), (40, 20)] {
            let before = bob.received().len();
            bob.resize(columns, rows).await;
            bob.until("a new frame", |screen| screen.received().len() > before).await;
        }
        bob.resize(100, 30).await;
        bob.shows("日本語").await;
    }
}

#[tokio::test]
async fn control_characters_never_reach_a_screen() {
    let (team, mut bob) = attached().await;
    team.project.write("hostile.txt", HOSTILE);
    team.model.will([Reply::bash("cat hostile.txt; false"), Reply::text(HOSTILE)]);
    team.alice.pipe("ask demo --wait -", HOSTILE).await.succeeds();
    team.alice.submit("demo", &TALLY.replace("tally", HOSTILE)).await;
    team.rita.pipe("plan comment demo --rev 1 --line 1 -", HOSTILE).await.succeeds();
    bob.paste(HOSTILE).await;
    bob.shows("waits for review").await;

    for mut screen in [bob, team.vic.open("").await, team.rita.open("review demo").await] {
        screen.shows("before").await;
        let received = screen.received();
        for sequence in ["\x1b]52", "\x1b]0;title", "\u{9b}", "\u{202e}"] {
            assert!(!received.contains(sequence), "{sequence:?} in {received:?}");
        }
    }
}

#[tokio::test]
async fn a_stop_does_not_wait_behind_a_slow_command_from_the_same_terminal() {
    let (team, mut bob) = attached().await;
    let mute_upstream = TcpListener::bind("127.0.0.1:0").await.unwrap();
    team.project.git(&format!("remote add origin http://{}/shop", mute_upstream.local_addr().unwrap()));
    team.project.git("update-ref refs/remotes/origin/main HEAD");
    team.project.git("branch --set-upstream-to origin/main");
    let _thinking = team.model.hold();
    team.alice.does("ask demo think").await;
    team.model.hears("think").await;

    bob.paste("/workspace update shop").await;
    bob.press("<enter>").await;
    let _fetching = mute_upstream.accept().await.unwrap();
    bob.paste("/stop").await;
    bob.press("<enter>").await;

    assert_eq!(team.vic.settled("demo").await["state"], "idle");
}

#[tokio::test]
async fn drafts_outlast_a_restart() {
    let (mut team, mut bob) = attached().await;
    team.alice.submit("demo", TALLY).await;
    let mut rita = team.rita.open("review demo").await;
    bob.press("half a thought").await;
    bob.shows("half a thought").await;
    rita.press("xcount twice").await;
    rita.shows("count twice").await;
    let mut alice = team.alice.open("review demo").await;
    alice.press("emy edit").await;
    alice.shows("my edit").await;

    assert!(team.server.terminate().await.success());
    team.restart().await;

    team.bob.open("attach demo").await.shows("half a thought").await;
    let mut rita = team.rita.open("review demo").await;
    rita.press("x").await;
    rita.shows("count twice").await;
    let mut alice = team.alice.open("review demo").await;
    alice.shows("Your edit is kept").await;
    alice.press("e").await;
    alice.shows("my edit").await;
    assert!(!team.machine.data.has("drafts.json"));
}
