//! A choice in the composer's place: what it is about, shown in full, the answers, and a box for words.

mod draw;

use std::sync::Arc;

use countersign_store::command::Command;
use countersign_store::permission::Preview;
use countersign_store::session::{Action, Answer, Ledger, PlanStatus, Question, QuestionKind, Session};
use countersign_store::text::MESSAGE_LIMIT;
use countersign_store::{QuestionId, RevisionNumber};
use ratatui_core::text::Line;

use crate::composer::slash::Intent;
use crate::editor::{Editor, Outcome};
use crate::terminal::{Input, Key};

pub(super) struct Dialog {
    subject: Subject,
    title: String,
    text: String,
    preview: Option<Preview>,
    choices: Vec<Choice>,
    selected: usize,
    editor: Editor,
    /// The text and the preview, and the width that they were laid out for.
    body: Option<(usize, Vec<Line<'static>>)>,
    top: usize,
    page: usize,
    /// Why there is nothing left to choose.
    ending: Option<String>,
}

/// What a dialog is bound to. It can decide nothing else, and ends when that does.
pub(super) enum Subject {
    Question(Arc<Question>),
    Revision(RevisionNumber),
    Ledger(Box<Ledger>),
}

pub(super) struct Choice {
    pub label: String,
    pub hint: String,
    /// With none, it only closes the dialog.
    pub intent: Option<Intent>,
}

pub(super) enum Turn {
    Stays,
    TooLong,
    Closes,
    Chose(Intent),
}

impl Choice {
    /// The answer that the words in the box would go with.
    fn open_answer(&self) -> Option<Action> {
        let Some(Intent::Do(Command::Answer { action, text, .. })) = &self.intent else { return None };
        let takes_words = action.needs_text() || matches!(action, Action::Deny | Action::RevisePlan);
        (takes_words && text.to_string().is_empty()).then_some(*action)
    }
}

impl Dialog {
    pub fn new(
        subject: Subject,
        title: &str,
        text: &str,
        preview: Option<Preview>,
        choices: Vec<Choice>,
    ) -> Self {
        let (title, text, editor) = (title.to_owned(), text.to_owned(), Editor::new(MESSAGE_LIMIT));
        // A command's output says what went wrong at its end.
        let is_failure = matches!(&subject, Subject::Question(question)
            if matches!(question.kind, QuestionKind::StepFailure | QuestionKind::ValidationFailure));
        Self {
            subject,
            title,
            text,
            preview,
            choices,
            selected: 0,
            editor,
            body: None,
            top: if is_failure { usize::MAX } else { 0 },
            page: 1,
            ending: None,
        }
    }

    pub fn question(&self) -> Option<QuestionId> {
        if let Subject::Question(question) = &self.subject { Some(question.id) } else { None }
    }

    pub fn text(&self) -> &str {
        self.editor.text()
    }

    /// Says why it has ended, the first time that it has.
    pub fn refresh(&mut self, session: &Session) -> Option<String> {
        let ending = match &self.subject {
            _ if self.ending.is_some() => return None,
            Subject::Question(shown) => {
                match (session.questions.get(shown.id), session.questions.answer_to(shown.id)) {
                    (Some(open), _) if open == shown => return None,
                    (Some(_), _) => "Someone has proposed an answer; ctrl+o shows it.".to_owned(),
                    (None, Some(Answer { by, action: Action::Reply, .. })) => format!("{by} answered first."),
                    (None, Some(Answer { by, action, .. })) => {
                        format!("{by} answered first: {}.", action.label())
                    }
                    (None, None) => "The question no longer stands.".to_owned(),
                }
            }
            Subject::Revision(number) => match session.review.revision(*number)? {
                revision if revision.status == PlanStatus::Pending => return None,
                revision => format!("Not now: {}.", revision.verdict()),
            },
            Subject::Ledger(ledger) if **ledger == session.ledger => return None,
            Subject::Ledger(_) => "The files have changed since that list; ask again.".to_owned(),
        };
        self.ending = Some(ending);
        self.ending.clone()
    }

    pub fn input(&mut self, input: &Input) -> Turn {
        let count = self.choices.len().max(1);
        match input {
            Input::Key(Key::Esc | Key::Ctrl('c')) => return Turn::Closes,
            Input::Key(Key::Enter) if self.ending.is_some() => return Turn::Closes,
            Input::Key(Key::Enter) => return self.choose(),
            Input::Key(Key::Up | Key::BackTab) => self.selected = (self.selected + count - 1) % count,
            Input::Key(Key::Down | Key::Tab) => self.selected = (self.selected + 1) % count,
            Input::Key(Key::PageUp) => self.top = self.top.saturating_sub(self.page),
            Input::Key(Key::PageDown) => self.top = self.top.saturating_add(self.page),
            Input::Key(Key::Char(digit @ '1'..='9')) if self.is_numbered() && self.text().is_empty() => {
                self.selected =
                    Some(*digit as usize - '1' as usize).filter(|&it| it < count).unwrap_or(self.selected);
            }
            _ => return self.write(input),
        }
        Turn::Stays
    }

    /// A reply may well start with a digit.
    fn is_numbered(&self) -> bool {
        self.choices.iter().all(|choice| choice.open_answer() != Some(Action::Reply))
    }

    /// Words move to an answer that takes them, so that "no, stop" and Enter never allows.
    fn write(&mut self, input: &Input) -> Turn {
        let takes_words = |index: &usize| self.choices.get(*index).and_then(Choice::open_answer).is_some();
        let Some(wordy) = std::iter::once(self.selected).chain(0..self.choices.len()).find(takes_words)
        else {
            return Turn::Stays;
        };
        match self.editor.input(input) {
            Outcome::TooLong => return Turn::TooLong,
            Outcome::Changed => self.selected = wordy,
            Outcome::Moved | Outcome::AtTop | Outcome::AtBottom | Outcome::Ignored => {}
        }
        Turn::Stays
    }

    fn choose(&self) -> Turn {
        let Some(choice @ Choice { intent: Some(intent), .. }) = self.choices.get(self.selected) else {
            return Turn::Closes;
        };
        let mut intent = intent.clone();
        if let (Some(action), Intent::Do(Command::Answer { text, .. })) = (choice.open_answer(), &mut intent)
        {
            if action.needs_text() && self.text().trim().is_empty() {
                return Turn::Stays;
            }
            *text = self.text().to_owned().into();
        }
        Turn::Chose(intent)
    }
}
