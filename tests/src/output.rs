//! What a command printed, and how it ended.

use std::fmt;

use serde_json::Value;

#[must_use = "check how the command ended"]
pub struct Output {
    pub(crate) command: String,
    /// None if the connection or the process was cut short.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub(crate) fn new(command: String, status: Option<i32>, stdout: &[u8], stderr: &[u8]) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self { command, status, stdout, stderr }
    }

    /// Standard output, of a command that must have ended with this status.
    #[track_caller]
    pub fn exits(&self, status: i32) -> &str {
        assert!(self.status == Some(status), "expected status {status} of {self}");
        &self.stdout
    }

    #[track_caller]
    pub fn succeeds(&self) -> &str {
        self.exits(0)
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(self.succeeds().contains(text), "expected {text:?} from {self}");
        self
    }

    /// It ended with this status, and standard error has these words.
    #[track_caller]
    pub fn fails(&self, status: i32, words: &str) -> &Self {
        self.exits(status);
        assert!(self.stderr.contains(words), "expected the error {words:?} from {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let Ok(value) = serde_json::from_str(self.succeeds()) else { panic!("expected JSON from {self}") };
        value
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { command, status, stdout, stderr } = self;
        write!(f, "`{command}`, which ended with {status:?}\n-- output\n{stdout}\n-- errors\n{stderr}")
    }
}
