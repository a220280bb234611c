//! What reading and searching show.

use super::*;

#[tokio::test]
async fn a_long_file_is_read_in_pages_with_no_line_lost() {
    let bench = Bench::new();
    bench.put("short", "\u{feff}a\r\nb\r\nc");
    let range = bench.does("read_file", json!({ "path": "short", "offset": 2, "limit": 1 })).await;
    assert_eq!(range, "2\tb\n[Line 2 of 3. Go on with offset 3.]");
    bench.fails("read_file", json!({ "path": "short", "offset": 4 }), "only 3 lines").await;
    assert_eq!(show_file(&bench.terms.place, "short").unwrap(), "a\nb\nc");

    bench.put("wide", format!("{}\n", "é".repeat(500)).repeat(100));
    let page = bench.does("read_file", at("wide")).await;
    assert!(page.ends_with(&format!("offset {}.]", page.lines().count())) && !page.contains("left out"));
}

#[tokio::test]
async fn what_is_not_a_text_file_is_refused_at_once() {
    let bench = Bench::new();
    bench.put("image", b"\x89PNG\0");
    fs::File::create(bench.path("huge")).unwrap().set_len(1 << 32).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(bench.path("pipe")).status().unwrap().success());
    for (path, why) in [("image", "binary"), ("huge", "16 MiB"), ("pipe", "a pipe"), (".", "a folder")] {
        bench.fails("read_file", at(path), why).await;
        bench.fails("write_file", write(path, "x"), why).await;
    }
    assert_eq!(bench.does("grep", json!({ "pattern": "PNG" })).await, "No matches.");
    assert_eq!(bench.does("grep", json!({ "pattern": "x", "path": "pipe" })).await, "No matches.");
}

#[tokio::test]
async fn searches_skip_what_is_ignored_secret_or_not_the_workspaces() {
    let bench = Bench::new();
    let skipped = ["build/out.py", "src/a.log", ".env", ".git/config", "server.toml", "../outside"];
    for path in ["z.py", "src/b.py", ".github/ci.yml"].iter().chain(&skipped) {
        bench.put(path, "needle\n");
    }
    bench.put(".gitignore", "build/\n*.log\n");
    bench.link("link.py", "../outside");
    let grep = |more: Value| bench.does("grep", more);
    assert_eq!(
        grep(json!({ "pattern": "needle" })).await,
        ".github/ci.yml:1:needle\nsrc/b.py:1:needle\nz.py:1:needle\n"
    );
    assert_eq!(
        grep(json!({ "pattern": "needle", "glob": "*.py", "files_only": true })).await,
        "src/b.py\nz.py\n"
    );
    assert_eq!(grep(json!({ "pattern": "needle", "path": "src" })).await, "src/b.py:1:needle\n");
    assert_eq!(grep(json!({ "pattern": "needle", "path": "build" })).await, "build/out.py:1:needle\n");
    assert_eq!(grep(json!({ "pattern": "needle", "glob": ".env" })).await, "No matches.");
    bench.refuses("grep", json!({ "pattern": "needle", "path": ".env" }), "secrets").await;
    assert_eq!(list_files(&bench.terms.place, 3), [".gitignore", "z.py", ".github/ci.yml"]);
}

#[tokio::test]
async fn an_ignore_file_without_an_end_is_named_and_not_read() {
    for file in [".gitignore", ".git/info/exclude", "src/.ignore", "src/deep/.gitignore"] {
        let bench = Bench::new();
        bench.put(".git/info/attributes", "");
        bench.put("src/deep/a", "needle");
        assert!(std::process::Command::new("mkfifo").arg(bench.path("pipe")).status().unwrap().success());
        bench.link(file, bench.path("pipe").to_str().unwrap());
        for (tool, path) in [("grep", "."), ("glob", "src")] {
            bench
                .fails(tool, json!({ "pattern": "a", "path": path }), &format!("{file} is not a plain file"))
                .await;
        }
    }
}

#[tokio::test]
async fn a_glob_may_start_at_the_searched_folder_or_the_workspace() {
    let bench = Bench::new();
    for path in ["src/a.ts", "src/ui/b.tsx", "c.ts"] {
        bench.put(path, "");
    }
    for (pattern, path, found) in [
        ("*.ts", ".", "c.ts\nsrc/a.ts\n"),
        ("./*.ts", ".", "c.ts\n"),
        ("src/**/*.{ts,tsx}", "", "src/a.ts\nsrc/ui/b.tsx\n"),
        ("ui/*", "src", "src/ui/b.tsx\n"),
        ("src/*", "src", "src/a.ts\n"),
        ("!*.ts", ".", "src/ui/b.tsx\n"),
    ] {
        assert_eq!(bench.does("glob", json!({ "pattern": pattern, "path": path })).await, found, "{pattern}");
    }
    bench.fails("glob", json!({ "pattern": "[" }), "Bad glob").await;
}

#[tokio::test]
async fn grep_reads_files_as_they_are_saved_and_says_when_there_is_more() {
    let bench = Bench::new();
    bench.put("dos", "before\r\nEnd\r\n");
    bench.put("utf16", "\u{feff}end\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let found = bench.does("grep", json!({ "pattern": "(?i)^end$", "context": 1 })).await;
    assert_eq!(found, "dos-1-before\ndos:2:End\nutf16:1:end\n");
    bench.fails("grep", json!({ "pattern": "go(" }), "Bad regular expression").await;

    for number in 0..50 {
        bench.put(&format!("many/{number:02}"), "hit\n".repeat(10));
    }
    let found = bench.does("grep", json!({ "pattern": "hit" })).await;
    assert!(
        found.ends_with("many/29:10:hit\n[There is more, in 50 files in all; narrow the search.]"),
        "{found}"
    );
}

#[tokio::test]
async fn skills_are_found_in_each_usual_folder() {
    let bench = Bench::new();
    bench.put(
        ".countersign/skills/ship/SKILL.md",
        "\u{feff}---\r\ndescription: >\r\n  Cut a\r\n  release\r\n---\r\nTag it.",
    );
    bench.put(".claude/skills/ship/SKILL.md", "Shadowed.");
    bench.put(".agents/skills/x/SKILL.md", "---\nname: 'lint'\ndescription: \"Lint: all\"\n---\n");
    bench.put("../elsewhere/SKILL.md", "Not ours.");
    bench.link(".claude/skills/outside", "../../../elsewhere");
    let found: Vec<_> =
        skills(&bench.path("")).into_iter().map(|skill| [skill.name, skill.description]).collect();
    assert_eq!(found, [["lint", "Lint: all"], ["ship", "Cut a release"]]);
    assert!(bench.does("read_skill", json!({ "name": "ship" })).await.ends_with("Tag it."));
    bench.fails("read_skill", json!({ "name": "outside" }), "only lint and ship").await;
}
