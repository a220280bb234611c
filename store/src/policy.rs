//! The settings that the rules read.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};

use clap::ValueEnum;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::UserName;
use crate::permission::PermissionMode;
use crate::word::display_as_word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    pub review: ReviewRules,
    pub permissions: PermissionMode,
    pub parallel_steps: NonZeroUsize,
    pub has_model: bool,
    /// In build mode, a request that reads as several steps is planned first.
    pub plans_unasked: bool,
    pub caps: Caps,
}

/// Where the agent is stopped, if anywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caps {
    pub turn_requests: Option<NonZeroU32>,
    pub session_tokens: Option<NonZeroU64>,
}

/// The `[review]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewRules {
    pub approvals: NonZeroU32,
    pub author_may_approve: bool,
    pub required: bool,
    pub autonomy: Autonomy,
    /// A review that is still open after this long counts as skipped.
    pub expire_minutes: Option<NonZeroU32>,
}

impl Default for ReviewRules {
    fn default() -> Self {
        Self {
            approvals: NonZeroU32::MIN,
            author_may_approve: true,
            required: false,
            autonomy: Autonomy::Full,
            expire_minutes: None,
        }
    }
}

impl ReviewRules {
    /// No one person can change the workspace alone.
    pub fn two_person(self) -> bool {
        self.approvals.get() > 1 || !self.author_may_approve
    }

    /// Under a two-person rule the console is nobody.
    pub fn lets_approve(self, name: &UserName, authors: &[UserName]) -> bool {
        let nobody = self.two_person() && *name == UserName::console();
        !nobody && (self.author_may_approve || !authors.contains(name))
    }

    /// When a review that was opened at `since` counts as skipped, if ever.
    pub fn expiry(self, since: Timestamp) -> Option<Timestamp> {
        since.checked_add(SignedDuration::from_mins(self.expire_minutes?.get().into())).ok()
    }

    /// The workspace changes only in a run.
    pub fn runs_only(self) -> bool {
        self.required || self.two_person()
    }
}

/// Ordered by caution: when approvers differ, the greater wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Autonomy {
    /// Runs through
    #[default]
    Full,
    /// Pauses before each phase
    Medium,
}

display_as_word!(Autonomy, PermissionMode);
