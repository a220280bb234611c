//! Rules for answers: the first one wins, and one that widens a run waits for a second person.

use serde::Serialize;

use super::action::instructs;
use super::{Decision, words};
use crate::event::{QuestionEvent, SessionEvent};
use crate::session::{About, Action, Answer, Progress, Question, QuestionKind, Step};
use crate::text::list;
use crate::{Actor, QuestionId, Refusal, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answered {
    Answered,
    /// A second person must answer the same.
    Recorded,
    AlreadyAnswered,
}

impl Decision<'_> {
    /// A bare `reply` or `modify` seconds the words that wait. Any other bare answer is complete as it
    /// stands, and never takes on words that its giver may not have seen.
    pub fn answer(
        &mut self,
        actor: &Actor,
        id: QuestionId,
        action: Action,
        text: &str,
    ) -> Result<Answered, Refusal> {
        let text = words(text)?;
        let Some(question) = self.session.questions.get(id).cloned() else {
            return self.too_late(actor, id, action, text);
        };
        let seconded = (question.proposal.as_ref())
            .filter(|first| first.action == action && (text.is_empty() || text == first.text))
            .filter(|first| self.roster.person(&first.by).is_some_and(|giver| giver.role >= action.role()));
        let text = seconded.filter(|_| action.needs_text()).map_or(text, |first| first.text.clone());
        self.need_open_session()?;
        self.check_answer(&question, action, &text)?;
        if seconded.is_none() && instructs(&question, action, &text) {
            actor.require(Role::Member)?;
        }
        if self.policy.review.two_person() && widens(&question, action, &text) {
            self.need_a_person(actor, "widen a run")?;
            if seconded.is_none() {
                self.propose_answer(actor, &question, action, text.clone());
            }
            if seconded.is_none_or(|first| first.by == actor.name) {
                return Ok(Answered::Recorded);
            }
        }
        let topic = question.topic();
        self.did(actor, QuestionEvent::Answered { question: id, topic, action, text: text.clone() });
        self.act_on(actor, &question, action, text);
        Ok(Answered::Answered)
    }

    /// Other words than those that wait make a new question, so that nobody seconds what they have not read.
    fn propose_answer(&mut self, actor: &Actor, question: &Question, action: Action, text: String) {
        let mut id = question.id;
        if question.proposal.as_ref().is_some_and(|first| first.text != text) {
            self.happened(QuestionEvent::QuestionWithdrawn { question: id });
            self.ask(Question { proposal: None, ..question.clone() });
            id = self.session.questions.last;
        }
        self.did(actor, QuestionEvent::AnswerProposed { question: id, action, text });
    }

    fn too_late(
        &mut self,
        actor: &Actor,
        id: QuestionId,
        action: Action,
        text: String,
    ) -> Result<Answered, Refusal> {
        let questions = &self.session.questions;
        let mut reason = match questions.answer_to(id) {
            Some(first) if first.action == action && (text.is_empty() || first.text == text) => {
                return Ok(Answered::AlreadyAnswered);
            }
            Some(first) if first.action == action && !action.needs_text() => {
                self.did(actor, SessionEvent::Said { text });
                return Ok(Answered::AlreadyAnswered);
            }
            Some(Answer { by, action, text }) => {
                format!("{by} answered question {id} first: {action} {text}").trim_end().to_owned()
            }
            None if (QuestionId(1)..=questions.last).contains(&id) => {
                format!("question {id} is closed: what it asked about has ended or changed")
            }
            None => {
                let name = &self.session.name;
                return Err(Refusal::failed(format!("there is no question {id}; see `session show {name}`")));
            }
        };
        if !text.is_empty() {
            self.did(actor, SessionEvent::Said { text });
            reason += "; your text is kept in the chat";
        }
        Err(Refusal::conflict(reason))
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
        let hears = |step: &Step| {
            let concerned = question.about == About::Run || question.about == About::Phase(step.phase);
            concerned && step.needs_model() && step.progress == Progress::Queued
        };
        if instructs(question, action, text) && !self.session.latest_run()?.steps.iter().any(hears) {
            return Err(Refusal::failed(
                "what comes next only runs signed commands; skip it, or use revise_plan",
            ));
        }
        self.need_model()
    }
}

/// Whether an answer would have a run do, or hear, something that its approvers did not sign.
fn widens(question: &Question, action: Action, text: &str) -> bool {
    let unsigned = question.kind == QuestionKind::PlanDeviation
        || matches!(question.about, About::Note { .. } | About::Check(_));
    question.belongs_to_run()
        && (action.needs_text() || action.allows() && unsigned || instructs(question, action, text))
}
