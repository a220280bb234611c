use std::fs::{self, File};
use std::os::unix::net::UnixListener;

use countersign_store::change::Verdict::{Created, Deleted, Missing, Modified, Stale};
use jiff::Timestamp;

use super::{Project, strings, summary};
use crate::vcs::disk::FILE_LIMIT;

#[test]
fn an_empty_folder_outside_git_fills_and_empties() {
    let project = Project::with(&[]);
    assert_eq!(summary(&project.changes(|| project.write("a/b", "1"))), ["Created a/b"]);
    assert_eq!(summary(&project.changes(|| project.remove("a"))), ["Deleted a/b"]);
    assert_eq!(project.snapshot(&[]), project.snapshot(&[]));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Project::with(&[("a", "0")]);
    let time = project.path("a").metadata().unwrap().modified().unwrap();
    for text in ["1", "2", "3", "4"] {
        let changes = project.changes(|| {
            project.write("a", text);
            File::open(project.path("a")).unwrap().set_modified(time).unwrap();
        });
        assert_eq!(summary(&changes), ["Modified a"]);
    }
}

#[test]
fn caches_and_ignored_files_are_left_out_unless_tracked() {
    let project =
        Project::committed(&[(".gitignore", "*.log\r\n!keep.log\r\n/out\r\n"), ("out/tracked", "1")]);
    project.write("sub/.gitignore", "/local\n");
    let changes = project.changes(|| {
        let left_out =
            ["node_modules/a", "x/__pycache__/a", "target/CACHEDIR.TAG", "a.log", "out/a", "sub/local"];
        for path in left_out.into_iter().chain(["keep.log", "out/tracked", "sub/out", "local"]) {
            project.write(path, "2");
        }
    });
    assert_eq!(
        summary(&changes),
        ["Created keep.log", "Created local", "Modified out/tracked", "Created sub/out"]
    );
}

#[test]
fn a_subfolder_obeys_the_ignore_files_above_it() {
    let mut project =
        Project::committed(&[(".gitignore", "/a/b/one\n"), ("a/.gitignore", "/b/two\n"), ("a/b/x", "")]);
    project.write(".git/info/exclude", "three\n");
    project.reopen("a/b");
    let write = |name| project.write(&format!("a/b/{name}"), "");
    let changes = project.changes(|| ["one", "two", "three", "four"].into_iter().for_each(write));
    assert_eq!(summary(&changes), ["Created four"]);
}

#[test]
fn a_workspace_that_an_outer_repository_ignores_is_still_captured() {
    let mut project = Project::committed(&[(".gitignore", "*\n"), ("sub/x", "")]);
    project.reopen("sub");
    assert_eq!(summary(&project.changes(|| project.write("sub/a", ""))), ["Created a"]);
}

#[test]
fn what_cannot_be_read_is_neither_deleted_nor_created() {
    let project = Project::with(&[("file", "1"), ("folder/a", "1")]);
    let chmod = |file, folder| {
        project.chmod("file", file);
        project.chmod("folder", folder);
    };
    assert_eq!(project.changes(|| chmod(0, 0)), []);
    assert_eq!(project.changes(|| chmod(0o644, 0o755)), []);
    assert_eq!(project.changes(|| drop(UnixListener::bind(project.path("socket")).unwrap())), []);
}

#[test]
fn files_in_a_nested_repository_are_captured() {
    let project = Project::committed(&[]);
    project.git("init -q inner");
    assert_eq!(summary(&project.changes(|| project.write("inner/a", "1"))), ["Created inner/a"]);
}

#[test]
fn starting_or_ceasing_to_capture_a_file_is_no_change() {
    let mut project =
        Project::with(&[(".gitignore", ".env\nout/\n"), (".env", "1"), ("out/a", "1"), ("b", "1")]);
    let without = project.snapshot(&[]);
    let with = project.snapshot(&strings(&[".env", "out/*"]));
    assert_eq!(project.snapshots.changes(&without, &with, &[]).unwrap(), []);
    assert_eq!(project.snapshots.changes(&with, &without, &[]).unwrap(), []);

    project.write(".gitignore", "b\n");
    project.reopen("");
    let swapped = project.snapshot(&[]);
    assert_eq!(
        summary(&project.snapshots.changes(&without, &swapped, &[]).unwrap()),
        ["Modified .gitignore"]
    );
}

#[test]
fn kept_files_show_against_earlier_snapshots_even_after_a_restart() {
    let mut project =
        Project::with(&[(".gitignore", "*.env\nout/\n"), ("a.env", "old\n"), ("out/x/gone", "1")]);
    let before = project.snapshot(&[]);
    for path in ["a.env", "b.env", "out/new", "a.env"] {
        project.edit(path, "new\n");
    }
    project.snapshots.edit(&strings(&["out/x/gone"]), || project.remove("out/x")).unwrap();
    project.reopen("");
    let changes = project.snapshots.changes(&before, &project.snapshot(&[]), &[]).unwrap();
    assert_eq!(
        summary(&changes),
        ["Modified a.env", "Created b.env", "Created out/new", "Deleted out/x/gone"]
    );
    assert_eq!(
        project.snapshots.diff(&changes).unwrap()[0].1,
        "--- a/a.env\n+++ b/a.env\n@@ -1 +1 @@\n-old\n+new\n"
    );
    assert_eq!(project.changes(|| ()), []);
}

#[test]
fn each_promise_gets_its_verdict() {
    let files = [
        (".gitignore", "out/\n"),
        ("edit", "1"),
        ("same", "1"),
        ("gone", "1"),
        ("old/a.c", "1"),
        ("out/z", ""),
    ];
    let project = Project::with(&files);
    let promises =
        strings(&["edit", "same", "gone", "never", "out/a/b.js", "db/<n>.sql", "old/*.c", "sa*", "huge"]);
    let before = project.snapshot(&promises);
    ["edit", "out/a/b.js", "db/7.sql"].into_iter().for_each(|path| project.write(path, "2"));
    ["gone", "old"].into_iter().for_each(|path| project.remove(path));
    File::create(project.path("huge")).unwrap().set_len(FILE_LIMIT + 1).unwrap();
    let after = project.snapshot(&promises);
    let touched = ["edit", "out/a/b.js", "db/7.sql", "gone", "old/a.c"].into();
    let verdicts = project.snapshots.judge(&before, &after, &promises, &touched).unwrap();
    let verdicts: Vec<_> = verdicts.into_iter().map(|file| file.verdict).collect();
    assert_eq!(verdicts, [Modified, Stale, Deleted, Missing, Created, Created, Missing, Stale, Created]);
}

#[test]
fn a_file_that_crosses_the_size_limit_is_neither_deleted_nor_created() {
    let project = Project::with(&[("a", "1")]);
    let grow = || File::create(project.path("a")).unwrap().set_len(FILE_LIMIT + 1).unwrap();
    assert_eq!(project.changes(grow), []);
    assert_eq!(project.changes(|| project.write("a", "2")), []);
}

#[test]
fn a_binary_diff_is_one_line_and_other_encodings_still_differ() {
    let project = Project::with(&[]);
    fs::write(project.path("latin"), b"caf\xe9\n").unwrap();
    let changes = project.changes(|| {
        project.write("binary", "\0");
        fs::write(project.path("latin"), b"caf\xe8\n").unwrap();
    });
    let diffs = project.snapshots.diff(&changes).unwrap();
    assert_eq!(diffs[0].1, "Binary files /dev/null and b/binary differ\n");
    assert!(diffs[1].1.ends_with("-caf\\xe9\n+caf\\xe8\n"), "{diffs:?}");
}

#[test]
fn a_store_left_by_a_killed_server_heals() {
    let mut project = Project::with(&[("a", "1")]);
    let before = project.snapshot(&[]);
    let store = project.home.path().join("store");
    for file in fs::read_dir(store.join("objects/pack")).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().unwrap() == "idx" {
            fs::rename(&file, file.with_extension("keep")).unwrap();
        }
    }
    fs::write(store.join("HEAD"), "").unwrap();
    fs::write(store.join("kept"), "\n[\"cut").unwrap();
    project.reopen("");
    assert_eq!(project.snapshot(&[]), before);
    assert_eq!(summary(&project.changes(|| project.write("a", "2"))), ["Modified a"]);
}

#[test]
fn pruning_drops_only_what_is_old_and_unwanted() {
    let project = Project::with(&[]);
    let [first, second, third, latest] = ["1", "2", "3", "4"].map(|text| {
        project.write("a", text);
        project.snapshot(&[])
    });
    project.snapshots.prune(&[], &[]).unwrap();
    let change = project.snapshots.changes(&second, &third, &[]).unwrap();
    let blobs = [&change[0].before, &change[0].after].map(|version| version.clone().unwrap().blob);
    project.snapshots.prune_before(std::slice::from_ref(&first), &blobs, Timestamp::MAX).unwrap();
    assert!(project.snapshots.changes(&second, &latest, &[]).is_err());
    assert!(project.snapshots.diff(&change).is_ok());
    assert!(project.snapshots.diff(&project.snapshots.changes(&first, &latest, &[]).unwrap()).is_ok());
}

#[test]
fn many_snapshots_share_few_packs() {
    let project = Project::with(&[]);
    let first = project.snapshot(&[]);
    let take = |number: u32| {
        project.write("a", &number.to_string());
        project.snapshot(&[])
    };
    let taken: Vec<_> = (0..110).map(take).collect();
    assert!(fs::read_dir(project.home.path().join("store/objects/pack")).unwrap().count() < 100);
    assert_eq!(summary(&project.snapshots.changes(&first, &taken[3], &[]).unwrap()), ["Created a"]);
}

#[test]
#[ignore = "a measurement: run with --release --ignored --nocapture"]
fn time_snapshots_beside_git_status() {
    for files in [20, 50_000] {
        let project = Project::with(&[(".gitignore", "*.log\n/out\n")]);
        let name = |number: usize| format!("{}/{}/{number}.txt", number % 50, number % 1000);
        (0..files).for_each(|number| project.write(&name(number), &format!("line {number}\n").repeat(40)));
        ["init -q", "add .", "-c gc.auto=0 commit -qm first"]
            .into_iter()
            .for_each(|line| _ = project.git(line));
        let time = |work: &dyn Fn()| {
            let started = std::time::Instant::now();
            work();
            started.elapsed()
        };
        let take = || _ = project.snapshot(&[]);
        println!("{files} files: first snapshot {:?}", time(&take));
        for round in 0..5 {
            (0..10).for_each(|number| project.write(&name(number), &round.to_string()));
            let status = time(&|| _ = project.git("status --porcelain"));
            println!("  ten changed: snapshot {:?}, git status {status:?}", time(&take));
        }
    }
}
