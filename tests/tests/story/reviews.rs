//! Deciding a plan.

use countersign_tests::{Reply, Team};

use crate::PLAN;

#[tokio::test]
async fn two_approvals_at_once_start_one_run() {
    let team = Team::start().await;
    team.model.will([Reply::plan(PLAN)]);
    team.alice.run("ask demo --new --wait keep a tally").await.prints("Keep a tally");

    let approve = "plan approve demo --rev 1";
    let (first, second) = tokio::join!(team.bob.json(approve), team.rita.json(approve));

    let mut outcomes = [first["outcome"].as_str(), second["outcome"].as_str()];
    outcomes.sort();
    assert_eq!(outcomes, [Some("already_approved"), Some("approved")]);
    assert_eq!(first["by"], second["by"]);
    assert_eq!(team.vic.settled("demo").await["runs"][0]["status"], "completed");
    assert_eq!(team.project.read("ran.txt"), "ran\n");
}
