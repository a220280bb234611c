//! What is a step, and which steps it waits for.

use super::{read, revise, steps};
use crate::plan::{Plan, PlanError};

fn needs(plan: &Plan) -> Vec<Vec<usize>> {
    plan.steps.iter().map(|step| step.needs.clone()).collect()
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
fn a_remark_on_one_need_hides_none_of_the_others() {
    for written in ["Step 1 (the schema), Step 2 (the API)", "A (step 1) and B", "1 (see f(x), 3) and 2"] {
        let plan =
            steps(&format!("1. A\n2. B\n   - After: nothing (unlike 3)\n3. C\n   - Depends on: {written}"));
        assert_eq!((needs(&plan), plan.warnings), (vec![vec![], vec![], vec![1, 2]], vec![]), "{written}");
    }
}

#[test]
fn a_need_that_points_nowhere_falls_back_to_the_step_before() {
    let plan = steps("1. A (after 2)\n2. B (after 9)\n3. C (after 3)\n4. D (after lunch)");
    assert_eq!(needs(&plan), [vec![], vec![1], vec![2], vec![3]]);
    assert_eq!(plan.warnings.len(), 4);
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
fn the_list_marks_of_chats_and_word_processors_are_read_as_plain_ones() {
    let written = |number: &dyn Fn(u8, &str) -> String, bullet: &str| {
        let step = |(at, title)| {
            format!("{} - do it.\n{bullet}Files: `{title}.txt`\n{bullet}Run: `make`\n", number(at, title))
        };
        super::understood(&steps(&[(1, "One"), (2, "Two")].map(step).join("\n")))
    };
    let plain = |at, title: &str| format!("{at}. **{title}**");
    let clean = written(&plain, "   - ");
    assert_eq!(written(&plain, "o\t"), clean);
    for bullet in ["- ", "   - "] {
        assert_eq!(written(&|at, title| format!("**{at}. {title}**"), bullet), clean);
        assert_eq!(written(&|at, title| format!("**{at}.** {title}"), bullet), clean);
        assert_eq!(written(&|at, title| format!("{at}\u{fe0f}\u{20e3} {title}"), bullet), clean);
    }
}
