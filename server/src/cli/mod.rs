//! The `countersign` program: it serves, or gives a command to the server on this machine.

mod backup;
mod demo;
mod paths;
#[cfg(test)]
mod reference;
mod remote;
mod serve;
mod terminal;
mod welcome;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use countersign_store::Refusal;
use countersign_store::command::{Command, Placement, parse_words};
use countersign_store::text::harmless;
use serde_json::json;

use crate::{doctor, ssh};

/// One coding agent for a whole team, over plain ssh. With no command, starts the server.
#[derive(Parser)]
#[command(name = "countersign", version, no_binary_name = true, bin_name = "countersign")]
struct Cli {
    /// The server's data folder
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The configuration file
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    serve: ServeOptions,
    #[command(subcommand)]
    command: Option<Program>,
}

#[derive(Args, Clone, Default)]
struct ServeOptions {
    #[command(flatten)]
    placement: Placement,
    /// The first admin; it applies only while there is none
    #[arg(long, value_name = "NAME=PUBLIC_KEY_FILE")]
    admin: Option<String>,
    /// Write a log instead of showing the console
    #[arg(long)]
    no_console: bool,
    /// Write the log as one JSON object a line
    #[arg(long)]
    log_json: bool,
}

#[derive(Subcommand)]
enum Program {
    /// Start the server
    Serve(ServeOptions),
    /// Try it on a scratch project, as two people
    Demo,
    /// Make the data folder from a backup
    Restore { file: PathBuf },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    Server(Command),
}

pub fn main() -> ExitCode {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let cli = parse_words(Cli::command(), words.clone()).and_then(|matches| Cli::from_arg_matches(&matches));
    let cli = cli.map_err(|error| if error.use_stderr() { Refusal::from(error) } else { error.exit() });
    let outcome = cli.and_then(|cli| {
        let runtime = tokio::runtime::Runtime::new().map_err(Refusal::failed)?;
        let outcome = runtime.block_on(run(cli, words));
        // A blocked read of standard input would otherwise keep the program alive.
        runtime.shutdown_background();
        outcome
    });
    ExitCode::from(outcome.unwrap_or_else(|refusal| {
        eprintln!("error: {}", harmless(&refusal.message));
        refusal.kind as u8
    }))
}

async fn run(Cli { data, config, json, serve, command }: Cli, words: Vec<String>) -> Result<u8, Refusal> {
    match command {
        None => serve::serve(data, config, serve).await?,
        Some(Program::Serve(later)) => serve::serve(data, config, later.or(serve)).await?,
        Some(Program::Demo) => demo::demo(config).await?,
        Some(Program::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), "countersign", &mut std::io::stdout());
        }
        Some(Program::Restore { file }) => done(&backup::restore(&paths::data(data)?, &file)?, json),
        Some(Program::Server(Command::Backup { file })) => {
            done(&backup::backup(&paths::data(data)?, &paths::resolve(&file)?)?, json);
        }
        Some(Program::Server(Command::Doctor(later))) => {
            let Placement { workspace, listen } = later.or(serve.placement);
            let sources = paths::sources(paths::data(data)?, config.as_deref(), workspace)?;
            let read = paths::configuration(&sources, config.as_deref());
            if (config.is_none() || read.is_ok()) && ssh::local::connect(&sources.data).await.is_ok() {
                let words = ["doctor"].into_iter().chain(json.then_some("--json")).map(str::to_owned);
                return remote::send(&sources.data, &Command::Doctor(Placement::default()), words.collect())
                    .await;
            }
            let report = doctor::examine_stopped(&sources, read, listen).await;
            print(&json!(report), &report.to_string(), json);
            report.verdict()?;
        }
        Some(Program::Server(command)) => return remote::send(&paths::data(data)?, &command, words).await,
    }
    Ok(0)
}

fn done(message: &str, json: bool) {
    print(&json!({ "outcome": "done", "message": message }), message, json);
}

/// A reader that has gone, such as `head`, is no reason to fail.
fn print(value: &serde_json::Value, words: &str, json: bool) {
    let text = if json { value.to_string() } else { harmless(words.trim_end()).into_owned() };
    _ = writeln!(std::io::stdout(), "{text}");
}

impl ServeOptions {
    /// Options count on either side of `serve`.
    fn or(self, other: Self) -> Self {
        Self {
            placement: self.placement.or(other.placement),
            log_json: self.log_json || other.log_json,
            admin: self.admin.or(other.admin),
            no_console: self.no_console || other.no_console,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_well_formed() {
        Cli::command().debug_assert();
    }
}
