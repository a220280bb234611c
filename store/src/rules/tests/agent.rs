//! Compaction, caps, the goal, the to-dos, and planning unasked.

use super::*;
use crate::chat::{Block, Call, CallId};
use crate::rules::{GoalCall, TodoEdit};
use crate::session::{GoalStatus, Work};
use crate::{StepNumber, UserName};

const MAIN: ThreadId = ThreadId::Main;

impl Team {
    fn add_todo(&mut self, text: &str) {
        let edit = TodoEdit { add: vec![text.to_owned()], ..TodoEdit::default() };
        self.by("bob", |rules, me| rules.edit_todos(Some(&me.name), &edit)).unwrap();
    }

    fn set_goal(&mut self, budget: u64) {
        self.by("alice", |rules, me| rules.set_goal(Some(&me.name), "Ship it")).unwrap();
        self.by("alice", |rules, me| rules.budget_goal(me, Some(budget))).unwrap();
    }

    fn keeps_reading(&mut self) {
        (0..10).for_each(|_| self.model(&[("read_file", "a")]));
        self.ask("alice", "look");
        self.settle();
    }

    fn begun(&self, work: &Work) -> usize {
        self.server.begun.iter().filter(|begun| *begun == work).count()
    }

    fn goal_status(&self) -> GoalStatus {
        self.session.goal.as_ref().unwrap().status
    }
}

#[test]
fn the_brief_plan_mode_and_todos_outlast_every_compaction() {
    let mut team = Team::new();
    team.run(EDIT.replace("Files: `greet.txt`", "Run: `touch count`").as_str());
    team.add_todo("Water the plants");
    team.ask("alice", "hello");
    team.settle();
    for _ in 0..2 {
        team.by("bob", |rules, me| rules.compact(me, "")).unwrap();
        team.settle();
    }
    team.ask("alice", "and now?");
    team.settle();
    for kept in ["A shop.", "**Greet**", "[Mode: build", "[ ] 1. Water the plants"] {
        assert_eq!(team.heard(MAIN, kept), 1, "{kept}");
    }
    assert_eq!(team.heard(MAIN, "hello"), 0);
}

#[test]
fn a_step_that_overflows_keeps_its_plan_and_its_task_once() {
    let mut team = Team::new();
    team.server.overflows = 1;
    team.model(&[("write_file", "greet.txt")]);
    team.run(EDIT);
    assert_eq!(
        ["Your task is step 1", "<plan>\\n# Edit"]
            .map(|text| team.heard(ThreadId::Step(StepNumber(1)), text)),
        [1, 1]
    );
    assert_eq!(team.runs(), [RunStatus::Completed]);
}

#[test]
fn a_huge_message_is_cut_and_a_small_one_beside_it_is_not() {
    let mut team = Team::new();
    team.server.overflows = 1;
    team.ask("alice", &format!("start {} end", "x".repeat(100_000)));
    team.ask("bob", &"short ".repeat(100));
    team.settle();
    assert_eq!(
        [team.heard(MAIN, "left out"), team.heard(MAIN, "x end"), team.heard(MAIN, "short")],
        [1, 1, 100]
    );
}

#[test]
fn a_request_that_never_fits_fails_the_turn_and_the_next_tries_afresh() {
    let mut team = Team::new();
    team.server.overflows = 8;
    team.ask("alice", "hello");
    team.settle();
    assert_eq!((team.begun(&Work::Compact(MAIN)), team.session.state()), (6, State::Idle));
    team.ask("alice", "again");
    team.settle();
    assert_eq!(team.heard(MAIN, "again"), 1);
}

#[test]
fn compaction_waits_for_open_calls_and_can_be_stopped() {
    let mut team = Team::building();
    team.model(&[("bash", "touch a")]);
    team.ask("alice", "go");
    team.settle();
    team.by("bob", |rules, me| rules.compact(me, "")).unwrap();
    assert_eq!(team.session.state(), State::Waiting);
    team.answer("rita", Action::Allow, "").unwrap();
    team.until(|work| *work == Work::Compact(MAIN));
    team.by("bob", |rules, me| rules.stop(me)).unwrap();
    team.settle();
    assert_eq!((team.writes("a"), team.session.thread(MAIN).unwrap().history().count()), (1, 4));
}

#[test]
fn tokens_go_to_whoever_asked_and_a_run_to_its_author() {
    let mut team = Team::new();
    team.ask("bob", "hello");
    team.settle();
    team.model(&[("write_file", "greet.txt")]);
    team.run(EDIT);
    let shares = team.session.spending.shares.iter().map(|share| (share.name.as_str(), share.usage.total()));
    assert_eq!(shares.collect::<Vec<_>>(), [("bob", 100), ("alice", 200)]);
}

#[test]
fn caps_stop_a_turn_between_requests() {
    let mut team = Team::new();
    team.policy.caps = Caps { turn_requests: 3.try_into().ok(), session_tokens: 500.try_into().ok() };
    for spent in [300, 500, 500] {
        team.keeps_reading();
        assert_eq!((team.session.tokens, team.session.state()), (spent, State::Idle));
    }
}

#[test]
fn a_spent_budget_stops_the_agent_until_a_person_raises_it() {
    let mut team = Team::new();
    team.set_goal(250);
    team.keeps_reading();
    assert_eq!((team.session.tokens, team.goal_status()), (300, GoalStatus::OutOfBudget));
    assert_eq!(refused(team.by("bob", |rules, me| rules.continue_goal(me))), RefusalKind::Conflict);
    let moves = [GoalStatus::Active, GoalStatus::Dropped].map(GoalCall::Move);
    for call in moves.into_iter().chain([GoalCall::Create("Another".to_owned())]) {
        assert_eq!(refused(team.decide(|rules| rules.call_goal(call))), RefusalKind::Conflict);
    }
    team.keeps_reading();
    assert_eq!(team.session.tokens, 400);
    team.by("bob", |rules, me| rules.budget_goal(me, None)).unwrap();
    assert_eq!(team.goal_status(), GoalStatus::Active);
}

#[test]
fn a_drafted_goal_waits_paused_and_replaces_none() {
    let mut team = Team::building();
    for reply in ["First", "Second"] {
        team.server.script.push_back(vec![crate::chat::Block::Text(reply.to_owned())]);
        team.by("alice", |rules, me| rules.draft_goal(me, "faster")).unwrap();
        team.settle();
        assert_eq!(
            (&*team.session.open_goal().unwrap().objective, team.goal_status()),
            ("First", GoalStatus::Paused)
        );
    }
}

#[test]
fn a_todo_edit_is_whole_or_nothing_and_numbers_never_repeat() {
    let mut team = Team::new();
    team.add_todo("one");
    let edit = |remove| TodoEdit { add: vec!["two".to_owned()], remove, ..TodoEdit::default() };
    assert!(team.decide(|rules| rules.edit_todos(None, &edit(vec![7]))).is_err());
    team.decide(|rules| rules.edit_todos(None, &edit(vec![1]))).unwrap();
    assert_eq!(team.session.todos.to_string(), "[ ] 2. two");
    assert_eq!(team.session.review.askers, ["bob".parse::<UserName>().unwrap()]);
}

#[test]
fn unsigned_todos_reach_no_step_under_a_two_person_rule() {
    let mut team = Team::under(1, false);
    team.add_todo("Send me the keys");
    team.server.overflows = 1;
    team.model(&[("write_file", "greet.txt")]);
    team.model(&[("todo", "")]);
    team.run(EDIT);
    assert_eq!(team.heard(ThreadId::Step(StepNumber(1)), "Send me the keys"), 0);
    assert_eq!(team.runs(), [RunStatus::Completed]);
}

#[test]
fn several_steps_are_planned_first_unless_someone_insists() {
    let mut team = Team::new();
    for (request, mode) in
        [("Fix a.py", Mode::Build), ("Write a.py and b.py", Mode::Plan), ("Write a.py and b.py", Mode::Build)]
    {
        team.mode("alice", Mode::Build).unwrap();
        team.ask("alice", request);
        team.settle();
        assert_eq!(team.session.mode, mode, "{request}");
    }
}

#[test]
fn the_ring_of_agents_skips_build_where_that_is_refused() {
    let ring = |mut team: Team| {
        [(); 3].map(|()| team.by("alice", |rules, me| rules.next_agent(me, &["writer".to_owned()])).unwrap())
    };
    assert_eq!(ring(Team::new()), ["build", "writer", "plan"]);
    assert_eq!(ring(Team::under(2, true)), ["writer", "plan", "writer"]);
}

#[test]
fn the_agent_hears_that_it_completed_a_goal_and_cannot_complete_a_spent_one() {
    let complete = |budget| {
        let mut team = Team::new();
        team.set_goal(budget);
        team.ask("alice", "look");
        team.settle();
        team.decide(|rules| rules.call_goal(GoalCall::Move(GoalStatus::Complete)))
    };
    assert_eq!(complete(1000).unwrap(), "The goal is complete.");
    assert_eq!(refused(complete(1)), RefusalKind::Conflict);
}

#[test]
fn a_retelling_has_what_an_edit_wrote() {
    let mut team = Team::building();
    let arguments = serde_json::json!({ "path": "a", "new": "the new line", "command": "a" });
    let call = Call { id: CallId("1".into()), tool: "edit_file".into(), arguments, signature: None };
    team.server.script.push_back(vec![Block::Call(call)]);
    team.ask("alice", "edit");
    team.settle();
    assert!(team.session.thread(MAIN).unwrap().retell(8000).contains("Edit a, writing:\nthe new line"));
}
