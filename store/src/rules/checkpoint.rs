//! What a run does next with no person's help, and where it pauses for one.

use super::Decision;
use crate::Autonomy;
use crate::change::{FileVerdict, Verdict};
use crate::event::RunEvent;
use crate::permission::{Allowance, PermissionMode, Preview};
use crate::session::{About, Check, CheckState, Outcome, Question, QuestionKind, Run, Stage, Step, ThreadId};
use crate::text::list;

impl Decision<'_> {
    /// Steps begin only with a snapshot, in [`Decision::report`]; everything else begins here.
    pub(super) fn advance_run(&mut self) {
        let Some(run) = self.session.runs.last().cloned() else { return };
        match run.stage {
            Stage::Going if self.session.may_start(&run) => {
                self.begin_check(&run);
                self.ask_before_phase(&run);
                if run.steps_resolved(None) && !run.lacks_checks && run.checks.iter().all(Check::resolved) {
                    self.close_run(None, Outcome::Completed, None);
                }
            }
            Stage::Stopping if !run.steps.iter().any(|step| self.under_way(step)) => {
                self.close_run(None, Outcome::Stopped, None);
            }
            Stage::Ended(_) => self.begin_check(&run),
            Stage::Held | Stage::Going | Stage::Stopping | Stage::Closing { .. } => {}
        }
        self.end_closed_run();
    }

    /// A step that waits for a person is at a safe point.
    fn under_way(&self, step: &Step) -> bool {
        let thread = self.session.thread(ThreadId::Step(step.number));
        step.progress.active() && !thread.is_some_and(|thread| thread.busy() && !thread.moving())
    }

    /// Checks run one at a time, in order, each once its steps are done.
    fn begin_check(&mut self, run: &Run) {
        if run.checks.iter().any(|check| check.state == CheckState::Running) {
            return;
        }
        let due = |check: &Check| {
            check.state == CheckState::Queued && (run.finished() || run.steps_resolved(check.phase))
        };
        let Some((index, check)) = run.checks.iter().enumerate().find(|(_, check)| due(check)) else {
            return;
        };
        let grant = Allowance::Command(check.command.clone());
        if check.signed
            || self.policy.permissions == PermissionMode::Full
            || self.session.allowances.contains(&grant)
        {
            return self.happened(RunEvent::CheckBegan { check: index });
        }
        let text = "The plan names no verification. Run the project's own?";
        self.ask(Question {
            preview: Some(Preview::Command(check.command.clone())),
            grants: vec![grant],
            ..Question::new(QuestionKind::Permission, About::Check(index), text)
        });
    }

    fn ask_before_phase(&mut self, run: &Run) {
        let asking = self.session.questions.any(|question| matches!(question.about, About::Phase(_)));
        if run.terms.autonomy == Autonomy::Full || asking {
            return;
        }
        let Some(next) = run.unblocked().find(|step| !run.cleared(step)) else { return };
        let phase = self.session.review.plan.as_ref().and_then(|plan| plan.phases.get(next.phase));
        let title = phase.map_or(&next.title, |phase| &phase.title);
        let steps = run.steps.iter().filter(|step| step.phase == next.phase).map(outline);
        self.ask(Question {
            preview: Some(Preview::Text(steps.collect::<Vec<_>>().join("\n"))),
            ..Question::new(
                QuestionKind::PhaseStart,
                About::Phase(next.phase),
                format!("Start the next phase, {title}?"),
            )
        });
    }

    /// A step is judged by its files as well as by how its work ended.
    pub(super) fn judge(&mut self, step: &Step, files: Vec<FileVerdict>) {
        let broken: Vec<String> = files
            .iter()
            .filter(|file| !file.verdict.passes())
            .map(|file| match file.verdict {
                Verdict::Stale => format!("{} is stale (not changed)", file.path),
                verdict => format!("{} is {verdict}", file.path),
            })
            .collect();
        let failure = step.failure.clone().or_else(|| (!broken.is_empty()).then(|| list(broken)));
        let verdicts: String =
            files.iter().map(|file| format!("\n{}: {}", file.path, file.verdict)).collect();
        let Step { number, title, .. } = step;
        self.happened(RunEvent::StepEnded {
            step: *number,
            title: title.clone(),
            files,
            failure: failure.clone(),
        });
        if let Some(failure) = failure {
            let (reason, output) = failure.split_once('\n').unwrap_or((&failure, ""));
            let text = format!("Step {number} ({title}) failed: {reason}");
            self.ask_about_failure(
                QuestionKind::StepFailure,
                About::Step(*number),
                text,
                &format!("{output}{verdicts}"),
            );
        }
    }

    pub(super) fn ask_about_check(&mut self, index: usize) {
        let check = self.session.active_run().and_then(|run| run.checks.get(index));
        if let Some(Check { command, failure, .. }) =
            check.filter(|check| check.state == CheckState::Failed).cloned()
        {
            let text = format!("Validation failed: `{command}`");
            self.ask_about_failure(QuestionKind::ValidationFailure, About::Check(index), text, &failure);
        }
    }

    fn ask_about_failure(&mut self, kind: QuestionKind, about: About, text: String, details: &str) {
        let preview = Some(details.trim())
            .filter(|details| !details.is_empty())
            .map(|text| Preview::Text(text.to_owned()));
        self.ask(Question { preview, ..Question::new(kind, about, text) });
    }
}

fn outline(step: &Step) -> String {
    let files = step.files.iter().map(|file| format!("\n   {file}"));
    let commands = step.commands.iter().map(|command| format!("\n   $ {command}"));
    format!("{}. {}{}", step.number, step.title, files.chain(commands).collect::<String>())
}
