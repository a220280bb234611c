//! Input past a limit is refused by name, and the session goes on.

use countersign_tests::{Reply, Team};
use serde_json::json;

use crate::plans::TALLY;

const MIB: usize = 1024 * 1024;

#[tokio::test]
async fn oversized_text_is_refused_wherever_it_comes_in() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    let before = team.vic.does("session log demo").await;

    for line in ["say demo -", "ask demo -", "plan comment demo --rev 1 -", "plan context demo --rev 1 -"] {
        team.bob.pipe(line, "a".repeat(MIB + 1)).await.fails(1, "1 MiB");
    }
    team.bob.pipe("plan submit demo", "a".repeat(60_001)).await.fails(1, "60,000");
    team.bob.pipe("plan submit demo", format!("## Steps\n{}", "1. Do\n".repeat(201))).await.fails(1, "200");

    assert_eq!(team.vic.does("session log demo").await, before);
}

#[tokio::test]
async fn a_model_that_does_not_stop_is_cut_off_and_none_of_its_calls_run() {
    let team = Team::start().await;
    let (talker, mut caller) = (team.model.hold(), team.model.hold());
    (0..5).for_each(|_| talker.text(&"a".repeat(MIB)));
    (0..257).for_each(|_| caller.call("write_file", json!({ "path": "made.txt", "content": "" })));
    team.model.will([Reply::text("Back again.")]);
    team.alice.does("session new demo --mode build").await;

    team.alice.run("ask demo --wait talk").await.fails(1, "4 MiB");
    team.alice.run("ask demo --wait call").await.fails(1, "256 calls");

    team.alice.run("ask demo --wait hello").await.prints("Back again.");
    assert!(!team.project.has("made.txt"));
}

#[tokio::test]
async fn a_command_line_may_fill_an_ssh_packet_and_a_longer_one_stores_nothing() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    let text = "a".repeat(255 * 1024);
    team.bob.does(&format!("say demo {text}")).await;
    assert_eq!(team.bob.run(&format!("say demo {}", "b".repeat(300 * 1024))).await.status, None);
    team.machine
        .run(&format!("say demo{}", format!(" {}", "b".repeat(100_000)).repeat(3)))
        .await
        .fails(1, "255 KiB");

    let log = team.vic.does("session log demo").await;
    assert!(log.contains(&text) && !log.contains("bbb"));
}
