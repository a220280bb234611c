//! Steps, their phases, and the waves in which they run.

use serde::{Deserialize, Serialize};

use super::{Badge, Lines, Promise};
use crate::risk::Risk;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    pub title: String,
    pub goal: String,
    /// Commands that run when the phase ends.
    pub checks: Vec<String>,
    /// Not written in the plan: it holds one step that stands under no phase heading.
    pub implicit: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub title: String,
    /// What follows the title in its paragraph, as plain text.
    pub summary: String,
    /// The step's whole Markdown.
    pub detail: String,
    /// An index into the plan's phases.
    pub phase: usize,
    /// Numbers of earlier steps, counted from 1.
    pub needs: Vec<usize>,
    pub files: Vec<String>,
    /// The command that is this step. Without one, the step is a turn of the agent.
    pub run: Option<String>,
    pub checks: Vec<String>,
    pub agent: Option<String>,
    /// As the plan states it, or else that of its riskiest file.
    pub risk: Risk,
    pub status: Badge,
    pub lines: Lines,
}

impl Step {
    pub fn promises(&self) -> Vec<Promise> {
        self.files.iter().map(|file| Promise::new(file)).collect()
    }
}

/// Each step joins the first wave after its needs in which no other step promises one of its files.
pub(super) fn waves(steps: &[Step]) -> Vec<Vec<usize>> {
    let mut waves: Vec<(Vec<usize>, Vec<Promise>)> = Vec::new();
    let mut wave_of: Vec<usize> = Vec::new();
    for (step, number) in steps.iter().zip(1..) {
        let promises = step.promises();
        let needed = step.needs.iter().filter_map(|need| wave_of.get(need.checked_sub(1)?));
        let ready = needed.max().map_or(0, |last| last + 1);
        let is_free =
            |taken: &[Promise]| !taken.iter().any(|file| promises.iter().any(|own| own.overlaps(file)));
        match waves.iter_mut().enumerate().skip(ready).find(|(_, (_, taken))| is_free(taken)) {
            Some((index, (numbers, taken))) => {
                numbers.push(number);
                taken.extend(promises);
                wave_of.push(index);
            }
            None => {
                wave_of.push(waves.len());
                waves.push((vec![number], promises));
            }
        }
    }
    waves.into_iter().map(|(numbers, _)| numbers).collect()
}
