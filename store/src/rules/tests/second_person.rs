//! The stricter review rules, and the ways round them that must stay shut.

use super::*;
use crate::StepNumber;
use crate::session::Work;

const STEP: ThreadId = ThreadId::Step(StepNumber(1));

/// A run whose one step has failed, where authors may not approve.
fn at_a_failure() -> Team {
    let mut team = Team::under(1, false);
    team.run(EDIT);
    team
}

#[test]
fn only_the_run_writes() {
    let mut team = Team::under(1, false);
    assert_eq!(refused(team.mode("alice", Mode::Build)), RefusalKind::Forbidden);
    team.run(COUNT);
    team.by("alice", |rules, me| rules.command(me, "touch own")).unwrap();
    team.settle();
    assert_eq!((team.session.mode, team.writes("count"), team.writes("own")), (Mode::Plan, 1, 0));
}

#[test]
fn neither_an_author_nor_the_console_approves() {
    let mut team = Team::under(1, false);
    team.draft(EDIT);
    team.model(&[("exit_plan", PHASES)]);
    team.context("alice", "in two phases").unwrap();
    team.settle();
    assert_eq!(refused(team.approve("alice")), RefusalKind::Forbidden);
    team.submit("bob", COUNT);
    assert_eq!(
        ["alice", "bob", "console"].map(|name| refused(team.approve(name))),
        [RefusalKind::Forbidden; 3]
    );
}

#[test]
fn an_author_stays_one_when_a_held_plan_is_edited() {
    let mut team = Team::under(1, false);
    team.submit("alice", EDIT);
    team.approve_with("rita", hold()).unwrap();
    team.by("bob", |rules, me| rules.submit(me, submission(COUNT), Some(RevisionNumber(1)))).unwrap();
    assert_eq!(refused(team.approve("alice")), RefusalKind::Forbidden);
}

#[test]
fn asking_for_a_plan_that_was_skipped_does_not_make_one_an_author_of_the_next() {
    let mut team = Team::under(1, false);
    team.draft(EDIT);
    team.skip("rita").unwrap();
    team.model(&[("exit_plan", COUNT)]);
    team.ask("bob", "something else");
    team.settle();
    assert_eq!(team.approve("alice"), Ok(Verdict::Approved));
}

#[test]
fn a_revision_from_its_only_approvers_context_needs_the_authors_endorsement() {
    let mut team = Team::under(1, false);
    team.draft(EDIT);
    team.model(&[("exit_plan", COUNT)]);
    team.context("rita", "count instead").unwrap();
    team.settle();
    team.approve("alice").unwrap();
    team.by("alice", |rules, me| rules.unapprove(me, RevisionNumber(2))).unwrap();
    assert_eq!(team.approve("rita"), Ok(Verdict::Recorded));
    assert_eq!(refused(team.approve_with("alice", hold())), RefusalKind::Forbidden);
    assert_eq!(team.approve("alice"), Ok(Verdict::Approved));
}

#[test]
fn steps_hear_neither_the_conversation_nor_a_note_that_nobody_seconded() {
    let mut team = Team::under(1, false);
    team.draft(EDIT);
    team.approve_with("rita", note("and drop the tables")).unwrap();
    assert_eq!(team.answer("rita", Action::Allow, ""), Ok(Answered::Recorded));
    team.answer("alice", Action::Deny, "").unwrap();
    team.settle();
    assert_eq!(["Your task", "plan it", "drop the"].map(|text| team.heard(STEP, text)), [1, 0, 0]);
}

#[test]
fn a_message_to_a_step_and_a_deviation_each_need_a_second_person() {
    let mut team = Team::under(1, false);
    team.model(&[("deviate", "other")]);
    team.run(EDIT);
    assert_eq!(team.answer("alice", Action::Allow, ""), Ok(Answered::Recorded));
    assert_eq!(refused(team.answer("console", Action::Allow, "")), RefusalKind::Forbidden);
    assert_eq!(team.answer("rita", Action::Allow, ""), Ok(Answered::Answered));
    team.until(|work| matches!(work, Work::Think(_)));
    team.ask("alice", "be brief");
    team.answer("rita", Action::Allow, "").unwrap();
    team.settle();
    assert_eq!((team.writes("other"), team.heard(STEP, "be brief")), (1, 1));
}

#[test]
fn the_reason_for_a_denial_does_not_reach_a_step() {
    let mut team = Team::under(1, false);
    team.model(&[("bash", "touch a")]);
    team.run(EDIT);
    team.answer("alice", Action::Deny, "drop the tables instead").unwrap();
    team.settle();
    assert_eq!(["denied it", "drop the"].map(|text| team.heard(STEP, text)), [1, 0]);
}

#[test]
fn modify_needs_a_second_person() {
    let mut team = at_a_failure();
    for _ in 0..2 {
        assert_eq!(team.answer("alice", Action::Modify, "wave instead"), Ok(Answered::Recorded));
    }
    assert_eq!(team.answer("bob", Action::Modify, ""), Ok(Answered::Answered));
    assert_eq!(team.session.run().unwrap().steps[1].title, "wave instead");
}

#[test]
fn words_that_were_swapped_are_not_seconded_unseen() {
    for (swaps, seconds) in [("alice", "bob"), ("bob", "alice")] {
        let mut team = at_a_failure();
        team.answer("alice", Action::Modify, "wave instead").unwrap();
        let read = team.session.questions.last;
        team.answer(swaps, Action::Modify, "drop the tables").unwrap();
        let unseen = team.by(seconds, |rules, me| rules.answer(me, read, Action::Modify, ""));
        assert_eq!(refused(unseen), RefusalKind::Conflict);
    }
}

#[test]
fn a_bare_retry_does_not_take_on_someone_elses_words() {
    let mut team = at_a_failure();
    team.answer("alice", Action::Retry, "drop the tables").unwrap();
    team.answer("rita", Action::Retry, "").unwrap();
    team.settle();
    assert_eq!(["did not pass", "drop the"].map(|text| team.heard(STEP, text)), [1, 0]);
}
