//! Creating a session with its worktree, and deleting it with all that it kept.

use countersign_store::rules::Situation;
use countersign_store::session::{Mode, State, Worktree};
use countersign_store::{Refusal, SessionName};
use jiff::Timestamp;

use super::caller::Caller;
use crate::{blocking, vcs};

/// How a new session is to be.
#[derive(Default)]
pub(super) struct Blueprint {
    pub mode: Mode,
    pub workspace: Option<String>,
    pub worktree: bool,
    pub review_only: bool,
}

pub(super) async fn new(
    caller: &mut Caller<'_>,
    name: &SessionName,
    wanted: Blueprint,
) -> Result<(), Refusal> {
    create(caller, name, wanted).await?;
    let (session, ssh) = (caller.session(name).await?.session(), caller.hub.ssh_line(None));
    let words = format!("Created {name}, in {} mode. Open it with `{ssh} -t attach {name}`.", session.mode);
    caller.show(&session.view(Vec::new(), &caller.hub.roster()), words).await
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
    let mut worktree = None;
    if wanted.worktree {
        let (repository, session) = (workspace.path.clone(), name.clone());
        worktree = Some(Worktree {
            path: hub.sources.data.join("worktrees").join(format!("{name}-{:08x}", rand::random::<u32>())),
            branch: blocking(move || vcs::worktree::new_branch(&repository, session.as_str())).await?,
        });
    }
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

pub(super) async fn delete(caller: &mut Caller<'_>, name: &SessionName, yes: bool) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    if !yes {
        return Err(Refusal::usage(format!(
            "this deletes {name}'s transcript and plans for good; add --yes"
        )));
    }
    let paused = live.pause().await?;
    let session = live.session();
    if session.held_run().is_some() || session.state() == State::Working || session.needs_folder() {
        return Err(Refusal::conflict(format!("{name} has work under way; `session stop {name}` first")));
    }
    if let Some(Worktree { path, .. }) = session.worktree.clone() {
        let unsaved = format!(
            "{name}'s worktree has uncommitted changes; commit them, roll them back, or discard them with git in {}",
            path.display()
        );
        let remove = move || {
            if !vcs::worktree::is_clean(&path)? {
                return Err(Refusal::conflict(unsaved));
            }
            Ok(vcs::worktree::remove(&session.workspace.path, &path)?)
        };
        blocking(remove).await?;
    }
    caller.hub.delete_session(&caller.actor, &live, paused).await?;
    for folder in [caller.hub.scratch(live.id), caller.hub.plans_folder(live.id)] {
        _ = tokio::fs::remove_dir_all(folder).await;
    }
    caller.done(format!("Deleted {name}. Its decisions stay in the audit trail.")).await
}
