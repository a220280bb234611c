//! Rules for the to-do list, and for the agent's calls to it and to the goal.

use std::sync::Arc;

use serde::Deserialize;

use super::{Decision, GoalCall};
use crate::chat::{CallId, Output};
use crate::event::AgentEvent;
use crate::session::{ThreadId, Todo, TodoStatus};
use crate::text::list;
use crate::{Refusal, UserName};

const ITEM_LIMIT: usize = 100;
const TEXT_LIMIT: usize = 300;

/// Changes rather than a whole list, so that edits made side by side all hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TodoEdit {
    pub add: Vec<String>,
    pub start: Vec<u32>,
    pub done: Vec<u32>,
    pub reopen: Vec<u32>,
    pub remove: Vec<u32>,
}

/// A call to one of the tools that keep the session's notes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoteCall {
    Todo(TodoEdit),
    Goal(GoalCall),
}

impl Decision<'_> {
    /// All of the edit, or none of it.
    pub fn edit_todos(&mut self, by: Option<&UserName>, edit: &TodoEdit) -> Result<(), Refusal> {
        self.need_open_session()?;
        let (mut todos, mut changes) = (self.session.todos.clone(), Vec::new());
        let items = Arc::make_mut(&mut todos.items);
        for text in &edit.add {
            todos.last += 1;
            let todo = Todo { id: todos.last, text: one_line(text)?, status: TodoStatus::Open };
            changes.push(format!("added to-do {} ({})", todo.id, todo.text));
            items.push(todo);
        }
        for (ids, status, verb) in [
            (&edit.reopen, Some(TodoStatus::Open), "reopened"),
            (&edit.start, Some(TodoStatus::Started), "started"),
            (&edit.done, Some(TodoStatus::Done), "finished"),
            (&edit.remove, None, "removed"),
        ] {
            for id in ids {
                let missing = || Refusal::failed(format!("there is no to-do {id}; look at the list again"));
                let todo = items.iter_mut().find(|todo| todo.id == *id).ok_or_else(missing)?;
                if Some(todo.status) != status {
                    changes.push(format!("{verb} to-do {id} ({})", todo.text));
                }
                match status {
                    Some(status) => todo.status = status,
                    None => items.retain(|todo| todo.id != *id),
                }
            }
        }
        if items.len() > ITEM_LIMIT {
            return Err(Refusal::failed(format!("{ITEM_LIMIT} to-dos is the limit; remove finished ones")));
        }
        if !changes.is_empty() {
            self.emit(by, AgentEvent::TodosChanged { change: list(changes), todos });
        }
        Ok(())
    }

    /// A reviewer may not prompt, so a turn that answers one only reads the notes.
    pub(super) fn take_note(&mut self, thread: ThreadId, id: &CallId, call: NoteCall) {
        let reads = call == NoteCall::Goal(GoalCall::Get) || call == NoteCall::Todo(TodoEdit::default());
        let discussing = self.session.thread(thread).is_some_and(|thread| thread.discussing);
        if !self.session.shares_notes_with(thread) || discussing && !reads {
            let text = "This turn has no part in the session's goal and to-dos. Go on without them.";
            return self.end_call(thread, id, Output::refused(text));
        }
        let result = match call {
            NoteCall::Todo(edit) => self.edit_todos(None, &edit).map(|()| self.session.todos.to_string()),
            NoteCall::Goal(call) => self.call_goal(call),
        };
        self.end_call(
            thread,
            id,
            result.map_or_else(|refusal| Output::failed(refusal.message), Output::done),
        );
    }
}

fn one_line(text: &str) -> Result<String, Refusal> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.chars().count() {
        1..=TEXT_LIMIT => Ok(line),
        _ => Err(Refusal::failed(format!("a to-do is one line of 1 to {TEXT_LIMIT} characters"))),
    }
}
