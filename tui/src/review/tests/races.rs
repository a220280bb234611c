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
fn an_approval_that_crosses_a_skip_is_refused_with_who_skipped() {
    let mut stage = reviewing("rita");
    stage.press("a").unheard("bob", |rules, bob| rules.skip(bob, FIRST)).unwrap();
    stage.press("\r").shows("Not done: bob skipped revision 1");
    assert_eq!((stage.status(), stage.session.runs.len()), (PlanStatus::Skipped, 0));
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
fn an_edit_takes_in_a_newer_revision_before_it_is_submitted() {
    let mut stage = reviewing("bob");
    stage
        .find("Large reports")
        .press("e- Mine.\r")
        .submit("alice", &revised())
        .press("\x13")
        .shows("merged in");
    assert_eq!(stage.asked, []);
    stage.press("\x13").shows("revision 3");
    assert_eq!(
        stage.session.review.plan.as_ref().unwrap().text,
        revised().replace("- Large", "- Mine.\n- Large")
    );
}

#[test]
fn two_edits_of_one_line_are_both_shown_and_not_submitted() {
    let mut stage = reviewing("bob");
    stage.find("Write rows").press("eMine ").submit("alice", &revised()).press("\x13\x13");
    stage.shows("<<<<<<< yours").shows("Not submitted").press("\x1b[6~").shows(">>>>>>> revision 2");
    assert_eq!(stage.asked, []);
}

#[test]
fn a_conflict_opens_with_both_versions_in_view() {
    let mut stage = reviewing("bob");
    stage.size = crate::terminal::Size::new(90, 26);
    stage.find("Write rows").press("eMine ").submit("alice", &revised()).press("\x13");
    stage.shows("<<<<<<< yours").shows("Mine ").shows("Stream rows").shows(">>>>>>> revision 2");
}

#[test]
fn whoever_agrees_second_learns_who_was_first_and_goes_to_the_run() {
    let mut stage = reviewing("rita");
    stage.press("a").meanwhile("bob", |rules, bob| rules.approve(bob, FIRST, Default::default())).unwrap();
    stage.shows("it is running. They were first").shows("enter Watch the run").press("\r").shows("closed");
    assert_eq!(stage.asked, []);
    assert!(stage.told.starts_with("bob approved revision 1"));

    let mut stage = reviewing("rita");
    stage.press("a").unheard("bob", |rules, bob| rules.approve(bob, FIRST, Default::default())).unwrap();
    stage.press("\r").shows("closed");
    assert!(stage.told.ends_with("They were first."));
}

#[test]
fn a_reader_is_offered_the_run_and_may_read_on() {
    let mut stage = reviewing("vic");
    stage
        .find("Check: pytest")
        .meanwhile("bob", |rules, bob| rules.approve(bob, FIRST, Default::default()))
        .unwrap();
    stage.shows("enter Watch the run").press("k").shows("it is running").shows("esc Watch the run");
    stage.press("g\r").shows("closed");
}

#[test]
fn drift_is_announced_when_its_warning_is_out_of_view() {
    let mut stage = reviewing("rita");
    stage.press("G").facts.drift = vec!["docs/export.md".into()];
    stage.meanwhile("bob", |_, _| ());
    stage.shows("docs/export.md changed after");
}

#[test]
fn a_tab_that_an_approval_empties_gives_way_to_the_plan() {
    let mut stage = reviewing("rita");
    stage.press("tWhy csv?\r").shows("[Discussion]");
    stage.meanwhile("bob", |rules, bob| rules.approve(bob, FIRST, Default::default())).unwrap();
    stage.shows("[Full plan]").shows("Reports download");
}
