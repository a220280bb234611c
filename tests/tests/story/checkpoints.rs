//! Where a run waits for a person, and what each answer does.

use countersign_tests::{Reply, Team};

use crate::plans::{GREETING, TALLY, commands};

/// A run that has edited `README.md` in its second step, which then failed for want of the file `fixed`.
async fn failed_step() -> Team {
    let team = Team::start().await;
    let plan = commands(&["touch first", "echo half > README.md; test -e fixed", "touch third"]);
    team.alice.launch("demo", &plan).await;
    assert_eq!(team.vic.outcome("demo").await, "waiting: complete failed blocked");
    team
}

async fn paused(plan: &str) -> Team {
    let team = Team::start().await;
    team.alice.submit("demo", plan).await;
    team.rita.does("plan approve demo --rev 1 --autonomy medium").await;
    team
}

#[tokio::test]
async fn a_failed_step_is_retried() {
    let team = failed_step().await;
    team.project.write("fixed", "");
    team.rita.answer("demo", "step_failure", "retry").await.succeeds();
    assert_eq!(team.vic.outcome("demo").await, "completed: complete complete complete");
}

#[tokio::test]
async fn the_first_answer_wins() {
    let team = failed_step().await;
    team.rita.run("answer demo 1 allow").await.fails(1, "takes one of");
    team.rita.run("answer demo 2 skip").await.fails(1, "no question 2");

    team.rita.does("answer demo 1 skip").await;
    team.bob.does("answer demo 1 skip").await;
    team.bob.run("answer demo 1 retry").await.fails(3, "rita answered question 1 first: skip");
    assert_eq!(team.vic.outcome("demo").await, "completed: complete skipped complete");
}

#[tokio::test]
async fn a_member_has_the_agent_do_a_failed_step_another_way() {
    let team = failed_step().await;
    team.rita.answer("demo", "step_failure", "modify do it by hand").await.fails(4, "member");
    team.bob.answer("demo", "step_failure", "modify do it by hand").await.succeeds();

    team.model.hears("do it by hand").await;
    assert!(team.vic.outcome("demo").await.starts_with("completed"));
    assert!(team.project.has("third"));
}

#[tokio::test]
async fn a_member_rolls_back_the_failed_wave() {
    let team = failed_step().await;
    team.rita.answer("demo", "step_failure", "rollback").await.fails(4, "member");
    team.bob.answer("demo", "step_failure", "rollback").await.succeeds();

    assert_eq!(team.vic.outcome("demo").await, "stopped: complete failed canceled");
    assert_eq!(team.project.read("README.md"), "# Shop\n");
    assert!(team.project.has("first"));
}

#[tokio::test]
async fn stopping_keeps_what_was_done() {
    let team = failed_step().await;
    team.rita.answer("demo", "step_failure", "stop").await.succeeds();
    assert_eq!(team.vic.outcome("demo").await, "stopped: complete failed canceled");
    assert_eq!(team.project.read("README.md"), "half\n");
}

#[tokio::test]
async fn revising_ends_the_run_and_opens_a_new_review() {
    let team = failed_step().await;
    team.model.when("think again", Reply::plan(TALLY));
    team.rita.answer("demo", "step_failure", "revise_plan think again").await.succeeds();

    let session = team.vic.settled("demo").await;
    assert_eq!(session["plan"]["revision"], 2);
    let states = [&session["mode"], &session["plan"]["status"], &session["runs"][0]["status"]];
    assert_eq!(states, ["plan", "pending", "stopped"]);
}

#[tokio::test]
async fn medium_autonomy_pauses_before_each_phase() {
    let team = paused(&commands(&["touch one", "touch two", "touch three"])).await;
    for action in ["continue", "skip", "stop"] {
        team.rita.answer("demo", "phase_start", action).await.succeeds();
    }
    assert_eq!(team.vic.outcome("demo").await, "stopped: complete skipped canceled");
    assert_eq!(["one", "two", "three"].map(|file| team.project.has(file)), [true, false, false]);
}

#[tokio::test]
async fn words_at_a_pause_reach_the_next_step() {
    let team = paused(GREETING).await;
    team.model.when("in French", Reply::write("hello.txt", "bonjour"));
    team.bob.answer("demo", "phase_start", "modify in French").await.succeeds();
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
}

#[tokio::test]
async fn verification_runs_last_and_is_retried_without_the_steps() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &format!("{TALLY}\n## Verification\n- It works: `cat ran.txt fixed`")).await;
    assert_eq!(team.vic.outcome("demo").await, "waiting: complete");

    team.project.write("fixed", "");
    team.rita.answer("demo", "validation_failure", "retry").await.succeeds();
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
    assert_eq!(team.project.read("ran.txt"), "ran\n");
}

#[tokio::test]
async fn a_rollback_is_listed_at_a_checkpoint_but_not_made() {
    let team = failed_step().await;

    for command in ["run rollback demo", "undo demo"] {
        team.bob.run(command).await.prints("would restore  README.md");
        team.bob.run(&format!("{command} --yes")).await.fails(3, "let it finish");
    }
    assert_eq!(team.project.read("README.md"), "half\n");
}
