//! How the events of a run change it.

use std::sync::Arc;

use super::{Check, CheckState, Progress, Run, RunCommand, Session, Stage, Step, add_new};
use crate::change::SnapshotId;
use crate::chat::Output;
use crate::event::RunEvent;
use crate::{Seq, StepNumber, UserName};

impl Session {
    pub(super) fn run_mut(&mut self) -> Option<&mut Run> {
        self.runs.last_mut().map(Arc::make_mut)
    }

    pub(super) fn step_mut(&mut self, number: StepNumber) -> Option<&mut Step> {
        self.run_mut()?.step_mut(number)
    }

    pub(super) fn apply_run(&mut self, by: Option<&UserName>, event: &RunEvent) {
        self.tell_threads(by, event);
        let seq = self.seq;
        if let (RunEvent::RunCreated { terms, parallel_steps, .. }, Some((revision, plan))) =
            (event, self.review.current())
        {
            self.runs.push(Arc::new(Run::new(revision, plan, *terms, *parallel_steps)));
        }
        if let Some(run) = self.run_mut() {
            run.apply(seq, event);
        }
    }
}

impl Run {
    fn apply(&mut self, seq: Seq, event: &RunEvent) {
        match event {
            RunEvent::RunStarted { .. } => self.stage = Stage::Going,
            RunEvent::RunNoted { from, text } => self.notes.push((from.clone(), text.clone())),
            RunEvent::PhaseCleared { phase } => self.cleared_phases.push(*phase),
            RunEvent::StepBegan { step, snapshot, .. } => self.begin(*step, seq, snapshot),
            RunEvent::StepEnded { step, files, failure, .. } => {
                if let Some(step) = self.step_mut(*step) {
                    step.progress = if failure.is_some() { Progress::Failed } else { Progress::Complete };
                    (step.verdicts, step.failure) = (files.clone(), failure.clone());
                }
            }
            RunEvent::StepInterrupted { step, .. } => self.set_progress(*step, Progress::Interrupted),
            RunEvent::StepRetried { step } => self.set_progress(*step, Progress::Queued),
            RunEvent::StepSkipped { step, .. } => self.skip(*step),
            RunEvent::StepAdded { step, replaces } => self.add(step, *replaces),
            RunEvent::ChecksProposed { commands } => {
                self.lacks_checks = false;
                self.checks.extend(commands.iter().map(|command| Check::new(command, None, false)));
            }
            RunEvent::CheckBegan { check } => self.set_check(*check, CheckState::Running),
            RunEvent::CheckRetried { check } => self.set_check(*check, CheckState::Queued),
            RunEvent::CheckSkipped { check } => self.set_check(*check, CheckState::Skipped),
            RunEvent::CommandEnded { of, command, output } => self.command_ended(*of, command, output),
            RunEvent::ValidationRequested => {
                let signed = self.checks.iter_mut().filter(|check| check.signed);
                signed.for_each(|check| check.state = CheckState::Queued);
            }
            RunEvent::RunStopping => self.stage = Stage::Stopping,
            RunEvent::RunClosing { outcome, rollback_since } => {
                self.stage = Stage::Closing { outcome: *outcome, rollback_since: *rollback_since };
                self.conversation = None;
                self.cancel_the_rest();
            }
            RunEvent::RunEnded { report, .. } => {
                (self.stage, self.report) = (Stage::Ended(report.outcome), Some(report.clone()));
            }
            RunEvent::RunCreated { .. }
            | RunEvent::AuditRequested { .. }
            | RunEvent::RevisionAsked { .. } => {}
        }
    }

    fn step_mut(&mut self, number: StepNumber) -> Option<&mut Step> {
        self.steps.iter_mut().find(|step| step.number == number)
    }

    fn begin(&mut self, number: StepNumber, seq: Seq, snapshot: &SnapshotId) {
        if let Some(step) = self.step_mut(number) {
            step.begin(seq, snapshot);
        }
    }

    fn set_progress(&mut self, number: StepNumber, progress: Progress) {
        if let Some(step) = self.step_mut(number) {
            step.progress = progress;
        }
    }

    fn set_check(&mut self, index: usize, state: CheckState) {
        if let Some(check) = self.checks.get_mut(index) {
            check.state = state;
            check.signed |= state == CheckState::Running;
        }
    }

    /// Whatever needed a skipped step still waits for what that step needed.
    fn skip(&mut self, number: StepNumber) {
        self.set_progress(number, Progress::Skipped);
        let needs = self.step(number).map(|step| step.needs.clone()).unwrap_or_default();
        for step in self.steps.iter_mut().filter(|step| step.needs.contains(&number)) {
            add_new(&mut step.needs, needs.clone());
        }
    }

    fn add(&mut self, revised: &Step, replaces: Option<StepNumber>) {
        if let Some(failed) = replaces {
            self.set_progress(failed, Progress::Replaced);
            let dependents = self.steps.iter_mut().filter(|step| step.needs.contains(&failed));
            dependents.for_each(|step| step.needs.push(revised.number));
        }
        let after = self.steps.iter().position(|step| Some(step.number) == replaces);
        self.steps.insert(after.map_or(self.steps.len(), |index| index + 1), revised.clone());
    }

    fn command_ended(&mut self, of: RunCommand, command: &str, output: &Output) {
        match of {
            RunCommand::Step(number, index) => {
                if let Some(step) = self.step_mut(number) {
                    step.commanded(index, command, output);
                }
            }
            RunCommand::Check(index) => {
                if let Some(check) = self.checks.get_mut(index) {
                    check.ended(output);
                }
            }
        }
    }

    fn cancel_the_rest(&mut self) {
        for step in &mut self.steps {
            if !step.progress.resolved() && step.progress != Progress::Failed {
                step.progress = Progress::Canceled;
            }
        }
        for check in &mut self.checks {
            if matches!(check.state, CheckState::Queued | CheckState::Running) {
                check.state = CheckState::Skipped;
            }
        }
    }
}
