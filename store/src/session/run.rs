//! The one execution of an approved revision, and what in it may start next.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{About, Progress, Question, Step, StepStatus, Thread, ThreadId};
use crate::plan::Plan;
use crate::word::display_as_word;
use crate::{Autonomy, RevisionNumber, Seq, StepNumber, UserName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub revision: RevisionNumber,
    pub approvers: Vec<UserName>,
    pub terms: RunTerms,
    pub parallel_steps: usize,
    pub stage: Stage,
    /// In the plan's order; a revised step stands right after the one that it replaces.
    pub steps: Vec<Step>,
    pub checks: Vec<Check>,
    /// The plan names no verification, and the project's own has not been looked for yet.
    pub lacks_checks: bool,
    pub cleared_phases: Vec<usize>,
    pub notes: Vec<(UserName, String)>,
    /// The main thread as the run began, which each step goes on from. What is said there later is not for them.
    pub(super) conversation: Option<Thread>,
    pub report: Option<super::RunReport>,
}

/// How the approvers want it run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunTerms {
    pub autonomy: Autonomy,
    /// Steps start from the plan alone, without the conversation that led to it.
    pub fresh: bool,
    pub hold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Held,
    Going,
    Stopping,
    Closing { outcome: Outcome, rollback_since: Option<Seq> },
    Ended(Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Completed,
    Failed,
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Held,
    Running,
    Waiting,
    Completed,
    Failed,
    Stopped,
}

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

display_as_word!(Outcome, RunStatus, CheckState);

/// Which of a run's commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunCommand {
    Step(StepNumber, usize),
    Check(usize),
}

impl RunTerms {
    /// Where approvers differ, the more careful choice wins.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            autonomy: self.autonomy.max(other.autonomy),
            fresh: self.fresh || other.fresh,
            hold: self.hold || other.hold,
        }
    }
}

impl Check {
    pub(super) fn new(command: &str, phase: Option<usize>, signed: bool) -> Self {
        Self { command: command.to_owned(), phase, signed, state: CheckState::Queued, failure: String::new() }
    }

    pub fn resolved(&self) -> bool {
        matches!(self.state, CheckState::Passed | CheckState::Skipped)
    }
}

impl Run {
    pub(super) fn new(
        revision: &super::Revision,
        plan: &Plan,
        terms: RunTerms,
        parallel_steps: usize,
    ) -> Self {
        let mut steps: Vec<Step> =
            (1..).map(StepNumber).zip(&plan.steps).map(|(n, step)| Step::planned(n, step)).collect();
        if steps.is_empty() {
            steps.push(Step::for_agent(StepNumber(1), &plan.title, 0, "Carry out the whole plan."));
        }
        let phases = plan.phases.iter().enumerate();
        let of_phases =
            phases.flat_map(|(index, phase)| phase.checks.iter().map(move |check| (check, Some(index))));
        let last = plan.verification.iter().filter_map(|each| Some((each.command.as_ref()?, None)));
        let checks: Vec<Check> =
            of_phases.chain(last).map(|(command, phase)| Check::new(command, phase, true)).collect();
        Self {
            revision: revision.number,
            approvers: revision.decided_by.clone(),
            terms,
            parallel_steps,
            stage: Stage::Held,
            steps,
            lacks_checks: checks.iter().all(|check| check.phase.is_some()),
            checks,
            cleared_phases: Vec::new(),
            notes: Vec::new(),
            conversation: None,
            report: None,
        }
    }

    pub fn finished(&self) -> bool {
        matches!(self.stage, Stage::Ended(_))
    }

    pub fn step(&self, number: StepNumber) -> Option<&Step> {
        self.steps.iter().find(|step| step.number == number)
    }

    pub fn command(&self, which: RunCommand) -> Option<&str> {
        match which {
            RunCommand::Step(number, index) => self.step(number)?.commands.get(index),
            RunCommand::Check(index) => self.checks.get(index).map(|check| &check.command),
        }
        .map(String::as_str)
    }

    /// The commands that are running, or will as soon as the folder is free.
    pub fn commands(&self) -> impl Iterator<Item = RunCommand> {
        let of_steps = self.steps.iter().filter_map(|step| match step.progress {
            Progress::Commanding(index) => Some(RunCommand::Step(step.number, index)),
            _ => None,
        });
        let checks = self.checks.iter().enumerate().filter(|(_, check)| check.state == CheckState::Running);
        of_steps.chain(checks.map(|(index, _)| RunCommand::Check(index)))
    }

    /// Every path or pattern that a step promises.
    pub fn promised(&self) -> Vec<String> {
        self.steps.iter().flat_map(|step| step.files.iter().cloned()).collect()
    }

    /// A phase with no steps of its own ends with those before it.
    pub fn steps_resolved(&self, phase: Option<usize>) -> bool {
        let has_steps = self.steps.iter().any(|step| Some(step.phase) == phase);
        let counts =
            |step: &&Step| phase.is_none_or(|phase| step.phase == phase || !has_steps && step.phase < phase);
        self.steps.iter().filter(counts).all(|step| step.progress.resolved())
    }

    /// Queued steps whose needs are met, and whose needs' phases have passed their checks.
    pub(crate) fn unblocked(&self) -> impl Iterator<Item = &Step> {
        let checked =
            |phase| self.checks.iter().filter(|check| check.phase == Some(phase)).all(Check::resolved);
        self.steps.iter().filter(move |step| {
            step.progress == Progress::Queued
                && step.needs.iter().filter_map(|need| self.step(*need)).all(|need| {
                    need.progress.resolved()
                        && (need.phase == step.phase || step.revised || checked(need.phase))
                })
        })
    }

    pub(crate) fn cleared(&self, step: &Step) -> bool {
        self.terms.autonomy == Autonomy::Full || step.revised || self.cleared_phases.contains(&step.phase)
    }

    /// The steps to start together now: no two that are under way at once promise the same file.
    pub(crate) fn wave(&self) -> Vec<&Step> {
        let mut together: Vec<&Step> = self.steps.iter().filter(|step| step.progress.active()).collect();
        let under_way = together.len();
        for step in self.unblocked().filter(|step| self.cleared(step)) {
            if together.len() < self.parallel_steps
                && !together.iter().any(|other| step.shares_a_file_with(other))
            {
                together.push(step);
            }
        }
        together.split_off(under_way)
    }

    pub fn step_status(&self, step: &Step, questions: &[Arc<Question>]) -> StepStatus {
        let asks = questions.iter().any(|question| match &question.about {
            About::Call { thread, .. } => *thread == ThreadId::Step(step.number),
            About::Phase(phase) => *phase == step.phase,
            About::Step(_) | About::Check(_) | About::Note { .. } | About::Start | About::Run => false,
        });
        let stuck = |need: &Step| matches!(need.progress, Progress::Failed | Progress::Interrupted);
        match step.progress {
            Progress::Acting if asks => StepStatus::Waiting,
            Progress::Queued if asks && self.unblocked().any(|next| next.number == step.number) => {
                StepStatus::Waiting
            }
            Progress::Queued if step.needs.iter().filter_map(|need| self.step(*need)).any(stuck) => {
                StepStatus::Blocked
            }
            Progress::Queued => StepStatus::Queued,
            Progress::Acting | Progress::Commanding(_) | Progress::Judging => StepStatus::Running,
            Progress::Interrupted => StepStatus::Waiting,
            Progress::Complete => StepStatus::Complete,
            Progress::Failed | Progress::Replaced => StepStatus::Failed,
            Progress::Skipped => StepStatus::Skipped,
            Progress::Canceled => StepStatus::Canceled,
        }
    }
}
