//! What the rules and the screens know of a tool call without running it.

use crate::chat::Call;

const LABEL_LIMIT: usize = 400;

impl Call {
    /// Such calls run side by side, and are safe to repeat after a crash.
    pub fn only_reads(&self) -> bool {
        Self::tool_only_reads(&self.tool)
    }

    pub fn tool_only_reads(tool: &str) -> bool {
        matches!(tool, "read_file" | "list_dir" | "glob" | "grep" | "read_skill")
    }

    /// Such calls keep the session's notes. They neither spoil a step's work nor mend it.
    pub fn only_notes(&self) -> bool {
        matches!(self.tool.as_str(), "todo" | "goal")
    }

    /// The file or page that the call reads, which a run lists among a step's sources.
    pub fn source(&self) -> Option<&str> {
        match self.tool.as_str() {
            "read_file" => self.argument("path"),
            "read_url" => self.argument("url"),
            _ => None,
        }
    }

    /// A few words for a transcript: "Read reports/views.py".
    pub fn label(&self) -> String {
        let argument = |name| self.argument(name).unwrap_or_default();
        let mut label = match self.tool.as_str() {
            "read_file" => format!("Read {}", argument("path")),
            "list_dir" => format!("List {}", argument("path")),
            "glob" => format!("Find {}", argument("pattern")),
            "grep" => format!("Search \"{}\"", argument("pattern")),
            "write_file" => format!("Write {}", argument("path")),
            "edit_file" => format!("Edit {}", argument("path")),
            "move_file" => format!("Move {} to {}", argument("from"), argument("to")),
            "delete_file" => format!("Delete {}", argument("path")),
            "bash" => format!("$ {}", argument("command")),
            "job" => {
                let verb = if self.arguments["stop"] == true { "Stop" } else { "Look at" };
                format!("{verb} background job {}", self.arguments["id"])
            }
            "read_url" => format!("Fetch {}", argument("url")),
            "read_skill" => format!("Read the skill {}", argument("name")),
            "exit_plan" => "Hand over the plan".to_owned(),
            "todo" => "To-dos".to_owned(),
            "goal" => format!("Goal: {}", argument("action")),
            "ask_user" => format!("Ask: {}", argument("question")),
            other => other.to_owned(),
        };
        if label.len() > LABEL_LIMIT {
            label.truncate(label.floor_char_boundary(LABEL_LIMIT));
            label.push('…');
        }
        label
    }
}
