use std::fmt::Write;

use proptest::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;

const FORMAT: &str = include_str!("samples/format.md");

fn revise(text: &str, previous: Option<&Plan>) -> Result<Plan, PlanError> {
    Plan::read(Draft { text: text.into(), ..Draft::default() }, previous, &Settings::default())
}

fn read(text: &str) -> Plan {
    revise(text, None).unwrap()
}

fn steps(list: &str) -> Plan {
    read(&format!("# Plan\n\n## Steps\n{list}\n"))
}

fn needs(plan: &Plan) -> Vec<Vec<usize>> {
    plan.steps.iter().map(|step| step.needs.clone()).collect()
}

/// What was understood, briefly enough to check by eye.
fn understood(plan: &Plan) -> String {
    let mut text = format!("{} | {}\n", plan.title, plan.summary);
    for phase in plan.phases.iter().filter(|phase| !phase.implicit) {
        writeln!(text, "phase {:?} {:?} checks {:?}", phase.title, phase.goal, phase.checks).unwrap();
    }
    for Step { title, phase, needs, files, run, checks, .. } in &plan.steps {
        writeln!(
            text,
            "step {title:?} in {phase} after {needs:?} files {files:?} run {run:?} checks {checks:?}"
        )
        .unwrap();
    }
    for Verification { label, command, expected } in &plan.verification {
        writeln!(text, "verify {label:?} {command:?} {expected:?}").unwrap();
    }
    for question in &plan.questions {
        writeln!(
            text,
            "ask {:?} {:?}",
            question.text,
            question.options.iter().map(|each| &each.label).collect::<Vec<_>>()
        )
        .unwrap();
    }
    let lists = [
        ("goals", &plan.goals),
        ("risks", &plan.risks),
        ("rollback", &plan.rollback),
        ("consider", &plan.considerations),
    ];
    for (name, list) in lists.iter().filter(|(_, list)| !list.is_empty()) {
        writeln!(text, "{name} {list:?}").unwrap();
    }
    plan.warnings.iter().for_each(|warning| writeln!(text, "warning {warning}").unwrap());
    text
}

#[test]
fn the_documented_format_is_read_whole() {
    let manifest = read(FORMAT).manifest(1);
    assert_eq!(manifest["steps"][1]["phase"], "Build it");
    assert_eq!(manifest["steps"][1]["agent"], "writer");
    assert_eq!(manifest["steps"][2]["needs"], json!([1, 2]));
    assert_eq!(manifest["waves"], json!([[1, 2], [3]]));
    assert_eq!([&manifest["confidence"], &manifest["scope"]], ["high", "small"]);
    assert_eq!(manifest["warnings"], json!([]));
    assert_eq!(read(FORMAT).commands(), ["pytest tests/test_export.py", "ruff format reports", "pytest"]);
}

#[test]
fn plans_are_read_as_people_and_agents_write_them() {
    let samples = include_str!("samples/styles.md").split("=== next plan ===\n");
    insta::assert_snapshot!(samples.map(|text| understood(&read(text))).collect::<Vec<_>>().join("\n"));
}

#[test]
fn every_saved_form_has_the_hash_of_the_plain_text() {
    let plan = read(&format!("\u{feff}{}", FORMAT.replace('\n', "\r\n")));
    assert_eq!(plan, read(FORMAT));
    assert_eq!(plan.hash, hex::encode(Sha256::digest(FORMAT)));
    assert_eq!(serde_json::from_value::<Plan>(json!(plan)).unwrap(), plan);
}

#[test]
fn an_empty_or_oversized_plan_is_refused() {
    assert_eq!(revise(" \n", None), Err(PlanError::Empty));
    assert!(revise(&"é".repeat(PLAN_LIMIT), None).is_ok());
    assert!(revise(&"é".repeat(PLAN_LIMIT + 1), None).unwrap_err().to_string().contains("60,000"));
}

#[test]
fn a_run_is_exactly_its_code() {
    for (written, command) in [
        ("   - **run:** `echo *a*  _b_ >> c`", "echo *a*  _b_ >> c"),
        ("   - **Command**: ``echo `date` ``", "echo `date`"),
        ("  - Run: `make` - builds everything", "make"),
        ("- Run: `cd web`, then `npm ci`", "cd web && npm ci"),
        ("   - Run: `a || b`\n   - Run: `c`", "{ a || b\n} && c"),
        ("   Run: `scripts/deploy.sh`", "scripts/deploy.sh"),
        ("\t- Run: `echo '<!-- (after 9) -->'`", "echo '<!-- (after 9) -->'"),
        ("   - Run:\n     ```sh\n     cd web\n     npm ci\n     ```", "cd web\nnpm ci"),
        ("   - Run:\n   ```console\n   $ make\n   done\n   ```", "make"),
        ("         - Run: `make`", "make"),
    ] {
        let plan = steps(&format!("1. **Do it**\n{written}"));
        assert_eq!(
            (plan.steps.len(), plan.steps[0].run.as_deref(), plan.warnings.len()),
            (1, Some(command), 0),
            "{written}"
        );
    }
}

#[test]
fn what_only_looks_like_a_command_is_a_warning() {
    for written in [
        "   - Run: the tests",
        "   - Run: make clean",
        "   - Run: `README.md`",
        "   - Run: `make` in the web folder",
        "   - Run: `rm -r build` (only if it is stale)",
        "   - Run: `npm ci` or `yarn`",
        "   - Run: ~~`make`~~",
        "   - Run (on staging): `make`",
        "   - Run `make`",
        "   - Run: `make`\n   - Run: whatever is left",
        "   - Run: `make`\n   - Fix what fails.\n   - Run: `make`",
        "   - Run:\n     ```python\n     print(1)\n     ```",
        "   > Run: `make`",
        "   Whatever happens, never\n   run: `make clean`",
        "   - Check: `greet.txt` has the name",
        "   - Check: the page says `hello`",
        "   - Check: `GET /reports` returns 200",
        "   - Check: `parse_rows` is exported",
    ] {
        let plan = steps(&format!("1. **Do it**\n{written}"));
        assert!(plan.commands().is_empty() && !plan.warnings.is_empty(), "{written}: {}", understood(&plan));
    }
}

#[test]
fn verification_takes_commands_and_never_outputs_or_names() {
    for (written, commands) in [
        ("- Marks: `grep -q twice count.txt` - prints `found it`", &["grep -q twice count.txt"][..]),
        ("- `cargo test` passes\n- Run `npm test` and confirm it is green", &["cargo test", "npm test"]),
        ("1. **Lint** `mytool --strict`\n   - Expected: `ls ok`", &["mytool --strict"]),
        ("- `./check`\n- `mytool --strict`", &["./check", "mytool --strict"]),
        ("```bash\nmake test\n```\nIt should print:\n```\necho done\n```", &["make test"]),
        ("| Check | Command | Expected |\n|-|-|-|\n| Unit | `pytest -q` | `all good` |", &["pytest -q"]),
        ("- File: `out/report.csv`\n- Output: `hello team`\n- `Report` has a title\n- Status: `ok`", &[]),
        ("- Do not run `make clean`\n- Never run: `make clean`\n- Manual: `npm run dev`", &[]),
        ("### Manual\n- `npm run dev`", &[]),
    ] {
        assert_eq!(read(&format!("# Plan\n## Verification\n{written}")).commands(), commands, "{written}");
    }
    assert_eq!(read("# Plan\n## Verification\n- Tests pass with `cargo test`").warnings.len(), 1);
}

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
        (" none", &[]),
    ] {
        assert_eq!(steps(&format!("1. A\n   - Files:{written}")).steps[0].files, files, "{written}");
    }
}

#[test]
fn a_surprising_reading_is_a_warning() {
    let restarted = steps("1. A\n2. B\n\nIf it fails:\n\n1. Undo it");
    assert!(restarted.warnings[0].text.contains("start again"));
    let ignored = steps("### Step 1: A\n1. Edit it\n2. Read it\n\nRun: `make`");
    assert!(ignored.warnings[0].text.contains("only this step's Run"));
}

#[test]
fn bullets_and_numbered_headings_are_steps_too() {
    assert_eq!(steps("- Run: `a`\n- Run: `b`").commands(), ["a", "b"]);
    assert_eq!(steps("- Write it\n- Tests: add some\n- Files: `t.py`").steps[1].files, ["t.py"]);
    assert_eq!(read("# T\n## 1. Build\nRun: `make`\n## 2. Describe\nWell.").steps.len(), 2);
}

#[test]
fn fences_and_comments_make_no_steps() {
    let plan = steps("1. A <!--\n\n2. B\n   - Run: `b`\n-->\n\n```\n3. C\n   - Run: `c`\n```\n4. D\u{200b}");
    assert_eq!((plan.steps.len(), plan.commands().len()), (2, 0));
    assert!(plan.warnings[0].text.contains("HTML comment") && plan.warnings[1].text.contains("U+200B"));
}

#[test]
fn needs_follow_numbers_ranges_and_titles() {
    let plan = steps(
        "1. A\n1. B (After: none)\n1. C (after steps 1 and 2)\n1. D\n   - Depends on: 1-3\n1. E *(after B)*",
    );
    assert_eq!(needs(&plan), [vec![], vec![], vec![1, 2], vec![1, 2, 3], vec![2]]);
    assert_eq!(plan.warnings, []);
    assert_eq!(needs(&steps("0. A\n1. B\n5. C (after 0)")), [vec![], vec![1], vec![1]]);
}

#[test]
fn a_need_that_points_nowhere_falls_back_to_the_step_before() {
    let plan = steps("1. A (after 2)\n2. B (after 9)\n3. C (after 3)\n4. D (after lunch)");
    assert_eq!(needs(&plan), [vec![], vec![1], vec![2], vec![3]]);
    assert_eq!(plan.warnings.len(), 4);
}

#[test]
fn steps_that_promise_one_file_never_share_a_wave() {
    let plan =
        steps("1. A\n   - Files: `src/`\n2. B (after nothing)\n   - Files: `src/b.rs`\n3. C (after nothing)");
    assert_eq!(plan.waves(), [vec![1, 3], vec![2]]);
    assert!(plan.warnings[0].text.contains("steps 1 and 2 both promise src/b.rs"));
}

#[test]
fn steps_are_badged_by_title_whatever_their_number() {
    let first = steps("1. **A** - same\n2. **B** - old\n3. **C**");
    let second =
        revise("# Plan\n## Steps\n1. **New**\n2. **A** - same\n3. **B** - new", Some(&first)).unwrap();
    let badges: Vec<Badge> = second.steps.iter().map(|step| step.status).collect();
    assert_eq!(badges, [Badge::New, Badge::Unchanged, Badge::Updated]);
    assert_eq!(second.removed_steps, ["C"]);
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
fn pasted_and_trailing_spaces_change_nothing_but_the_hash() {
    let clean = format!("{FORMAT}```sh\nmake \\\n  test\n```\n");
    let odd = ["\u{a0}", "\u{202f}", "\u{2003}"].map(|space| clean.replace(' ', space));
    for text in odd.into_iter().chain([clean.replace('\n', " \n")]) {
        let plan = Plan { warnings: Vec::new(), ..read(&text) };
        assert_eq!(understood(&plan), understood(&read(&clean)));
        assert_eq!(plan.diagrams, read(&clean).diagrams);
        assert_eq!((&plan.text, plan.hash), (&text, hex::encode(Sha256::digest(&text))));
    }
}

#[test]
fn only_a_no_break_space_in_a_command_or_a_path_is_warned_of() {
    let plan = steps(
        &"1.~**A~b**~-~See~`c~d`.\n~~~- Run:~`grep 'a~b' c`\n~~~- Files: `e~f.md`".replace('~', "\u{a0}"),
    );
    assert_eq!((plan.commands(), plan.files()), (vec!["grep 'a b' c"], vec!["e f.md"]));
    let warned = plan.warnings.iter().map(|warning| (warning.line, warning.text.contains("U+00A0")));
    assert_eq!(warned.collect::<Vec<_>>(), [(Some(5), true), (Some(6), true)]);
}

#[test]
fn steps_and_promised_paths_have_limits() {
    let with_steps = |count| revise(&format!("## Steps\n{}", "1. Do\n".repeat(count)), None);
    assert_eq!(with_steps(200).map(|plan| plan.steps.len()), Ok(200));
    assert_eq!(with_steps(201), Err(PlanError::TooManySteps(201)));
    let paths: String = (0..1001).map(|number| format!("`{number}.md`, ")).collect();
    assert_eq!(
        revise(&format!("## Steps\n1. Do\n   - Files: {paths}"), None),
        Err(PlanError::TooManyPaths(1001))
    );
}

#[test]
fn a_comment_follows_its_text_into_the_next_revision() {
    let old = "1. a\n2. b\n3. c\n4. d\n";
    assert_eq!(carry(old, "1. new\n2. a\n3. b\n4. c\n")(2..=3), Some(3..=4));
    assert_eq!(carry(old, "b\nc\nd\na\n")(1..=1), Some(4..=4));
    assert_eq!(carry(old, "1. a\n2. other\n3. c\n")(2..=2), None);
    assert_eq!(carry(old, old)(0..=9).or(carry(old, old)(9..=9)), None);
}

#[test]
fn a_diff_names_its_sides_and_counts_its_lines() {
    assert_eq!(unified_diff("a\n", "b\nc\n", "one", "two"), "--- one\n+++ two\n@@ -1 +1,2 @@\n-a\n+b\n+c\n");
    assert_eq!(line_counts("a\n", "b\nc\n"), (2, 1));
}

#[test]
fn the_tool_takes_what_models_really_send() {
    let diagrams = json!([{"id": 1, "code": "graph TD\nA"}]).to_string();
    let draft =
        Draft::from_arguments(&json!({"plan": ["# T", "Go"], "title": null, "diagrams": diagrams})).unwrap();
    assert_eq!(
        [&draft.text, &draft.diagrams[0].id, &draft.diagrams[0].mermaid],
        ["# T\nGo", "1", "graph TD\nA"]
    );
    assert!(Draft::from_arguments(&json!({"title": "T"})).unwrap_err().contains("`plan`"));
}

#[test]
fn the_page_shows_markup_and_addresses_as_text() {
    let page = export::html(
        &read("# <i>T\n<script>go()</script>\n\n[a](javascript:go()) ![b](https://example.com/b.png)"),
        1,
    );
    assert!(
        page.contains("&lt;script&gt;")
            && page.contains("(javascript:go())")
            && page.contains("default-src 'none'")
    );
    assert!(!["<script", "<i>", "<img", "href=\"javascript"].iter().any(|markup| page.contains(markup)));
}

#[test]
fn the_archive_holds_the_same_files_as_the_folder() {
    let plan = read(FORMAT);
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(export::zip(&plan, 1).unwrap())).unwrap();
    for (path, content) in export::files(&plan, 1) {
        assert_eq!(std::io::read_to_string(archive.by_name(&path).unwrap()).unwrap().into_bytes(), content);
    }
}

fn jumble() -> impl Strategy<Value = String> {
    let pieces = "\n¦\n¦\n\n¦\n## Steps\n¦\n### ¦\n#### ¦\n## Verification\n¦\n## Questions\n¦\n1. ¦\n2) ¦\n   - ¦\n- [ ] ¦\t¦> ¦Step 2: ¦\
                  Phase 1¦Run: ¦Check: ¦Files: ¦`a b`¦`¦**¦_¦(after 2)¦(after ¦1-3¦)¦```¦<!--¦-->¦|a|b|\n|-|-|\n¦|¦---\n¦é¦İ¦—¦/¦.¦: ";
    let piece = prop_oneof![9 => prop::sample::select(pieces.split('¦').collect::<Vec<_>>()).prop_map(str::to_owned), 1 => ".{1,3}"];
    prop::collection::vec(piece, 1..60).prop_map(|pieces| format!("x\n## Steps\n{}", pieces.concat()))
}

proptest! {
    #[test]
    fn any_text_is_read_and_needs_always_point_backward(text in jumble()) {
        let plan = read(&text);
        for (index, step) in plan.steps.iter().enumerate() {
            prop_assert!(step.needs.iter().all(|need| (1..=index).contains(need)) && step.phase < plan.phases.len());
        }
        prop_assert!(plan.steps.is_sorted_by_key(|step| step.phase));
        prop_assert!((0..plan.phases.len()).all(|phase| plan.steps.iter().any(|step| step.phase == phase)));
        prop_assert_eq!(plan.waves().concat().len(), plan.steps.len());
        prop_assert!(export::html(&plan, 1).contains(&plan.hash));
    }
}
