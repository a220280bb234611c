//! One step of a run, and how far it has come.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::change::{FileVerdict, SnapshotId};
use crate::chat::{Ending, Output};
use crate::plan::{self, Promise};
use crate::text::start_and_end;
use crate::word::display_as_word;
use crate::{Seq, StepNumber};

/// The most of a command's output that a step or a check keeps. The log has the rest.
pub(super) const OUTPUT_KEPT: usize = 4000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub number: StepNumber,
    pub title: String,
    pub phase: usize,
    pub needs: Vec<StepNumber>,
    pub files: Vec<String>,
    pub task: Task,
    /// What the server runs for it, in order: its `Run`, then its checks.
    pub commands: Vec<String>,
    /// A person added it during the run.
    pub revised: bool,
    pub progress: Progress,
    /// Where its first attempt began. A retry is judged against the same snapshot.
    pub start: Option<(Seq, SnapshotId)>,
    pub verdicts: Vec<FileVerdict>,
    pub failure: Option<String>,
    /// The agent's last words, or the command's output.
    pub result: String,
    /// The files and pages that it read.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Agent {
        instructions: Arc<str>,
        agent: Option<String>,
    },
    /// The first of its commands, with no model.
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Queued,
    /// The agent's turn is under way.
    Acting,
    /// The command at this index is running.
    Commanding(usize),
    /// Its work is over, and its files await a snapshot.
    Judging,
    Complete,
    Failed,
    Interrupted,
    /// It failed, and a revised step took its place.
    Replaced,
    Skipped,
    Canceled,
}

/// A step's progress as people and scripts see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Queued,
    Running,
    /// A step that it needs has failed.
    Blocked,
    Waiting,
    Complete,
    Failed,
    Skipped,
    Canceled,
}

display_as_word!(StepStatus);

impl Progress {
    pub(crate) fn active(self) -> bool {
        matches!(self, Self::Acting | Self::Commanding(_) | Self::Judging)
    }

    /// Steps that need it may go ahead.
    pub fn resolved(self) -> bool {
        matches!(self, Self::Complete | Self::Skipped | Self::Replaced)
    }
}

impl Step {
    pub(crate) fn for_agent(number: StepNumber, title: &str, phase: usize, instructions: &str) -> Self {
        Self {
            number,
            title: title.to_owned(),
            phase,
            needs: Vec::new(),
            files: Vec::new(),
            task: Task::Agent { instructions: instructions.into(), agent: None },
            commands: Vec::new(),
            revised: false,
            progress: Progress::Queued,
            start: None,
            verdicts: Vec::new(),
            failure: None,
            result: String::new(),
            sources: Vec::new(),
        }
    }

    pub(super) fn planned(number: StepNumber, step: &plan::Step) -> Self {
        Self {
            needs: step.needs.iter().filter_map(|need| u32::try_from(*need).ok()).map(StepNumber).collect(),
            files: step.files.clone(),
            task: match step.run {
                Some(_) => Task::Command,
                None => Task::Agent { instructions: step.detail.as_str().into(), agent: step.agent.clone() },
            },
            commands: step.run.iter().chain(&step.checks).cloned().collect(),
            ..Self::for_agent(number, &step.title, step.phase, "")
        }
    }

    pub fn needs_model(&self) -> bool {
        matches!(self.task, Task::Agent { .. })
    }

    pub(super) fn shares_a_file_with(&self, other: &Self) -> bool {
        let theirs: Vec<Promise> = other.files.iter().map(|file| Promise::new(file)).collect();
        self.files
            .iter()
            .map(|file| Promise::new(file))
            .any(|ours| theirs.iter().any(|each| ours.overlaps(each)))
    }

    pub(super) fn begin(&mut self, seq: Seq, snapshot: &SnapshotId) {
        self.start.get_or_insert_with(|| (seq, snapshot.clone()));
        self.progress = if self.needs_model() { Progress::Acting } else { Progress::Commanding(0) };
        (self.failure, self.verdicts) = (None, Vec::new());
    }

    pub(super) fn acted(&mut self, result: String, failure: Option<String>) {
        (self.result, self.failure) = (result, failure);
        self.go_on_to(0);
    }

    pub(super) fn commanded(&mut self, index: usize, command: &str, output: &Output) {
        let said = start_and_end(output.text.trim_end(), OUTPUT_KEPT);
        if output.ending != Ending::Done {
            self.failure = Some(format!("`{command}` failed\n{said}"));
        } else if index == 0 && !self.needs_model() {
            self.result = said.into_owned();
        }
        self.go_on_to(index + 1);
    }

    fn go_on_to(&mut self, command: usize) {
        let more = self.failure.is_none() && command < self.commands.len();
        self.progress = if more { Progress::Commanding(command) } else { Progress::Judging };
    }
}
