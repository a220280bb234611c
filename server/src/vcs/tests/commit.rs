use countersign_store::change::FileChange;

use super::{ODD_NAMES, Project};
use crate::vcs::{Commit, Identity, Result};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n";

impl Project {
    pub(super) fn commit(&self, changes: &[FileChange]) -> Result<Option<Commit>> {
        let author = Identity { name: "alice".into(), email: "alice@example.com".into() };
        self.snapshots.commit(changes, "Do it\n\nApproved-by: bob", &author)
    }

    fn replace(&self, path: &str, old: &str, new: &str) {
        self.write(path, &self.read(path).replace(old, new));
    }
}

#[test]
fn only_the_agents_files_are_committed_and_only_once() {
    let project = Project::committed(&[(".gitignore", ".env\n"), ("edited", "1"), ("gone", "1")]);
    project.write("mine", "1");
    project.git("add mine");
    project.git("init -q inner");
    let changes = project.changes(|| {
        project.edit(".env", "2");
        ODD_NAMES.into_iter().chain(["edited", "inner/a"]).for_each(|path| project.write(path, "2"));
        project.chmod("edited", 0o755);
        project.remove("gone");
    });
    let commit = project.commit(&changes).unwrap().unwrap();
    assert_eq!((commit.branch.as_str(), commit.paths.len()), ("main", ODD_NAMES.len() + 2));
    let log = project.git("log -1 --format=%H/%an/%cn/%B");
    assert_eq!(log, format!("{}/alice/alice/Do it\n\nApproved-by: bob\n\n", commit.hash));
    assert_eq!(project.git("status --porcelain"), "A  mine\n?? inner/\n");
    assert!(project.commit(&changes).unwrap().is_none());
    project.git("fsck --strict");
}

#[test]
fn a_persons_staged_earlier_and_later_hunks_stay_theirs() {
    let project = Project::committed(&[("a", LINES)]);
    project.replace("a", "1", "staged");
    project.git("add a");
    project.replace("a", "3", "earlier");
    let changes = project.changes(|| project.replace("a", "5", "agent"));
    project.replace("a", "7", "later");
    project.commit(&changes).unwrap();
    assert_eq!(project.git("show HEAD:a"), "1\n2\n3\n4\nagent\n6\n7\n");
    assert_eq!(project.git("show :a"), "staged\n2\n3\n4\nagent\n6\n7\n");
    assert_eq!(project.read("a"), "staged\n2\nearlier\n4\nagent\n6\nlater\n");
}

/// The agent edits the first line, a person does something, and the agent edits the last.
fn around(project: &Project, person: impl FnOnce()) -> Vec<FileChange> {
    let first = project.changes(|| project.replace("a", "1", "first"));
    person();
    [first, project.changes(|| project.replace("a", "7", "last"))].concat()
}

#[test]
fn a_persons_hunk_between_two_turns_stays_theirs() {
    let project = Project::committed(&[("a", LINES)]);
    let changes = around(&project, || project.replace("a", "4", "person"));
    assert_eq!(project.commit(&changes).unwrap().unwrap().paths, ["a"]);
    assert_eq!(project.git("show HEAD:a"), "first\n2\n3\n4\n5\n6\nlast\n");
    assert_eq!(project.git("status --porcelain"), " M a\n");
    assert!(project.commit(&changes).unwrap().is_none());
}

#[test]
fn a_turn_that_a_person_threw_away_is_never_committed() {
    let project = Project::committed(&[("a", LINES)]);
    project.commit(&around(&project, || project.write("a", LINES))).unwrap();
    assert_eq!(project.git("show HEAD:a"), "1\n2\n3\n4\n5\n6\nlast\n");

    let project = Project::committed(&[("a", LINES)]);
    let changes = around(&project, || project.write("a", &LINES.replace('4', "person")));
    assert!(project.commit(&changes).unwrap_err().to_string().contains("to a cannot be separated"));
}

#[test]
fn files_that_cannot_be_separated_are_named() {
    let project =
        Project::committed(&[("dirty", LINES), ("redone", LINES), ("undone", LINES), ("fine", LINES)]);
    project.replace("dirty", "4", "4 person");
    project.write("untracked", LINES);
    let paths = ["dirty", "redone", "undone", "untracked", "fine"];
    let changes = project.changes(|| paths.into_iter().for_each(|path| project.replace(path, "4", "agent")));
    project.replace("redone", "agent", "person");
    project.write("undone", LINES);
    let refusal = project.commit(&changes).unwrap_err();
    assert!(refusal.is_conflict());
    assert!(refusal.to_string().contains("to dirty, redone, undone and untracked cannot"), "{refusal}");
    assert_eq!(project.git("rev-list --count HEAD"), "1\n");
    assert!(!project.path(".git/index.lock").exists());
}

#[test]
fn a_persons_staged_rename_or_other_branch_is_never_taken_along() {
    let project = Project::committed(&[("a", LINES)]);
    project.git("mv a b");
    let changes = project.changes(|| project.replace("b", "4", "agent"));
    assert!(project.commit(&changes).unwrap_err().is_conflict());
    assert_eq!(project.git("status --porcelain"), "RM a -> b\n");

    let project = Project::committed(&[("a", LINES)]);
    project.git("switch -qc side");
    project.replace("a", "1", "side");
    project.git("commit -qam side");
    let changes = project.changes(|| project.replace("a", "7", "agent"));
    project.git("switch -qm main");
    assert_eq!(project.commit(&changes).unwrap().unwrap().branch, "main");
    assert_eq!(project.git("show HEAD:a"), "1\n2\n3\n4\n5\n6\nagent\n");
}

#[test]
fn a_subfolder_makes_the_first_commit_of_a_branch() {
    for format in ["sha1", "sha256"] {
        let mut project = Project::with(&[("other", "1"), ("sub/mine", "1")]);
        project.git(&format!("init -q -b trunk --object-format={format}"));
        project.reopen("sub");
        let commit = project.commit(&project.changes(|| project.write("sub/a", "1"))).unwrap().unwrap();
        assert_eq!((commit.branch, commit.paths), ("trunk".into(), vec!["a".into()]));
        assert_eq!(project.git("status --porcelain"), "?? other\n?? sub/mine\n");
        assert_eq!(Vec::from_iter(project.snapshots.checkout().unwrap().uncommitted.keys()), ["mine"]);
    }
}

#[test]
fn line_ends_are_stored_as_the_repository_asks() {
    let project = Project::committed(&[(".gitattributes", "*.txt text=auto eol=crlf\n"), ("a.txt", "1\r\n")]);
    let changes =
        project.changes(|| ["a.txt", "raw"].into_iter().for_each(|path| project.write(path, "2\r\n")));
    project.commit(&changes).unwrap();
    assert_eq!([project.git("show HEAD:a.txt"), project.git("show HEAD:raw")], ["2\n", "2\r\n"]);
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn it_refuses_filters_a_busy_repository_and_a_detached_head() {
    let project = Project::committed(&[(".gitattributes", "*.bin filter=lfs\n")]);
    let refusal = |changes: &[FileChange]| project.commit(changes).unwrap_err().to_string();
    assert!(
        refusal(&project.changes(|| project.write("a.bin", "1"))).contains("\"a.bin\" needs the git filter")
    );
    let changes = project.changes(|| project.write("a", "1"));
    for (file, reason) in
        [(".git/MERGE_HEAD", "a merge is under way"), (".git/index.lock", "another git command")]
    {
        project.write(file, "");
        assert!(refusal(&changes).contains(reason));
        project.remove(file);
    }
    project.git("checkout -q --detach");
    assert!(refusal(&changes).contains("detached HEAD"));
}
