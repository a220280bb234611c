//! Who is credited with which change.

use super::*;
use crate::session::{Origin, RowStatus, Work};

impl Team {
    fn origins(&self, path: &str) -> Vec<Origin> {
        self.session
            .ledger_rows(&Default::default())
            .into_iter()
            .find(|row| row.path == path)
            .unwrap()
            .origins
    }
}

#[test]
fn a_turn_that_follows_another_at_once_is_credited_with_its_own_changes() {
    let mut team = Team::building();
    for path in ["a", "b"] {
        team.model(&[("write_file", path)]);
        team.ask("alice", "write");
        while team.session.thread(ThreadId::Main).unwrap().busy() {
            team.finish(0);
        }
    }
    team.settle();
    assert_ne!(team.origins("a"), team.origins("b"));
}

#[test]
fn a_run_is_not_credited_with_the_turn_that_its_approval_cut() {
    let mut team = Team::building();
    team.model(&[("write_file", "a"), ("write_file", "b")]);
    team.ask("alice", "write");
    team.until(|work| matches!(work, Work::Call(_, call) if call.0 == "call2"));
    team.run(COUNT);
    assert!(matches!(team.origins("a")[..], [Origin::Turn(_)]));
    assert_eq!(team.session.run().unwrap().report.as_ref().unwrap().changed, ["count"]);
}

#[test]
fn a_turn_writes_only_after_a_second_validation() {
    let mut team = Team::new();
    team.run(CHECKED);
    team.by("bob", |rules, me| rules.validate(me)).unwrap();
    team.model(&[("write_file", "a")]);
    team.ask("alice", "write");
    team.settle();
    assert!(matches!(team.origins("a")[..], [Origin::Turn(_)]));
    assert_eq!((team.origins("report"), team.writes("report")), (vec![Origin::Run(RevisionNumber(1))], 2));
}

#[test]
fn what_a_person_edits_while_a_run_waits_is_not_the_runs() {
    let mut team = Team::new();
    team.run(EDIT);
    team.server.files.insert("notes".to_owned(), 1);
    team.answer("rita", Action::Retry, "").unwrap();
    team.settle();
    assert_eq!(team.session.ledger_rows(&Default::default()), []);
}

#[test]
fn a_run_that_was_rolled_back_gets_no_credit() {
    let mut team = Team::new();
    let failing = format!("{COUNT}   - Check: `false`\n");
    for (plan, status) in
        [(&*failing, RowStatus::Reverted), (COUNT, RowStatus::Applied), (&failing, RowStatus::Applied)]
    {
        team.run(plan);
        if plan == failing {
            team.answer("bob", Action::Rollback, "").unwrap();
            team.settle();
        }
        assert_eq!(team.session.ledger_rows(&Default::default())[0].status, status);
    }
    assert_eq!((team.origins("count"), team.writes("count")), (vec![Origin::Run(RevisionNumber(2))], 1));
}
