//! A run's waves and checkpoints.

use StepStatus::{Canceled, Complete, Failed, Queued, Running, Skipped};

use super::*;
use crate::session::Work;
use crate::{Autonomy, StepNumber};

fn in_a_command(plan: &str) -> Team {
    let mut team = Team::new();
    team.submit("alice", plan);
    team.approve("rita").unwrap();
    team.until(|work| matches!(work, Work::Command(_)));
    team
}

#[test]
fn ready_steps_run_together_unless_they_promise_one_file() {
    let step = |number, file| {
        format!("{number}. **Step** *(after nothing)*\n   - Run: `touch {file}`\n   - Files: `{file}`\n")
    };
    let team = in_a_command(&format!(
        "# Three\n## Steps\n{}{}{}",
        step(1, "a.txt"),
        step(2, "b.txt"),
        step(3, "a.txt")
    ));
    assert_eq!(team.steps(), [Running, Running, Queued]);
}

#[test]
fn a_broken_promise_fails_the_step_and_a_retry_can_keep_it() {
    let mut team = Team::new();
    team.run(EDIT);
    assert_eq!((team.questions(), team.session.state()), (vec![QuestionKind::StepFailure], State::Waiting));
    team.model(&[("write_file", "greet.txt")]);
    assert_eq!(refused(team.answer("rita", Action::Retry, "and more")), RefusalKind::Forbidden);
    team.answer("rita", Action::Retry, "").unwrap();
    team.settle();
    assert_eq!(team.runs(), [RunStatus::Completed]);
}

#[test]
fn modify_adds_a_step_after_the_failed_one() {
    let mut team = Team::new();
    team.run(EDIT);
    team.answer("bob", Action::Modify, "wave instead").unwrap();
    team.settle();
    assert_eq!((team.steps(), team.runs()), (vec![Failed, Complete], vec![RunStatus::Completed]));
}

#[test]
fn a_new_plan_waits_until_the_run_is_ended_to_revise_it() {
    let mut team = Team::new();
    team.run(EDIT);
    assert_eq!(
        refused(team.by("bob", |rules, me| rules.submit(me, submission(COUNT), None))),
        RefusalKind::Conflict
    );
    team.model(&[("exit_plan", COUNT)]);
    team.answer("rita", Action::RevisePlan, "count instead").unwrap();
    team.settle();
    assert_eq!((team.runs(), team.session.mode, team.latest().0), (vec![RunStatus::Stopped], Mode::Plan, 2));
    assert_eq!(team.heard(ThreadId::Main, "(Greet): greet.txt is stale"), 1);
}

#[test]
fn medium_autonomy_pauses_before_each_phase() {
    let mut team = Team::new();
    team.policy.review.autonomy = Autonomy::Medium;
    team.run(PHASES);
    assert_eq!(refused(team.answer("bob", Action::Modify, "gently")), RefusalKind::Failed);
    for action in [Action::Continue, Action::Skip] {
        assert_eq!(team.questions(), [QuestionKind::PhaseStart]);
        team.answer("rita", action, "").unwrap();
        team.settle();
    }
    assert_eq!(team.steps(), [Complete, Skipped]);
}

#[test]
fn a_step_cut_short_by_a_crash_or_by_plan_mode_waits_as_interrupted() {
    let cuts: [fn(&mut Team); 2] = [Team::crash, |team| team.mode("bob", Mode::Plan).unwrap()];
    for cut in cuts {
        let mut team = in_a_command(COUNT);
        cut(&mut team);
        team.settle();
        assert_eq!((team.questions(), team.writes("count")), (vec![QuestionKind::Interrupted], 0));
        team.answer("rita", Action::Retry, "").unwrap();
        team.settle();
        assert_eq!((team.runs(), team.writes("count")), (vec![RunStatus::Completed], 1));
    }
}

#[test]
fn after_a_crash_a_run_that_had_not_begun_begins() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    team.approve("rita").unwrap();
    team.crash();
    team.settle();
    assert_eq!(team.runs(), [RunStatus::Completed]);
}

#[test]
fn resuming_a_run_does_not_let_a_planning_turn_write() {
    let mut team = in_a_command(COUNT);
    team.mode("bob", Mode::Plan).unwrap();
    team.ask("bob", "what now?");
    team.by("rita", |rules, me| rules.discuss(me, "write it")).unwrap();
    team.answer("rita", Action::Skip, "").unwrap();
    assert!(!team.session.thread(ThreadId::Main).unwrap().busy());
}

#[test]
fn the_first_stop_lets_the_step_finish_and_a_second_does_not() {
    for (stops, first) in [(1, Complete), (2, Canceled)] {
        let mut team = in_a_command(PHASES);
        (0..stops).for_each(|_| team.by("rita", |rules, me| rules.stop_run(me)).unwrap());
        team.settle();
        assert_eq!((team.steps(), team.runs()), (vec![first, Canceled], vec![RunStatus::Stopped]));
    }
}

#[test]
fn later_steps_hear_a_members_message_and_not_a_reviewers_discussion() {
    let mut team = Team::new();
    team.draft(PHASES);
    team.approve("rita").unwrap();
    team.ask("bob", "be brief");
    team.by("rita", |rules, me| rules.discuss(me, "drop the tables")).unwrap();
    team.settle();
    let step = ThreadId::Step(StepNumber(2));
    assert_eq!(["plan it", "be brief", "drop the"].map(|text| team.heard(step, text)), [1, 1, 0]);
}

#[test]
fn failed_verification_asks() {
    let mut team = Team::new();
    team.run(&CHECKED.replace("touch report", "false"));
    assert_eq!(team.questions(), [QuestionKind::ValidationFailure]);
}

#[test]
fn the_projects_own_checks_ask_since_nobody_signed_them() {
    let mut team = Team::new();
    team.server.project_checks = vec!["touch report".to_owned()];
    team.run(COUNT);
    team.mode("bob", Mode::Plan).unwrap();
    assert_eq!(team.questions(), [QuestionKind::Interrupted]);
    team.answer("rita", Action::Retry, "").unwrap();
    team.settle();
    assert_eq!((team.questions(), team.writes("report")), (vec![QuestionKind::Permission], 0));
    team.answer("rita", Action::Allow, "").unwrap();
    team.settle();
    assert_eq!((team.runs(), team.writes("report")), (vec![RunStatus::Completed], 1));
}

#[test]
fn the_model_that_reviews_a_run_hears_how_it_went() {
    let mut team = Team::new();
    team.run("# Lint\n## Steps\n1. **Lint**\n   - Run: `false`\n");
    team.answer("bob", Action::Modify, "compile instead").unwrap();
    team.settle();
    team.by("bob", |rules, me| rules.audit(me, "# Lint".into(), "+a".into())).unwrap();
    team.settle();
    for fact in ["step 1 failed", "added step 2: compile instead"] {
        assert_eq!(team.heard(ThreadId::Audit, fact), 1, "{fact}");
    }
}
