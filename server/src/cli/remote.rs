//! Gives a command to the server on this machine, and passes on what it prints.

use std::path::Path;

use countersign_store::Refusal;
use countersign_store::command::{Command, PlanCommand, UserCommand};
use russh::ChannelMsg;
use tokio::io::AsyncWriteExt;

use crate::ssh;

/// Gives the command's exit status.
pub(super) async fn send(data: &Path, command: &Command, words: Vec<String>) -> Result<u8, Refusal> {
    let words = for_the_server(words);
    let line = shlex::try_join(words.iter().map(String::as_str)).map_err(Refusal::usage)?;
    let server = ssh::local::connect(data).await?;
    let (mut reader, writer) = server.channel_open_session().await.map_err(Refusal::failed)?.split();
    writer.exec(false, line).await.map_err(Refusal::failed)?;
    let reads_input = words.iter().any(|word| word == "-")
        || matches!(
            command,
            Command::Plan(PlanCommand::Submit { .. })
                | Command::User(
                    UserCommand::Add { certificate: false, .. } | UserCommand::Key { remove: None, .. }
                )
        );
    tokio::spawn(async move {
        if reads_input && writer.data(tokio::io::stdin()).await.is_ok() {
            _ = writer.eof().await;
        }
    });
    let (mut output, mut notes, mut status) = (tokio::io::stdout(), tokio::io::stderr(), None);
    while let Some(message) = reader.wait().await {
        match message {
            ChannelMsg::Data { data } => output.write_all(&data).await.and(output.flush().await),
            ChannelMsg::ExtendedData { data, .. } => notes.write_all(&data).await.and(notes.flush().await),
            ChannelMsg::ExitStatus { exit_status } => {
                status = u8::try_from(exit_status).ok();
                Ok(())
            }
            _ => Ok(()),
        }
        .map_err(Refusal::failed)?;
    }
    status.ok_or_else(|| Refusal::failed("the server went away before it answered"))
}

/// Leaves out the options that only say which server.
fn for_the_server(words: Vec<String>) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), words.into_iter());
    while let Some(word) = words.next() {
        match word.split_once('=').map_or(word.as_str(), |(name, _)| name) {
            "--" => kept.extend([word].into_iter().chain(words.by_ref())),
            "--data" | "--config" if word.contains('=') => {}
            "--data" | "--config" => _ = words.next(),
            _ => kept.push(word),
        }
    }
    kept
}
