//! What the gate refuses, and what it makes ask.

use super::*;

#[tokio::test]
async fn in_plan_mode_no_leave_opens_more_than_the_scratch_folder() {
    let mut bench = Bench::new();
    bench.put("a", "A");
    (bench.terms.access, bench.terms.permissions, bench.terms.permitted) =
        (Access::Read, PermissionMode::Full, true);
    bench.refuses("write_file", write("b", ""), "plan mode").await;
    bench.refuses("edit_file", edit("a", "A", "B"), "plan mode").await;
    bench.refuses("delete_file", at("a"), "plan mode").await;
    bench.refuses("move_file", json!({ "from": "a", "to": "$TMPDIR/a" }), "plan mode").await;
    bench.refuses("bash", json!({ "command": "true", "background": true }), "plan mode").await;

    let note = bench.terms.place.scratch.join("notes/try.sh");
    bench.does("write_file", write(note.to_str().unwrap(), "echo")).await;
    assert_eq!(bench.does("read_file", at("$TMPDIR/notes/try.sh")).await, "1\techo\n");
    std::os::unix::fs::symlink(bench.path("a"), bench.terms.place.scratch.join("back")).unwrap();
    bench.refuses("write_file", write("$TMPDIR/back", "B"), "plan mode").await;
    assert_eq!(bench.text("a"), "A");
}

#[tokio::test]
async fn paths_stay_inside_the_workspace_through_links_too() {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Full;
    bench.put("../outside", "no");
    bench.put("inside", "yes");
    bench.link("out", "../outside");
    bench.link("up", "..");
    bench.link("dangling", "../new");
    bench.link("loop", "loop");
    let outside = bench.home.path().join("outside");
    for path in
        ["../outside", "out", "up/outside", "dangling", "no/../../outside", "~/a", outside.to_str().unwrap()]
    {
        for tool in ["read_file", "write_file", "list_dir"] {
            bench.refuses(tool, write(path, "x"), "outside the workspace").await;
        }
    }
    bench.fails("read_file", at("loop"), "symbolic links").await;
    for path in [bench.path("inside").to_str().unwrap(), "up/work/inside", "./no/../inside"] {
        assert_eq!(bench.does("read_file", at(path)).await, "1\tyes\n");
    }
}

#[tokio::test]
async fn gits_files_and_the_servers_are_closed_under_any_name() {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Full;
    bench.put(".git/config", "");
    bench.put("server.toml", "");
    bench.link("innocent", ".git");
    bench.link("settings", "server.toml");
    for path in [".git/hooks/pre-commit", ".GIT/config", "vendor/lib/.git", "innocent/config"] {
        bench.refuses("write_file", write(path, "x"), "git's own").await;
    }
    bench.refuses("move_file", json!({ "from": "settings", "to": ".git/x" }), "git's own").await;
    for path in ["server.toml", "Server.TOML", "settings"] {
        bench.refuses("read_file", at(path), "the server's own").await;
        assert!(show_file(&bench.terms.place, path).is_err());
    }
    assert!(!bench.does("list_dir", at(".")).await.contains("server.toml"));
}

#[tokio::test]
async fn a_secret_is_read_only_with_leave_and_never_shown_in_a_diff() {
    let mut bench = Bench::new();
    bench.put(".env", "KEY=hunter2\nDEBUG=0\n");
    bench.link("notes.txt", ".env");
    assert!(show_file(&bench.terms.place, "notes.txt").unwrap_err().to_string().contains("secrets"));
    let change = bench.asks("edit_file", edit("notes.txt", "DEBUG=0", "DEBUG=1")).await;
    assert!(
        matches!(change.preview, Preview::Diff(diff) if diff.contains("+DEBUG=1") && !diff.contains("hunter2"))
    );
    bench.asks("move_file", json!({ "from": ".env", "to": "plain.txt" })).await;

    bench.terms.allowances = bench.asks("read_file", at("notes.txt")).await.grants;
    assert!(bench.does("read_file", at(".env")).await.contains("hunter2"));
}

#[tokio::test]
async fn the_permission_mode_says_which_writes_ask() {
    let mut bench = Bench::new();
    bench.does("write_file", write("app.py", "a\n")).await;
    bench.asks("delete_file", at("app.py")).await;
    let petition = bench.asks("write_file", write("ci/deploy.sh", "go\n")).await;
    assert!(
        matches!(&petition.preview, Preview::Diff(diff) if diff.ends_with("+go\n")) && !petition.deviation
    );
    assert!(!bench.path("ci").exists());

    (bench.terms.permissions, bench.terms.allowances) = (PermissionMode::Ask, petition.grants);
    bench.does("write_file", write("ci/deploy.sh", "go\n")).await;
    bench.asks("write_file", write("app.py", "b\n")).await;
    bench.terms.permissions = PermissionMode::Full;
    bench.does("delete_file", at("app.py")).await;
}

#[tokio::test]
async fn a_write_outside_the_promised_files_is_a_deviation() {
    let mut bench = Bench::new();
    bench.terms.promised = Some(vec!["src/*.py".into(), "deploy.sh".into()]);
    bench.does("write_file", write("./src/a.py", "")).await;
    bench.link("src/link.py", "../other.py");
    assert!(bench.asks("write_file", write("other.py", "")).await.deviation);
    assert!(bench.asks("write_file", write("src/link.py", "")).await.deviation);
    assert!(bench.asks("move_file", json!({ "from": "src/a.py", "to": "b.py" })).await.deviation);
    assert!(!bench.asks("write_file", write("deploy.sh", "")).await.deviation);
    bench.terms.permissions = PermissionMode::Full;
    bench.does("write_file", write("other.py", "")).await;
}

#[tokio::test]
async fn leave_to_write_covers_no_deletion_and_no_other_step() {
    let mut bench = Bench::new();
    bench.terms.allowances = bench.asks("write_file", write("deploy.sh", "")).await.grants;
    bench.does("write_file", write("deploy.sh", "")).await;
    bench.asks("delete_file", at("deploy.sh")).await;

    bench.terms.promised = Some(vec!["a.py".into()]);
    let deviation = bench.asks("write_file", write("deploy.sh", "go")).await;
    bench.terms.allowances.extend(deviation.grants);
    bench.does("write_file", write("deploy.sh", "go")).await;
    bench.terms.reader = "a later step".into();
    assert!(bench.asks("write_file", write("deploy.sh", "stop")).await.deviation);
}
