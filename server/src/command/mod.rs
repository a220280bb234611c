//! Carries out the one command tree, for whoever gave the command and wherever they gave it.

mod agent;
mod ask;
mod caller;
mod commit;
mod commit_message;
mod creation;
mod excerpt;
mod fetch;
mod history;
mod ledger;
mod library;
mod marks;
mod notes;
mod operations;
mod outcome;
mod people;
mod plan;
mod rollback;
mod run;
mod server;
mod session;
mod shelf;
mod streams;
mod submit;
mod table;

use std::sync::Arc;

use countersign_store::Refusal;
use countersign_store::command::{Command, FileCommand};

pub use self::caller::Caller;
pub use self::excerpt::excerpt;
pub use self::fetch::fetch;
pub use self::ledger::ledger;
pub use self::library::stored;
pub use self::streams::Streams;
use crate::hub::{Connection, Hub};

/// The one role check, then the command.
pub async fn run(caller: &mut Caller<'_>, command: Command) -> Result<(), Refusal> {
    caller.actor.require(command.role())?;
    match command {
        Command::Attach { .. } | Command::Review { .. } | Command::Console => {
            Err(Refusal::usage("that opens a screen, so it needs a terminal; use `ssh -t`"))
        }
        Command::Whoami => server::whoami(caller).await,
        Command::Inbox => server::inbox(caller).await,
        Command::Status => server::status(caller).await,
        Command::Search { text, limit } => history::search(caller, &text, limit).await,
        Command::Settings { change } => operations::settings(caller, change).await,
        Command::Prune => operations::prune(caller).await,
        Command::Doctor(_) => operations::doctor(caller).await,
        Command::Backup { .. } => Err(operations::local_only("backup FILE")),
        Command::Who => server::who(caller).await,
        Command::Kick { user } => server::kick(caller, &user).await,
        Command::Audit(command) => server::audit(caller, command).await,
        Command::Workspace(command) => server::workspace(caller, command).await,
        Command::User(command) => people::run(caller, command).await,
        Command::Session(command) => session::run(caller, command).await,
        Command::Agent(command) => agent::run(caller, command).await,
        Command::Plan(command) => plan::run(caller, command).await,
        Command::Run(command) => run::run(caller, command).await,
        Command::Ask { session, text, new, wait } => ask::ask(caller, &session, &text, new, wait).await,
        Command::Shell { session, text } => ask::shell(caller, &session, &text).await,
        Command::Changes { session, diff } => ledger::changes(caller, &session, diff).await,
        Command::Reviewed { session, paths } => marks::reviewed(caller, &session, paths).await,
        Command::Claim { session, paths } => marks::claim(caller, &session, paths).await,
        Command::Undo { session, options } => rollback::undo(caller, &session, options).await,
        Command::Commit { session, message } => commit::commit(caller, &session, message).await,
        Command::Say { session, text } => ask::say(caller, &session, &text).await,
        Command::Answer { session, id, action, text } => {
            ask::answer(caller, &session, id, action, &text).await
        }
        Command::File(FileCommand::Show { session, path }) => ledger::show_file(caller, &session, path).await,
    }
}

/// Runs a command for a screen, and gives what it printed. It waits for nothing that the screen will show.
pub async fn capture(
    hub: &Arc<Hub>,
    connection: &Connection,
    command: Command,
    input: Option<String>,
    json: bool,
) -> Result<String, Refusal> {
    let (mut output, mut notes) = (Vec::new(), tokio::io::sink());
    let mut input = input.as_deref().unwrap_or("-").as_bytes();
    let streams = Streams {
        input: &mut input,
        output: &mut output,
        notes: &mut notes,
        crlf: false,
        gone: connection.closing.clone(),
    };
    let mut caller =
        Caller { hub: hub.clone(), actor: connection.actor(hub)?, json, on_screen: true, streams };
    Box::pin(run(&mut caller, command)).await?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
