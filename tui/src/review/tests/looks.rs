use insta::assert_snapshot;

use super::*;
use crate::terminal::Size;

#[test]
fn it_opens_on_the_full_plan_with_comments_among_its_lines() {
    let mut stage = reviewing("bob");
    stage
        .meanwhile("rita", |rules, rita| rules.comment(rita, FIRST, "10".parse().ok(), "In one transaction?"))
        .unwrap();
    assert_snapshot!(stage.shown());
    stage.size = Size::new(40, 20);
    assert_snapshot!("on_a_phone", stage.press("]").shown());
}

#[test]
fn each_tab_shows_its_part() {
    let mut stage = reviewing("bob");
    for tab in ["summary", "steps", "diagrams", "risks"] {
        assert_snapshot!(tab, stage.press("\t").shown());
    }
}

#[test]
fn empty_tabs_are_left_out() {
    let mut stage = Stage::new("bob");
    stage.submit("alice", "# Tidy up\n").review().shows("[Full plan]").lacks("Steps").lacks("Comments");
}

#[test]
fn someone_who_read_an_earlier_revision_starts_on_what_changed_since() {
    let mut stage = reviewing("bob");
    stage.press(ESC).submit("alice", &revised()).submit("alice", &revised().replace("time out", "fail"));
    assert_snapshot!(stage.review().shown());
    stage.press("d\r").shows("Since revision 2").lacks("Stream");
}

#[test]
fn agreeing_shows_what_it_permits() {
    let mut stage = reviewing("rita");
    stage.facts.drift = vec!["reports/export.py".into()];
    stage.shows("reports/export.py changed after");
    assert_snapshot!(stage.press("a").shown());
}

#[test]
fn no_command_is_cut_without_saying_so() {
    let mut stage = Stage::new("rita");
    let command = format!("echo {}&& the-end", "word ".repeat(400));
    stage.submit("alice", &format!("# Long\n## Steps\n1. Say\n   - Run: `{command}`\n")).review();
    stage.press("a").shows("more lines to read").press("\x1b[F").shows("the-end").lacks("to read");
}

#[test]
fn a_diagram_and_its_section_lead_to_each_other() {
    let mut stage = reviewing("bob");
    stage.find("flowchart").press("\r").shows("1 of 1").lacks("-->").press("s").shows("-->").press("y");
    assert!(stage.copied.as_ref().unwrap().starts_with("flowchart LR"));
    stage.press("\r").shows("[Full plan]").shows("▌20").shows("│ Report");
}

#[test]
fn warnings_and_dropped_diagrams_come_first() {
    let mut stage = Stage::new("bob");
    let plan = PLAN.replace("after 1, 2", "after 9").replace("flowchart LR", "pie");
    stage.submit("alice", &plan).review().shows("was dropped").shows("1 warning in the text, at line 16");
}

#[test]
fn enter_on_a_path_opens_the_file() {
    let mut stage = reviewing("rita");
    stage.find("docs/export").press("\r").shows("docs/export.md · read-only").press(ESC).shows("[Full plan]");
}

#[test]
fn a_flowchart_too_wide_for_the_screen_is_turned_upright() {
    let mut stage = reviewing("bob");
    stage.size = Size::new(36, 40);
    stage.press("\t\t\t").shows("Turned to fit").shows("▼").shows("File").press("\r").shows("►");
}

#[test]
fn braces_go_from_section_to_section() {
    reviewing("bob").press("G{").shows("▌33  Verification").press("{{}").shows("▌30  Risks");
}

#[test]
fn the_percentage_counts_diagrams_that_are_not_drawn_yet() {
    let percent = |stage: &mut Stage| -> usize {
        stage.shown().split_once('%').unwrap().0.rsplit(' ').next().unwrap().parse().unwrap()
    };
    let edges: String = (0..8).map(|node| format!("  n{node} --> n{}\n", node + 1)).collect();
    let mut stage = Stage::new("bob");
    stage.submit(
        "alice",
        &format!("# Long\n{}```mermaid\nflowchart TD\n{edges}```\n", "- a line\n".repeat(20)),
    );
    let undrawn = percent(stage.review());
    let drawn = percent(stage.press("G").shows("n1").press("g"));
    assert!(undrawn.abs_diff(drawn) <= 3, "{undrawn}% became {drawn}%");
}
