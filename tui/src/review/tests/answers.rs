use countersign_store::Autonomy;
use countersign_store::chat::{Block, Reply};
use countersign_store::rules::Report;
use countersign_store::session::ThreadId;

use super::*;

#[test]
fn a_and_enter_approve_before_anything_is_drawn_and_lead_to_the_session() {
    let mut stage = reviewing("rita");
    stage.press("a\r").shows("closed");
    assert_eq!(stage.status(), PlanStatus::Approved);
}

#[test]
fn stray_typing_decides_nothing() {
    let mut stage = reviewing("rita");
    stage.press("ah\r").press("so\r").press("\x1b[200~a\n\x1b[201~");
    assert_eq!(stage.status(), PlanStatus::Pending);
}

#[test]
fn the_other_ways_to_agree_carry_their_terms() {
    let mut stage = reviewing("rita");
    stage.more("hold").press("\r").review().more("Withdraw").press("\r");
    assert_eq!(stage.status(), PlanStatus::Pending);
    stage.more("pause").press("\r");
    assert_eq!(stage.session.runs[0].terms.autonomy, Autonomy::Medium);

    let mut stage = reviewing("rita");
    stage.more("note").press("mind the index\r").shows("Your note").press("\r");
    assert_eq!(stage.session.runs[0].notes[0].1, "mind the index");
}

#[test]
fn an_approval_short_of_the_count_stays_in_the_review() {
    let mut stage = reviewing("rita");
    stage.facts.rules.approvals = 2.try_into().unwrap();
    stage.lacks("and start").press("a\r").shows("1 of 2 approvals: rita").shows("it needs 1 more approval");
}

#[test]
fn people_who_may_not_decide_are_told_so() {
    let mut viewer = reviewing("vic");
    viewer.shows("You are a viewer").lacks("Agree").press("a\r").press("s\r").press("chm\r");
    assert_eq!(viewer.asked, []);

    let mut author = reviewing("alice");
    author.facts.rules.author_may_approve = false;
    author.shows("someone else must approve").lacks("Agree").press("a\r");
    assert_eq!(author.asked, []);
}

#[test]
fn selected_lines_take_a_comment_a_reply_and_a_resolve() {
    let mut stage = reviewing("rita");
    stage.find("Exporter").press("vjjcToo much\r").shows("rita (lines 10-12): Too much");
    stage
        .press("]\r")
        .press("Or not\r")
        .shows("rita: Or not")
        .press("r")
        .shows("resolved · rita")
        .lacks("Or not");
}

#[test]
fn the_last_option_picked_becomes_context() {
    let mut stage = reviewing("rita");
    stage.find("Which separator").press("\r").press("\r").press(ESC).press("\r").press("j\r").press("\r");
    assert_eq!(stage.session.review.latest().unwrap().contexts[0].text, "Which separator? → Semicolon");
}

#[test]
fn the_option_under_the_cursor_is_the_one_offered_and_more_words_start_a_line() {
    for tab in ["", "\t"] {
        let mut stage = reviewing("rita");
        stage.size.width = 40;
        stage
            .press(tab)
            .find("Europe")
            .press("\r")
            .shows("▌ Semicolon")
            .shows("Semicolon what Excel expects in much\n of Europe");
        stage.press("\r").press("And LF\r");
        let context = &stage.session.review.latest().unwrap().contexts[0];
        assert_eq!(context.text, "Which separator? → Semicolon\nAnd LF");
    }
}

#[test]
fn an_edit_starts_at_the_cursor_and_only_a_change_makes_a_revision() {
    let mut stage = reviewing("bob");
    stage.press("e\x13").shows("Nothing changed");
    assert_eq!(stage.asked, []);
    stage
        .find("Large reports")
        .press("e- Quotes.\r")
        .press("\x13")
        .shows("revision 2")
        .shows("+ │ - Quotes.");
    assert!(stage.session.review.plan.as_ref().unwrap().text.contains("- Quotes.\n- Large"));
}

#[test]
fn an_edit_that_was_taken_back_makes_no_revision_and_leaves_no_draft() {
    let mut stage = reviewing("bob");
    stage.press("ez\x7f\x13").shows("Nothing changed").press("ez\x7f").press(ESC).lacks("is kept");
    assert_eq!((stage.asked.len(), stage.screens[0].holds_text()), (0, false));
}

#[test]
fn the_agent_answers_inside_the_review() {
    let mut stage = reviewing("rita");
    stage.press("tWhy csv?\r").shows("rita: Why csv?").shows("thinking");
    stage.answer = Some(crate::transcript::Block::reply(None, "It is".into()));
    stage.shows("It is…").answer = None;
    let heard = stage.session.seq;
    let reply = Reply { blocks: vec![Block::Text("It is built in.".into())], ..Reply::default() };
    stage.meanwhile("alice", |rules, _| {
        rules.report(Report::Briefed { thread: ThreadId::Main, text: "Shop".into() })
    });
    stage.meanwhile("alice", |rules, _| {
        rules.report(Report::Replied { thread: ThreadId::Main, heard, reply })
    });
    stage.shows("It is built in.").lacks("thinking");
    assert_eq!(stage.status(), PlanStatus::Pending);
}
