//! Carries out the one command tree, for whoever gave the command and wherever they gave it.

mod agent;
mod ask;
mod caller;
mod commit;
mod commit_message;
mod fetch;
mod history;
mod ledger;
mod library;
mod notes;
mod operations;
mod people;
mod plan;
mod run;
mod server;
mod session;
mod shelf;

use std::sync::Arc;

use countersign_store::Refusal;
use countersign_store::command::{Command, FileCommand};
use countersign_store::rules::Answered;
use serde_json::json;

pub use self::caller::{Caller, Streams};
pub use self::fetch::fetch;
pub use self::ledger::ledger;
pub use self::library::stored;
use crate::hub::{Connection, Hub};
use crate::{blocking, tool};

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
        Command::Reviewed { session, paths } => ledger::mark_reviewed(caller, &session, paths).await,
        Command::Undo { session, options } => ledger::undo(caller, &session, options).await,
        Command::Commit { session, message } => commit::commit(caller, &session, message).await,
        Command::Say { session, text } => {
            let text = caller.text(&text).await?;
            caller.decide(&session, move |it, by| it.say(by, &text)).await?;
            caller.done("Said.").await
        }
        Command::Answer { session, id, action, text } => {
            let text = caller.text(&text).await?;
            let outcome = caller.decide(&session, move |it, by| it.answer(by, id, action, &text)).await?;
            let words = match outcome {
                Answered::Answered => format!("Answered question {id}: {action}."),
                Answered::AlreadyAnswered => format!("Question {id} already has that answer."),
                Answered::Recorded => format!("Recorded. A second person must also answer {action}."),
            };
            caller.show(&json!({ "outcome": outcome }), words).await
        }
        Command::File(FileCommand::Show { session, path }) => {
            let live = caller.session(&session).await?;
            let (place, wanted) = (caller.hub.place(live.id, &live.session()), path.clone());
            let text = blocking(move || tool::show_file(&place, &wanted).map_err(Refusal::failed)).await?;
            caller.show(&json!({ "path": path, "text": text }), &text).await
        }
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
