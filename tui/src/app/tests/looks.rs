//! What the screens show, and what drawing them costs.

use countersign_store::Seq;
use countersign_store::chat::{Block, CallId, Output, Reply};
use countersign_store::event::TurnEvent;
use countersign_store::session::{Summary, ThreadId, Work};
use proptest::prelude::*;

use super::*;
use crate::room::Live;
use crate::stage::{any_key, any_size};
use crate::terminal::Row;

fn call(tool: &str, label: &str, output: Output) -> TurnEvent {
    let (thread, call) = (ThreadId::Main, CallId("1".into()));
    TurnEvent::CallEnded { thread, call, tool: tool.into(), label: label.into(), output }
}

fn reply(text: &str) -> TurnEvent {
    let reply = Reply { blocks: vec![Block::Text(text.into())], ..Reply::default() };
    TurnEvent::Replied { thread: ThreadId::Main, heard: Seq(u32::MAX), reply }
}

fn busy(me: &str, width: u32, height: u32) -> Sitting {
    let mut it = Sitting::new(me, width, height);
    it.meanwhile("alice", |rules, alice| rules.prompt(alice, "Add a CSV export").unwrap());
    it.happens(call("read_file", "Read views.py", Output::done("")));
    it.happens(call("grep", "Search \"render\"", Output::done("")));
    it.happens(call("bash", "$ pytest", Output::failed("1\n2\n3\n4\n5\n10%\r100%\n\x1b[31m1 failed\x1b[0m")));
    let diff = Some("--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-rows = []\n+rows = iter([])\n".into());
    it.happens(call("edit_file", "Edit a.py", Output { diff, ..Output::done("") }));
    it.happens(reply("It needs **two** steps."));
    it.submit(PLAN);
    it.meanwhile("rita", |rules, rita| rules.say(rita, "@bob is this big?").unwrap());
    it
}

#[test]
fn a_session_at_each_size() {
    for (width, height) in [(120, 36), (80, 24), (40, 20)] {
        insta::assert_snapshot!(format!("session_{width}x{height}"), busy("alice", width, height).shown());
    }
}

#[test]
fn the_board_and_a_question() {
    let mut it = busy("alice", 80, 24);
    it.meanwhile("rita", |rules, rita| {
        _ = rules.approve(rita, countersign_store::RevisionNumber(1), Default::default()).unwrap()
    });
    it.asks_permission();
    insta::assert_snapshot!("board", it.shown());
    insta::assert_snapshot!("question", it.press("\x0f").shown());
}

#[test]
fn the_lobby_lists_first_what_waits_for_you() {
    let mut it = busy("alice", 80, 12);
    let (waiting, mut idle) = (it.stage.session.summary(), Stage::new("bob").session.summary());
    idle.name = "later".parse().unwrap();
    it.app.enter_lobby();
    it.app.list(
        [idle, waiting].map(|it| Listing { mine: it.waiting.first().cloned(), summary: it.into() }).into(),
    );
    insta::assert_snapshot!("lobby", it.shown());
    it.press("lat\r");
    assert_eq!(
        it.app.take_errands().pop(),
        Some(Errand::Go(Door::Session("later".parse().unwrap(), Landing::Transcript)))
    );
}

#[test]
fn each_switch_between_steps_is_marked() {
    let mut it = Sitting::new("alice", 80, 24);
    let says = |step, text: &str| TurnEvent::Replied {
        thread: ThreadId::Step(countersign_store::StepNumber(step)),
        heard: Seq(0),
        reply: Reply { blocks: vec![Block::Text(text.into())], ..Reply::default() },
    };
    it.happens(says(1, "One."));
    it.meanwhile("bob", |rules, bob| rules.say(bob, "between").unwrap());
    it.happens(says(2, "Two."));
    it.happens(says(2, "More."));
    it.shows("Step 2\n   Two.\n\n   More.");
}

#[test]
fn a_token_changes_one_row_and_the_commit_moves_none() {
    let mut it = Sitting::new("alice", 80, 24);
    it.meanwhile("alice", |rules, alice| rules.prompt(alice, "Hello").unwrap());
    it.happens(TurnEvent::Briefed { thread: ThreadId::Main, text: String::new() });
    let mut after = |token| {
        it.room.stream(
            &Work::Think(ThreadId::Main),
            Live::Reply(countersign_store::chat::Progress::Text(token)),
        );
        it.app.draw().rows
    };
    let (first, second) = (after("One.\n\nTwo"), after(" three."));
    let remade = |old: &[Row], new: &[Row]| old.iter().zip(new).filter(|(old, new)| !old.is(new)).count();
    assert_eq!(remade(&first, &second), 1);

    it.happens(reply("One.\n\nTwo three."));
    assert_eq!(remade(&second[2..20], &it.app.draw().rows[2..20]), 0);
}

#[test]
fn slow_work_is_timed_in_one_row_and_an_idle_screen_never_wakes() {
    let mut it = Sitting::new("alice", 80, 24);
    assert_eq!(it.app.deadline(), None);
    it.meanwhile("alice", |rules, alice| rules.prompt(alice, "Hello").unwrap());
    let before = it.shows("Thinking…  ").shown();
    assert_eq!(it.app.deadline(), Timestamp::from_second(1).ok());

    it.app.outlook.now = Timestamp::from_second(72).unwrap();
    let after = it.shows("Thinking… 1m 12s · ctrl+c stops").shown();
    assert_eq!(before.lines().zip(after.lines()).filter(|(old, new)| old != new).count(), 1);
}

#[test]
fn a_script_shows_its_first_line_and_output_a_row_for_each_until_they_are_unfolded() {
    let mut it = Sitting::new("alice", 40, 20);
    it.happens(call(
        "bash",
        "$ python <<PY\nprint(1)\nPY",
        Output::done(format!("{}end", "long ".repeat(20))),
    ));
    it.shows("● $ python <<PY +2 lines\n │ long long long long long long long …\n\n");
    it.press("\x14").shows("● $ python <<PY\n   print(1)\n   PY\n").shows("end");
}

#[test]
fn a_banner_says_what_its_first_line_leaves_out() {
    let mut it = Sitting::new("alice", 80, 24);
    it.submit("# Export\n## Questions\n1. Which separator?\n");
    it.shows("by bob · 1 question").shows("waits for review · 1 question");
    it.asks_to_run("cat >> notes <<END\nmore\nEND", About::Start);
    it.app.outlook.size = Size::new(42, 20);
    it.shows("▌ ? cat >> notes <<END +2 lines · ctrl+o");
}

#[test]
fn another_session_that_waits_is_named_and_takes_no_key() {
    let mut it = busy("alice", 80, 24);
    let here = it.stage.session.summary();
    let there = Summary { name: "fix-total".parse().unwrap(), ..here.clone() };
    let listing = |it: &Summary| Listing { mine: it.waiting.first().cloned(), summary: it.clone().into() };
    it.press("half ").app.list(vec![listing(&here), listing(&there)]);
    it.press("a word").shows("─ fix-total waits for you · ctrl+g ─").shows("› half a word");
    it.app.outlook.size = Size::new(30, 20);
    it.shows("1 waiting · ctrl+g").app.list(vec![listing(&here)]);
    assert!(!it.shown().contains("ctrl+g"));
}

#[test]
fn a_line_marks_what_is_new_on_return() {
    let mut it = busy("alice", 80, 24);
    let left = it.app.enter_lobby().unwrap();
    it.meanwhile("bob", |rules, bob| rules.say(bob, "back soon").unwrap());
    it.arrive(left.bookmark);
    it.shows("new since you were here ──\n ┆ bob 00:00 chat  back soon");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn no_size_or_input_panics(
        in_lobby: bool,
        steps in prop::collection::vec((any_size(), prop_oneof![any_key(), "[\x03\x0c\x0f\x14@!1-9]"]), 1..40),
    ) {
        let mut it = busy("alice", 80, 24);
        it.asks_permission();
        if in_lobby {
            it.app.enter_lobby();
            it.app.list(vec![Listing { summary: it.stage.session.summary().into(), mine: None }]);
        }
        for (size, keys) in steps {
            it.app.outlook.size = size;
            prop_assert!(!it.press(&keys).app.draw().rows.is_empty());
        }
    }
}
