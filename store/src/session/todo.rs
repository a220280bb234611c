//! The one to-do list that people and the agent share.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Todos {
    pub items: Arc<Vec<Todo>>,
    /// Numbers never repeat, so an edit made from an older view of the list cannot hit another item.
    pub last: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Todo {
    pub id: u32,
    pub text: String,
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TodoStatus {
    Open,
    Started,
    Done,
}

impl Todos {
    pub fn unfinished(&self) -> impl Iterator<Item = &Todo> {
        self.items.iter().filter(|todo| todo.status != TodoStatus::Done)
    }

    pub(super) fn briefing(&self) -> String {
        format!("[The shared to-do list:]\n{self}")
    }
}

impl fmt::Display for Todos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Todo { id, text, status }: &Todo| match status {
            TodoStatus::Open => format!("[ ] {id}. {text}"),
            TodoStatus::Started => format!("[>] {id}. {text}"),
            TodoStatus::Done => format!("[x] {id}. {text}"),
        };
        let lines: Vec<String> = self.items.iter().map(line).collect();
        if lines.is_empty() { f.write_str("Nothing to do.") } else { f.write_str(&lines.join("\n")) }
    }
}
