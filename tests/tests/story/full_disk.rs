//! Writes that fail, and going on once they work again.

#![cfg(target_os = "linux")]

use countersign_tests::{Team, eventually};

use crate::plans::{LINGER, TALLY, commands, has_died, lingers};

/// Less than the database holds already, and enough for the server's log.
const LITTLE_ROOM: Option<u64> = Some(16 * 1024);
const REFUSAL: &str = "check the disk";

/// Its first step begins, and then waits for a file called `go`.
const SLOW_PLAN: &str = "## Steps\n1. **Wait**\n   - Run: `echo one >> ran.txt; until [ -e go ]; do sleep 0.02; done`\n\
    2. **Count**\n   - Run: `echo two >> ran.txt`\n";

async fn in_the_middle_of_a_run() -> Team {
    let team = Team::start().await;
    team.alice.submit("demo", SLOW_PLAN).await;
    team.rita.does("plan approve demo --rev 1").await;
    eventually("the first step has begun", async || team.project.has("ran.txt")).await;
    team
}

#[tokio::test]
async fn a_command_that_cannot_be_saved_is_refused_and_leaves_no_trace() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    let before = team.vic.does("session log demo --json").await;

    // Not even the server's log can be written.
    team.server.limit_files(Some(0));
    for line in [
        "plan approve demo --rev 1",
        "say demo hello",
        "ask demo hello",
        "session new other",
        "user remove vic",
    ] {
        team.alice.run(line).await.fails(1, REFUSAL);
    }
    assert_eq!(team.vic.does("session log demo --json").await, before);

    team.server.limit_files(None);
    team.alice.does("session new other").await;
    assert_eq!(team.rita.json("plan approve demo --rev 1").await["outcome"], "approved");
    assert_eq!(team.vic.settled("demo").await["runs"][0]["status"], "completed");
    assert_eq!((team.project.read("ran.txt").as_str(), team.model.requests().len()), ("ran\n", 0));
    team.alice.does("audit verify").await;
}

#[tokio::test]
async fn a_reply_waits_for_the_disk_and_is_not_asked_for_again() {
    let team = Team::start().await;
    let reply = team.model.hold();
    let asking = team.alice.begin("ask demo --new --wait hello", "").await;
    team.model.hears("hello").await;

    team.server.limit_files(LITTLE_ROOM);
    reply.text("Hello to you.");
    reply.finish();
    team.server.logs(REFUSAL).await;
    for _ in 0..3 {
        team.bob.run("say demo anyone?").await.fails(1, REFUSAL);
    }
    team.server.limit_files(None);

    asking.ends().await.prints("Hello to you.");
    assert_eq!((team.model.requests().len(), team.server.log().matches(REFUSAL).count()), (1, 1));
}

#[tokio::test]
async fn a_run_waits_for_the_disk_and_repeats_no_step() {
    let team = in_the_middle_of_a_run().await;

    team.server.limit_files(LITTLE_ROOM);
    team.project.write("go", "");
    team.server.logs(REFUSAL).await;
    assert_eq!(team.project.read("ran.txt"), "one\n");
    team.server.limit_files(None);

    assert_eq!(team.vic.settled("demo").await["runs"][0]["status"], "completed");
    assert_eq!(team.project.read("ran.txt"), "one\ntwo\n");
}

#[tokio::test]
async fn a_stop_ends_the_processes_at_once_and_is_recorded_when_there_is_room() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&[&format!("echo ran >> ran.txt; {LINGER}"), "touch last"])).await;
    lingers(&team).await;

    team.server.limit_files(LITTLE_ROOM);
    for _ in 0..2 {
        team.bob.run("session stop demo").await.fails(1, "have been ended");
    }
    has_died(&team).await;
    team.bob.run("say demo anyone?").await.fails(1, REFUSAL);
    team.server.limit_files(None);

    assert_eq!(team.vic.settled("demo").await["runs"][0]["status"], "stopped");
    assert!(team.project.read("ran.txt") == "ran\n" && !team.project.has("last"));
    let trail = team.alice.does("audit log").await;
    assert_eq!(
        trail.lines().filter(|line| line.contains("bob") && line.contains("stop")).count(),
        1,
        "{trail}"
    );
    team.alice.does("audit verify").await;
}

#[tokio::test]
async fn a_run_stops_gently_and_then_at_once_although_neither_can_be_saved() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&[LINGER, "touch last"])).await;
    lingers(&team).await;

    team.server.limit_files(LITTLE_ROOM);
    team.rita.run("run stop demo").await.fails(1, "stops after the steps under way");
    team.rita.run("run stop demo").await.fails(1, "have been ended");
    has_died(&team).await;
    team.server.limit_files(None);

    assert_eq!(team.vic.settled("demo").await["runs"][0]["status"], "stopped");
    assert!(!team.project.has("last"));
}

#[tokio::test]
async fn screens_say_that_work_waits_for_the_disk() {
    let team = in_the_middle_of_a_run().await;
    let mut early = team.bob.open("attach demo").await;

    team.server.limit_files(LITTLE_ROOM);
    team.project.write("go", "");
    early.shows("waits for room on the server's disk").await;
    team.vic.open("attach demo").await.shows("waits for room on the server's disk").await;

    early.press("typing on").await;
    early.shows("typing on").await;
    assert!(early.text().contains("waits for room"));

    team.server.limit_files(None);
    early.hides("waits for room").await;
}
