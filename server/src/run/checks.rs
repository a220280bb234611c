//! The project's own tests, for a plan that names no verification.

use std::path::Path;

use countersign_store::rules::Report;
use countersign_store::session::Origin;
use countersign_store::{Refusal, Seq};

use crate::session::{Worker, gone};
use crate::{agent, blocking};

struct Toolchain {
    command: &'static str,
    /// One of these is at the workspace's root.
    markers: &'static [&'static str],
    extensions: &'static [&'static str],
}

const TOOLCHAINS: [Toolchain; 4] = [
    Toolchain { command: "cargo test", markers: &["Cargo.toml"], extensions: &["rs"] },
    Toolchain { command: "go test ./...", markers: &["go.mod"], extensions: &["go"] },
    Toolchain {
        command: "npm test",
        markers: &["package.json"],
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte"],
    },
    Toolchain {
        command: "pytest",
        markers: &[
            "pytest.ini",
            "pyproject.toml",
            "setup.cfg",
            "setup.py",
            "tox.ini",
            "conftest.py",
            "tests",
        ],
        extensions: &["py"],
    },
];

const MOST_PROPOSED: usize = 3;

pub async fn find_checks(worker: &Worker) -> Result<Report, Refusal> {
    let revision = worker.session.run().ok_or_else(gone)?.revision;
    let changes = worker.session.ledger.since(Origin::Run(revision), Seq::default());
    let (changed, place) =
        (changes.into_iter().map(|change| change.path).collect::<Vec<_>>(), worker.place());
    blocking(move || {
        let instructions = agent::instructions(&place).filter(|_| !changed.is_empty());
        let named = instructions.map(|(_, text)| named_in(&text)).filter(|named| !named.is_empty());
        Ok::<_, Refusal>(Report::FoundChecks {
            commands: named.unwrap_or_else(|| usual(&place.folder, &changed)),
        })
    })
    .await
}

/// The commands in AGENTS.md that run tests: code spans and fenced lines that start with a known runner.
fn named_in(instructions: &str) -> Vec<String> {
    const RUNNERS: [&str; 19] = [
        "cargo", "go", "npm", "pnpm", "yarn", "bun", "make", "just", "pytest", "python", "python3", "uv",
        "poetry", "tox", "mvn", "gradle", "dotnet", "sh", "bash",
    ];
    let runs_tests = |command: &&str| {
        let runner = command.split_whitespace().next().unwrap_or_default();
        let known = RUNNERS.contains(&runner) && (runner != *command || runner == "pytest")
            || runner.starts_with("./");
        known && (command.contains("test") || command.contains("check")) && !command.contains(['<', '…'])
    };
    let (mut fenced, mut commands) = (false, Vec::<String>::new());
    for line in instructions.lines().map(str::trim) {
        fenced ^= line.starts_with("```");
        let spans = if fenced {
            vec![line.trim_start_matches("$ ")]
        } else {
            line.split('`').skip(1).step_by(2).collect()
        };
        for command in spans.into_iter().filter(runs_tests) {
            if commands.len() < MOST_PROPOSED && !commands.iter().any(|earlier| command.starts_with(earlier))
            {
                commands.push(command.to_owned());
            }
        }
    }
    commands
}

fn usual(folder: &Path, changed: &[String]) -> Vec<String> {
    let applies = |toolchain: &&Toolchain| {
        let touched = |path: &String| {
            toolchain.markers.contains(&path.as_str())
                || path
                    .rsplit_once('.')
                    .is_some_and(|(_, extension)| toolchain.extensions.contains(&extension))
        };
        changed.iter().any(touched) && toolchain.markers.iter().any(|marker| folder.join(marker).exists())
    };
    TOOLCHAINS.iter().filter(applies).map(|toolchain| toolchain.command.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_give_their_test_commands_and_nothing_else() {
        let text = "Put `tests/` last. Run `make test`, or `make test ONE=x`.\n```sh\n$ make deploy\n$ ./check.sh\n```";
        assert_eq!(named_in(text), ["make test", "./check.sh"]);
    }

    #[test]
    fn only_the_toolchains_whose_files_changed_are_proposed() {
        let folder = tempfile::tempdir().unwrap();
        for marker in ["Cargo.toml", "package.json"] {
            std::fs::write(folder.path().join(marker), "").unwrap();
        }
        assert_eq!(usual(folder.path(), &["src/lib.rs".to_owned(), "tool.go".to_owned()]), ["cargo test"]);
    }
}
