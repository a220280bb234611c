//! How a command ended, in words that tell the model or a person what to do about it.

use countersign_store::permission::Access;
use countersign_store::text;
use serde::{Deserialize, Serialize};

const FILE_DENIALS: [&str; 5] =
    ["permission denied", "read-only file system", "operation not permitted", "eacces", "erofs"];
const NETWORK_DENIALS: [&str; 6] = [
    "could not resolve",
    "name resolution",
    "couldn't connect",
    "failed to connect",
    "eai_again",
    "offline mode",
];
const GIT_IS_LOST: [&str; 2] = ["fatal: not a git repository", "warning: not a git repository"];

const READ_ONLY: &str = "In plan mode the workspace is read-only and there is no network; write only under \
    $TMPDIR. To read more outside the workspace, an admin adds the path to `read` under [sandbox].";
const GIT_IS_FROZEN: &str = "The sandbox keeps .git read-only; people commit with `commit`. To let commands \
    stage and commit, an admin adds \".git\" to `write` under [sandbox].";
const OUTSIDE: &str = "If the sandbox refused this: commands write only to the workspace, $TMPDIR and $HOME, \
    and read only those and the installed programs. An admin can add a path to `read` or `write` under [sandbox].";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    pub exit: Exit,
    /// Standard output and error as they came, cut to start and end.
    pub output: String,
    pub(super) access: Access,
    /// Git's hooks and configuration that the command had changed.
    pub(super) put_back: Vec<String>,
    /// What to say if git found no repository.
    pub(super) closed_repository: Option<String>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// The output, then a line each for a failure, a likely denial and what was put back.
    pub fn report(&self) -> String {
        let mut report = self.output.clone();
        for note in [self.failure(), self.denial().map(str::to_owned), self.undone()].into_iter().flatten() {
            let gap = if report.is_empty() || report.ends_with('\n') { "" } else { "\n" };
            report.extend([gap, "[", &note, "]"]);
        }
        report
    }

    fn failure(&self) -> Option<String> {
        match self.exit {
            Exit::Code(0) => None,
            Exit::Code(code) => Some(format!("exit status {code}")),
            Exit::Signal(signal) => Some(format!("ended by signal {signal}")),
            Exit::TimedOut => Some("timed out, and was stopped with all that it started".into()),
        }
    }

    /// A command that succeeds may just be showing such words, so only the shell's own complaints count then.
    fn denial(&self) -> Option<&str> {
        let output = self.output.to_ascii_lowercase();
        let git_is_lost = |line: &str| GIT_IS_LOST.iter().any(|sign| line.starts_with(sign));
        if let Some(why) = self.closed_repository.as_deref().filter(|_| output.lines().any(git_is_lost)) {
            return Some(why);
        }
        let complaints = || output.lines().filter(|line| !self.succeeded() || line.starts_with("bash: "));
        let saying = |signs: &[&str]| complaints().find(|line| signs.iter().any(|sign| line.contains(sign)));
        match self.access {
            Access::Read => saying(&FILE_DENIALS).or_else(|| saying(&NETWORK_DENIALS)).map(|_| READ_ONLY),
            Access::Write => {
                saying(&FILE_DENIALS).map(|line| if line.contains(".git/") { GIT_IS_FROZEN } else { OUTSIDE })
            }
        }
    }

    fn undone(&self) -> Option<String> {
        let paths = text::list(&self.put_back);
        let paths = text::start_and_end(&paths, 1024);
        (!self.put_back.is_empty()).then(|| {
            format!(
                "Commands may not change git's hooks or configuration. Put back as before: {paths}. \
                 The changed versions lie beside them, as *.rejected. Nothing else in .git is restored."
            )
        })
    }
}
