//! The `countersign` program: it serves, or gives a command to the server on this machine.

mod demo;
mod paths;
mod remote;
mod serve;
mod welcome;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use countersign_store::Refusal;
use countersign_store::command::{Command, parse_words};
use countersign_store::text::harmless;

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
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Where to accept connections [default: 127.0.0.1:2222]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// The first admin; it applies only while there is none
    #[arg(long, value_name = "NAME=PUBLIC_KEY_FILE")]
    admin: Option<String>,
    /// Write a log instead of showing the console
    #[arg(long)]
    no_console: bool,
}

#[derive(Subcommand)]
enum Program {
    /// Start the server
    Serve(ServeOptions),
    /// Try it on a scratch project, as two people
    Demo,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    Server(Command),
}

pub fn main() -> ExitCode {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let cli = parse_words(Cli::command(), words.clone()).and_then(|matches| Cli::from_arg_matches(&matches));
    let cli = cli.unwrap_or_else(|error| error.exit());
    let outcome = tokio::runtime::Runtime::new().map_err(Refusal::failed).and_then(|runtime| {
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

async fn run(Cli { data, config, serve, command, .. }: Cli, words: Vec<String>) -> Result<u8, Refusal> {
    match command {
        None => serve::serve(data, config, serve).await?,
        Some(Program::Serve(later)) => serve::serve(data, config, later.or(serve)).await?,
        Some(Program::Demo) => demo::demo(config).await?,
        Some(Program::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), "countersign", &mut std::io::stdout());
        }
        Some(Program::Server(command)) => return remote::send(&paths::data(data)?, &command, words).await,
    }
    Ok(0)
}

impl ServeOptions {
    /// Options count on either side of `serve`.
    fn or(self, other: Self) -> Self {
        Self {
            workspace: self.workspace.or(other.workspace),
            listen: self.listen.or(other.listen),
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
