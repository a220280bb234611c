//! Plans and commands that many stories use.

use countersign_tests::{Team, eventually};

/// One step that needs no model, and leaves a line in `ran.txt` each time that it runs.
pub const TALLY: &str = "\
# Keep a tally

## Steps
1. **Count** - Add a line.
   - Run: `echo ran >> ran.txt`
   - Files: `ran.txt`
";

/// One step for the agent.
pub const GREETING: &str = "\
# Greet people

## Steps
1. **Greet** - Write the greeting.
   - Files: `hello.txt`
";

/// Waits, with a process that has left its parent and its group, until the test writes the file `go`.
pub const LINGER: &str = "rm -f alive; mkfifo alive; exec 3<>alive; set -m; (sleep 120 &); : > began; until [ -e go ]; do sleep 0.05; done";

/// A plan of commands, one after another.
pub fn commands(commands: &[&str]) -> String {
    let steps = (1..).zip(commands).map(|(n, command)| format!("{n}. **Step {n}**\n   - Run: `{command}`\n"));
    format!("# Run commands\n\n## Steps\n{}", steps.collect::<String>())
}

pub async fn lingers(team: &Team) {
    eventually("the command runs", async || team.project.has("began") && team.project.is_held("alive")).await;
}

pub async fn has_died(team: &Team) {
    eventually("the command's processes are gone", async || !team.project.is_held("alive")).await;
}
