//! From a draft to a plan.

use sha2::{Digest, Sha256};

use super::{Draft, PLAN_LIMIT, Plan, PlanError, Settings};

impl Plan {
    pub fn read(draft: Draft, _previous: Option<&Self>, _settings: &Settings) -> Result<Self, PlanError> {
        let text = crate::text::unix_lines(draft.text.trim_start_matches('\u{feff}'));
        match text.chars().count() {
            _ if text.trim().is_empty() => Err(PlanError::Empty),
            length if length > PLAN_LIMIT => Err(PlanError::TooLong(length)),
            _ => Ok(Self { hash: hex::encode(Sha256::digest(&text)), text, ..Self::default() }),
        }
    }
}
