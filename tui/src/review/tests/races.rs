use super::*;

#[test]
fn a_new_revision_cancels_a_confirmation() {
    let mut stage = reviewing("rita");
    stage
        .press("a")
        .submit("bob", &revised())
        .press("\r")
        .shows("Revision 2 is here, from bob")
        .shows("not given");
    assert_eq!(stage.asked, []);
}

#[test]
fn a_revision_that_was_never_drawn_cannot_be_approved() {
    let mut stage = reviewing("rita");
    stage.submit("bob", &revised()).press("a\r");
    assert_eq!(stage.asked, []);
    stage.shows("Read it first").press("a\r");
    assert_eq!(stage.status(), PlanStatus::Approved);
}

#[test]
fn a_decision_names_the_revision_that_was_on_the_screen() {
    let mut stage = reviewing("rita");
    let newer = stage.submission(&revised());
    stage.press("a").unheard("bob", |rules, bob| rules.submit(bob, newer, None)).unwrap();
    stage.press("\r").shows("revision 1 is not the latest");
    assert_eq!(stage.status(), PlanStatus::Pending);
}

#[test]
fn someone_elses_decision_cancels_a_confirmation() {
    let mut stage = reviewing("rita");
    stage.press("a").meanwhile("bob", |rules, bob| rules.skip(bob, FIRST)).unwrap();
    stage.press("\r").shows("bob skipped revision 1").lacks("Agree");
    assert_eq!(stage.asked, []);
}

#[test]
fn keys_meant_for_a_text_box_stay_text() {
    let mut stage = reviewing("rita");
    stage.press("xuse the ").submit("bob", &revised()).shows("was not sent").press("data\r");
    assert_eq!(stage.asked, []);
    stage.press("x").shows("Send revision 2 back").shows("use the data");
}

#[test]
fn a_second_reviewers_context_still_goes_out() {
    let mut stage = reviewing("rita");
    stage.press("xand this").meanwhile("bob", |rules, bob| rules.add_context(bob, FIRST, "this")).unwrap();
    stage.press("\r");
    assert_eq!(stage.session.review.latest().unwrap().contexts.len(), 2);
}

#[test]
fn a_comment_being_written_follows_its_line_to_the_new_revision() {
    let mut stage = reviewing("rita");
    stage
        .find("Large reports")
        .press("cHow large?")
        .submit("bob", &PLAN.replace("## Goal", "## Goal\n- Speed."));
    stage.press("\r");
    assert_eq!(stage.session.review.comments[0].quote, "- Large reports may time out.");
}

#[test]
fn text_outlives_esc_and_a_refusal() {
    let mut stage = reviewing("rita");
    stage.more("Ask people").press("nobody").press(ESC);
    assert!(stage.screens[0].holds_text());
    stage.more("Ask people").press("\r").shows("is called nobody").more("Ask people").shows("› nobody");
}

#[test]
fn an_edit_replaces_a_newer_revision_only_when_asked_twice() {
    let mut stage = reviewing("bob");
    stage.press("eMine ").submit("alice", &revised()).press("\x13").shows("revision 2 has come since");
    assert_eq!(stage.asked, []);
    stage.press("\x13").shows("revision 3");
}
