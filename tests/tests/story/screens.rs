//! Terminals: what they show as others act, and what survives them.

use countersign_tests::Team;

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
