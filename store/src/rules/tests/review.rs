//! Revisions, context and comments.

use jiff::SignedDuration;

use super::*;
use crate::session::Work;

#[test]
fn the_same_text_is_the_pending_revision_until_that_is_decided() {
    let mut team = Team::new();
    assert_eq!([team.submit("alice", COUNT), team.submit("bob", COUNT)], [1, 1]);
    team.skip("rita").unwrap();
    team.run(COUNT);
    assert_eq!((team.submit("alice", COUNT), team.plan_status()), (3, PlanStatus::Pending));
}

#[test]
fn an_edit_of_a_stale_revision_is_refused() {
    let mut team = Team::new();
    let edit = |team: &mut Team| {
        team.by("bob", |rules, me| rules.submit(me, submission(PHASES), Some(RevisionNumber(1))))
    };
    assert_eq!(refused(edit(&mut team)), RefusalKind::Conflict);
    team.submit("alice", COUNT);
    team.submit("alice", EDIT);
    assert_eq!(refused(edit(&mut team)), RefusalKind::Conflict);
}

#[test]
fn whoever_comes_second_learns_who_decided_what() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.skip("rita").unwrap();
    assert!(
        team.approve_with("bob", note("looks fine")).unwrap_err().message.contains("rita skipped revision 1")
    );
    assert_eq!((team.comments(), team.runs()), (vec!["looks fine"], vec![]));
}

#[test]
fn each_reviewers_context_is_delivered_once() {
    let mut team = Team::new();
    team.draft(EDIT);
    team.context("rita", "stream it").unwrap();
    team.by("bob", |rules, me| rules.comment(me, RevisionNumber(1), "3".parse().ok(), "which greeting?"))
        .unwrap();
    team.context("rita", "stream it").unwrap();
    team.context("ravi", "test it").unwrap();
    team.settle();
    assert_eq!(
        ["stream it", "which greeting?", "test it"].map(|text| team.heard(ThreadId::Main, text)),
        [1; 3]
    );
}

#[test]
fn context_that_comes_while_the_agent_revises_is_not_dropped() {
    let mut team = Team::new();
    team.draft(EDIT);
    team.model(&[("exit_plan", COUNT)]);
    team.context("rita", "stream it").unwrap();
    team.until(|work| matches!(work, Work::Call(..)));
    team.context("ravi", "test it").unwrap();
    team.settle();
    assert_eq!(team.heard(ThreadId::Main, "test it"), 1);
}

#[test]
fn context_on_a_persons_plan_does_not_wake_the_agent() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.context("rita", "two marks").unwrap();
    assert_eq!((team.plan_status(), team.session.work()), (PlanStatus::ChangesRequested, vec![]));
}

#[test]
fn context_that_comes_too_late_is_kept_as_a_comment() {
    let decisions: [fn(&mut Team); 3] = [
        |team| team.skip("bob").unwrap(),
        |team| _ = team.approve("bob"),
        |team| _ = team.submit("bob", EDIT),
    ];
    for decide in decisions {
        let mut team = Team::new();
        team.submit("alice", COUNT);
        decide(&mut team);
        let late = team.by("rita", |rules, me| rules.add_context(me, RevisionNumber(1), "wait"));
        assert_eq!((refused(late), team.comments()), (RefusalKind::Conflict, vec!["wait"]));
    }
}

#[test]
fn a_comment_follows_its_line_to_the_next_revision() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.by("rita", |rules, me| rules.comment(me, RevisionNumber(1), "4".parse().ok(), "why?")).unwrap();
    team.submit("alice", &COUNT.replace("## Steps", "One mark.\n## Steps"));
    assert_eq!(team.session.review.open_comments().next().unwrap().lines, "5".parse().ok());
}

#[test]
fn a_prompt_reaches_the_agent_and_leaves_the_review_open_and_chat_does_not_reach_it() {
    let mut team = Team::new();
    team.draft(EDIT);
    team.by("rita", |rules, me| rules.say(me, "lunch?")).unwrap();
    team.ask("bob", "yes, go ahead");
    team.settle();
    assert_eq!(["go ahead", "lunch"].map(|text| team.heard(ThreadId::Main, text)), [1, 0]);
    assert_eq!((team.plan_status(), team.runs()), (PlanStatus::Pending, vec![]));
}

#[test]
fn a_held_run_that_returns_to_review_has_its_full_time_again() {
    let mut team = Team::new();
    team.policy.review.expire_minutes = 60.try_into().ok();
    team.draft(EDIT);
    team.approve_with("rita", hold()).unwrap();
    team.now += SignedDuration::from_hours(2);
    team.policy.review.approvals = 2.try_into().unwrap();
    team.decide(|_| ());
    assert_eq!(team.plan_status(), PlanStatus::Pending);
}

#[test]
fn a_review_outlives_a_crash_and_expires_only_if_configured_to() {
    let mut team = Team::new();
    team.draft(EDIT);
    team.by("rita", |rules, me| rules.comment(me, RevisionNumber(1), None, "why?")).unwrap();
    team.now += SignedDuration::from_hours(10_000);
    team.crash();
    assert_eq!((team.plan_status(), team.comments()), (PlanStatus::Pending, vec!["why?"]));
    team.policy.review.expire_minutes = 60.try_into().ok();
    team.decide(|_| ());
    assert_eq!(team.plan_status(), PlanStatus::Skipped);
}
