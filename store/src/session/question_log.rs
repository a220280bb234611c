//! A session's questions, and how asking and answering change them.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{About, Action, Answer, Question, Session, add_new};
use crate::event::QuestionEvent;
use crate::{QuestionId, UserName};

/// How many answers are remembered, to tell a late answerer who was first.
const REMEMBERED: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Questions {
    pub open: Vec<Arc<Question>>,
    pub last: QuestionId,
    answered: VecDeque<Arc<(QuestionId, Answer)>>,
}

impl Questions {
    pub fn get(&self, id: QuestionId) -> Option<&Arc<Question>> {
        self.open.iter().find(|question| question.id == id)
    }

    pub(crate) fn any(&self, which: impl Fn(&Question) -> bool) -> bool {
        self.open.iter().any(|question| which(question))
    }

    pub fn answer_to(&self, id: QuestionId) -> Option<&Answer> {
        self.answered.iter().find(|answered| answered.0 == id).map(|answered| &answered.1)
    }

    fn close(&mut self, id: QuestionId) -> Option<Arc<Question>> {
        let index = self.open.iter().position(|question| question.id == id)?;
        Some(self.open.remove(index))
    }
}

impl Session {
    pub(super) fn apply_question(&mut self, by: Option<&UserName>, event: &QuestionEvent) {
        let answer = |action: &Action, text: &String| {
            Some(Answer { by: by?.clone(), action: *action, text: text.clone() })
        };
        match event {
            QuestionEvent::Asked { question } => {
                self.questions.last = question.id;
                self.questions.open.push(question.clone());
                self.mark_call(question, true, false);
            }
            QuestionEvent::AnswerProposed { question, action, text } => {
                for open in self.questions.open.iter_mut().filter(|open| open.id == *question) {
                    Arc::make_mut(open).proposal = answer(action, text);
                }
            }
            QuestionEvent::Answered { question: id, action, text, .. } => {
                let Some(question) = self.questions.close(*id) else { return };
                self.mark_call(&question, false, action.allows());
                if *action == Action::AllowAlways {
                    add_new(&mut self.allowances, question.grants.clone());
                }
                let answered = &mut self.questions.answered;
                answered.extend(answer(action, text).map(|answer| Arc::new((*id, answer))));
                answered.drain(..answered.len().saturating_sub(REMEMBERED));
            }
            QuestionEvent::QuestionWithdrawn { question } => _ = self.questions.close(*question),
        }
    }

    fn mark_call(&mut self, question: &Question, asking: bool, permitted: bool) {
        if let About::Call { thread, call } = &question.about
            && let Some(open) = self.thread_mut(*thread).call_mut(call)
        {
            (open.asking, open.permitted, open.began) = (asking, permitted, None);
        }
    }
}
