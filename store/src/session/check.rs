//! The commands that verify a phase or a whole run.

use serde::{Deserialize, Serialize};

use super::step::OUTPUT_KEPT;
use crate::chat::{Ending, Output};
use crate::text::start_and_end;
use crate::word::display_as_word;

/// A command that ends a phase, or with no phase the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub phase: Option<usize>,
    /// It stands in the approved plan, or a person has allowed it.
    pub signed: bool,
    pub state: CheckState,
    /// What it printed when it last failed, until it passes.
    pub failure: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Queued,
    Running,
    Passed,
    Failed,
    Skipped,
}

display_as_word!(CheckState);

impl Check {
    pub(super) fn new(command: &str, phase: Option<usize>, signed: bool) -> Self {
        Self { command: command.to_owned(), phase, signed, state: CheckState::Queued, failure: String::new() }
    }

    pub fn resolved(&self) -> bool {
        matches!(self.state, CheckState::Passed | CheckState::Skipped)
    }

    pub(super) fn ended(&mut self, output: &Output) {
        (self.state, self.failure) = match output.ending {
            Ending::Done => (CheckState::Passed, String::new()),
            Ending::Failed | Ending::Refused | Ending::Interrupted => {
                (CheckState::Failed, start_and_end(&output.text, OUTPUT_KEPT).into_owned())
            }
        };
    }
}
