use super::*;

impl Stage {
    /// The server restarts, `revision` is submitted if there is one, and the review is opened again.
    fn restart(&mut self, revision: Option<&str>) -> &mut Self {
        let unsent = self.screens.pop().unwrap().unsent();
        revision.into_iter().for_each(|text| _ = self.submit("alice", text));
        self.open(|scene| ReviewScreen::new(scene, Opening::Read).with_drafts(&unsent));
        self
    }
}

#[test]
fn an_edit_outlasts_restarts_and_does_not_undo_a_newer_revision() {
    let mut stage = reviewing("bob");
    stage.find("Large reports").press("e- Mine.\r").restart(None).restart(Some(&revised()));
    stage.shows("Your edit is kept").press("e").shows("Editing revision 1").shows("- Mine.");
    stage.press("\x13").shows("merged in").press("\x13");
    let both = revised().replace("- Large", "- Mine.\n- Large");
    assert_eq!(stage.session.review.plan.as_ref().unwrap().text, both);
}

#[test]
fn an_editor_with_no_change_in_it_is_no_draft() {
    reviewing("bob").press("e").restart(None).lacks("is kept");
}

#[test]
fn a_reply_outlasts_a_restart() {
    let mut stage = reviewing("bob");
    stage.meanwhile("rita", |rules, rita| rules.comment(rita, FIRST, "1".parse().ok(), "why?")).unwrap();
    stage.press("]\r").press("because").restart(None).shows("Your reply is kept").press("]\r").press(" so\r");
    assert_eq!(stage.session.review.comments[1].text, "because so");
}

#[test]
fn a_comment_keeps_its_lines_across_a_restart() {
    for revision in [None, Some(PLAN.replace("## Goal", "## Goal\n- Speed."))] {
        let mut stage = reviewing("rita");
        stage.find("Large reports").press("cHow large?").restart(revision.as_deref());
        stage.shows("Your comment is kept").press("c").shows("Large reports").press("\r");
        assert_eq!(stage.session.review.comments[0].quote, "- Large reports may time out.");
    }
}

#[test]
fn a_comment_that_was_put_aside_moves_only_to_selected_lines() {
    let mut stage = reviewing("rita");
    stage.find("Large reports").press("cHow large?").press(ESC).press("gc").lacks("Comment on line 1\n");
    stage.press(ESC).press("gvc\r");
    assert_eq!(stage.session.review.comments[0].lines, "1".parse().ok());
}
