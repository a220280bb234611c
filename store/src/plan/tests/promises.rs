//! The files that steps promise.

use super::steps;
use crate::plan::Promise;

#[test]
fn files_are_paths_and_not_the_words_around_them() {
    for (written, files) in [
        (" `a.py` (add `helper`, like `z.py`), `c` and `src/b.rs:10-20`", &["a.py", "c", "src/b.rs"][..]),
        (
            " src/__init__.py, src/**/*.rs, migrations/<time>_a.sql",
            &["src/__init__.py", "src/**/*.rs", "migrations/<time>_a.sql"],
        ),
        (
            "\n     - `my file.txt` - calls `os.path`\n     - Create: [b](b.py) `app/(shop)/[id].tsx`",
            &["my file.txt", "app/(shop)/[id].tsx"],
        ),
        (" `a.{h,c}`, `b, c`", &["a.{h,c}", "b", "c"]),
        (
            r" `src\app.py`, docs\a.md, `.\db\*.sql`, `a/\*`",
            &["src/app.py", "docs/a.md", "./db/*.sql", r"a/\*"],
        ),
        (" none", &[]),
    ] {
        assert_eq!(steps(&format!("1. A\n   - Files:{written}")).steps[0].files, files, "{written}");
    }
}

#[test]
fn a_path_that_leaves_the_workspace_is_a_warning() {
    for path in ["/etc/a", "~/a", "../a", r"..\a", r"C:\shop\a.py"] {
        assert!(
            steps(&format!("1. A\n   - Files: `{path}`")).warnings[0].text.contains("stay inside"),
            "{path}"
        );
    }
}

#[test]
fn a_promise_matches_its_paths_and_no_others() {
    for (promise, kept, broken) in [
        ("./a.py", "a.py", "b/a.py"),
        ("src", "src/a/b.rs", "src2/a.rs"),
        ("db/*.sql", "db/1.sql", "db/old/1.sql"),
        ("*.md", "docs/a.md", "a.rs"),
        ("db/<time>_add.sql", "db/2026_add.sql", "db/_add.sql"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("**/db/*seed*", "db/a_seed.sql", "seed/db/a.sql"),
        ("*_test.{py,rs}", "a/b_test.rs", "a/b_test.c"),
        ("v[0-9].{h,c}", "v1.c", "vx.c"),
    ] {
        let promise = Promise::new(promise);
        assert!(promise.matches(kept) && !promise.matches(broken), "{promise:?}");
        assert!(
            promise.overlaps(&Promise::new(kept)) && !promise.overlaps(&Promise::new(broken)),
            "{promise:?}"
        );
    }
    assert!(Promise::new("src/**/*.rs").overlaps(&Promise::new("src/tool/")));
    assert!(!Promise::new("src/*.rs").overlaps(&Promise::new("src/*.md")));
}

#[test]
fn steps_that_promise_one_file_never_share_a_wave() {
    let plan =
        steps("1. A\n   - Files: `src/`\n2. B (after nothing)\n   - Files: `src/b.rs`\n3. C (after nothing)");
    assert_eq!(plan.waves(), [vec![1, 3], vec![2]]);
    assert!(plan.warnings[0].text.contains("steps 1 and 2 both promise src/b.rs"));
}
