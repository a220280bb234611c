//! Signing a revision, and the held run.

use super::*;
use crate::Autonomy;

#[test]
fn many_approvals_start_one_run() {
    let mut team = Team::new();
    team.run(COUNT);
    assert_eq!(team.approve("bob"), Ok(Verdict::AlreadyApproved));
    team.settle();
    assert_eq!((team.runs(), team.writes("count")), (vec![RunStatus::Completed], 1));
    assert_eq!((team.session.mode, team.session.state()), (Mode::Build, State::Idle));
}

#[test]
fn approvals_are_of_different_people_and_of_one_revision() {
    let mut team = Team::under(2, true);
    team.submit("alice", COUNT);
    assert_eq!([team.approve("rita"), team.approve("rita")], [Ok(Verdict::Recorded), Ok(Verdict::Recorded)]);
    team.submit("alice", EDIT);
    let stale = team.by("bob", |rules, me| rules.approve(me, RevisionNumber(1), Choices::default()));
    assert_eq!(refused(stale), RefusalKind::Conflict);
    assert_eq!([team.approve("bob"), team.approve("rita")], [Ok(Verdict::Recorded), Ok(Verdict::Approved)]);
}

#[test]
fn a_removed_persons_approval_and_note_no_longer_count() {
    let mut team = Team::under(2, true);
    team.submit("alice", EDIT);
    team.approve_with("rita", note("and more")).unwrap();
    team.roster.people.retain(|person| person.name.as_str() != "rita");
    assert_eq!([team.approve("bob"), team.approve("ravi")], [Ok(Verdict::Recorded), Ok(Verdict::Approved)]);
    assert_eq!(team.questions(), []);
}

#[test]
fn an_eased_rule_starts_nothing_until_someone_agrees_under_it() {
    let mut team = Team::under(2, true);
    team.submit("alice", COUNT);
    team.approve("rita").unwrap();
    let waits_for_rita =
        |team: &Team| team.session.waiting()[0].is_for(&actor("rita"), team.policy.review, &team.roster);
    assert!(!waits_for_rita(&team));

    team.policy.review = ReviewRules::default();
    team.decide(|_| ());
    assert!(team.runs().is_empty() && waits_for_rita(&team));
    assert_eq!(team.approve("rita"), Ok(Verdict::Approved));
}

#[test]
fn an_approval_that_no_longer_counts_is_not_shown_in_the_tally() {
    let mut team = Team::under(2, true);
    team.submit("alice", COUNT);
    team.approve("alice").unwrap();
    let tally =
        team.session.review.latest().unwrap().tally(Team::under(1, false).policy.review, &team.roster);
    assert_eq!(tally.to_string(), "0 of 1 approvals");
}

#[test]
fn where_approvers_differ_hold_and_medium_win_and_every_note_is_kept() {
    let mut team = Team::under(2, true);
    team.submit("alice", EDIT);
    team.approve_with("rita", Choices { hold: true, ..note("gently") }).unwrap();
    team.approve_with("bob", Choices { autonomy: Some(Autonomy::Medium), ..note("quickly") }).unwrap();
    assert_eq!(team.session.held_run().unwrap().terms.autonomy, Autonomy::Medium);
    assert_eq!(team.questions(), [QuestionKind::Permission; 2]);
}

#[test]
fn approval_stops_the_planning_turn() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.ask("alice", "one more thing");
    team.approve("rita").unwrap();
    assert!(!team.session.thread(ThreadId::Main).unwrap().busy());
}

#[test]
fn in_a_review_only_session_approval_starts_nothing() {
    let mut team = Team::new();
    team.session.review_only = true;
    team.run(COUNT);
    assert_eq!(
        (team.plan_status(), team.runs(), team.session.mode),
        (PlanStatus::Approved, vec![], Mode::Plan)
    );
}

#[test]
fn a_held_run_waits_without_the_folder_for_a_member_or_an_approver() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.approve_with("rita", hold()).unwrap();
    assert_eq!((team.session.state(), team.session.needs_folder()), (State::Waiting, false));
    assert_eq!(refused(team.by("ravi", |rules, me| rules.start_run(me, &[]))), RefusalKind::Forbidden);
    for name in ["rita", "bob"] {
        team.by(name, |rules, me| rules.start_run(me, &[])).unwrap();
        team.settle();
    }
    assert_eq!(team.writes("count"), 1);
}

#[test]
fn a_held_run_asks_before_it_starts_on_changed_files() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.approve_with("rita", hold()).unwrap();
    team.by("bob", |rules, me| rules.start_run(me, &["count".to_owned()])).unwrap();
    assert_eq!(team.runs(), [RunStatus::Held]);
    team.answer("bob", Action::Allow, "").unwrap();
    assert_eq!(team.runs(), [RunStatus::Running]);
}

#[test]
fn a_new_revision_stops_a_held_run() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.approve_with("rita", hold()).unwrap();
    team.submit("alice", EDIT);
    assert_eq!(team.runs(), [RunStatus::Stopped]);
    assert_eq!(refused(team.by("bob", |rules, me| rules.start_run(me, &[]))), RefusalKind::Conflict);
}

#[test]
fn an_approval_can_be_withdrawn_until_the_run_starts() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.approve_with("rita", hold()).unwrap();
    team.by("rita", |rules, me| rules.unapprove(me, RevisionNumber(1))).unwrap();
    assert_eq!(
        (team.plan_status(), team.runs(), team.session.mode),
        (PlanStatus::Pending, vec![], Mode::Plan)
    );
    team.approve("rita").unwrap();
    assert_eq!(
        refused(team.by("rita", |rules, me| rules.unapprove(me, RevisionNumber(1)))),
        RefusalKind::Conflict
    );
}

#[test]
fn with_no_model_commands_run_and_agent_steps_are_held() {
    let mut team = Team::new();
    team.policy.has_model = false;
    assert_eq!(team.by("alice", |rules, me| rules.prompt(me, "hello")), Err(Refusal::no_model()));
    team.run(COUNT);
    team.run(EDIT);
    assert_eq!(team.runs(), [RunStatus::Completed, RunStatus::Held]);
}
