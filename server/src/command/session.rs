//! `session …`

use std::time::Duration;

use countersign_store::command::SessionCommand;
use countersign_store::event::Entry;
use countersign_store::rules::Situation;
use countersign_store::session::{Mode, Session, State, Worktree};
use countersign_store::{Refusal, Seq, SessionName};
use jiff::Timestamp;

use super::caller::{Caller, json_line, moment, table};
use super::history;
use crate::session::LiveSession;
use crate::{blocking, vcs};

pub(super) async fn run(caller: &mut Caller<'_>, command: SessionCommand) -> Result<(), Refusal> {
    match command {
        SessionCommand::New { name, mode, workspace, worktree, review_only } => {
            create(caller, &name, Blueprint { mode, workspace, worktree, review_only }).await?;
            let live = caller.session(&name).await?;
            let words = format!(
                "Created {name}, in {mode} mode. Open it with `{} -t attach {name}`.",
                caller.hub.ssh_line(None)
            );
            caller.show(&live.session().view(Vec::new()), words).await
        }
        SessionCommand::List { all } => list(caller, all).await,
        SessionCommand::Show { session } => {
            let live = caller.session(&session).await?;
            note_queue(caller, &live).await?;
            show(caller, &live, &live.session()).await
        }
        SessionCommand::Wait { session, timeout } => wait(caller, &session, timeout).await,
        SessionCommand::Log { session, follow } => log(caller, &session, follow).await,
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
            caller
                .decide(&session, move |it, by| {
                    it.rename(by, name);
                    Ok(())
                })
                .await?;
            caller.done(words).await
        }
        SessionCommand::Archive { session, undo } => {
            caller.decide(&session, move |it, by| it.archive(by, !undo)).await?;
            caller
                .done(format!("{session} is {}.", if undo { "back in the lobby" } else { "archived" }))
                .await
        }
        SessionCommand::Delete { session, yes } => delete(caller, &session, yes).await,
    }
}

/// How a new session is to be.
#[derive(Default)]
pub(super) struct Blueprint {
    mode: Mode,
    workspace: Option<String>,
    worktree: bool,
    review_only: bool,
}

pub(super) async fn create(
    caller: &Caller<'_>,
    name: &SessionName,
    wanted: Blueprint,
) -> Result<(), Refusal> {
    let Caller { hub, actor, .. } = caller;
    let workspace = hub.settings().site(wanted.workspace.as_deref(), actor)?.workspace.clone();
    if hub.sessions.is_taken(name) {
        return Err(Refusal::failed(format!(
            "a session called {name} already exists; attach to it, or choose another name"
        )));
    }
    let worktree = wanted.worktree.then(|| Worktree {
        path: hub.sources.data.join("worktrees").join(format!("{name}-{:08x}", rand::random::<u32>())),
        branch: vcs::worktree::branch_for(name.as_str()),
    });
    let situation = Situation {
        policy: hub.settings().policy(&workspace.path),
        roster: &hub.roster(),
        now: Timestamp::now(),
    };
    let first = situation.create(
        actor,
        name.clone(),
        (workspace.clone(), worktree.clone()),
        wanted.mode,
        wanted.review_only,
    )?;
    if let Some(Worktree { path, branch }) = worktree {
        blocking(move || vcs::worktree::add(&workspace.path, &path, &branch)).await?;
    }
    hub.create_session(actor, first).await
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
    let view = session.view(live.room.present());
    caller.show(&view, &view).await
}

/// A session that waits for its folder counts as working, though nothing in it moves.
pub(super) async fn note_queue(caller: &mut Caller<'_>, live: &LiveSession) -> Result<(), Refusal> {
    let session = live.session();
    let is_ahead = |writer: &String| session.needs_folder() && writer != session.name.as_str();
    let Some(writer) = live.folder.writer(&caller.hub).filter(is_ahead) else { return Ok(()) };
    caller.streams.note(&format!("Queued behind {writer}, which is changing this folder.")).await
}

async fn wait(caller: &mut Caller<'_>, name: &SessionName, seconds: Option<f64>) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let patience =
        seconds.or(caller.on_screen.then_some(0.0)).map_or(Ok(Duration::MAX), Duration::try_from_secs_f64);
    let patience = patience.map_err(|_| Refusal::usage("--timeout takes a number of seconds"))?;
    note_queue(caller, &live).await?;
    let settled =
        tokio::time::timeout(patience, caller.until(&live, |session| session.state() != State::Working))
            .await;
    let session = settled
        .map_err(|_| Refusal::failed(format!("timed out: {name} is still working after {patience:?}")))??;
    show(caller, &live, &session).await
}

async fn log(caller: &mut Caller<'_>, name: &SessionName, follow: bool) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (id, mut next, mut last) = (live.id, Seq(1), live.session().seq);
    loop {
        for page in caller.hub.store.read(move |db| db.pages(id, next, last)).await? {
            next = page.end;
            let entries = caller.hub.store.read(move |db| db.entries(id, page)).await?;
            let lines = entries
                .iter()
                .filter_map(|entry| if caller.json { Some(json_line(entry)) } else { told(entry).map(Ok) });
            let text = lines.collect::<Result<Vec<_>, _>>()?.join("\n");
            caller.streams.print(&text).await?;
        }
        if !follow || caller.on_screen {
            return Ok(());
        }
        last = caller.until(&live, |session| session.seq > last).await?.seq;
    }
}

/// Later lines are indented, so that nobody's text can pose as an entry.
fn told(entry: &Entry) -> Option<String> {
    let by = entry.by.as_ref().map(|name| format!("{name} ")).unwrap_or_else(|| "· ".to_owned());
    Some(format!("{}  {by}{}", moment(entry.at), entry.narrate()?.trim_end().replace('\n', "\n    ")))
}

async fn delete(caller: &mut Caller<'_>, name: &SessionName, yes: bool) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let session = live.session();
    if !yes {
        return Err(Refusal::usage(format!(
            "this deletes {name}'s transcript and plans for good; add --yes"
        )));
    }
    if session.run().is_some_and(|run| !run.finished())
        || session.state() == State::Working
        || session.needs_folder()
    {
        return Err(Refusal::conflict(format!("{name} has work under way; `session stop {name}` first")));
    }
    if let Some(Worktree { path, .. }) = session.worktree.clone() {
        let (repository, unsaved) = (
            session.workspace.path.clone(),
            format!("{name}'s worktree has uncommitted changes; commit or roll them back first"),
        );
        blocking(move || {
            if vcs::worktree::is_clean(&path)? {
                Ok(vcs::worktree::remove(&repository, &path)?)
            } else {
                Err(Refusal::conflict(unsaved))
            }
        })
        .await?;
    }
    caller.hub.delete_session(&caller.actor, &live).await?;
    for folder in [caller.hub.scratch(live.id), caller.hub.plans_folder(live.id)] {
        _ = tokio::fs::remove_dir_all(folder).await;
    }
    caller.done(format!("Deleted {name}. Its decisions stay in the audit trail.")).await
}
