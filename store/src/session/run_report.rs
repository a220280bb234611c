//! What a run says of itself when it ends.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CheckState, Ledger, Origin, Outcome, Progress, Run, Step};
use crate::StepNumber;
use crate::text::some_of;

/// The most paths that one line of a report names.
const NAMED: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunReport {
    pub outcome: Outcome,
    pub changed: Vec<String>,
    /// Changed, and promised by no step.
    pub unplanned: Vec<String>,
    pub validation: Vec<(String, CheckState)>,
    pub warnings: Vec<String>,
    /// The titles of the steps that did not complete.
    pub remaining: Vec<String>,
    pub sources: Vec<(StepNumber, Vec<String>)>,
}

impl RunReport {
    pub(crate) fn new(run: &Run, ledger: &Ledger, outcome: Outcome) -> Self {
        let changes = ledger.since(Origin::Run(run.revision), crate::Seq::default());
        let changed: Vec<String> = changes.into_iter().map(|change| change.path).collect();
        let outside_plan = run.outside_plan();
        let unplanned = changed.iter().filter(|path| outside_plan(path));
        let failed_checks = run.checks.iter().filter(|check| !check.failure.is_empty());
        let undone =
            run.steps.iter().filter(|step| !matches!(step.progress, Progress::Complete | Progress::Replaced));
        let read = run.steps.iter().filter(|step| !step.sources.is_empty());
        Self {
            outcome,
            unplanned: unplanned.cloned().collect(),
            changed,
            validation: run.checks.iter().map(|check| (check.command.clone(), check.state)).collect(),
            warnings: (run.steps.iter().filter_map(warning))
                .chain(failed_checks.map(|check| format!("`{}` failed", check.command)))
                .collect(),
            remaining: undone.map(|step| format!("{}. {}", step.number, step.title)).collect(),
            sources: read.map(|step| (step.number, step.sources.clone())).collect(),
        }
    }

    /// Its parts as headings with a line each, leaving out the empty ones.
    pub fn lines(&self) -> Vec<(String, String)> {
        let validation: Vec<String> =
            self.validation.iter().map(|(command, state)| format!("`{command}` {state}")).collect();
        let unchecked = ["none ran".to_owned()];
        let parts = [
            ("Changed", &self.changed[..]),
            ("Outside the plan", &self.unplanned),
            ("Validation", if validation.is_empty() { &unchecked } else { &validation }),
            ("Warnings", &self.warnings),
            ("Left to do", &self.remaining),
        ];
        let parts = parts.into_iter().filter(|(_, items)| !items.is_empty());
        let sources =
            self.sources.iter().map(|(step, sources)| (format!("Step {step} read"), some_of(sources, NAMED)));
        parts.map(|(heading, items)| (heading.to_owned(), some_of(items, NAMED))).chain(sources).collect()
    }
}

fn warning(step: &Step) -> Option<String> {
    let reason = step.failure.as_ref()?.lines().next()?;
    Some(format!("step {} failed: {reason}", step.number))
}

impl fmt::Display for RunReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.outcome)?;
        self.lines().iter().try_for_each(|(heading, line)| write!(f, "\n{heading}: {line}"))
    }
}
