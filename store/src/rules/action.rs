//! What each answer does, once it counts.

use super::Decision;
use crate::chat::{CallId, Output};
use crate::event::{RunEvent, TurnEvent};
use crate::session::{About, Action, Mode, Outcome, Question, Run, Step, ThreadId};
use crate::text::headline;
use crate::{Actor, Seq, StepNumber};

const TITLE_LENGTH: usize = 60;

impl Decision<'_> {
    pub(super) fn act_on(&mut self, actor: &Actor, question: &Question, action: Action, text: String) {
        match &question.about {
            About::Call { thread, call } => self.answer_call(actor, *thread, call, action, &text),
            About::Note { from, text } if action.allows() => {
                self.emit(Some(from), RunEvent::RunNoted { from: from.clone(), text: text.clone() });
            }
            About::Start if action.allows() => self.begin_run(actor),
            About::Note { .. } | About::Start => {}
            about @ (About::Phase(_) | About::Step(_) | About::Check(_) | About::Run) => {
                self.answer_checkpoint(actor, about, action, &text);
            }
        }
        if instructs(question, action, &text) {
            if question.belongs_to_run() {
                self.did(actor, RunEvent::RunNoted { from: actor.name.clone(), text });
            } else if self.policy.has_model {
                self.did(actor, TurnEvent::Prompted { text });
            }
        }
    }

    fn answer_call(&mut self, actor: &Actor, thread: ThreadId, call: &CallId, action: Action, text: &str) {
        let name = &actor.name;
        // A refusal must not wait for a second person, so its reason is withheld instead.
        let unsigned = self.policy.review.two_person() && matches!(thread, ThreadId::Step(_));
        let output = match action {
            Action::Reply => Output::done(format!("{name}: {text}")),
            Action::Deny if text.is_empty() || unsigned => Output::refused(format!("{name} denied it.")),
            Action::Deny => Output::refused(format!("{name} denied it: {text}")),
            _ => return,
        };
        self.end_call(thread, call, output);
    }

    fn answer_checkpoint(&mut self, actor: &Actor, about: &About, action: Action, text: &str) {
        let Some(run) = self.session.runs.last().cloned() else { return };
        let by = Some(&actor.name);
        match action {
            Action::Stop => return self.close_run(by, Outcome::Stopped, None),
            Action::Rollback => return self.close_run(by, Outcome::Stopped, Some(wave_start(&run, about))),
            Action::RevisePlan => return self.revise_plan(actor, text),
            Action::Skip | Action::Deny => self.skip_part(&run, about),
            Action::Modify => self.modify(&run, about, text),
            Action::Retry | Action::Continue | Action::Allow | Action::AllowAlways | Action::Reply => {
                self.go_on(about, action);
            }
        }
        self.enter_build_mode(actor);
    }

    fn revise_plan(&mut self, actor: &Actor, text: &str) {
        self.close_run(Some(&actor.name), Outcome::Stopped, None);
        self.change_mode(Some(&actor.name), Mode::Plan);
        if self.policy.has_model {
            self.did(actor, RunEvent::RevisionAsked { text: text.to_owned() });
        }
    }

    fn go_on(&mut self, about: &About, action: Action) {
        match *about {
            About::Phase(phase) => self.happened(RunEvent::PhaseCleared { phase }),
            About::Step(step) => self.happened(RunEvent::StepRetried { step }),
            About::Check(check) if action.allows() => self.happened(RunEvent::CheckBegan { check }),
            About::Check(check) => self.happened(RunEvent::CheckRetried { check }),
            About::Call { .. } | About::Note { .. } | About::Start | About::Run => {}
        }
    }

    fn skip_part(&mut self, run: &Run, about: &About) {
        let skipped: Vec<&Step> = match about {
            About::Phase(phase) => run.steps.iter().filter(|step| step.phase == *phase).collect(),
            About::Step(number) => run.step(*number).into_iter().collect(),
            About::Run => run.unblocked().take(1).collect(),
            About::Check(_) | About::Call { .. } | About::Note { .. } | About::Start => Vec::new(),
        };
        for step in skipped.into_iter().filter(|step| !step.progress.resolved()) {
            self.happened(RunEvent::StepSkipped { step: step.number, title: step.title.clone() });
        }
        for (index, check) in run.checks.iter().enumerate() {
            if *about == About::Check(index) || check.phase.map(About::Phase).as_ref() == Some(about) {
                self.happened(RunEvent::CheckSkipped { check: index });
            }
        }
    }

    /// After a failure the words become a step, which keeps none of the failed step's promises.
    /// Anywhere else they are a note to the steps to come.
    fn modify(&mut self, run: &Run, about: &About, text: &str) {
        let number = run.steps.iter().map(|step| step.number).max().unwrap_or(StepNumber(0)).next();
        let title = headline(text, TITLE_LENGTH);
        let revised =
            |phase, task: &str| Step { revised: true, ..Step::for_agent(number, &title, phase, task) };
        if let About::Step(failed) = about
            && let Some(failed) = run.step(*failed)
        {
            let needs = failed.needs.iter().copied().chain([failed.number]).collect();
            let step = Step { needs, ..revised(failed.phase, text) };
            return self.happened(RunEvent::StepAdded { step, replaces: Some(failed.number) });
        }
        if let About::Check(index) = about
            && let Some(check) = run.checks.get(*index)
        {
            let phase = check.phase.or(run.steps.last().map(|last| last.phase)).unwrap_or_default();
            let step = revised(phase, &format!("{text}\n\n`{}` failed:\n{}", check.command, check.failure));
            self.happened(RunEvent::StepAdded { step, replaces: None });
        }
        self.go_on(about, Action::Modify);
    }
}

/// Whether an answer's text is a message to the agent, beside whatever its action does.
pub(super) fn instructs(question: &Question, action: Action, text: &str) -> bool {
    let unheard = matches!(question.about, About::Call { thread: ThreadId::Shell | ThreadId::Audit, .. });
    let passed_on = match action {
        Action::Allow | Action::AllowAlways | Action::Continue | Action::Retry => !unheard,
        Action::Modify => matches!(question.about, About::Phase(_) | About::Run),
        Action::Deny
        | Action::Reply
        | Action::Skip
        | Action::Rollback
        | Action::Stop
        | Action::RevisePlan => false,
    };
    passed_on && !text.is_empty()
}

/// A failed step's rollback goes back to the start of its wave; any other, to the start of the run.
fn wave_start(run: &Run, about: &About) -> Seq {
    let About::Step(number) = about else { return Seq::default() };
    run.step(*number).and_then(|step| step.start.as_ref()).map(|(seq, _)| *seq).unwrap_or_default()
}
