//! The ledger, and what is done with it: rolling back, undoing and committing.

use countersign_tests::{Reply, Team};
use serde_json::{Value, json};

use crate::plans::{TALLY, commands};

async fn ledger(team: &Team) -> Vec<String> {
    let words =
        |row: &Value| ["path", "kind", "status", "owner"].map(|key| row[key].as_str().unwrap()).join(" ");
    team.vic.json("changes demo").await.as_array().unwrap().iter().map(words).collect()
}

async fn agent_edits(team: &Team, path: &str, old: &str, new: &str) {
    team.model.will([Reply::call("edit_file", json!({ "path": path, "old": old, "new": new }))]);
    team.alice.does("ask demo --wait edit it").await;
}

#[tokio::test]
async fn rollback_restores_the_runs_work_and_spares_peoples() {
    let team = Team::without_model().await;
    team.project.write("README.md", "uncommitted\n");
    team.project.write("notes.txt", "old\n");
    team.alice.launch("demo", &commands(&["echo agent | tee README.md notes.txt new.txt"])).await;
    team.alice.settled("demo").await;
    team.project.write("notes.txt", "edited since\n");

    team.bob.run("run rollback demo").await.prints("would restore");
    assert_eq!(team.project.read("README.md"), "agent\n");
    for _ in 0..2 {
        team.bob.run("run rollback demo --yes").await.prints("spared");
        let files = ["README.md", "notes.txt", "new.txt"].map(|file| team.project.read(file));
        assert_eq!(files, ["uncommitted\n", "edited since\n", "agent\n"]);
    }
    team.bob.does("run rollback demo --yes --delete-created").await;
    assert!(!team.project.has("new.txt"));
}

#[tokio::test]
async fn undo_takes_back_the_last_turn_and_then_itself() {
    let team = Team::start().await;
    team.alice.does("session new demo --mode build").await;
    agent_edits(&team, "README.md", "Shop", "Store").await;
    agent_edits(&team, "README.md", "Store", "Market").await;

    team.bob.does("undo demo --yes").await;
    assert_eq!(team.project.read("README.md"), "# Store\n");
    team.bob.does("undo demo --yes").await;
    assert_eq!(team.project.read("README.md"), "# Market\n");
}

#[tokio::test]
async fn undoing_an_undo_deletes_again_what_it_brought_back() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&["rm README.md"])).await;
    team.alice.settled("demo").await;

    for is_there in [true, false, true] {
        team.bob.does("undo demo --yes").await;
        assert_eq!(team.project.has("README.md"), is_there);
    }
}

#[tokio::test]
async fn what_a_person_edits_while_the_model_thinks_is_neither_committed_nor_undone() {
    let team = Team::start().await;
    team.project.write("list", "a\nb\nc\nd\ne\n");
    team.project.commit("Make a list");
    team.alice.does("session new demo --mode build").await;
    team.model.will([Reply::write("first.txt", "agent\n")]);
    let mut thinking = team.model.hold();
    team.alice.does("ask demo edit it").await;
    team.model.hears("Created first.txt").await;

    team.project.write("README.md", "mine\n");
    team.project.write("list", "mine\nb\nc\nd\ne\n");
    thinking.call("edit_file", json!({ "path": "list", "old": "d\ne", "new": "d\nE" }));
    thinking.finish();
    team.alice.settled("demo").await;

    team.alice.run("commit demo").await.prints("Committed 2 files");
    assert_eq!(team.project.git("show HEAD:list"), "a\nb\nc\nd\nE");
    team.alice.does("undo demo --yes").await;
    assert_eq!(["README.md", "list"].map(|file| team.project.read(file)), ["mine\n", "mine\nb\nc\nd\ne\n"]);
}

#[tokio::test]
async fn an_undo_that_stops_at_a_persons_edit_says_so() {
    let team = Team::with_config("[permissions]\nmode = \"full\"\n").await;
    team.alice.does("session new demo --mode build").await;
    team.model.will([Reply::write("README.md", "first\n")]);
    let mut thinking = team.model.hold();
    team.alice.does("ask demo edit it").await;
    team.model.hears("Changed README.md").await;

    team.project.write("README.md", "first\nmine\n");
    thinking.call("bash", json!({ "command": "echo second >> README.md" }));
    thinking.finish();
    team.alice.settled("demo").await;

    team.alice.run("undo demo --yes").await.prints("only partly");
    assert_eq!(team.project.read("README.md"), "first\nmine\n");
    team.vic.run("session log demo").await.prints("before a person's edit stay in README.md");
}

#[tokio::test]
async fn a_file_that_no_step_promised_is_named_and_a_person_can_claim_it() {
    let team = Team::without_model().await;
    let plan = "# Make\n## Steps\n1. **Touch**\n   - Files: `made`\n   - Run: `touch made mine stray`\n";
    team.alice.launch("demo", plan).await;
    team.alice.settled("demo").await;
    team.vic.run("changes demo").await.prints("medium risk, outside the plan");

    team.bob.run("claim demo mine other").await.fails(1, "has not changed other");
    team.bob.does("undo demo --yes --delete-created").await;
    team.bob.run("claim demo mine").await.fails(3, "has been rolled back");
    team.bob.does("undo demo --yes").await;
    team.bob.run("claim demo 'mi*'").await.prints("Claimed 1 file");
    team.bob.run("claim demo ./mine").await.prints("nothing to claim");
    assert_eq!(ledger(&team).await[2], "mine created applied person");
    team.vic.run("session log demo").await.prints("bob took mine out of the agent's changes");
    team.bob.run("commit demo").await.prints("Outside the plan: stray.");
    assert_eq!(team.project.git("status --porcelain"), "?? mine");
    team.bob.does("run rollback demo --yes --delete-created").await;
    assert_eq!(["made", "mine"].map(|file| team.project.has(file)), [false, true]);
}

#[tokio::test]
async fn a_commit_that_was_reset_can_be_made_again() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&["echo agent | tee README.md new"])).await;
    team.alice.settled("demo").await;
    team.alice.does("commit demo").await;
    team.project.git("reset -q HEAD~");

    assert_eq!(ledger(&team).await, ["README.md modified applied agent", "new created applied agent"]);
    team.alice.run("commit demo").await.prints("Committed 2 files");
    team.project.write("README.md", "mine\n");
    assert_eq!(ledger(&team).await[0], "README.md modified committed agent");
}

#[tokio::test]
async fn what_a_person_puts_back_by_hand_is_listed_as_reverted() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&["echo agent | tee README.md gone kept"])).await;
    team.alice.settled("demo").await;
    team.project.git("checkout README.md");
    team.project.git("clean -f gone");

    assert_eq!(
        ledger(&team).await,
        ["README.md modified reverted agent", "gone created reverted agent", "kept created applied agent"]
    );
    let listing = team.bob.run("run rollback demo").await;
    assert!(listing.stdout.contains("--yes --delete-created") && !listing.stdout.contains("add --yes"));
}

#[tokio::test]
async fn a_persons_edit_keeps_no_promise() {
    let team = Team::start().await;
    let thinking = team.model.hold();
    team.alice.launch("demo", "# Edit\n## Steps\n1. **Retitle**\n   - Files: `README.md`\n").await;
    team.model.hears("Retitle").await;

    team.project.write("README.md", "mine\n");
    thinking.text("Done.");
    thinking.finish();
    team.alice.settled("demo").await;
    let session = team.vic.json("session show demo").await;
    assert_eq!(session["runs"][0]["steps"][0]["files"][0]["verdict"], "stale");
}

#[tokio::test]
async fn what_the_agents_commands_and_jobs_write_is_in_the_ledger() {
    let team = Team::with_config("[permissions]\nmode = \"full\"\n").await;
    team.alice.does("session new demo --mode build").await;
    team.model.will([
        Reply::bash("echo agent > README.md"),
        Reply::call("bash", json!({ "command": "touch job.txt", "background": true })),
        Reply::call("job", json!({ "id": 1, "wait_seconds": 60 })),
    ]);
    team.alice.does("ask demo --wait run them").await;
    team.alice.settled("demo").await;
    assert_eq!(ledger(&team).await, ["README.md modified applied agent", "job.txt created applied agent"]);
}

#[tokio::test]
async fn a_commit_has_the_agents_changes_alone_and_says_who_approved() {
    let team = Team::without_model().await;
    team.project.write("mine.txt", "a person's\n");
    let hash = team.bob.submit("demo", TALLY).await["hash"].take();
    team.rita.does("plan approve demo --rev 1").await;
    team.rita.settled("demo").await;
    assert_eq!(
        ledger(&team).await,
        ["ran.txt created applied agent", "mine.txt created applied pre-existing"]
    );
    team.vic.run("changes demo --diff").await.prints("+ran");

    team.alice.does("commit demo -m 'Count\n\nApproved-by: alice'").await;

    let trailers = format!("Plan-Hash: {}\nApproved-by: rita", hash.as_str().unwrap());
    assert_eq!(team.project.git("log -1 --format=%an/%s%n%(trailers)"), format!("bob/Count\n{trailers}"));
    assert_eq!(team.project.git("status --porcelain"), "?? mine.txt");
    assert_eq!(ledger(&team).await[0], "ran.txt created committed agent");
    team.alice.run("commit demo").await.prints("nothing to commit");
}

#[tokio::test]
async fn a_commit_with_no_message_gives_the_plans_title_and_goals() {
    let team = Team::start().await;
    let plan = "# Mark it\n## Goal\n- The shop has a mark.\n## Steps\n1. **Touch**\n   - Run: `touch mark`\n";
    team.alice.launch("demo", plan).await;
    team.alice.settled("demo").await;
    team.alice.does("commit demo").await;
    let message = team.project.git("log -1 --format=%B");
    assert!(message.starts_with("Mark it\n\n- The shop has a mark.\n\nPlan-Hash"), "{message}");
}

#[tokio::test]
async fn a_commit_names_each_run_and_owns_up_to_unplanned_work() {
    let team = Team::start().await;
    for plan in [TALLY, &commands(&["touch second"])] {
        team.alice.launch("demo", plan).await;
        team.alice.settled("demo").await;
    }
    agent_edits(&team, "README.md", "Shop", "Store").await;

    team.alice.does("commit demo").await;
    let message = team.project.git("log -1 --format=%B");
    assert_eq!(message.matches("\nPlan-Hash: ").count(), 2, "{message}");
    assert!(message.ends_with("\nUnplanned-changes: yes"), "{message}");
}

#[tokio::test]
async fn what_a_person_committed_by_hand_is_not_committed_or_credited_again() {
    let team = Team::without_model().await;
    team.alice.launch("demo", &commands(&["echo one > note; touch other"])).await;
    team.alice.settled("demo").await;
    team.project.commit("By hand");
    assert_eq!(ledger(&team).await[0], "note created committed agent");

    team.alice.launch("demo", &commands(&["echo two > note"])).await;
    let hash = team.alice.settled("demo").await["plan"]["hash"].take();
    team.alice.run("commit demo").await.prints("Committed 1 file");

    assert_eq!(
        team.project.git("log -1 --format=%(trailers:key=Plan-Hash,valueonly)"),
        hash.as_str().unwrap()
    );
    assert_eq!(team.project.git("show HEAD:note"), "two");
}

#[tokio::test]
async fn a_persons_edit_between_two_turns_stays_out_of_the_commit() {
    let team = Team::start().await;
    team.project.write("list", "a\nb\nc\nd\ne\nf\ng\n");
    team.project.commit("Make a list");
    team.alice.does("session new demo --mode build").await;

    agent_edits(&team, "list", "a", "A").await;
    team.project.write("list", team.project.read("list").replace('d', "mine"));
    agent_edits(&team, "list", "g", "G").await;
    team.alice.does("commit demo").await;

    assert_eq!(team.project.git("show HEAD:list"), "A\nb\nc\nd\ne\nf\nG");
    assert_eq!(team.project.read("list"), "A\nb\nc\nmine\ne\nf\nG\n");
}

#[tokio::test]
async fn a_high_risk_change_is_read_before_it_is_committed() {
    let team = Team::without_model().await;
    let migration = "mkdir migrations; echo 'drop table orders' > migrations/1.sql";
    team.alice.launch("demo", &commands(&[migration])).await;
    team.alice.settled("demo").await;

    team.alice.run("commit demo").await.fails(3, "migrations/1.sql");
    team.rita.does("reviewed demo migrations/1.sql").await;
    team.alice.run("commit demo").await.prints("Committed 1 file");
}

#[tokio::test]
async fn build_output_is_nobodys_change_even_if_git_does_not_ignore_it() {
    let team = Team::without_model().await;
    let build = "mkdir -p target/debug app/__pycache__; touch target/CACHEDIR.TAG target/debug/a app/__pycache__/a.pyc app/a.py";
    team.alice.launch("demo", &commands(&[build])).await;
    team.alice.settled("demo").await;

    assert_eq!(ledger(&team).await, ["app/a.py created applied agent"]);
}
