//! Telling the agent's changes from those that a person makes meanwhile.

use countersign_store::change::{FileChange, SnapshotId};
use tokio::sync::oneshot;

use super::{Project, summary};

impl Project {
    fn agents_changes(&self, since: &SnapshotId) -> Vec<FileChange> {
        self.snapshots.record(Some(since), Vec::new()).unwrap().1
    }

    /// As a command would, once the look after it has been taken.
    async fn command(&self, path: &str, text: &str) {
        self.snapshots.watch(async { self.write(path, text) }).await;
        self.snapshots.end_command(&mut self.snapshots.lock().unwrap()).unwrap();
    }

    /// Each change's removed and added lines.
    pub(super) fn lines(&self, changes: &[FileChange]) -> Vec<String> {
        let diffs = self.snapshots.diff(changes).unwrap();
        diffs.iter().map(|(_, diff)| Vec::from_iter(diff.lines().skip(3)).join(" ")).collect()
    }
}

#[tokio::test]
async fn a_persons_edits_between_calls_are_left_out_even_in_the_same_file() {
    let project = Project::with(&[("a", "old\n"), ("theirs", "old\n"), ("removed", "old\n")]);
    let start = project.snapshot(&[]);
    project.write("a", "person\n");
    project.edit("a", "draft\n");
    project.command("a", "formatted\n").await;
    project.write("a", "person again\n");
    project.write("theirs", "person\n");
    project.command("a", "last\n").await;
    project.write("a", "person at the end\n");
    project.remove("removed");

    assert_eq!(project.lines(&project.agents_changes(&start)), ["-person +formatted", "-person again +last"]);
}

#[tokio::test]
async fn everything_is_the_agents_while_any_command_runs() {
    let project = Project::with(&[]);
    let start = project.snapshot(&[]);
    let (begin, begun) = oneshot::channel();
    let snapshots = project.snapshots.clone();
    let job = async { (begin.send(()), std::future::pending::<()>().await) };
    let job = tokio::spawn(async move { snapshots.watch(job).await });
    begun.await.unwrap();
    project.command("short", "").await;
    project.edit("edited", "");
    project.write("job", "");
    let (middle, changes) = project.snapshots.record(Some(&start), Vec::new()).unwrap();
    assert_eq!(summary(&changes), ["Created edited", "Created job", "Created short"]);

    job.abort();
    job.await.unwrap_err();
    project.write("dying", "");
    let (end, changes) = project.snapshots.record(Some(&middle), Vec::new()).unwrap();
    assert_eq!(summary(&changes), ["Created dying"]);
    project.write("person", "");
    assert_eq!(project.agents_changes(&end), []);
}

#[tokio::test]
async fn a_commands_files_that_stop_being_ignored_are_the_agents() {
    let project = Project::with(&[(".gitignore", "lib/\n")]);
    let start = project.snapshot(&[]);
    project.command("lib/a", "made\n").await;
    project.command("lib/b", "made\n").await;
    project.edit(".gitignore", "");
    project.edit("lib/b", "edited\n");
    project.write("theirs", "");
    assert_eq!(project.lines(&project.agents_changes(&start)), ["-lib/", "+made", "+edited"]);
}

#[test]
fn a_restart_or_an_unheard_snapshot_loses_none_of_the_agents_changes() {
    let mut project = Project::with(&[(".gitignore", "b\n")]);
    let start = project.snapshot(&[]);
    project.edit("a", "");
    project.agents_changes(&start);
    project.edit("b", "");
    assert_eq!(summary(&project.agents_changes(&start)), ["Created a", "Created b"]);
    project.reopen("");
    assert_eq!(summary(&project.agents_changes(&start)), ["Created a", "Created b"]);
}

#[test]
fn edits_too_large_to_hold_still_join_up() {
    let project = Project::with(&[("a", "old\n")]);
    let start = project.snapshot(&[]);
    for text in [&"1".repeat(5 << 20), "2\n", "3\n", "new\n"] {
        project.edit("a", text);
    }
    assert_eq!(project.lines(&project.agents_changes(&start)), ["-old +new"]);
}
