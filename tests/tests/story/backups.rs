//! Backing the data folder up, restoring it, and pruning it.

use std::os::unix::fs::PermissionsExt;

use countersign_tests::{Team, eventually};

use crate::plans::TALLY;

async fn run_in_a_worktree(team: &Team) {
    team.bob.does("session new demo --worktree").await;
    team.bob.submit("demo", TALLY).await;
    team.rita.does("plan approve demo --rev 1").await;
    assert_eq!(team.bob.settled("demo").await["runs"][0]["status"], "completed");
}

/// Backs up, loses the data folder, and restores to another.
async fn move_house(team: &mut Team) {
    team.machine.run("backup ../saved").await.prints("1 session");
    team.server.crash();
    std::fs::remove_dir_all(&team.machine.data.path).unwrap();
    team.machine.run("--data ../moved restore ../saved").await.succeeds();
    team.restart_with("--data ../moved").await;
}

#[tokio::test]
async fn a_restored_session_can_roll_back_its_worktree_and_be_deleted() {
    let mut team = Team::start().await;
    run_in_a_worktree(&team).await;
    let host_key = team.machine.data.read("host_key");
    move_house(&mut team).await;

    assert_eq!(team.machine.root.read("moved/host_key"), host_key);
    assert_eq!(team.machine.root.path.join("saved").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    team.alice.does("prune").await;
    team.bob.run("changes demo --diff").await.prints("+ran");
    team.bob.does("run rollback demo --yes --delete-created").await;
    team.alice.does("audit verify").await;
    team.alice.does("session delete demo --yes").await;
    assert_eq!(team.project.git("worktree list").lines().count(), 1);
}

#[tokio::test]
async fn a_restored_worktree_joins_a_repository_that_never_knew_it() {
    let mut team = Team::start().await;
    run_in_a_worktree(&team).await;
    std::fs::remove_dir_all(team.project.path.join(".git/worktrees")).unwrap();
    team.project.git("branch -D countersign/demo");
    move_house(&mut team).await;

    team.bob.does("commit demo").await;
    assert_eq!(team.project.git("show countersign/demo:ran.txt"), "ran");
}

#[tokio::test]
async fn a_bad_backup_or_restore_changes_nothing() {
    let team = Team::start().await;
    let (machine, root) = (&team.machine, &team.machine.root);
    team.bob.submit("demo", TALLY).await;
    team.alice.run("backup /tmp/anywhere").await.fails(4, "server's machine");
    machine.run("backup saved").await.fails(1, "cannot go in a workspace");
    root.write("notes", "mine");
    machine.run("backup ../notes").await.fails(1, "is not a backup");
    assert!(!team.alice.does("audit log").await.contains("backup"));
    machine.run("backup ../saved").await.succeeds();
    team.bob.does("plan skip demo --rev 1").await;
    team.alice.run("audit log").await.prints("saved a backup");
    team.alice.does("audit verify").await;

    let saved = std::fs::read(root.path.join("saved")).unwrap();
    root.write("cut", &saved[..saved.len() - 2048]);
    machine.run("--data ../new restore ../cut").await.fails(1, "cut short");
    machine.run("--data ../new restore ../notes").await.fails(1, "is not a file that");
    machine.run("restore ../saved").await.fails(1, "is not empty");
    assert!(!root.has("new") && root.read("notes") == "mine");
}

#[tokio::test]
async fn pruning_removes_what_a_deleted_session_left() {
    let team = Team::start().await;
    run_in_a_worktree(&team).await;
    team.bob.does("commit demo").await;
    team.alice.does("session delete demo --yes").await;
    eventually("its snapshots are gone", async || {
        team.alice.does("prune").await;
        team.machine.data.path.join("snapshots").read_dir().unwrap().count() == 0
    })
    .await;
}
