//! Stricter review rules, under which nobody changes the workspace alone.

use countersign_tests::{Reply, Team, eventually};
use serde_json::json;

use crate::plans::{GREETING, TALLY, commands};

const TWO_APPROVALS: &str = "[review]\napprovals = 2";
const NOT_THE_AUTHOR: &str = "[review]\nauthor_may_approve = false";

#[tokio::test]
async fn approvals_are_counted_by_person() {
    let team = Team::with_config(TWO_APPROVALS).await;
    team.alice.submit("demo", TALLY).await;
    let approve = "plan approve demo --rev 1";

    for _ in 0..2 {
        assert_eq!(team.bob.json(approve).await, json!({ "outcome": "recorded", "by": ["bob"] }));
    }
    team.machine.run(approve).await.fails(4, "the console is nobody");
    team.bob.does("plan unapprove demo --rev 1").await;
    assert_eq!(team.rita.json(approve).await["outcome"], "recorded");
    assert_eq!(team.bob.json(approve).await, json!({ "outcome": "approved", "by": ["rita", "bob"] }));

    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    assert_eq!(team.vic.settled("demo").await["mode"], "plan");
    team.bob.run("plan unapprove demo --rev 1").await.fails(3, "rita and bob approved revision 1");
}

#[tokio::test]
async fn only_a_run_can_write() {
    for rule in [TWO_APPROVALS, NOT_THE_AUTHOR, "[review]\nrequired = true"] {
        let team = Team::with_config(&format!("{rule}\n[permissions]\nmode = 'full'")).await;
        team.alice.run("session new demo --mode build").await.fails(4, "approved plan");
        team.alice.does("session new demo").await;
        team.alice.run("session mode demo build").await.fails(4, "approved plan");
        team.alice.run("shell demo touch mine.txt").await.exits(1);
        assert!(!team.project.has("mine.txt"));
    }
}

#[tokio::test]
async fn the_more_careful_choices_win() {
    let team = Team::with_config(TWO_APPROVALS).await;
    team.alice.submit("demo", GREETING).await;
    team.bob.does("plan approve demo --rev 1 --hold --note 'use French'").await;
    team.rita.does("plan approve demo --rev 1 --autonomy medium --note 'be brief'").await;

    let held = team.vic.settled("demo").await;
    assert_eq!([&held["runs"][0]["status"], &held["runs"][0]["autonomy"]], ["held", "medium"]);
    team.vic.run("session log demo").await.prints("use French").prints("be brief");
}

#[tokio::test]
async fn whoever_steered_a_revision_cannot_be_its_only_signer() {
    let team = Team::with_config(NOT_THE_AUTHOR).await;
    team.model.will([Reply::plan(GREETING), Reply::plan(TALLY)]);
    team.alice.does("ask demo --new --wait greet people").await;
    team.alice.run("plan approve demo --rev 1").await.fails(4, "you are an author");

    team.rita.does("plan context demo --rev 1 count them instead").await;
    team.rita.settled("demo").await;
    assert_eq!(team.rita.json("plan approve demo --rev 2").await["outcome"], "recorded");
    assert_eq!(team.alice.json("plan approve demo --rev 2").await["outcome"], "approved");
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
}

#[tokio::test]
async fn a_deviation_needs_a_second_person() {
    let team = Team::with_config(NOT_THE_AUTHOR).await;
    team.model.will([Reply::write("extra.txt", "more"), Reply::write("hello.txt", "hello")]);
    team.alice.submit("demo", GREETING).await;
    team.rita.does("plan approve demo --rev 1").await;

    for _ in 0..2 {
        team.bob.answer("demo", "plan_deviation", "allow").await.prints("second person");
    }
    assert!(!team.project.has("extra.txt"));
    team.rita.answer("demo", "plan_deviation", "allow").await.succeeds();

    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    assert_eq!(team.project.read("extra.txt"), "more");
}

#[tokio::test]
async fn new_words_for_a_run_need_a_second_person() {
    let team = Team::with_config(NOT_THE_AUTHOR).await;
    team.alice.submit("demo", &commands(&["false"])).await;
    team.rita.does("plan approve demo --rev 1").await;

    team.bob.answer("demo", "step_failure", "modify do it by hand").await.prints("second person");
    team.bob.settled("demo").await;
    assert!(team.model.requests().is_empty());
    team.alice.answer("demo", "step_failure", "modify").await.succeeds();
    team.model.hears("do it by hand").await;
}

#[tokio::test]
async fn a_message_to_a_step_needs_a_second_person() {
    let team = Team::with_config(NOT_THE_AUTHOR).await;
    let mut step = team.model.hold();
    team.alice.submit("demo", GREETING).await;
    team.rita.does("plan approve demo --rev 1").await;
    team.model.hears("Write the greeting").await;

    team.alice.run("ask demo and do a bit more").await.prints("a second person allows question 1");
    step.call("write_file", json!({ "path": "hello.txt", "content": "hello" }));
    step.finish();

    team.vic.settled("demo").await;
    team.vic.run("session log demo").await.prints("Pass alice's words on to the run?");
    assert!(team.model.requests().iter().all(|request| !request.text().contains("a bit more")));
}

#[tokio::test]
async fn a_run_held_before_the_rule_came_in_needs_approving_under_it() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    team.rita.does("plan approve demo --rev 1 --hold").await;

    team.reconfigure("[review]\nauthor_may_approve = false").await;

    team.bob.run("run start demo").await.exits(3);
    assert_eq!(team.rita.json("plan approve demo --rev 1 --hold").await["outcome"], "approved");
    assert_eq!(team.vic.json("run status demo").await["fresh"], true);
}

#[tokio::test]
async fn screens_and_commands_stop_counting_someone_who_may_no_longer_review() {
    let team = Team::with_config(TWO_APPROVALS).await;
    team.alice.submit("demo", TALLY).await;
    team.rita.does("plan approve demo --rev 1 --hold").await;
    let (mut session, mut review) = (team.vic.open("attach demo").await, team.vic.open("review demo").await);
    session.shows("1 of 2 approvals").await;

    team.alice.does("user role rita viewer").await;
    session.shows("0 of 2 approvals").await;
    review.shows("0 of 2 approvals").await;
    assert_eq!(team.bob.json("inbox").await[0]["approvals"], json!([]));
    assert_eq!(team.bob.json("session show demo").await["plan"]["approvals"], json!([]));

    team.alice.does("user role rita reviewer").await;
    team.bob.does("plan approve demo --rev 1").await;
    session.shows("is approved · held").await;
    team.alice.does("user remove rita").await;
    session.shows("1 of 2 approvals (bob)").await;
    assert_eq!(team.alice.json("inbox").await[0]["approvals"], json!(["bob"]));
    assert_eq!(team.bob.json("inbox").await, json!([]));
}

#[tokio::test]
async fn a_held_run_that_nobody_has_opened_since_a_restart_is_recounted() {
    let mut team = Team::without_model().await;
    team.alice.submit("demo", TALLY).await;
    team.bob.does("plan approve demo --rev 1 --hold").await;
    team.restart().await;

    team.alice.does("user remove bob").await;
    eventually("it is back in review", async || team.rita.does("inbox").await.contains("waits for review"))
        .await;
}

#[tokio::test]
async fn half_an_answer_stops_counting_when_its_giver_may_no_longer_give_it() {
    let team = Team::with_config(TWO_APPROVALS).await;
    team.alice.submit("demo", "# Fail\n## Steps\n1. **Try**\n   - Run: `false`\n").await;
    team.rita.does("plan approve demo --rev 1").await;
    team.bob.does("plan approve demo --rev 1").await;
    team.bob.answer("demo", "step_failure", "modify 'do more'").await.succeeds();

    team.alice.does("user role bob viewer").await;
    team.alice.answer("demo", "step_failure", "modify 'do more'").await.succeeds();
    assert_eq!(team.vic.settled("demo").await["questions"][0]["kind"], "step_failure");
    assert!(team.model.requests().is_empty());
}
