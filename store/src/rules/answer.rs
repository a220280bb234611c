//! Rules for answers: the first one wins, and each action does what it says.

use serde::Serialize;

use super::{Decision, words};
use crate::chat::{CallId, Output};
use crate::event::{QuestionEvent, RunEvent};
use crate::session::{
    About, Action, Answer, Mode, Outcome, Progress, Question, QuestionKind, Run, Step, ThreadId,
};
use crate::text::list;
use crate::{Actor, QuestionId, Refusal, Seq, StepNumber};

const TITLE_LENGTH: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answered {
    Answered,
    /// A second person must answer the same.
    Recorded,
    AlreadyAnswered,
}

impl Decision<'_> {
    pub fn answer(
        &mut self,
        actor: &Actor,
        id: QuestionId,
        action: Action,
        text: &str,
    ) -> Result<Answered, Refusal> {
        let mut text = words(text)?;
        let Some(question) = self.session.questions.get(id).cloned() else {
            return self.too_late(id, action, &text);
        };
        let proposal = question.proposal.as_ref();
        let seconded =
            proposal.filter(|first| first.action == action && (text.is_empty() || text == first.text));
        if let Some(first) = seconded {
            text.clone_from(&first.text);
        }
        self.check_answer(&question, action, &text)?;
        if self.policy.review.two_person() && widens(&question, action, &text) {
            if actor.is_console() {
                return Err(Refusal::forbidden(
                    "the console is nobody, and cannot widen a run; connect over ssh as yourself",
                ));
            }
            if seconded.is_none() {
                self.did(actor, QuestionEvent::AnswerProposed { question: id, action, text: text.clone() });
            }
            if seconded.is_none_or(|first| first.by == actor.name) {
                return Ok(Answered::Recorded);
            }
        }
        let topic = question.topic().to_owned();
        self.did(actor, QuestionEvent::Answered { question: id, topic, action, text: text.clone() });
        self.act_on(actor, &question, action, text);
        Ok(Answered::Answered)
    }

    fn too_late(&self, id: QuestionId, action: Action, text: &str) -> Result<Answered, Refusal> {
        let questions = &self.session.questions;
        match questions.answer_to(id) {
            Some(first) if first.action == action && (!action.needs_text() || first.text == text) => {
                Ok(Answered::AlreadyAnswered)
            }
            Some(Answer { by, action, text }) => Err(Refusal::conflict(
                format!("{by} answered question {id} first: {action} {text}").trim_end(),
            )),
            None if (QuestionId(1)..=questions.last).contains(&id) => {
                Err(Refusal::conflict(format!("question {id} is closed: what it asked about has ended")))
            }
            None => Err(Refusal::failed(format!(
                "there is no question {id}; see `session show {}`",
                self.session.name
            ))),
        }
    }

    fn check_answer(&self, question: &Question, action: Action, text: &str) -> Result<(), Refusal> {
        let actions = question.kind.actions();
        if !actions.contains(&action) {
            return Err(Refusal::failed(format!("question {} takes one of {}", question.id, list(actions))));
        }
        if action.needs_text() && text.is_empty() {
            return Err(Refusal::usage(format!("{action} needs TEXT")));
        }
        if action != Action::Modify {
            return Ok(());
        }
        if let (About::Phase(phase), Some(run)) = (&question.about, self.session.run())
            && !run.steps.iter().any(|step| step.phase == *phase && step.needs_model())
        {
            return Err(Refusal::failed("this phase only runs signed commands; skip it, or use revise_plan"));
        }
        self.need_model()
    }

    fn act_on(&mut self, actor: &Actor, question: &Question, action: Action, text: String) {
        let allowed = matches!(action, Action::Allow | Action::AllowAlways);
        match &question.about {
            About::Call { thread, call } => self.answer_call(actor, *thread, call, action, text),
            About::Note { from, text } if allowed => {
                self.emit(Some(from), RunEvent::RunNoted { from: from.clone(), text: text.clone() });
            }
            About::Start if allowed => self.begin_run(actor),
            About::Note { .. } | About::Start => {}
            About::Phase(_) | About::Step(_) | About::Check(_) | About::Run => {
                if let Some(run) = self.session.runs.last().cloned() {
                    self.answer_checkpoint(actor, &run, &question.about, action, text);
                }
            }
        }
    }

    fn answer_call(&mut self, actor: &Actor, thread: ThreadId, call: &CallId, action: Action, text: String) {
        let name = &actor.name;
        // A refusal must not wait for a second person, so its reason is withheld instead.
        let unsigned = self.policy.review.two_person() && matches!(thread, ThreadId::Step(_));
        match action {
            Action::Reply => self.end_call(thread, call, Output::done(format!("{name}: {text}"))),
            Action::Deny if text.is_empty() || unsigned => {
                self.end_call(thread, call, Output::refused(format!("{name} denied it.")));
            }
            Action::Deny => self.end_call(thread, call, Output::refused(format!("{name} denied it: {text}"))),
            _ if text.is_empty() || thread == ThreadId::Shell => {}
            _ if matches!(thread, ThreadId::Step(_)) => {
                self.did(actor, RunEvent::RunNoted { from: name.clone(), text })
            }
            _ => {}
        }
    }

    fn answer_checkpoint(&mut self, actor: &Actor, run: &Run, about: &About, action: Action, text: String) {
        let by = Some(&actor.name);
        match action {
            Action::Stop => return self.close_run(by, Outcome::Stopped, None),
            Action::Rollback => return self.close_run(by, Outcome::Stopped, Some(wave_start(run, about))),
            Action::RevisePlan => {
                self.close_run(by, Outcome::Stopped, None);
                self.change_mode(by, Mode::Plan);
                if self.policy.has_model {
                    self.did(actor, RunEvent::RevisionAsked { text });
                }
                return;
            }
            _ => self.enter_build_mode(actor),
        }
        let step = if let About::Step(number) = about { run.step(*number) } else { None };
        match (about, action) {
            (About::Step(_) | About::Check(_), Action::Modify) => self.add_step(run, about, step, &text),
            (_, Action::Skip | Action::Deny) => self.skip_part(run, about),
            _ if text.is_empty() => {}
            _ => self.did(actor, RunEvent::RunNoted { from: actor.name.clone(), text }),
        }
        match (about, action) {
            (About::Phase(phase), _) => self.happened(RunEvent::PhaseCleared { phase: *phase }),
            (About::Step(step), Action::Retry) => self.happened(RunEvent::StepRetried { step: *step }),
            (About::Check(check), Action::Retry | Action::Modify) => {
                self.happened(RunEvent::CheckRetried { check: *check })
            }
            (About::Check(check), Action::Allow | Action::AllowAlways) => {
                self.happened(RunEvent::CheckBegan { check: *check })
            }
            _ => {}
        }
    }

    fn skip_part(&mut self, run: &Run, about: &About) {
        let skipped: Vec<&Step> = match about {
            About::Phase(phase) => run.steps.iter().filter(|step| step.phase == *phase).collect(),
            About::Step(number) => run.step(*number).into_iter().collect(),
            About::Run => run.unblocked().take(1).collect(),
            About::Check(_) | About::Call { .. } | About::Note { .. } | About::Start => Vec::new(),
        };
        for step in skipped.into_iter().filter(|step| step.progress != Progress::Complete) {
            self.happened(RunEvent::StepSkipped { step: step.number, title: step.title.clone() });
        }
        for (index, check) in run.checks.iter().enumerate() {
            if *about == About::Check(index) || check.phase.is_some_and(|phase| *about == About::Phase(phase))
            {
                self.happened(RunEvent::CheckSkipped { check: index });
            }
        }
    }

    /// The revised step is a person's words alone: it keeps none of the failed step's promises.
    fn add_step(&mut self, run: &Run, about: &About, failed: Option<&Step>, text: &str) {
        let check = if let About::Check(index) = about { run.checks.get(*index) } else { None };
        let last_phase = run.steps.last().map(|step| step.phase).unwrap_or_default();
        let phase =
            failed.map(|step| step.phase).or(check.and_then(|check| check.phase)).unwrap_or(last_phase);
        let number = run.steps.iter().map(|step| step.number).max().unwrap_or(StepNumber(0)).next();
        let title: String = text.lines().next().unwrap_or_default().chars().take(TITLE_LENGTH).collect();
        let cause = check
            .map(|check| format!("\n\n`{}` failed:\n{}", check.command, check.failure))
            .unwrap_or_default();
        let step = Step {
            revised: true,
            needs: failed.iter().flat_map(|step| step.needs.iter().copied().chain([step.number])).collect(),
            ..Step::for_agent(number, &title, phase, &format!("{text}{cause}"))
        };
        self.happened(RunEvent::StepAdded { step, replaces: failed.map(|step| step.number) });
    }
}

/// Whether an answer would have a run do, or hear, something that its approvers did not sign.
fn widens(question: &Question, action: Action, text: &str) -> bool {
    let unsigned = question.kind == QuestionKind::PlanDeviation
        || matches!(question.about, About::Note { .. } | About::Check(_));
    question.belongs_to_run()
        && match action {
            Action::Allow | Action::AllowAlways => unsigned || !text.is_empty(),
            Action::Reply | Action::Modify | Action::Continue | Action::Retry => !text.is_empty(),
            Action::Deny | Action::Skip | Action::Rollback | Action::Stop | Action::RevisePlan => false,
        }
}

/// A failed step's rollback goes back to the start of its wave; any other, to the start of the run.
fn wave_start(run: &Run, about: &About) -> Seq {
    let About::Step(number) = about else { return Seq::default() };
    run.step(*number).and_then(|step| step.start.as_ref()).map(|(seq, _)| *seq).unwrap_or_default()
}
