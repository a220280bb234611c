//! The one execution of an approved revision.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Check, CheckState, Progress, Revision, RunReport, Session, Step, Thread};
use crate::plan::{Plan, Promise};
use crate::word::display_as_word;
use crate::{Autonomy, Refusal, RevisionNumber, Seq, StepNumber, UserName};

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
    pub report: Option<RunReport>,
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

display_as_word!(Outcome, RunStatus);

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

impl Run {
    pub(super) fn new(revision: &Revision, plan: &Plan, terms: RunTerms, parallel_steps: usize) -> Self {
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

    /// Steps may be under way: it has begun, and its work has not been cut.
    pub(crate) fn is_going(&self) -> bool {
        matches!(self.stage, Stage::Going | Stage::Stopping)
    }

    pub(crate) fn no_step_began(&self) -> bool {
        self.steps.iter().all(|step| step.start.is_none())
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

    /// Tells whether no step promised a path.
    pub(super) fn outside_plan(&self) -> impl Fn(&str) -> bool {
        let promises: Vec<Promise> = self.promised().iter().map(|file| Promise::new(file)).collect();
        move |path| !promises.iter().any(|promise| promise.matches(path))
    }
}

impl Session {
    /// The latest run. Only this one can be unfinished, and then the latest plan is its plan.
    pub fn run(&self) -> Option<&Run> {
        self.runs.last().map(Arc::as_ref)
    }

    /// The run that has begun and not ended.
    pub fn active_run(&self) -> Option<&Run> {
        self.run().filter(|run| !run.finished() && run.stage != Stage::Held)
    }

    pub fn held_run(&self) -> Option<&Run> {
        self.run().filter(|run| run.stage == Stage::Held)
    }

    pub fn latest_run(&self) -> Result<&Run, Refusal> {
        self.run().ok_or_else(|| {
            Refusal::failed(format!("{} has no run; one begins when a plan is approved", self.name))
        })
    }

    /// The latest run, once there is nothing more to come of it.
    pub fn finished_run(&self) -> Result<&Run, Refusal> {
        let run = self.latest_run()?;
        if run.finished() {
            return Ok(run);
        }
        let (revision, status) = (run.revision, self.run_status(run));
        Err(Refusal::conflict(format!(
            "the run of revision {revision} is {status}; let it finish, or stop it"
        )))
    }
}
