//! Which of a run's steps may start, and why the others wait.

use std::sync::Arc;

use super::{About, Check, Progress, Question, Run, Step, StepStatus, ThreadId};
use crate::Autonomy;

impl Run {
    /// A phase with no steps of its own ends with those before it.
    pub(crate) fn steps_resolved(&self, phase: Option<usize>) -> bool {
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
