//! Folders: one writer in each, worktrees, and getting code in and out.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use countersign_tests::{Folder, Machine, Team};

use crate::plans::{LINGER, TALLY, commands, lingers};

#[tokio::test]
async fn a_second_writer_waits_its_turn_unless_it_has_a_worktree() {
    let team = Team::without_model().await;
    team.alice.launch("first", &commands(&[LINGER])).await;
    lingers(&team).await;

    team.bob.launch("second", TALLY).await;
    team.bob.begin("session log second --follow", "").await.prints("Queued behind first").await;
    team.bob.run("session wait second --timeout 0").await.fails(1, "Queued behind first");
    team.bob.does("session new apart --worktree").await;
    team.bob.launch("apart", TALLY).await;
    assert_eq!(team.vic.outcome("apart").await, "completed: complete");
    assert!(!team.project.has("ran.txt"));

    team.project.write("go", "");
    assert_eq!(team.vic.outcome("second").await, "completed: complete");
    assert_eq!(team.vic.json("run status second").await["steps"][0]["files"][0]["verdict"], "created");
}

#[tokio::test]
async fn a_worktree_is_deleted_only_once_its_work_is_on_its_branch() {
    let team = Team::without_model().await;
    let folder = team.bob.json("session new demo --worktree").await["folder"].take();
    let worktree = Folder { path: folder.as_str().unwrap().into() };
    team.bob.launch("demo", TALLY).await;
    team.bob.settled("demo").await;

    team.alice.run("session delete demo --yes").await.fails(3, "uncommitted");
    team.bob.does("commit demo").await;
    team.alice.does("session delete demo --yes").await;

    assert!(!worktree.has("ran.txt") && !team.project.has("ran.txt"));
    assert_eq!(team.project.git("show countersign/demo:ran.txt"), "ran");
}

#[tokio::test]
async fn sessions_keep_their_folder_when_the_server_starts_in_another() {
    let mut team = Team::without_model().await;
    team.alice.submit("old", TALLY).await;
    let blog = team.machine.root.join("blog").with_repository();
    team.restart_with("--workspace ../blog").await;

    assert_eq!(team.alice.json("session new new").await["workspace"], "blog");
    team.alice.run("session new lost --workspace nowhere").await.fails(1, "workspace list");
    team.rita.does("plan approve old --rev 1").await;
    team.rita.settled("old").await;
    assert!(team.project.has("ran.txt") && !blog.has("ran.txt"));
}

#[tokio::test]
async fn update_fast_forwards_a_clean_workspace() {
    let team = Team::without_model().await;
    team.bob.run("workspace update shop").await.fails(1, "no upstream");
    team.machine.root.git("clone --quiet shop upstream");
    team.project.git("remote add --fetch origin ../upstream");
    team.project.git("branch --set-upstream-to origin/main");
    let upstream = team.machine.root.join("upstream");
    upstream.write("news.txt", "news");
    upstream.commit("Add news");

    team.project.write("README.md", "dirty");
    team.bob.run("workspace update shop").await.fails(3, "README.md");
    team.project.git("checkout README.md");
    team.bob.run("workspace update shop").await.prints("1 commit");
    assert_eq!(team.project.read("news.txt"), "news");
}

#[tokio::test]
async fn git_clones_and_fetches_but_cannot_push() {
    let team = Team::without_model().await;
    team.alice.run("git-receive-pack /shop").await.fails(4, "only be cloned");
    team.vic.run("git-upload-pack /shop").await.exits(4);
    team.rita.run("git-upload-pack /../home").await.fails(1, "no workspace");
    if Command::new("ssh").arg("-V").output().is_err() {
        return eprintln!("skipped the clone: git needs the ssh program for it");
    }
    let root = &team.machine.root;
    let key = root.path.join("key");
    root.write("key", team.rita.private_key());
    set_permissions(&key, Permissions::from_mode(0o600)).unwrap();
    let trusting = "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o IdentitiesOnly=yes";
    let ssh = format!("core.sshCommand=ssh -F none {trusting} -i '{}'", key.display());

    root.git(&format!("clone --config \"{ssh}\" ssh://{}/shop clone", team.server.address));
    team.project.write("news.txt", "news");
    team.project.commit("Add news");
    root.join("clone").git("pull");

    assert_eq!(root.read("clone/news.txt"), "news");
}

#[tokio::test]
async fn a_reviewer_reads_files_under_the_agents_own_rules() {
    let team = Team::without_model().await;
    team.machine.root.write("outside.txt", "private");
    team.project.write(".env", "TOKEN=private");
    symlink("../outside.txt", team.project.path.join("link")).unwrap();
    team.alice.does("session new demo").await;

    assert_eq!(team.rita.does("file show demo README.md").await, "# Shop\n");
    for path in ["../outside.txt", "link", ".env", "missing.txt"] {
        assert_eq!(team.rita.run(&format!("file show demo {path}")).await.exits(1), "");
    }
}

#[tokio::test]
async fn a_limited_workspace_stays_closed_once_it_is_no_longer_listed() {
    let machine = Machine::default();
    let vault = machine.root.join("vault").with_repository();
    let config = format!("[workspaces.vault]\npath = \"{}\"\npeople = [\"alice\"]", vault.path.display());
    let mut team = Team::on(machine, &config).await;
    team.alice.does("session new secret --workspace vault").await;
    team.alice.run("plan request secret bob").await.fails(1, "not among the people of vault");

    team.reconfigure("").await;
    team.bob.run("session show secret").await.fails(1, "there is no session");
    team.restart().await;
    team.bob.run("session show secret").await.fails(1, "there is no session");
    team.machine.run("session show secret").await.succeeds();
}

#[tokio::test]
async fn any_session_name_gets_a_branch_that_git_takes() {
    let team = Team::without_model().await;
    for (name, branch) in [("v1.2", "v1.2"), ("cargo.lock", "cargo-lock"), ("a..b", "a--b"), ("end.", "end-")]
    {
        let session = team.bob.json(&format!("session new {name} --worktree")).await;
        assert_eq!(session["branch"], format!("countersign/{branch}"));
    }
}

#[tokio::test]
async fn a_new_worktree_never_takes_over_an_earlier_sessions_branch() {
    let team = Team::without_model().await;
    team.bob.does("session new demo --worktree").await;
    team.bob.does("session rename demo old").await;
    assert_eq!(team.bob.json("session new demo --worktree").await["branch"], "countersign/demo-2");
}
