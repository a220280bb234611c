use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use countersign_store::change::ChangeKind::{Created, Deleted, Modified};
use tokio::io::AsyncWriteExt;

use super::{Project, git};
use crate::vcs::{Snapshots, describe, update, upload_pack, worktree};

fn times(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let entries =
        ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    entries
        .flatten()
        .map(|entry| (entry.path().into(), entry.metadata().unwrap().modified().unwrap()))
        .collect()
}

/// A project, and the repository that it was cloned from.
fn cloned() -> (Project, Project) {
    let (upstream, project) = (Project::committed(&[("a", "1")]), Project::with(&[]));
    project.git(&format!("clone -q {} .", upstream.folder.display()));
    upstream.write("a", "2");
    upstream.git("commit -qam second");
    (project, upstream)
}

#[test]
fn looking_leaves_the_git_folder_untouched() {
    let project = Project::committed(&[("edited", "1"), ("gone", "1"), ("same", "1")]);
    let untouched = times(&project.path(".git"));
    project.changes(|| {
        [("edited", "2"), ("new/a", "1"), ("same", "1")]
            .into_iter()
            .for_each(|(path, text)| project.write(path, text));
        project.remove("gone");
    });
    let expected = [("edited".into(), Modified), ("gone".into(), Deleted), ("new/a".into(), Created)];
    assert_eq!(project.snapshots.checkout().unwrap().uncommitted, expected.into());
    let brief = describe(&project.folder).unwrap();
    assert!(
        brief.starts_with("Branch: main\n") && brief.ends_with(" first\nUncommitted: edited, gone and new/a"),
        "{brief}"
    );
    assert_eq!(times(&project.path(".git")), untouched);
}

#[test]
fn nothing_in_the_repository_starts_a_program() {
    let (project, _upstream) = cloned();
    let (script, trace) = (project.path(".git/hooks/reference-transaction"), project.home.path().join("ran"));
    for hook in ["reference-transaction", "post-index-change", "post-merge", "post-checkout", "pre-commit"] {
        project.write(&format!(".git/hooks/{hook}"), &format!("#!/bin/sh\ntouch {}\n", trace.display()));
        project.chmod(&format!(".git/hooks/{hook}"), 0o755);
    }
    for key in
        ["core.fsmonitor", "filter.x.clean", "filter.x.smudge", "remote.origin.uploadpack", "gpg.program"]
    {
        project.git(&format!("config {key} {}", script.display()));
    }
    project.git("config commit.gpgSign true");
    update(&project.folder).unwrap();
    project.write(".git/info/attributes", "a filter=x\n");
    project.write("a", "3");
    describe(&project.folder).unwrap();
    project.commit(&project.changes(|| project.write("b", "1"))).unwrap().unwrap();
    worktree::add(&project.folder, &project.home.path().join("tree"), "side").unwrap();
    assert!(!trace.exists());
}

#[test]
fn update_only_fast_forwards_a_clean_workspace() {
    let (project, upstream) = cloned();
    project.write("a", "dirty");
    assert!(update(&project.folder).unwrap_err().is_conflict());
    project.write("a", "1");
    assert_eq!(update(&project.folder).unwrap(), "main took 1 commit from origin/main");
    assert_eq!(update(&project.folder).unwrap(), "main is up to date with origin/main");
    assert_eq!(project.read("a"), "2");

    project.git("commit -q --allow-empty -m ours");
    upstream.git("commit -q --allow-empty -m theirs");
    assert!(update(&project.folder).unwrap_err().is_conflict());
    assert!(update(&upstream.folder).unwrap_err().to_string().contains("main has no upstream"));
}

#[test]
fn a_worktree_commits_to_its_own_branch_whatever_its_git_file_says() {
    let (main, mut side) = (Project::committed(&[("a", "1")]), Project::with(&[]));
    worktree::add(&main.folder, &side.folder, "side").unwrap();
    let git_folder = main.path(".git/worktrees/work");
    assert!(git_folder.join("HEAD").exists() && worktree::is_clean(&side.folder).unwrap());
    side.write(".git", &format!("gitdir: {}\n", main.path(".git").display()));
    side.reopen("");
    let changes = side.changes(|| side.write("a", "2"));
    assert!(!worktree::is_clean(&side.folder).unwrap());
    assert_eq!(side.commit(&changes).unwrap().unwrap().branch, "side");

    worktree::remove(&main.folder, &side.folder).unwrap();
    worktree::remove(&main.folder, &side.folder).unwrap();
    assert!(!side.folder.exists() && !git_folder.exists());
    assert_eq!([main.git("show main:a"), main.git("show side:a")], ["1", "2"]);
    worktree::add(&main.folder, &side.folder, "side").unwrap();
    assert_eq!(side.read("a"), "2");
}

#[test]
fn a_worktree_is_not_clean_while_it_holds_work_that_git_status_leaves_out() {
    let (main, side) = (Project::committed(&[]), Project::with(&[]));
    main.git(&format!("update-index --add --cacheinfo 160000,{},lib", "1".repeat(40)));
    main.git("commit -qm lib");
    worktree::add(&main.folder, &side.folder, "side").unwrap();
    let refusal = || worktree::is_clean(&side.folder).unwrap_err().to_string();

    side.write("lib/a", "1");
    assert!(refusal().contains("in the submodule \"lib\""));
    side.remove("lib/a");
    side.git("switch -q --detach");
    assert!(worktree::is_clean(&side.folder).unwrap());
    side.git("commit -q --allow-empty -m loose");
    assert!(refusal().contains("on no branch"));
}

#[test]
fn a_git_file_counts_only_when_its_repository_agrees() {
    let (other, project) = (Project::committed(&[("a", "1")]), Project::with(&[]));
    project.write(".git", &format!("gitdir: {}\n", other.path(".git").display()));
    assert_eq!(describe(&project.folder), None);
    assert_eq!(project.snapshots.checkout().unwrap().uncommitted, [].into());

    git(&other.folder, "worktree add -q ../own");
    let own = other.home.path().join("own");
    fs::remove_file(own.join("a")).unwrap();
    assert_eq!(
        Snapshots::open(other.home.path().join("s"), own).checkout().unwrap().uncommitted,
        [("a".into(), Deleted)].into()
    );
}

#[test]
fn a_submodule_is_captured_but_not_committed() {
    let (library, project) = (Project::committed(&[("a", "1")]), Project::committed(&[]));
    project.git(&format!("-c protocol.file.allow=always submodule add -q {} lib", library.folder.display()));
    project.git("commit -qm lib");
    let changes =
        project.changes(|| ["lib/a", "lib/b", "own"].into_iter().for_each(|path| project.write(path, "2")));
    assert_eq!(changes.len(), 3);
    assert_eq!(project.commit(&changes).unwrap().unwrap().paths, ["own"]);
    assert!(describe(&project.path("lib")).unwrap().ends_with("Uncommitted: a and b"));
}

#[tokio::test]
async fn only_a_whole_repository_is_offered_for_fetching() {
    let project = Project::committed(&[("sub/a", "1")]);
    assert!(upload_pack(&project.path("sub"), None).is_err());
    for (protocol, expected) in [(None, "refs/heads/main"), (Some("version=2"), "ls-refs")] {
        let mut command = upload_pack(&project.folder, protocol).unwrap();
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        server.stdin.take().unwrap().write_all(b"0000").await.unwrap();
        let output = server.wait_with_output().await.unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(expected));
    }
}
