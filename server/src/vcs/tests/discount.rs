//! What people do with git while a command runs.

use super::{Project, strings, summary};

/// On `main`, with `app` as the workspace. The branch `other` changes every file but `mine`.
fn two_branches() -> Project {
    let files = [("app/a", "1\n2\n3\n4\n"), ("app/b", "main\n"), ("app/gone", ""), ("app/mine", "old\n")];
    let mut project = Project::committed(&files);
    project.git("checkout -q -b other");
    project.write("app/a", "other\n2\n3\n4\n");
    ["app/b", "app/new", "outside"].iter().for_each(|path| project.write(path, "other\n"));
    project.remove("app/gone");
    project.git("add -A");
    project.git("commit -q -m other");
    project.git("checkout -q main");
    project.reopen("app");
    project
}

impl Project {
    /// As `changes`, with one more file that only the agent writes.
    fn changes_beside(&self, work: impl FnOnce()) -> Vec<String> {
        summary(&self.changes(|| {
            work();
            self.write("app/made", "agent\n");
        }))
    }
}

#[test]
fn only_what_changed_after_a_checkout_is_the_agents() {
    for line in ["checkout -q other", "merge -q other", "reset -q --keep other", "rebase -q other"] {
        let project = two_branches();
        let changes = project.changes(|| {
            project.git(line);
            project.write("app/a", "other\n2\n3\nagent\n");
        });
        assert_eq!(project.lines(&changes), [" other  2  3 -4 +agent"], "{line}");
    }
}

#[test]
fn a_persons_uncommitted_edit_that_git_carries_along_stays_theirs() {
    let project = two_branches();
    project.write("app/a", "1\n2\n3\nperson\n");
    assert_eq!(project.changes_beside(|| _ = project.git("rebase -q --autostash other")), ["Created made"]);
}

#[test]
fn an_unfinished_merge_is_a_persons_but_resolving_it_later_is_the_agents() {
    let project = two_branches();
    assert_eq!(
        project.changes_beside(|| _ = project.git("merge -q --no-ff --no-commit other")),
        ["Created made"]
    );
    assert_eq!(summary(&project.changes(|| project.write("app/b", "resolved\n"))), ["Modified b"]);
}

#[test]
fn what_a_person_stashes_or_pops_stays_theirs() {
    let project = two_branches();
    project.write("app/mine", "person\n");
    project.write("app/untracked", "person\n");
    assert_eq!(project.changes_beside(|| _ = project.git("stash -q -u")), ["Created made"]);
    project.remove("app/made");
    assert_eq!(project.changes_beside(|| _ = project.git("stash pop -q")), ["Created made"]);
}

#[tokio::test]
async fn what_a_person_commits_is_theirs_unless_a_step_promised_it() {
    let project = two_branches();
    let promises = strings(&["b"]);
    let start = project.snapshot(&promises);
    let command = async {
        ["app/b", "app/mine"].iter().for_each(|path| project.write(path, "new\n"));
        project.git("commit -q -a -m early");
    };
    project.snapshots.watch(command).await;
    assert_eq!(summary(&project.snapshots.record(Some(&start), promises).unwrap().1), ["Modified b"]);
}
