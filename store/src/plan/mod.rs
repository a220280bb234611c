//! The plan: Markdown in, manifest out.

mod diagram;
mod diff;
mod draft;
pub mod export;
mod manifest;
mod parts;
mod promise;
mod read;
mod step;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub use self::diagram::{Diagram, DiagramKind, Drawing, Dropped, NodeClass, Purpose, Tint};
pub use self::diff::{carry, line_counts, unified_diff};
pub use self::draft::{DiagramDraft, Draft, Settings};
pub use self::parts::{Choice, Question, Section, SectionKind, Verification, Warning};
pub use self::promise::Promise;
pub use self::step::{Phase, Step};
use crate::text::distinct;

/// The longest plan, in characters.
pub const PLAN_LIMIT: usize = 60_000;
const STEP_LIMIT: usize = 200;
/// The most paths that all its steps promise.
const PATH_LIMIT: usize = 1000;

/// Lines of a plan's text, counted from 1.
pub type Lines = RangeInclusive<u32>;

/// The content of one revision: its text, and everything that was understood from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// With LF line ends and no byte order mark.
    pub text: String,
    /// SHA-256 of the text and of the diagrams that came beside it.
    pub hash: String,
    pub title: String,
    pub summary: String,
    pub goals: Vec<String>,
    pub phases: Vec<Phase>,
    pub steps: Vec<Step>,
    pub verification: Vec<Verification>,
    pub questions: Vec<Question>,
    pub decisions: Vec<String>,
    pub risks: Vec<String>,
    pub rollback: Vec<String>,
    pub confidence: Option<String>,
    pub scope: Option<String>,
    /// Assumptions, constraints, trade-offs and notes.
    pub considerations: Vec<String>,
    pub sections: Vec<Section>,
    pub diagrams: Vec<Diagram>,
    pub dropped: Vec<Dropped>,
    /// Ids of the previous revision's diagrams that this one lacks.
    pub removed: Vec<String>,
    /// Titles of the previous revision's steps that this one lacks.
    pub removed_steps: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// How a step or a diagram compares with the previous revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Badge {
    #[default]
    New,
    Updated,
    Unchanged,
}

impl Badge {
    fn between<'a, T, C: PartialEq>(before: Option<&'a T>, now: &'a T, content: impl Fn(&'a T) -> C) -> Self {
        match before {
            None => Self::New,
            Some(before) if content(before) == content(now) => Self::Unchanged,
            Some(_) => Self::Updated,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error("the plan is empty; send its Markdown text")]
    Empty,
    #[error(
        "the plan has {0} characters and the limit is 60,000; shorten it, or split the work into two plans"
    )]
    TooLong(usize),
    #[error(
        "the plan has {0} steps and the limit is {STEP_LIMIT}; merge some, or split the work into two plans"
    )]
    TooManySteps(usize),
    #[error("the plan promises {0} paths and the limit is 1,000; name folders or patterns instead")]
    TooManyPaths(usize),
}

impl Plan {
    /// Every command that agreeing permits, once each, in the order written.
    pub fn commands(&self) -> Vec<&str> {
        let mut commands = Vec::new();
        for (index, phase) in self.phases.iter().enumerate() {
            for step in self.steps.iter().filter(|step| step.phase == index) {
                commands.extend(step.run.iter().chain(&step.checks));
            }
            commands.extend(&phase.checks);
        }
        commands.extend(self.verification.iter().filter_map(|each| each.command.as_ref()));
        distinct(commands.into_iter().map(String::as_str))
    }

    /// Every promised path, once each, in the order written.
    pub fn files(&self) -> Vec<&str> {
        distinct(self.steps.iter().flat_map(|step| &step.files).map(String::as_str))
    }

    /// The numbers of the steps that run together, wave by wave.
    pub fn waves(&self) -> Vec<Vec<usize>> {
        step::waves(&self.steps)
    }
}
