//! Clients that flood, freeze or vanish: what they hold is bounded, and everyone else goes on.

use countersign_tests::{Flood, Team, eventually, start};
use futures_util::future::select_all;
use russh::ChannelMsg;
use serde_json::json;

const FOLLOW: &str = "session log demo --follow";

async fn with_a_session() -> Team {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    team
}

#[tokio::test]
async fn others_work_through_every_flood_and_the_flooder_leaves_nothing_behind() {
    let team = with_a_session().await;
    let mut alice = team.alice.open("attach demo").await;
    let floods = select_all(Flood::ALL.map(|flood| Box::pin(flood.send(&team.bob, "demo", 4))));
    let work = async {
        team.vic.run("session log demo").await.succeeds();
        alice.shows("Hello").await;
        alice.press("still here").await;
        alice.shows("still here").await;
    };
    tokio::select! {
        (never, ..) = floods => match never {},
        () = work => {}
    }

    team.alice.does("kick bob").await;
    team.alice.sees("demo", |session| session["present"] == json!(["alice"])).await;
    eventually("bob's connections are gone", async || !team.alice.does("who").await.contains("bob")).await;
}

#[tokio::test]
async fn a_connection_has_32_channels() {
    let team = with_a_session().await;
    let (link, mut open) = (team.vic.log_in().await.unwrap(), Vec::new());
    for _ in 0..40 {
        open.extend(start(&link, FOLLOW, None).await);
    }
    assert_eq!(open.len(), 32);
    team.vic.does("whoami").await;
}

#[tokio::test]
async fn a_closed_channel_ends_its_wait_whatever_input_it_left_unread() {
    let team = with_a_session().await;
    let link = team.vic.log_in().await.unwrap();
    // More of them than a connection may have under way.
    for _ in 0..140 {
        let mut channel = start(&link, FOLLOW, None).await.expect("the closed channels are still held");
        while !matches!(channel.wait().await.unwrap(), ChannelMsg::Data { .. }) {}
        channel.data(&[b'y'; 70_000][..]).await.unwrap();
        channel.close().await.unwrap();
    }
}

#[tokio::test]
async fn ctrl_c_ends_a_command_after_stray_keys_and_resizes() {
    let team = with_a_session().await;
    let mut follower = team.vic.open(FOLLOW).await;
    for columns in 60..80 {
        follower.resize(columns, 24).await;
        follower.press("x").await;
    }
    follower.press("<ctrl-c>").await;
    assert_eq!(follower.closes().await, Some(1));
}

#[tokio::test]
async fn input_that_is_cut_off_is_not_taken_for_the_whole() {
    let team = with_a_session().await;
    let link = team.bob.log_in().await.unwrap();
    let channel = start(&link, "say demo -", None).await.unwrap();
    channel.data(&b"half a thought"[..]).await.unwrap();
    channel.close().await.unwrap();
    drop((channel, link));

    team.alice.does("kick bob").await;
    eventually("bob's connection is gone", async || !team.alice.does("who").await.contains("bob")).await;
    assert!(!team.vic.does("session log demo").await.contains("half"));
}
