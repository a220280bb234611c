//! `kill -9` at each stage: what was acknowledged is still there, and nothing runs twice unasked.

use countersign_tests::{Reply, Team};
use serde_json::json;

use crate::plans::{GREETING, LINGER, TALLY, commands, has_died, lingers};

#[tokio::test]
async fn a_review_survives_a_crash_after_every_decision() {
    let mut team = Team::with_config("[review]\napprovals = 2").await;
    team.alice.submit("demo", TALLY).await;
    team.restart().await;
    team.rita.does("plan comment demo --rev 1 looks right").await;
    team.restart().await;
    team.rita.does("plan approve demo --rev 1 --hold").await;
    team.restart().await;
    assert_eq!(team.bob.json("inbox").await[0]["approvals"], json!(["rita"]));
    team.bob.does("plan approve demo --rev 1").await;
    team.restart().await;
    team.bob.does("run start demo").await;
    team.bob.settled("demo").await;
    team.restart().await;

    assert_eq!(team.alice.json("plan approve demo --rev 1").await["outcome"], "already_approved");
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    assert_eq!(team.project.read("ran.txt"), "ran\n");
    team.vic.run("session log demo").await.prints("rita commented on revision 1: looks right");
    team.alice.does("audit verify").await;
}

#[tokio::test]
async fn a_crash_right_after_approval_never_runs_a_step_twice() {
    let mut team = Team::without_model().await;
    team.alice.launch("demo", TALLY).await;
    team.restart().await;

    let session = team.vic.settled("demo").await;
    assert_eq!(session["runs"].as_array().unwrap().len(), 1);
    assert!(session["runs"][0]["status"] == "completed" || session["questions"][0]["kind"] == "interrupted");
    assert!(!team.project.has("ran.txt") || team.project.read("ran.txt").lines().count() <= 1);
}

#[tokio::test]
async fn context_that_the_agent_was_answering_is_answered_after_a_crash() {
    let mut team = Team::start().await;
    team.model.will([Reply::plan(GREETING)]);
    team.alice.does("ask demo --new --wait greet people").await;
    let revising = team.model.hold();
    revising.text("Half a thought");
    team.rita.does("plan context demo --rev 1 count them instead").await;
    team.model.hears("count them instead").await;

    team.model.when("count them instead", Reply::plan(TALLY));
    team.restart().await;

    assert_eq!(team.rita.settled("demo").await["plan"]["revision"], 2);
    assert!(!team.rita.does("session log demo").await.contains("Half a thought"));
}

#[tokio::test]
async fn a_step_dies_with_the_server_and_waits_to_be_retried() {
    let mut team = Team::without_model().await;
    team.alice.launch("demo", &commands(&["echo ran >> ran.txt", LINGER, "touch last"])).await;
    lingers(&team).await;

    team.server.crash();
    has_died(&team).await;
    team.project.write("go", "");
    team.restart().await;
    let waiting = team.vic.settled("demo").await;
    team.restart().await;
    assert_eq!(team.vic.settled("demo").await, waiting);
    assert!(!team.project.has("last"));

    team.rita.answer("demo", "interrupted", "retry").await.succeeds();
    assert_eq!(team.vic.outcome("demo").await, "completed: complete complete complete");
    assert_eq!(team.project.read("ran.txt"), "ran\n");
}

#[tokio::test]
async fn what_a_step_wrote_before_a_crash_can_be_rolled_back() {
    let mut team = Team::without_model().await;
    team.alice.launch("demo", &commands(&[&format!("echo half > README.md; {LINGER}")])).await;
    lingers(&team).await;
    team.restart().await;

    team.bob.answer("demo", "interrupted", "rollback").await.succeeds();
    team.bob.settled("demo").await;
    assert_eq!(team.project.read("README.md"), "# Shop\n");
}

#[tokio::test]
async fn verification_that_was_cut_short_asks() {
    let mut team = Team::without_model().await;
    team.alice.launch("demo", &format!("{TALLY}\n## Verification\n- Slowly: `{LINGER}`")).await;
    lingers(&team).await;
    team.restart().await;

    team.rita.answer("demo", "interrupted", "skip").await.succeeds();
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
}

#[tokio::test]
async fn a_permission_can_be_given_after_a_crash() {
    let mut team = Team::start().await;
    team.model.will([Reply::bash("echo ran >> ran.txt")]);
    team.alice.does("session new demo --mode build").await;
    team.alice.run("ask demo --wait count").await.prints("echo ran >> ran.txt");
    team.restart().await;

    team.rita.answer("demo", "permission", "allow").await.succeeds();
    team.rita.settled("demo").await;
    assert_eq!(team.project.read("ran.txt"), "ran\n");
}

#[tokio::test]
async fn a_question_is_on_the_screen_of_whoever_attaches_after_a_crash() {
    let mut team = Team::start().await;
    team.model.will([Reply::bash("mkdir made")]);
    team.alice.does("session new demo --mode build").await;
    team.alice.does("ask demo --wait go").await;
    team.restart().await;

    let mut rita = team.rita.open("attach demo").await;
    rita.shows("ctrl+o").await;
    rita.press("<ctrl-o>").await;
    rita.until("the answers", |screen| screen.text().to_lowercase().contains("deny")).await;
}

#[tokio::test]
async fn a_call_that_was_cut_short_is_closed_and_not_run_again() {
    let mut team = Team::with_config("[permissions]\nmode = 'full'").await;
    team.model.will([Reply::bash(&format!("echo ran >> ran.txt; {LINGER}"))]);
    team.alice.does("session new demo --mode build").await;
    team.alice.does("ask demo count").await;
    lingers(&team).await;
    team.restart().await;
    has_died(&team).await;

    team.alice.does("ask demo --wait go on").await;
    assert!(team.model.hears("go on").await.news().contains("may have partly run"));
    assert_eq!(team.project.read("ran.txt"), "ran\n");
}
