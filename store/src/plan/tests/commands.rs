//! Which code in a plan may run.

use super::{read, steps, understood};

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
        "   - Run:\n\nbash\nCopy code\nmake",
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
fn only_a_no_break_space_in_a_command_or_a_path_is_warned_of() {
    let plan = steps(
        &"1.~**A~b**~-~See~`c~d`.\n~~~- Run:~`grep 'a~b' c`\n~~~- Files: `e~f.md`".replace('~', "\u{a0}"),
    );
    assert_eq!((plan.commands(), plan.files()), (vec!["grep 'a b' c"], vec!["e f.md"]));
    let warned = plan.warnings.iter().map(|warning| (warning.line, warning.text.contains("U+00A0")));
    assert_eq!(warned.collect::<Vec<_>>(), [(Some(5), true), (Some(6), true)]);
}

#[test]
fn a_word_processors_quotes_and_dashes_are_warned_of_unless_they_are_text() {
    for (command, warned) in [
        ("git commit -m “Fix it”", true),
        ("tool --name=‘a b’", true),
        ("pytest –q", true),
        ("echo a &gt; b", true),
        ("echo 'it is “so” — yes' \"and ‘so’\"", false),
        ("cat it’s 1–2.txt", false),
    ] {
        let plan = steps(&format!("1. A\n   - Run: `{command}`"));
        let lines: Vec<_> = plan.warnings.iter().filter_map(|warning| warning.line).collect();
        assert_eq!((plan.commands(), lines), (vec![command], Vec::from_iter(warned.then_some(5))));
    }
}

#[test]
fn a_plan_that_is_pasted_with_its_fence_says_so() {
    let plan = "# A\n## Steps\n1. B\n   - Run: `make`\n";
    for (text, line) in
        [(format!("```\n{plan}```"), 1), (format!("Here it is:\n\n```markdown\n{plan}```\nGood?"), 3)]
    {
        let warning = &read(&text).warnings[0];
        assert_eq!((warning.line, warning.text.contains("inside a code block")), (Some(line), true));
    }
    assert_eq!(read(&format!("{plan}## Notes\n```markdown\n{plan}```")).warnings, []);
}

#[test]
fn a_command_that_the_text_around_it_holds_back_is_warned_of_and_never_runs() {
    for ending in [
        "Do not run these:\n\n- `make deploy`",
        "- Never run:\n  - `make deploy`",
        "**Next steps**\n\n- `make deploy`",
        "### Optional\n- `make deploy`",
        "---\n\nWhen you are happy, ship it with:\n\n```bash\nmake deploy\n```",
    ] {
        let plan = read(&format!("# A\n## Verification\n- It does not crash:\n  - `make test`\n\n{ending}"));
        assert_eq!((plan.commands(), plan.warnings.len()), (vec!["make test"], 1), "{ending}");
    }
}
