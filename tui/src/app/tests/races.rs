//! Nothing that others do turns a key into a decision, and no refusal costs anyone their words.

use countersign_store::command::PlanCommand;
use countersign_store::session::Action;
use countersign_store::{Refusal, RevisionNumber};

use super::*;

#[test]
fn a_question_rings_and_leaves_the_focus_on_the_draft() {
    let mut it = Sitting::new("alice", 80, 24);
    it.press("half ");
    it.asks_permission();
    let rings = |errand: &Errand| matches!(errand, Errand::Signal(bytes) if bytes.starts_with(b"\x07"));
    assert!(it.app.take_errands().iter().any(rings));
    it.shows("Permission needed").press("1\r");
    assert!(matches!(&it.asked()[..], [(_, Command::Ask { text, .. })] if text.to_string() == "half 1"));
}

#[test]
fn words_typed_at_a_permission_deny_it() {
    let mut it = Sitting::new("alice", 80, 24);
    it.asks_permission();
    it.press("\x0fno, don't\r");
    let [(_, Command::Answer { action, text, .. })] = &it.asked()[..] else { panic!() };
    assert_eq!((*action, text.to_string().as_str()), (Action::Deny, "no, don't"));
}

#[test]
fn a_late_enter_answers_no_other_question_and_sends_no_draft() {
    let mut it = Sitting::new("alice", 80, 24);
    it.asks_permission();
    it.asks_permission();
    it.press("a draft\x0f");
    it.meanwhile("bob", |rules, bob| _ = rules.answer(bob, QuestionId(1), Action::Deny, "").unwrap());
    it.shows("bob answered first: deny.").press("\r").shows("› a draft");
    assert_eq!(it.asked(), []);
}

#[test]
fn execute_names_the_revision_that_was_there_when_typing_began() {
    let mut it = Sitting::new("alice", 80, 24);
    it.submit(PLAN);
    it.press("/exec");
    it.submit("# Another");
    it.press("ute\r");
    assert!(matches!(
        it.asked()[..],
        [(_, Command::Plan(PlanCommand::Approve { rev: RevisionNumber(1), .. }))]
    ));
}

#[test]
fn a_plan_request_is_not_sent_if_the_switch_is_refused_and_comes_back() {
    let mut it = Sitting::new("alice", 80, 24);
    let (ticket, switch) = it.press("/plan add what's missing\r").asked().remove(0);
    it.app.replied(ticket, Request::run(switch), Err(Refusal::failed("not now")));
    it.shows("not now").shows("› /plan add what's missing");
    assert_eq!(it.asked(), []);
}

#[test]
fn a_cancelled_bare_plan_creates_nothing() {
    let mut it = Sitting::new("alice", 80, 24);
    it.press("/plan\r").shows("What should the plan be for?").press("\x1b").shows("describe a change");
    assert_eq!(it.asked(), []);
}

#[test]
fn a_reviewer_hears_chat_and_goes_to_the_run_without_sending_their_draft() {
    let mut it = Sitting::new("alice", 80, 24);
    it.submit(PLAN);
    it.press("a draft\x0f");
    it.meanwhile("bob", |rules, bob| rules.say(bob, "looks good").unwrap());
    it.shows("bob says “looks good”").press("a");
    it.meanwhile("rita", |rules, rita| {
        _ = rules.approve(rita, RevisionNumber(1), Default::default()).unwrap()
    });
    it.press("\r").shows("They were first").shows("› a draft");
    assert_eq!(it.asked(), []);
}

#[test]
fn leaving_plan_mode_shows_what_running_permits_to_those_who_may_agree() {
    let mut it = Sitting::new("bob", 80, 24);
    it.submit(PLAN);
    it.room.amend_facts(|facts| facts.drift = vec!["export.py".into()]);
    it.shown();
    it.press("/plan exit\r")
        .shows("export.py changed after")
        .shows("$ ruff format")
        .shows("Run here")
        .press("\x1b");
    it.room.amend_facts(|facts| facts.rules.author_may_approve = false);
    it.shown();
    it.press("/plan exit\r").shows("someone else must approve").press("\r");
    assert_eq!(it.asked(), []);
}

#[test]
fn an_offer_to_run_ends_with_who_decided_otherwise() {
    let mut it = Sitting::new("bob", 80, 24);
    it.submit(PLAN);
    it.press("/plan exit\r").shows("Run here");
    it.meanwhile("rita", |rules, rita| rules.skip(rita, RevisionNumber(1)).unwrap());
    it.shows("Not now: rita skipped revision 1.").press("\r");
    assert_eq!(it.asked(), []);
}

#[test]
fn escape_changes_nothing_that_is_shared() {
    let mut it = Sitting::new("alice", 80, 24);
    it.submit(PLAN);
    it.meanwhile("alice", |rules, alice| rules.prompt(alice, "Go on").unwrap());
    it.asks_permission();
    for (keys, place) in [("", "Go on"), ("\x0f", "Allow"), ("\x0f\x0fs", "Skip revision 1")] {
        it.press(keys).shows(place).press("\x1b").press("\x1b");
        assert_eq!(it.asked(), [], "at {place}");
    }
}
