//! Reading what is typed.

use countersign_store::command::{Invocation, split};
use countersign_store::{RevisionNumber, Role};

use super::catalogue::CATALOGUE;
use super::words::{self, Unread};

#[track_caller]
fn reads_as(typed: &str, line: &str) {
    let (read, _) = words::read(typed, "demo", Some(RevisionNumber(2))).unwrap();
    assert_eq!(read, Invocation::read(split(line).unwrap()).unwrap());
}

#[test]
fn the_session_and_the_revision_on_screen_are_filled_in() {
    reads_as("plan skip", "plan skip demo --rev 2");
    reads_as("plan show --rev 1", "plan show demo --rev 1");
    reads_as("plan open other", "plan open demo other");
    reads_as("attach other", "attach other");
}

#[test]
fn free_text_is_taken_as_typed() {
    reads_as("say it's  #1 --json", r#"say demo -- "it's  #1 --json""#);
    reads_as("plan comment --line 3 don't", r#"plan comment demo --rev 2 --line 3 "don't""#);
    reads_as("commit -m it's done", r#"commit demo -m "it's done""#);
    reads_as("plan approve --note 'go on' --hold", "plan approve demo --rev 2 --note 'go on' --hold");
}

#[test]
fn what_follows_a_command_that_reads_input_is_its_input() {
    let (_, input) = words::read("plan submit # Title\n\n- it's a step\n", "demo", None).unwrap();
    assert_eq!(input.unwrap(), "# Title\n\n- it's a step\n");
}

#[test]
fn a_mistake_is_one_line_with_the_next_step() {
    for (typed, hint) in [("nonsense", "/help"), ("plan skip", "/plan"), ("kick", "/kick --help")] {
        let Err(Unread::Wrong(line)) = words::read(typed, "demo", None) else { panic!("{typed}") };
        assert!(line.contains(hint) && !line.contains('\n'), "{line}");
    }
}

#[test]
fn commands_of_the_tree_are_listed_with_their_roles() {
    let role = |name: &str| CATALOGUE.iter().find(|it| it.name == name).unwrap().role;
    assert_eq!(
        ["search", "plan comment", "commit", "user invite"].map(role),
        [Role::Viewer, Role::Reviewer, Role::Member, Role::Admin]
    );
}
