//! The built-in tools, and what a model is told of them. Every request pays for these words.

use serde_json::{Map, Value, json};

use crate::model::ToolSpec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    ReadFile,
    ListDir,
    Glob,
    Grep,
    WriteFile,
    EditFile,
    MoveFile,
    DeleteFile,
    Bash,
    Job,
    ReadUrl,
    ReadSkill,
}

impl Tool {
    pub(super) const ALL: [Self; 12] = [
        Self::ReadFile,
        Self::ListDir,
        Self::Glob,
        Self::Grep,
        Self::WriteFile,
        Self::EditFile,
        Self::MoveFile,
        Self::DeleteFile,
        Self::Bash,
        Self::Job,
        Self::ReadUrl,
        Self::ReadSkill,
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ReadFile => "read_file",
            Self::ListDir => "list_dir",
            Self::Glob => "glob",
            Self::Grep => "grep",
            Self::WriteFile => "write_file",
            Self::EditFile => "edit_file",
            Self::MoveFile => "move_file",
            Self::DeleteFile => "delete_file",
            Self::Bash => "bash",
            Self::Job => "job",
            Self::ReadUrl => "read_url",
            Self::ReadSkill => "read_skill",
        }
    }

    pub(super) fn spec(self) -> ToolSpec {
        let (required, optional) = self.parameters();
        let properties: Map<String, Value> = required
            .iter()
            .chain(optional)
            .map(|&name| (name.to_owned(), json!({ "type": type_of(name) })))
            .collect();
        ToolSpec {
            name: self.name().to_owned(),
            description: self.description().to_owned(),
            parameters: json!({ "type": "object", "properties": properties, "required": required }),
        }
    }

    /// The required ones, then the optional ones.
    fn parameters(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::ReadFile => (&["path"], &["offset", "limit"]),
            Self::ListDir | Self::DeleteFile => (&["path"], &[]),
            Self::Glob => (&["pattern"], &["path"]),
            Self::Grep => (&["pattern"], &["path", "glob", "context", "files_only"]),
            Self::WriteFile => (&["path", "content"], &[]),
            Self::EditFile => (&["path", "old", "new"], &["all"]),
            Self::MoveFile => (&["from", "to"], &[]),
            Self::Bash => (&["command"], &["timeout_seconds", "background"]),
            Self::Job => (&["id"], &["wait_seconds", "stop"]),
            Self::ReadUrl => (&["url"], &["offset"]),
            Self::ReadSkill => (&["name"], &[]),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::ReadFile => {
                "Read a text file: `limit` lines (default 2000) from line `offset`. Each starts with its number and \
                 a tab, which are not in the file. All paths are relative to the workspace."
            }
            Self::ListDir => "List one folder. Folders end in /, symlinks in @.",
            Self::Glob => {
                "Find files under `path` by a glob such as `*.py` or `src/**/*.{ts,tsx}`. Skips ignored and secret files."
            }
            Self::Grep => {
                "Search files under `path` for lines that match a Rust regex; `(?i)` ignores case. `glob` filters \
                 files, `context` adds lines around each match. Skips ignored, secret and binary files."
            }
            Self::WriteFile => {
                "Create a file and its folders, or replace one whole. To change a part, use edit_file."
            }
            Self::EditFile => {
                "Replace `old` with `new` in a file. `old` must match exactly, indentation included, and only once \
                 unless `all` is set. Line ends and encoding are kept for you."
            }
            Self::MoveFile => "Move or rename one file to a path that is free.",
            Self::DeleteFile => "Delete one file or empty folder.",
            Self::Bash => {
                "Run a command in a fresh shell at the workspace root, with no stdin and a default time-out of 120 \
                 seconds. Its processes end with it: \
                 for a server or watcher set `background` (build mode)."
            }
            Self::Job => {
                "Get a background job's new output, after waiting up to `wait_seconds` for it to end. `stop` ends it."
            }
            Self::ReadUrl => "Read a public web page as text, from line `offset`.",
            Self::ReadSkill => {
                "Load the instructions of one of the workspace's skills, before a task that it covers."
            }
        }
    }
}

/// A parameter's name has one type in all tools.
fn type_of(parameter: &str) -> &'static str {
    match parameter {
        "offset" | "limit" | "context" | "id" | "timeout_seconds" | "wait_seconds" => "integer",
        "all" | "files_only" | "background" | "stop" => "boolean",
        _ => "string",
    }
}
