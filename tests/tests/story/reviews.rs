//! Deciding a plan: once, by name, and for the revision that was read.

use countersign_tests::{Reply, Team};
use serde_json::json;

use crate::plans::{GREETING, TALLY};

#[tokio::test]
async fn two_approvals_at_once_start_one_run() {
    let team = Team::start().await;
    team.model.will([Reply::plan(TALLY)]);
    team.alice.run("ask demo --new --wait keep a tally").await.prints("Keep a tally");

    let approve = "plan approve demo --rev 1";
    let (first, second) = tokio::join!(team.bob.json(approve), team.rita.json(approve));

    let mut outcomes = [first["outcome"].as_str(), second["outcome"].as_str()];
    outcomes.sort();
    assert_eq!(outcomes, [Some("already_approved"), Some("approved")]);
    assert_eq!(first["by"], second["by"]);
    let session = team.vic.settled("demo").await;
    assert_eq!([&session["mode"], &session["runs"][0]["status"]], ["build", "completed"]);
    assert_eq!(team.project.read("ran.txt"), "ran\n");
}

#[tokio::test]
async fn only_the_latest_revision_is_decided_and_only_once() {
    let team = Team::start().await;
    team.alice.submit("demo", GREETING).await;
    team.alice.submit("demo", TALLY).await;

    team.bob.run("plan approve demo --rev 1").await.fails(3, "read revision 2, by alice");
    team.rita.does("plan skip demo --rev 2").await;
    team.rita.does("plan skip demo --rev 2").await;
    team.bob.run("plan approve demo --rev 2").await.fails(3, "rita skipped revision 2");

    assert_eq!(team.vic.json("plan show demo --rev 1").await["status"], "superseded");
    assert_eq!(team.vic.outcome("demo").await, "no run");
}

#[tokio::test]
async fn the_same_text_is_the_same_revision_until_it_is_decided() {
    let team = Team::start().await;
    let first = team.alice.submit("demo", TALLY).await;
    let as_saved_on_windows = format!("\u{feff}{}", TALLY.replace('\n', "\r\n"));
    assert_eq!(team.bob.submit("demo", &as_saved_on_windows).await, first);

    team.rita.does("plan skip demo --rev 1").await;
    assert_eq!(team.alice.submit("demo", TALLY).await, json!({ "revision": 2, "hash": first["hash"] }));
    team.rita.does("plan approve demo --rev 2").await;
    team.rita.settled("demo").await;
    assert_eq!(team.alice.submit("demo", TALLY).await["revision"], 3);
    assert_eq!(team.rita.settled("demo").await["plan"]["status"], "pending");
}

#[tokio::test]
async fn an_edit_of_a_replaced_revision_is_refused() {
    let team = Team::start().await;
    team.alice.submit("demo", GREETING).await;
    team.bob.pipe("plan submit demo --base 1", TALLY).await.succeeds();
    team.alice.pipe("plan submit demo --base 1", "# Mine").await.fails(3, "bob");
    assert_eq!(team.vic.does("plan show demo").await, TALLY);
}

#[tokio::test]
async fn everyones_context_and_comments_reach_the_agent_once() {
    let team = Team::start().await;
    team.model.will([Reply::plan(GREETING)]);
    team.alice.does("ask demo --new --wait greet people").await;
    let revising = team.model.hold();

    team.rita.does("plan comment demo --rev 1 --line 4-5 in which language").await;
    team.bob.does("plan context demo --rev 1 be polite").await;
    assert!(team.model.hears("be polite").await.news().contains("in which language"));
    team.rita.does("plan context demo --rev 1 be brief").await;
    team.rita.does("plan context demo --rev 1 be brief").await;
    revising.text("Let me think.");
    revising.finish();

    team.alice.settled("demo").await;
    assert_eq!(team.model.requests().pop().unwrap().text().matches("be brief").count(), 1);
}

#[tokio::test]
async fn context_that_comes_too_late_is_kept_as_a_comment() {
    let team = Team::start().await;
    for session in ["skipped", "approved", "replaced"] {
        team.alice.submit(session, TALLY).await;
    }
    team.bob.does("plan skip skipped --rev 1").await;
    team.bob.does("plan approve approved --rev 1").await;
    team.bob.submit("replaced", GREETING).await;

    for session in ["skipped", "approved", "replaced"] {
        team.rita.run(&format!("plan context {session} --rev 1 one more thing")).await.fails(3, "bob");
        team.vic.run(&format!("plan comments {session}")).await.prints("one more thing");
    }
}

#[tokio::test]
async fn a_script_waits_for_the_verdict() {
    let team = Team::without_model().await;
    team.alice.does("session new demo --review-only").await;

    let mut script = team.alice.begin("plan submit demo --wait", GREETING).await;
    script.prints("waits for review").await;
    team.rita.does("plan comment demo --rev 1 --line 1 a dull title").await;
    team.rita.does("plan context demo --rev 1 count instead").await;
    let verdict = script.ends().await;
    assert!(
        ["count instead", "a dull title"].iter().all(|words| verdict.exits(5).contains(words)),
        "{verdict}"
    );

    let mut script = team.alice.begin("plan submit demo --wait", TALLY).await;
    script.prints("waits for review").await;
    team.rita.does("plan approve demo --rev 2").await;
    script.ends().await.prints("rita approved revision 2");
    assert_eq!(team.alice.outcome("demo").await, "no run");
}

#[tokio::test]
async fn talk_decides_nothing() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    team.model.will([Reply::text("It adds a line."), Reply::write("ran.txt", "early")]);

    team.rita.does("say demo between ourselves").await;
    team.rita.run("plan discuss demo --wait what does it do").await.prints("It adds a line.");
    team.bob.does("ask demo --wait approved, go ahead").await;

    let session = team.vic.settled("demo").await;
    assert_eq!([&session["plan"]["status"], &session["state"]], ["pending", "waiting"]);
    assert_eq!(session["plan"]["authors"], json!(["alice"]));
    assert!(!team.project.has("ran.txt"));
    assert!(!team.model.hears("go ahead").await.text().contains("between ourselves"));
}

#[tokio::test]
async fn leaving_a_review_half_answered_and_then_agreeing_in_words_starts_nothing() {
    let team = Team::start().await;
    team.model.will([Reply::plan(TALLY), Reply::bash("echo ran >> ran.txt")]);
    team.alice.does("ask demo --new --wait keep a tally").await;
    let mut bob = team.bob.open("review demo").await;
    bob.shows("Keep a tally").await;
    bob.press("a").await;
    bob.shows("Agree and start: revision 1").await;
    drop(bob);

    team.bob.does("session stop demo").await;
    team.bob.does("ask demo --wait yes, go ahead").await;

    let session = team.vic.settled("demo").await;
    assert_eq!([&session["mode"], &session["plan"]["status"]], ["plan", "pending"]);
    assert_eq!([&session["runs"], &session["plan"]["approvals"]], [&json!([]); 2]);
    assert!(!team.project.has("ran.txt"));
}

#[tokio::test]
async fn whoever_attaches_after_a_restart_finds_the_review_and_the_question() {
    let mut team = Team::start().await;
    team.alice.submit("planned", TALLY).await;
    team.model.will([Reply::call("ask_user", json!({ "question": "Which separator?" }))]);
    team.alice.does("ask asking --new --wait export it").await;
    team.restart().await;

    team.rita.open("attach planned").await.shows("Revision 1 waits for review").await;
    let mut rita = team.rita.open("attach asking").await;
    rita.shows("Which separator? · ctrl+o").await;
}

#[tokio::test]
async fn an_eased_rule_asks_for_a_confirmation_and_says_so() {
    let team = Team::with_config("[review]\napprovals = 2").await;
    team.alice.submit("demo", TALLY).await;
    team.rita.does("plan approve demo --rev 1").await;
    let mut rita = team.rita.open("attach demo").await;
    rita.shows("1 of 2 approvals").await;

    team.reconfigure("").await;
    rita.shows("1 of 1 approvals · agree again to confirm").await;
    assert_eq!(team.rita.json("inbox").await[0]["session"], "demo");
    assert_eq!(team.vic.outcome("demo").await, "no run");

    rita.press("<ctrl-o>").await;
    rita.shows("Agree to confirm").await;
    rita.press("a<enter>").await;
    rita.shows("completed").await;
}

#[tokio::test]
async fn approval_stops_a_planning_turn() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    let mut planning = team.model.hold();
    team.alice.does("ask demo try another way").await;
    team.model.hears("another way").await;

    team.rita.does("plan approve demo --rev 1").await;
    planning.call("write_file", json!({ "path": "late.txt", "content": "unsigned" }));
    planning.finish();

    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    assert!(!team.project.has("late.txt"));
}

#[tokio::test]
async fn the_inbox_has_what_waits_for_you() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    team.alice.does("plan request demo rita").await;
    team.alice.run("plan request demo vic").await.fails(1, "viewer");
    team.alice.run("plan request demo nobody").await.fails(1, "nobody");

    let inbox = team.rita.json("inbox").await;
    assert_eq!([&inbox[0]["session"], &inbox[0]["requested"][0]], ["demo", "rita"]);
    assert_eq!(team.vic.json("inbox").await, json!([]));
    team.rita.does("plan discard demo").await;
    assert_eq!(team.rita.json("inbox").await, json!([]));
    assert_eq!(team.rita.settled("demo").await["plan"]["status"], "discarded");
}
