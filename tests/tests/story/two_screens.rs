//! The main story, as two people see it on their terminals.

use countersign_tests::{Reply, Team};
use serde_json::json;

use crate::plans::{GREETING, TALLY};

fn greeting_in(language: &str) -> String {
    format!("{}\n## Verification\n- It greets: `cat hello.txt`\n", GREETING.replace("the greeting", language))
}

#[tokio::test]
async fn alice_drafts_bob_reviews_both_agree_and_it_runs_once() {
    let mut team = Team::start().await;
    team.model.will([
        Reply::call("read_file", json!({ "path": "README.md" })),
        Reply::plan(&greeting_in("some English")),
        Reply::plan(&greeting_in("some French")),
        Reply::write("hello.txt", "bonjour\n"),
    ]);
    team.alice.does("session new demo").await;
    let mut alice = team.alice.open_at("attach demo", 120, 36).await;
    alice.shows("PLAN").await;
    alice.press("Greet our visitors<enter>").await;
    alice.shows("Revision 1 waits for review").await;

    let mut bob = team.bob.open_at("", 80, 24).await;
    bob.shows("demo").await;
    bob.press("<enter>").await;
    bob.shows("evision 1").await;
    bob.press("<ctrl-o>").await;
    bob.shows("Write some English").await;
    alice.shows("bob (reading the plan)").await;
    bob.press("xThey are from Paris<enter>").await;
    alice.shows("They are from Paris").await;
    alice.shows("Revision 2 waits for review").await;

    bob.shows("Since revision 1").await;
    bob.shows("Write some French").await;
    alice.press("<ctrl-o>").await;
    for screen in [&mut alice, &mut bob] {
        screen.shows("Agree and start").await;
        screen.press("<down>a").await;
        screen.shows("Agree and start: revision 2").await;
    }
    tokio::join!(alice.press("<enter>"), bob.press("<enter>"));
    for screen in [&mut alice, &mut bob] {
        screen.shows("BUILD").await;
        screen.shows("hello.txt").await;
        screen.shows("completed").await;
    }
    assert_eq!(team.vic.settled("demo").await["runs"].as_array().unwrap().len(), 1);
    assert_eq!(team.project.read("hello.txt"), "bonjour\n");

    team.restart().await;
    let mut vic = team.vic.open_at("attach demo", 100, 60).await;
    for words in ["Greet our visitors", "They are from Paris", "approved revision 2", "completed"] {
        vic.shows(words).await;
    }
}

#[tokio::test]
async fn a_review_is_waiting_after_a_restart() {
    let mut team = Team::without_model().await;
    team.alice.submit("demo", TALLY).await;
    team.restart().await;

    let mut alice = team.alice.open("attach demo").await;
    let mut rita = team.rita.open("review demo").await;
    rita.shows("Keep a tally").await;
    assert_eq!(team.vic.json("session show demo").await["present"], json!(["alice", "rita"]));
    rita.press("a<enter>").await;
    alice.shows("approved revision 1").await;
}

#[tokio::test]
async fn a_half_made_decision_is_canceled_by_a_skip_or_a_new_revision() {
    let team = Team::without_model().await;
    team.alice.submit("demo", GREETING).await;
    let mut rita = team.rita.open("review demo").await;
    rita.shows("Greet people").await;
    rita.press("a").await;
    rita.shows("Agree and start: revision 1").await;

    team.alice.submit("demo", TALLY).await;
    rita.hides("Agree and start: revision 1").await;
    rita.press("<enter><down>a").await;
    rita.shows("Agree and start: revision 2").await;

    team.bob.does("plan skip demo --rev 2").await;
    rita.shows("bob skipped revision 2").await;
    rita.press("<enter>").await;
    assert_eq!(team.vic.outcome("demo").await, "no run");
}

#[tokio::test]
async fn typing_never_answers_what_just_appeared() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    let mut bob = team.bob.open("attach demo").await;
    bob.press("/say I s").await;
    bob.shows("/say I s").await;

    team.alice.submit("demo", TALLY).await;
    bob.shows("Revision 1 waits for review").await;
    bob.press("aw a<enter>").await;

    team.vic.begin("session log demo --follow", "").await.prints("bob said: I saw a").await;
    assert_eq!(team.vic.settled("demo").await["plan"]["status"], "pending");
}

#[tokio::test]
async fn leaving_a_review_or_its_editor_changes_nothing() {
    let team = Team::without_model().await;
    team.alice.submit("demo", TALLY).await;
    let before = team.vic.does("session log demo").await;
    let mut bob = team.bob.open("attach demo").await;
    bob.press("<ctrl-o>").await;
    bob.shows("Agree and start").await;

    bob.press("e").await;
    bob.shows("# Keep a tally").await;
    bob.press("<esc><esc>").await;
    bob.shows("Revision 1 waits for review").await;
    bob.press("<ctrl-d>").await;

    assert_eq!(bob.closes().await, Some(0));
    assert_eq!(team.vic.does("session log demo").await, before);
}

#[tokio::test]
async fn a_late_joiner_sees_the_reply_so_far_and_the_mode_as_it_changes() {
    let team = Team::start().await;
    let reply = team.model.hold();
    reply.text("The first half,");
    team.alice.does("ask demo --new speak").await;
    let mut alice = team.alice.open("attach demo").await;
    alice.shows("The first half,").await;

    let mut vic = team.vic.open("attach demo").await;
    vic.shows("The first half,").await;
    reply.text(" and the second.");
    alice.press("<shift-tab>").await;
    vic.shows("The first half, and the second.").await;
    vic.shows("BUILD").await;
}
