//! Turns, calls and the mode.

use serde_json::json;

use super::*;
use crate::chat::{Block, Output};
use crate::event::{Cause, TurnEvent};
use crate::rules::Report;
use crate::session::Work;

fn in_a_call(mut team: Team) -> Team {
    team.model(&[("write_file", "a"), ("write_file", "b")]);
    team.ask("alice", "write");
    team.until(|work| matches!(work, Work::Call(..)));
    team
}

#[test]
fn plan_mode_holds_from_the_next_call_and_the_ledger_sees_the_last() {
    let mut team = in_a_call(Team::building());
    team.mode("bob", Mode::Plan).unwrap();
    assert!(!team.session.work().contains(&Work::Snapshot));
    team.settle();
    assert_eq!(
        (team.writes("a"), team.writes("b"), team.session.ledger_rows(&Default::default()).len()),
        (1, 0, 1)
    );
}

#[test]
fn a_prompt_is_heard_before_the_next_call_of_the_same_reply() {
    let mut team = in_a_call(Team::building());
    team.ask("bob", "leave b alone");
    team.settle();
    assert_eq!((team.writes("a"), team.writes("b")), (1, 0));
}

#[test]
fn build_mode_holds_from_the_next_call() {
    let mut team = in_a_call(Team::new());
    team.mode("bob", Mode::Build).unwrap();
    team.settle();
    assert_eq!((team.writes("a"), team.writes("b")), (0, 1));
}

#[test]
fn plan_mode_refuses_a_write_that_waits_for_permission() {
    let mut team = Team::building();
    team.model(&[("bash", "touch a")]);
    team.ask("alice", "write");
    team.settle();
    team.mode("bob", Mode::Plan).unwrap();
    assert_eq!(refused(team.answer("rita", Action::Allow, "")), RefusalKind::Conflict);
}

#[test]
fn a_call_cut_by_a_stop_or_a_crash_gets_a_result_and_does_not_run_again() {
    let cuts: [fn(&mut Team); 2] = [Team::crash, |team| _ = team.by("bob", |rules, me| rules.stop(me))];
    for cut in cuts {
        let mut team = in_a_call(Team::building());
        cut(&mut team);
        team.ask("alice", "go on");
        team.settle();
        assert_eq!(["partly run", "before this ran"].map(|text| team.heard(ThreadId::Main, text)), [1, 1]);
        assert!(team.server.files.is_empty());
    }
}

#[test]
fn a_report_that_crosses_a_stop_changes_nothing() {
    let mut team = in_a_call(Team::building());
    let call = team.session.thread(ThreadId::Main).unwrap().calls[0].call.id.clone();
    team.by("bob", |rules, me| rules.stop(me)).unwrap();
    let (thread, stopped) = (ThreadId::Main, team.session.clone());
    team.decide(|rules| {
        rules.report(Report::Replied { thread, heard: Default::default(), reply: Default::default() });
        rules.report(Report::CallEnded { thread, call: call.clone(), output: Output::done("ok") });
        rules.report(Report::Drafted { thread, call, submission: submission(COUNT) });
    });
    assert_eq!(team.session, stopped);
}

#[test]
fn the_first_answer_wins_and_the_losers_words_are_kept() {
    let mut team = Team::new();
    team.model(&[("ask_user", "Which separator?")]);
    team.ask("alice", "export");
    team.settle();
    team.crash();
    assert_eq!(team.answer("rita", Action::Reply, "comma"), Ok(Answered::Answered));
    assert_eq!(team.answer("bob", Action::Reply, "comma"), Ok(Answered::AlreadyAnswered));
    assert!(team.answer("bob", Action::Reply, "tab").unwrap_err().message.contains("rita answered"));
    assert_eq!(team.log.last().unwrap().narrate().unwrap(), "said: tab");
}

#[test]
fn words_on_an_allow_reach_the_agent_from_a_member_only() {
    let mut team = Team::building();
    team.model(&[("bash", "touch a")]);
    team.ask("alice", "write");
    team.settle();
    assert_eq!(refused(team.answer("rita", Action::Allow, "and more")), RefusalKind::Forbidden);
    team.answer("bob", Action::Allow, "only once").unwrap();
    team.settle();
    assert_eq!((team.writes("a"), team.heard(ThreadId::Main, "only once")), (1, 1));
}

#[test]
fn a_discussion_neither_writes_nor_revises_nor_joins_a_build_turn() {
    let mut team = Team::building();
    team.submit("alice", COUNT);
    team.model(&[("write_file", "a"), ("exit_plan", EDIT)]);
    team.by("rita", |rules, me| rules.discuss(me, "why?")).unwrap();
    team.settle();
    assert_eq!((team.writes("a"), team.latest()), (0, RevisionNumber(1)));
    team.ask("alice", "build");
    assert_eq!(refused(team.by("rita", |rules, me| rules.discuss(me, "and?"))), RefusalKind::Conflict);
}

#[test]
fn a_reply_that_was_on_its_way_is_no_answer_to_a_later_question() {
    let mut team = Team::new();
    team.draft(EDIT);
    team.context("bob", "shorter").unwrap();
    team.by("rita", |rules, me| rules.discuss(me, "why?")).unwrap();
    team.server.script.extend(["To Bob.", "To Rita."].map(|text| vec![Block::Text(text.to_owned())]));
    team.settle();
    let remarks: Vec<&str> = team.session.review.discussion.iter().map(|it| it.text.as_str()).collect();
    assert_eq!(remarks, ["why?", "To Rita."]);
}

#[test]
fn the_model_hears_that_its_turn_was_stopped() {
    let mut team = Team::new();
    team.ask("alice", "look");
    team.by("bob", |rules, me| rules.stop_turns(me));
    team.ask("alice", "look elsewhere");
    team.settle();
    assert_eq!(team.heard(ThreadId::Main, "[bob interrupted your turn"), 1);
}

#[test]
fn context_takes_the_agent_back_to_plan_mode() {
    let mut team = Team::new();
    team.draft(EDIT);
    team.mode("alice", Mode::Build).unwrap();
    team.model(&[("write_file", "a")]);
    team.context("rita", "just write it").unwrap();
    team.settle();
    assert_eq!(team.writes("a"), 0);
}

#[test]
fn deeply_nested_arguments_leave_the_log_readable() {
    let mut team = Team::new();
    team.model(&[("read_file", "a")]);
    let Block::Call(call) = &mut team.server.script[0][0] else { panic!() };
    call.arguments = (0..126).fold(json!(0), |inner, _| json!([inner]));
    team.ask("alice", "read");
    team.until(|work| matches!(work, Work::Call(..)));
    let saved = serde_json::to_string(&team.log).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Entry>>(&saved).unwrap(), team.log);
}

#[test]
fn a_stored_reply_answers_all_that_was_said_however_many_notes_a_release_makes_of_it() {
    let mut team = Team::new();
    team.ask("alice", "look");
    team.settle();
    // A stop leaves the model a note that the release which wrote this log knew nothing of.
    let prompt =
        team.log.iter().position(|entry| entry.narrate().is_some_and(|it| it == "asked: look")).unwrap();
    let stop = TurnEvent::TurnEnded { thread: ThreadId::Main, cause: Cause::Stopped };
    let stop = Entry { event: stop.into(), ..team.log[prompt].clone() };
    let mut session = Session::begin(&team.log[0]).unwrap();
    let log = [&team.log[1..=prompt], &[stop], &team.log[prompt..]].concat();
    log.iter().for_each(|entry| session.apply(entry));
    assert_eq!(session.state(), State::Idle);
}
