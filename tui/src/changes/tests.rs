use countersign_store::change::ChangeKind;
use countersign_store::plan::unified_diff;
use countersign_store::risk;
use countersign_store::session::{LedgerRow, Owner};
use proptest::prelude::*;

use super::*;
use crate::stage::{Stage, any_key, any_size};

/// A file of `length` lines, in which every twentieth changed.
fn changed(path: &str, length: usize) -> (LedgerRow, String) {
    let text = |word| {
        (1..=length)
            .map(|line| format!("{} {line}\n", if line % 20 == 0 { word } else { "line" }))
            .collect::<String>()
    };
    let row = LedgerRow {
        path: path.into(),
        kind: ChangeKind::Modified,
        status: RowStatus::Applied,
        owner: Owner::Agent,
        risk: risk::of(path, false),
        reviewed: false,
        outside_plan: false,
        changes: Vec::new(),
        origins: Vec::new(),
    };
    (row, unified_diff(&text("old"), &text("new"), path, path))
}

fn changes(me: &str) -> Stage {
    let mut stage = Stage::new(me);
    stage.ledger = vec![changed("deploy.sh", 100), changed("docs/export.md", 20)];
    stage.open(|_| ChangesScreen::default());
    stage
}

#[test]
fn the_files_stand_above_the_open_diff() {
    insta::assert_snapshot!(changes("bob").shown());
}

#[test]
fn hunk_keys_go_on_into_the_next_file() {
    let mut stage = changes("bob");
    stage.shows("new 20").press("]").shows("new 40").lacks("new 20").press("[").shows("new 20");
    stage.press("G]").shows("▌○ docs/export.md");
}

#[test]
fn marking_moves_on_and_a_commit_is_confirmed() {
    let mut stage = changes("bob");
    stage.press("r").shows("▌○ docs/export.md").press("cShip it").press("\x1b").press("c\r").shows("Done.");
    let session = stage.session.name.clone();
    let marked = Command::Reviewed { session: session.clone(), paths: vec!["deploy.sh".into()] };
    assert_eq!(stage.asked, [marked, Command::Commit { session, message: Some("Ship it".into()) }]);
}

#[test]
fn a_file_that_no_step_promised_is_pointed_out_before_the_commit() {
    let mut stage = Stage::new("bob");
    stage.ledger = vec![changed("notes.txt", 20), changed(&"long/".repeat(30), 20)];
    stage.ledger.iter_mut().for_each(|(row, _)| row.outside_plan = true);
    stage.open(|_| ChangesScreen::default());
    stage.shows("notes.txt · outside the plan").shows("… · outside the plan").press("c").shows("/claim PATH");
}

#[test]
fn a_viewer_is_told_what_they_lack() {
    let mut stage = changes("vic");
    stage.lacks("commit").press("r").shows("needs the reviewer role").press("c\r");
    assert_eq!(stage.asked, []);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn no_size_or_key_breaks_the_screen(steps in prop::collection::vec((any_key(), any_size()), 1..30)) {
        let mut stage = changes("bob");
        for (key, size) in steps {
            stage.size = size;
            let shown = stage.press(&key).shown();
            prop_assert!(shown == "closed" || shown.lines().all(|row| crate::text::width(row) <= size.width));
        }
    }
}
