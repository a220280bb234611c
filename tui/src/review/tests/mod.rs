mod answers;
mod looks;
mod races;
mod recovery;

use countersign_store::RevisionNumber;
use countersign_store::session::PlanStatus;
use proptest::prelude::*;

use super::{Opening, ReviewScreen};
use crate::stage::{Stage, any_key, any_size};

const PLAN: &str = include_str!("plan.md");
const FIRST: RevisionNumber = RevisionNumber(1);
const ESC: &str = "\x1b";

fn revised() -> String {
    PLAN.replace("Write rows with", "Stream rows through")
}

/// `me`, with alice's plan open.
fn reviewing(me: &str) -> Stage {
    let mut stage = Stage::new(me);
    stage.submit("alice", PLAN);
    stage.review();
    stage
}

impl Stage {
    fn review(&mut self) -> &mut Self {
        self.open(|scene| ReviewScreen::new(scene, Opening::Read));
        self
    }

    /// Puts the cursor on a text, by searching for it.
    fn find(&mut self, text: &str) -> &mut Self {
        self.press(&format!("/{text}\r")).press(ESC)
    }

    fn more(&mut self, answer: &str) -> &mut Self {
        self.press("m").find(answer).press("\r")
    }

    fn status(&self) -> PlanStatus {
        self.session.review.latest().unwrap().status
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn no_size_key_or_race_breaks_the_screen(steps in prop::collection::vec((any_key(), any_size(), 0..30), 1..40)) {
        let mut stage = reviewing("bob");
        for (key, size, luck) in steps {
            match luck {
                0 => _ = stage.submit("alice", &revised()),
                1 => _ = stage.submit("alice", "語"),
                2 => _ = stage.meanwhile("rita", |rules, rita| rules.skip(rita, FIRST)),
                3 => _ = stage.meanwhile("rita", |rules, rita| rules.comment(rita, FIRST, "1-3".parse().ok(), "why?")),
                4..12 => stage.size = size,
                _ if stage.screens.is_empty() => _ = stage.review(),
                _ => {}
            }
            let shown = stage.press(&key).shown();
            prop_assert!(shown == "closed" || shown.lines().all(|row| crate::text::width(row) <= stage.size.width));
        }
    }
}
