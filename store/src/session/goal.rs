//! What a session is working towards, and the tokens that it may spend on that.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Session;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub objective: Arc<str>,
    pub status: GoalStatus,
    pub budget: Option<u64>,
    /// Tokens, while it was neither paused nor finished.
    pub spent: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalStatus {
    Active,
    Paused,
    OutOfBudget,
    Complete,
    Dropped,
}

impl Goal {
    pub(crate) fn overspent(&self) -> bool {
        self.budget.is_some_and(|budget| self.spent >= budget)
    }

    /// What the model is told, unless the goal is finished. It holds no running count, so that it
    /// changes only when the goal does.
    pub fn briefing(&self) -> Option<String> {
        let advice = match self.status {
            GoalStatus::Active => {
                "Work towards it. Once you have checked that it is met, complete it with `goal`."
            }
            GoalStatus::Paused => "Do not work on it until someone asks you to.",
            GoalStatus::OutOfBudget => "Start no more work on it. Say what is done, and what is left.",
            GoalStatus::Complete | GoalStatus::Dropped => return None,
        };
        Some(format!("The session's goal is {}. {advice}\n<goal>\n{}\n</goal>", self.status, self.objective))
    }
}

impl Session {
    /// The goal, unless it is finished.
    pub fn open_goal(&self) -> Option<&Goal> {
        self.goal.as_ref().filter(|goal| !matches!(goal.status, GoalStatus::Complete | GoalStatus::Dropped))
    }
}

impl fmt::Display for GoalStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Active => "active",
            Self::Paused => "paused",
            Self::OutOfBudget => "out of budget",
            Self::Complete => "complete",
            Self::Dropped => "dropped",
        })
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let budget = self.budget.map(|budget| format!(" of {budget}")).unwrap_or_default();
        write!(f, "Goal · {} · {}{budget} tokens\n{}", self.status, self.spent, self.objective)
    }
}
