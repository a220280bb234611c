//! Gives a command to the server on this machine, and passes on what it prints.

use std::path::Path;

use countersign_store::Refusal;
use countersign_store::command::{Command, PlanCommand, UserCommand};
use countersign_tui::terminal::Size;
use futures_util::FutureExt;
use russh::client::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::terminal;
use crate::ssh;
use crate::viewer::Inbound;

/// What one SSH packet is sure to hold. The server could only hang up on more.
const LINE_LIMIT: usize = 255 * 1024;

/// Gives the command's exit status.
pub(super) async fn send(data: &Path, command: &Command, words: Vec<String>) -> Result<u8, Refusal> {
    let words = for_the_server(words);
    let line = shlex::try_join(words.iter().map(String::as_str)).map_err(Refusal::usage)?;
    if line.len() > LINE_LIMIT {
        return Err(Refusal::failed(
            "the command line is over the limit of 255 KiB; give TEXT as - and send it on standard input",
        ));
    }
    let server = ssh::local::connect(data).await?;
    let (reader, writer) = server.channel_open_session().await.map_err(Refusal::failed)?.split();
    if terminal::is_present()
        && matches!(command, Command::Attach { .. } | Command::Review { .. } | Command::Console)
    {
        return show(reader, writer, line).await;
    }
    writer.exec(false, line).await.map_err(Refusal::failed)?;
    let reads_input = words.iter().any(|word| word == "-" || word.ends_with("=-"))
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
    relay(reader, &mut tokio::io::stderr()).await
}

/// Lends this terminal to one of the server's screens, and takes it back however that ends.
async fn show(reader: ChannelReadHalf, writer: ChannelWriteHalf<Msg>, line: String) -> Result<u8, Refusal> {
    let cells = |size: Size| (size.width as u32, size.height as u32);
    let (told_to_end, (columns, rows)) = (terminal::told_to_end(true)?, cells(terminal::size()));
    let (mut raw, mut inbound) = terminal::Raw::enter()?;
    let lend = async {
        writer.request_pty(false, "", columns, rows, 0, 0, &[]).await?;
        writer.set_env(false, "NO_COLOR", if terminal::no_colour() { "1" } else { "" }).await?;
        writer.exec(false, line).await?;
        while let Some(next) = inbound.recv().await {
            match next {
                Inbound::Bytes(bytes) => writer.data_bytes(bytes).await?,
                Inbound::Resize(size) => writer.window_change(cells(size).0, cells(size).1, 0, 0).await?,
            }
        }
        writer.eof().await
    };
    let mut notes = Vec::new();
    let status = tokio::select! {
        status = relay(reader, &mut notes) => status?,
        never = lend.then(|_| std::future::pending()) => never,
        () = told_to_end => return Err(Refusal::failed("ended by a signal; the server goes on")),
    };
    raw.left = true;
    drop(raw);
    _ = std::io::Write::write_all(&mut std::io::stderr(), &notes);
    Ok(status)
}

async fn relay(mut reader: ChannelReadHalf, notes: &mut (impl AsyncWrite + Unpin)) -> Result<u8, Refusal> {
    let (mut output, mut status) = (tokio::io::stdout(), None);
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
