//! A run's course: its waves, its promises, holding it and stopping it.

use countersign_tests::{Reply, Team};
use serde_json::json;

use crate::plans::{GREETING, LINGER, TALLY, commands, has_died, lingers};

/// The first two steps each wait for the other, so they end only if they run together.
const WAVES: &str = "\
# Meet in the middle

## Steps
1. **Left**
   - Run: `echo left > left; until [ -s right ]; do sleep 0.05; done`
2. **Right** *(after nothing)*
   - Run: `echo right > right; until [ -s left ]; do sleep 0.05; done`
3. **Join** *(after 1, 2)*
   - Run: `cat left right > both; rm README.md`
   - Files: `both`, `README.md`

## Verification
- Both are there: `grep right both`
";

#[tokio::test]
async fn steps_that_are_ready_run_together() {
    let team = Team::without_model().await;
    team.alice.launch("demo", WAVES).await;

    assert_eq!(team.vic.outcome("demo").await, "completed: complete complete complete");
    assert_eq!(team.project.read("both"), "left\nright\n");
    let verdicts =
        json!([{ "path": "both", "verdict": "created" }, { "path": "README.md", "verdict": "deleted" }]);
    assert_eq!(team.vic.json("run status demo").await["steps"][2]["files"], verdicts);

    team.bob.run("run validate demo").await.prints("passed");
    team.project.write("both", "left\n");
    team.bob.run("run validate demo").await.fails(1, "`grep right both` failed");
}

#[tokio::test]
async fn a_step_that_breaks_its_promises_fails() {
    let team = Team::start().await;
    team.alice.launch("demo", &GREETING.replace("`hello.txt`", "`hello.txt`, `README.md`")).await;

    let waiting = team.vic.settled("demo").await;
    let verdicts =
        json!([{ "path": "hello.txt", "verdict": "missing" }, { "path": "README.md", "verdict": "stale" }]);
    assert_eq!(waiting["runs"][0]["steps"][0]["files"], verdicts);
    assert_eq!(waiting["questions"][0]["kind"], "step_failure");
}

#[tokio::test]
async fn a_write_outside_the_promises_asks() {
    let team = Team::start().await;
    team.model.will([Reply::write("extra.txt", "more"), Reply::write("hello.txt", "hello")]);
    team.alice.launch("demo", GREETING).await;

    team.rita.answer("demo", "plan_deviation", "deny keep to the plan").await.succeeds();

    team.model.hears("rita denied it: keep to the plan").await;
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    assert!(!team.project.has("extra.txt"));
}

#[tokio::test]
async fn a_fresh_run_hears_the_plan_and_the_note_but_not_the_conversation() {
    let team = Team::start().await;
    team.model.will([Reply::plan("# Tidy up\n\nSweep the floor.")]);
    team.alice.does("ask demo --new --wait what a mess").await;
    team.rita.does("plan approve demo --rev 1 --fresh --note 'mind the cat'").await;

    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    let heard = team.model.hears("mind the cat").await.text();
    assert!(heard.contains("Sweep the floor.") && !heard.contains("what a mess"), "{heard}");
}

#[tokio::test]
async fn a_held_run_waits_for_its_start_and_holds_no_folder() {
    let team = Team::without_model().await;
    team.alice.submit("demo", TALLY).await;
    team.rita.does("plan approve demo --rev 1 --hold").await;
    assert_eq!(team.vic.settled("demo").await["state"], "waiting");
    assert_eq!(team.bob.json("inbox").await[0]["session"], "demo");

    team.bob.launch("other", &commands(&["echo other > ran.txt"])).await;
    assert_eq!(team.vic.outcome("other").await, "completed: complete");

    team.rita.run("run start demo").await.prints("ran.txt changed after the plan was drafted");
    team.rita.answer("demo", "permission", "allow").await.succeeds();
    team.rita.does("run start demo").await;
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    team.bob.does("run start demo").await;
    assert_eq!(team.project.read("ran.txt"), "other\nran\n");
}

#[tokio::test]
async fn a_new_revision_stops_a_held_run() {
    let team = Team::without_model().await;
    team.alice.submit("demo", TALLY).await;
    team.bob.does("plan approve demo --rev 1 --hold").await;
    team.rita.run("run start demo").await.fails(4, "member");

    team.alice.submit("demo", GREETING).await;
    assert_eq!(team.vic.outcome("demo").await, "stopped: canceled");
    team.bob.run("run start demo").await.fails(3, "stopped");
}

#[tokio::test]
async fn without_a_model_agent_steps_are_held() {
    let team = Team::without_model().await;
    team.alice.run("ask demo --new hello").await.fails(1, "[model]");
    team.alice.launch("demo", GREETING).await;
    assert_eq!(team.vic.settled("demo").await["runs"][0]["status"], "held");
    team.alice.run("run start demo").await.fails(1, "[model]");
}

#[tokio::test]
async fn a_run_under_way_refuses_what_would_disturb_it() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&[LINGER, "touch later"])).await;
    lingers(&team).await;

    team.alice.pipe("plan submit demo", TALLY).await.fails(3, "stop it first");
    for disturbance in
        ["commit demo", "run rollback demo --yes", "session delete demo --yes", "workspace update shop"]
    {
        team.alice.run(disturbance).await.exits(3);
    }
    team.vic.run("session wait demo --timeout 0.01").await.fails(1, "still working");

    team.rita.does("session stop demo").await;
    has_died(&team).await;
    assert_eq!(team.vic.outcome("demo").await, "stopped: canceled canceled");
}

#[tokio::test]
async fn a_first_stop_lets_the_step_under_way_finish() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&[LINGER, "touch later"])).await;
    lingers(&team).await;

    team.rita.does("run stop demo").await;
    team.project.write("go", "");

    assert_eq!(team.vic.outcome("demo").await, "stopped: complete canceled");
    has_died(&team).await;
}

#[tokio::test]
async fn plan_mode_interrupts_a_run() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&[LINGER])).await;
    lingers(&team).await;

    team.bob.does("session mode demo plan").await;
    has_died(&team).await;

    team.project.write("go", "");
    team.bob.answer("demo", "interrupted", "retry").await.succeeds();
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
}

#[tokio::test]
async fn a_model_that_saw_none_of_the_work_reviews_it() {
    let team = Team::start().await;
    team.model.will([Reply::plan(TALLY), Reply::text("It counts correctly.")]);
    team.alice.does("ask demo --new --wait a secret motive").await;
    team.rita.does("plan approve demo --rev 1").await;
    team.rita.settled("demo").await;

    team.rita.run("run review demo").await.prints("It counts correctly.");
    assert!(!team.model.hears("+ran").await.text().contains("a secret motive"));
}

#[tokio::test]
async fn the_agent_cannot_replace_the_plan_that_it_is_running() {
    let team = Team::start().await;
    team.model.will([Reply::plan(TALLY), Reply::write("hello.txt", "hello")]);
    team.alice.launch("demo", GREETING).await;

    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    assert_eq!(team.vic.settled("demo").await["plan"]["revision"], 1);
}

#[tokio::test]
async fn a_run_is_reviewed_against_its_own_plan_after_a_newer_one() {
    let team = Team::start().await;
    team.alice.launch("demo", TALLY).await;
    team.alice.settled("demo").await;
    team.alice.pipe("plan submit demo", GREETING).await.succeeds();

    team.rita.does("run review demo").await;
    let heard = team.model.hears("+ran").await.text();
    assert!(heard.contains("Keep a tally") && !heard.contains("Greet people"), "{heard}");
}

#[tokio::test]
async fn a_placeholder_that_nothing_filled_fails_no_step() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &TALLY.replace("Files: `ran.txt`", "Files: `<name>.txt`, `db/<n>.sql`")).await;

    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    let verdicts = &team.vic.json("run status demo").await["steps"][0]["files"];
    assert_eq!(verdicts, &json!([{ "path": "<name>.txt", "verdict": "created" }]));
}

#[tokio::test]
async fn an_approvers_note_can_come_on_standard_input() {
    let team = Team::start().await;
    team.alice.submit("demo", GREETING).await;

    team.rita.pipe("plan approve demo --rev 1 --note -", "mind the cat").await.succeeds();
    team.model.hears("mind the cat").await;
}

#[tokio::test]
async fn a_workspace_inside_an_older_sessions_folder_shares_its_one_writer() {
    let mut team = Team::without_model().await;
    team.project.write("inner/file", "");
    team.alice.submit("old", &commands(&[LINGER])).await;
    team.restart_with("--workspace inner").await;
    team.alice.submit("new", TALLY).await;
    team.rita.does("plan approve old --rev 1").await;
    lingers(&team).await;

    team.rita.run("plan approve new --rev 1").await.prints("queued behind old");
}

#[tokio::test]
async fn an_approval_says_whether_its_run_is_queued() {
    let team = Team::without_model().await;
    team.alice.submit("first", &commands(&[LINGER])).await;
    team.alice.submit("second", TALLY).await;
    team.rita.run("plan approve first --rev 1").await.prints("has started");
    lingers(&team).await;
    team.rita.run("plan approve second --rev 1").await.prints("queued behind first");

    team.project.write("go", "");
    assert_eq!(team.vic.outcome("second").await, "completed: complete");
}
