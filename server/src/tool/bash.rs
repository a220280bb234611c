//! `bash`: one command line, in the sandbox.

use std::time::Duration;

use countersign_store::chat::Output;
use countersign_store::permission::{Access, PermissionMode, Petition, Preview};
use serde::Deserialize;

use super::gate::{Stop, Terms, Tried};
use super::{Toolbox, command_line};
use crate::sandbox::{Finished, Job, SandboxError};

const USUAL_SECONDS: u64 = 120;
const MOST_SECONDS: u64 = 60 * 60;
const BACKGROUND_SECONDS: u64 = 24 * 60 * 60;

#[derive(Deserialize)]
pub(super) struct Arguments {
    command: String,
    timeout_seconds: Option<u64>,
    background: Option<bool>,
}

pub(super) async fn run(
    Arguments { command, timeout_seconds, background }: Arguments,
    toolbox: &Toolbox,
    terms: &Terms,
    on_output: impl FnMut(&str) + Send,
) -> Tried {
    let background = background == Some(true);
    if background {
        terms.need_write_access("start a background job")?;
    }
    if command.trim().is_empty() || command.contains('\0') {
        return Err(Stop::Failed("The command is empty or holds a NUL character.".into()));
    }
    need_leave(&command, background, toolbox.sandbox.confines(), terms)?;

    let (usual, most) =
        if background { (BACKGROUND_SECONDS, BACKGROUND_SECONDS) } else { (USUAL_SECONDS, MOST_SECONDS) };
    let seconds = timeout_seconds.filter(|&seconds| seconds > 0).unwrap_or(usual).min(most);
    let job = Job { command, access: terms.access, timeout: Duration::from_secs(seconds) };
    if background {
        return toolbox.jobs.start(
            toolbox.sandbox.clone(),
            toolbox.snapshots.clone(),
            terms.place.clone(),
            job,
        );
    }
    let running = toolbox.sandbox.run(&terms.place, job, on_output);
    let finished = match terms.access {
        Access::Read => running.await,
        Access::Write => toolbox.seen.excusing(&terms.reader, toolbox.snapshots.watch(running)).await?,
    };
    Ok(report(finished))
}

pub(super) fn need_leave(command: &str, background: bool, confined: bool, terms: &Terms) -> Tried<()> {
    let why = match (terms.access, confined) {
        (Access::Read, true) => return Ok(()),
        (Access::Read, false) => {
            let text =
                "Plan mode has no shell on this server, which has no working sandbox. Use the file tools.";
            return Err(Stop::Refused(text.into()));
        }
        (Access::Write, true) if terms.permissions == PermissionMode::Full => return Ok(()),
        (Access::Write, true) => "it can change files and reach the network",
        (Access::Write, false) => {
            "this server has no working sandbox, so it can do all that the server's account can"
        }
    };
    if terms.permitted || terms.signed.iter().any(|signed| signed.trim() == command.trim()) {
        return Ok(());
    }
    let grants = command_line::lacking(command, &terms.allowances);
    if grants.is_empty() {
        return Ok(());
    }
    let text =
        format!("Run {}{}: {why}", summary(command), if background { " in the background" } else { "" });
    Err(Stop::Asks(Petition {
        text,
        preview: Preview::Command(command.to_owned()),
        deviation: false,
        grants,
    }))
}

/// A part of a command could mislead, so a long one is left to the preview.
fn summary(command: &str) -> String {
    match command.trim() {
        short if short.len() <= 120 && !short.contains('\n') => format!("`{short}`"),
        _ => "a long command".into(),
    }
}

pub(super) fn report(finished: Result<Finished, SandboxError>) -> Output {
    match finished.map(|finished| (finished.succeeded(), finished.report())) {
        Ok((true, text)) if text.trim().is_empty() => {
            Output::done("The command succeeded and printed nothing.")
        }
        Ok((true, text)) => Output::done(text),
        Ok((false, text)) => Output::failed(text),
        Err(error) => Output::failed(error.to_string()),
    }
}
