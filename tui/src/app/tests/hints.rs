//! What a session says beside its transcript, and when it stops saying it.

use countersign_store::RevisionNumber;
use countersign_store::chat::CallId;
use countersign_store::command::{PlanCommand, SessionCommand};

use countersign_store::session::{Action, ThreadId};

use super::*;
use crate::screen::Reply;

/// Enters a line, and has the server answer it once `effect` has happened.
fn enter(it: &mut Sitting, line: &str, printed: &str, effect: impl FnOnce(&mut Decision, &Actor)) {
    let (ticket, command) = it.press(line).press("\r").asked().remove(0);
    it.meanwhile("alice", effect);
    it.app.replied(ticket, Request::run(command), Ok(Reply::Printed(printed.into())));
}

impl Sitting {
    fn arrive_with(&mut self, notepad: Notepad, landing: Landing) {
        let seat = Seat::take(self.room.clone(), self.app.outlook.me.name.clone(), || ());
        self.app.enter_session(Arrival { seat, bookmark: Bookmark::default(), notepad, landing });
    }
}

#[test]
fn an_answer_gives_way_to_news_once_there_has_been_time_to_read_it() {
    let mut it = Sitting::new("alice", 80, 24);
    enter(&mut it, "/whoami", "alice, admin", |_, _| ());
    for (second, stays) in [(0, true), (1, true), (9, false)] {
        it.app.outlook.now = Timestamp::from_second(second).unwrap();
        it.meanwhile("bob", |rules, bob| rules.say(bob, "news").unwrap());
        assert_eq!(it.shown().contains("alice, admin"), stays);
    }
}

#[test]
fn what_the_transcript_says_is_not_said_again() {
    let mut it = Sitting::new("alice", 80, 24);
    it.submit(PLAN);
    enter(&mut it, "/plan skip", "Skipped.", |rules, alice| rules.skip(alice, RevisionNumber(1)).unwrap());
    assert!(!it.shows("skipped revision 1").shown().contains("Skipped."));

    it.asks_permission();
    it.meanwhile("bob", |rules, bob| _ = rules.answer(bob, QuestionId(1), Action::Deny, "").unwrap());
    assert!(!it.shows("make deploy").shown().contains("Run a command"));
}

#[test]
fn a_prompt_behind_the_agents_question_is_told_to_wait() {
    let mut it = Sitting::new("alice", 80, 24);
    it.asks_to_run("make", About::Call { thread: ThreadId::Main, call: CallId("1".into()) });
    it.shows("› The agent waits for an answer");
    enter(&mut it, "The first", "Sent.", |_, _| ());
    it.shows("Your message waits until");
}

#[test]
fn a_run_under_a_strict_rule_is_not_called_planning() {
    let mut it = Sitting::new("alice", 80, 24);
    it.stage.facts.rules.author_may_approve = false;
    it.room.amend_facts(|facts| facts.clone_from(&it.stage.facts));
    it.submit(PLAN);
    it.meanwhile("rita", |rules, rita| {
        _ = rules.approve(rita, RevisionNumber(1), Default::default()).unwrap()
    });
    it.shows("\n RUN · ");
}

#[test]
fn a_new_session_is_named_as_typed_or_else_for_its_maker() {
    for (line, start) in [("/new --worktree --mode build perf\r", "perf"), ("/new --mode build\r", "alice-")]
    {
        let asked = Sitting::new("alice", 80, 24).press(line).asked();
        let [(_, Command::Session(SessionCommand::New { name, .. }))] = &asked[..] else { panic!("{line}") };
        assert!(name.as_str().starts_with(start), "{name}");
    }
}

#[test]
fn ctrl_o_in_the_lobby_opens_the_question_unless_it_has_been_answered() {
    let mut it = Sitting::new("alice", 80, 24);
    it.asks_permission();
    it.app.enter_lobby();
    let summary = it.stage.session.summary();
    it.app.list(vec![Listing { mine: summary.waiting.first().cloned(), summary: summary.into() }]);
    let Some(Errand::Go(Door::Session(_, landing))) = it.press("\x0f").app.take_errands().pop() else {
        panic!("the lobby opened no session");
    };
    it.arrive_with(Notepad::default(), landing);
    it.shows("Deny");

    it.meanwhile("bob", |rules, bob| _ = rules.answer(bob, QuestionId(1), Action::Deny, "").unwrap());
    it.arrive_with(Notepad::default(), landing);
    it.shows("Question 1 no longer waits");
}

#[test]
fn a_draft_that_sends_a_plan_back_outlasts_a_restart_and_keeps_its_revision() {
    let mut it = Sitting::new("alice", 80, 24);
    it.submit(PLAN);
    it.press("/plan revise").press("\r").press("it's too slow");
    let notepad = Notepad::recover(it.app.enter_lobby().unwrap().notepad.unsent());
    it.submit(&PLAN.replace("CSV", "TSV"));
    it.arrive_with(notepad, Landing::Transcript);

    let asked = it.press("\r").asked();
    let [(_, Command::Plan(PlanCommand::Context { rev, text, .. }))] = &asked[..] else {
        panic!("{asked:?}")
    };
    assert_eq!((*rev, text.to_string().as_str()), (RevisionNumber(1), "it's too slow"));
}

#[test]
fn a_comment_is_pointed_out_and_keeps_its_line_after_a_dropped_link() {
    let mut it = Sitting::new("alice", 80, 24);
    it.submit(PLAN);
    it.app.enter_lobby();
    it.arrive_with(Notepad::default(), Landing::Review);
    it.shows("Reports download").press("/Reports\r").press("cwhich?").shows("Comment on line 3");
    it.press("\x1b").press("g");
    let notepad = it.app.enter_lobby().unwrap().notepad;
    it.arrive_with(notepad, Landing::Review);
    it.shows("Your comment is kept").press("c").shows("Comment on line 3").shows("which?");
}

#[test]
fn a_misspelt_command_gets_a_suggestion_and_sends_nothing() {
    for (typed, meant) in [
        ("/plan shwo", "/plan show"),
        ("/plan aprove", "/plan approve"),
        ("/plan Exit", "/plan exit"),
        ("/plan approove --hold", "/plan approve"),
        ("/plan coment too slow", "/plan comment"),
        ("/comit", "/commit"),
        ("/run stpo", "/run stop"),
    ] {
        let mut it = Sitting::new("alice", 80, 24);
        assert_eq!(it.press(typed).press(" \r").shows(&format!("id you mean {meant}?")).asked(), []);
    }
}

#[test]
fn a_likely_guess_at_a_plan_command_never_reaches_the_agent() {
    for (typed, shows_the_session) in [("/plan status", true), ("/plan help", false), ("/plan review", false)]
    {
        let asked = Sitting::new("alice", 80, 24).press(typed).press(" \r").asked();
        let shows =
            |(_, command): &(_, Command)| matches!(command, Command::Session(SessionCommand::Show { .. }));
        assert!(asked.iter().all(shows) && asked.len() == usize::from(shows_the_session), "{typed}");
    }
}

#[test]
fn a_request_that_begins_much_like_a_command_still_asks_for_a_plan() {
    for request in ["add tests", "refactor", "improve", "edit the docs", "how to ship", "exports for CSV"] {
        let asked = Sitting::new("alice", 80, 24).press("/plan ").press(request).press("\r").asked();
        assert!(matches!(asked[..], [(_, Command::Session(SessionCommand::Mode { .. }))]), "{request}");
    }
}
