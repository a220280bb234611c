//! `session …`

use std::time::Duration;

use countersign_store::command::SessionCommand;
use countersign_store::session::{Session, State};
use countersign_store::{Refusal, SessionName};

use super::caller::Caller;
use super::creation::{self, Blueprint};
use super::history;
use super::outcome::note_queue;
use super::table::{moment, table};
use crate::session::LiveSession;

pub(super) async fn run(caller: &mut Caller<'_>, command: SessionCommand) -> Result<(), Refusal> {
    match command {
        SessionCommand::New { name, mode, workspace, worktree, review_only } => {
            creation::new(caller, &name, Blueprint { mode, workspace, worktree, review_only }).await
        }
        SessionCommand::List { all } => list(caller, all).await,
        SessionCommand::Show { session } => {
            let live = caller.session(&session).await?;
            note_queue(caller, &live).await?;
            show(caller, &live, &live.session()).await
        }
        SessionCommand::Wait { session, timeout } => wait(caller, &session, timeout).await,
        SessionCommand::Log { session, follow } => history::log(caller, &session, follow).await,
        SessionCommand::Export { session } => history::export(caller, &session).await,
        SessionCommand::Mode { session, mode } => {
            caller.decide(&session, move |it, by| it.set_mode(by, mode)).await?;
            caller.done(format!("{session} is in {mode} mode.")).await
        }
        SessionCommand::Stop { session } => {
            let stopped = caller.session(&session).await?.stop(&caller.actor).await?;
            caller.done(if stopped { "Stopped." } else { "Nothing was under way." }).await
        }
        SessionCommand::Rename { session, name } => {
            let words = format!("{session} is now {name}.");
            let rename = caller.decide(&session, move |it, by| {
                it.rename(by, name);
                Ok(())
            });
            rename.await?;
            caller.done(words).await
        }
        SessionCommand::Archive { session, undo } => {
            caller.decide(&session, move |it, by| it.archive(by, !undo)).await?;
            let place = if undo { "back in the lobby" } else { "archived" };
            caller.done(format!("{session} is {place}.")).await
        }
        SessionCommand::Delete { session, yes } => creation::delete(caller, &session, yes).await,
    }
}

async fn list(caller: &mut Caller<'_>, all: bool) -> Result<(), Refusal> {
    let summaries = caller.hub.summaries(&caller.actor).into_iter().map(|(_, summary)| summary);
    let shown: Vec<_> = summaries.filter(|summary| all || !summary.archived).collect();
    let rows = shown.iter().filter(|_| !caller.json).map(|it| {
        let state = if it.archived { "archived".to_owned() } else { it.state.to_string() };
        [
            it.name.to_string(),
            it.workspace.clone(),
            it.mode.to_string(),
            state,
            moment(it.updated),
            it.title.clone(),
        ]
    });
    let words = table(rows, "No sessions yet. Make one with `session new NAME`.");
    caller.show(&shown, words).await
}

async fn show(caller: &mut Caller<'_>, live: &LiveSession, session: &Session) -> Result<(), Refusal> {
    let view = session.view(live.room.present(), &caller.hub.roster());
    caller.show(&view, &view).await
}

async fn wait(caller: &mut Caller<'_>, name: &SessionName, seconds: Option<f64>) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let patience =
        seconds.or(caller.on_screen.then_some(0.0)).map_or(Ok(Duration::MAX), Duration::try_from_secs_f64);
    let patience = patience.map_err(|_| Refusal::usage("--timeout takes a number of seconds"))?;
    note_queue(caller, &live).await?;
    let settled = caller.until(&live, |session| session.state() != State::Working);
    let late = |_| Refusal::failed(format!("timed out: {name} is still working after {patience:?}"));
    let session = tokio::time::timeout(patience, settled).await.map_err(late)??;
    show(caller, &live, &session).await
}
