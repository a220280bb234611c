//! Rules for a run that is cut short: by a restart, by plan mode, or by a snapshot that failed.

use super::Decision;
use crate::chat::Output;
use crate::event::RunEvent;
use crate::session::{
    About, Action, CheckState, Progress, Question, QuestionKind, Run, RunCommand, Step, ThreadId,
};

impl Decision<'_> {
    /// Cuts whatever the run is doing, and has it wait for a person.
    pub(super) fn interrupt_run(&mut self, reason: &str) {
        let Some(run) = self.session.run().filter(|run| run.is_going()).cloned() else {
            return self.cut_checks();
        };
        for step in run.steps.iter().filter(|step| step.progress.active()) {
            self.interrupt_step(step, reason);
        }
        self.interrupt_checks(&run, reason);
        // What only asks for leave to go on is asked again once the run resumes.
        self.withdraw_questions(|question| match question.about {
            About::Check(_) => question.kind == QuestionKind::Permission,
            _ => question.kind == QuestionKind::PhaseStart,
        });
        if !self.session.questions.any(|question| question.kind.actions().contains(&Action::Retry)) {
            let text = format!("The run is interrupted: {reason}.");
            self.ask(Question::new(QuestionKind::Interrupted, About::Run, text));
        }
    }

    /// A step that only waits for a person, or for its verdict, has lost nothing.
    pub(super) fn interrupt_moving_steps(&mut self, reason: &str) {
        let Some(run) = self.session.run().cloned() else { return };
        for step in &run.steps {
            let thinking =
                self.session.thread(ThreadId::Step(step.number)).is_some_and(|thread| thread.moving());
            if thinking || matches!(step.progress, Progress::Commanding(_)) {
                self.interrupt_step(step, reason);
            }
        }
        if run.finished() { self.cut_checks() } else { self.interrupt_checks(&run, reason) }
    }

    fn interrupt_step(&mut self, step: &Step, reason: &str) {
        let Step { number, title, .. } = step;
        self.close_calls(ThreadId::Step(*number));
        self.happened(RunEvent::StepInterrupted { step: *number, title: title.clone() });
        let text = format!("Step {number} ({title}) was cut short, and may have partly run: {reason}.");
        self.ask(Question::new(QuestionKind::Interrupted, About::Step(*number), text));
    }

    fn interrupt_checks(&mut self, run: &Run, reason: &str) {
        for (index, check) in
            run.checks.iter().enumerate().filter(|(_, check)| check.state == CheckState::Running)
        {
            self.end_command(RunCommand::Check(index), Output::interrupted());
            let text = format!("`{}` was cut short: {reason}.", check.command);
            self.ask(Question::new(QuestionKind::Interrupted, About::Check(index), text));
        }
    }

    /// Ends a finished run's second validation.
    pub(super) fn cut_checks(&mut self) {
        let Some(run) = self.session.run().filter(|run| run.finished()).cloned() else { return };
        for (index, check) in run.checks.iter().enumerate() {
            match check.state {
                CheckState::Running => self.end_command(RunCommand::Check(index), Output::interrupted()),
                CheckState::Queued => self.happened(RunEvent::CheckSkipped { check: index }),
                CheckState::Passed | CheckState::Failed | CheckState::Skipped => {}
            }
        }
    }
}
