//! Commands about the server as a whole: who is on it, what waits, and how it is doing.

use countersign_store::command::{AuditCommand, WorkspaceCommand};
use countersign_store::db::AuditRecord;
use countersign_store::session::{State, Waiting};
use countersign_store::text::count;
use countersign_store::{Actor, Refusal, Role, SessionName, UserName};
use serde::Serialize;
use serde_json::json;

use super::caller::Caller;
use super::table::{moment, table};
use crate::{blocking, vcs};

pub(super) async fn whoami(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    let Actor { name, role, .. } = caller.actor.clone();
    caller.show(&json!({ "name": name, "role": role }), format!("{name} ({role})")).await
}

#[derive(Serialize)]
struct InboxItem<'a> {
    session: &'a SessionName,
    workspace: &'a str,
    #[serde(flatten)]
    waiting: Waiting,
}

pub(super) async fn inbox(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    let (summaries, settings) = (caller.hub.summaries(&caller.actor), caller.hub.settings());
    let (roster, mut items) = (caller.hub.roster(), Vec::new());
    for (_, summary) in
        summaries.iter().filter(|(_, summary)| !summary.archived && !summary.waiting.is_empty())
    {
        let rules = settings.policy(&summary.path).review;
        for mut waiting in
            summary.waiting.iter().filter(|it| it.is_for(&caller.actor, rules, &roster)).cloned()
        {
            if let Waiting::Review { approvals, .. } = &mut waiting {
                approvals.retain(|approver| roster.counts(approver));
            }
            items.push(InboxItem { session: &summary.name, workspace: &summary.workspace, waiting });
        }
    }
    let words = table(
        items.iter().map(|item| [item.session.to_string(), item.waiting.describe()]),
        "Nothing waits for you.",
    );
    caller.show(&items, words).await
}

pub(super) async fn status(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    let (hub, settings) = (&caller.hub, caller.hub.settings());
    let summaries = hub.summaries(&caller.actor);
    let in_state = |state| summaries.iter().filter(|(_, summary)| summary.state == state).count();
    let (version, model) = (env!("CARGO_PKG_VERSION"), settings.model.as_ref().map(|model| model.name()));
    let (working, waiting, connections) =
        (in_state(State::Working), in_state(State::Waiting), hub.connections.all().len());
    let notices = if caller.actor.role == Role::Admin { hub.notices() } else { hub.mcp.faults(false) };
    let value = json!({
        "version": version, "address": hub.address, "started": hub.started, "model": model, "sandbox": hub.sandbox.confines(),
        "sessions": summaries.len(), "working": working, "waiting": waiting, "connections": connections,
        "notices": notices,
    });
    let words = format!(
        "countersign {version} on {}, since {}\nModel: {}\n{}: {working} working, {waiting} waiting\n{}\n{}",
        hub.address,
        moment(hub.started),
        model.unwrap_or("none"),
        count(summaries.len(), "session"),
        count(connections, "connection"),
        notices.join("\n"),
    );
    caller.show(&value, words).await
}

/// Only admins see where people connect from.
pub(super) async fn who(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    let (connections, admin) = (caller.hub.connections.all(), caller.actor.role == Role::Admin);
    let here: Vec<_> = connections
        .iter()
        .filter_map(|it| Some((it.actor(&caller.hub).ok()?, it.since, admin.then_some(&it.from))))
        .collect();
    let value: Vec<_> = here
        .iter()
        .map(|(who, since, from)| json!({ "name": who.name, "role": who.role, "since": since, "from": from }))
        .collect();
    let rows = here.iter().map(|(who, since, from)| {
        [who.name.to_string(), who.role.to_string(), moment(*since), from.cloned().unwrap_or_default()]
    });
    let words = table(rows, "Nobody is connected.");
    caller.show(&value, words).await
}

pub(super) async fn kick(caller: &mut Caller<'_>, user: &UserName) -> Result<(), Refusal> {
    caller.hub.roster().known(user)?;
    let record = AuditRecord::now(&caller.actor, format!("kicked {user}"));
    caller.hub.store.write(move |db| db.audit(&record)).await?;
    let farewell = format!("{} closed your connection.", caller.actor.name);
    let closed = caller.hub.connections.close(|connection| connection.login.name == *user, &farewell);
    caller.done(format!("Closed {}.", count(closed, "connection"))).await
}

pub(super) async fn audit(caller: &mut Caller<'_>, command: AuditCommand) -> Result<(), Refusal> {
    match command {
        AuditCommand::Log { limit } => {
            let records = caller.hub.store.read(move |db| db.audit_trail(limit)).await?;
            let rows = records.iter().map(|AuditRecord { at, by, key, session, what }| {
                let (by, session) =
                    (by.as_ref().map(ToString::to_string), session.as_ref().map(ToString::to_string));
                [
                    moment(*at),
                    by.unwrap_or_default(),
                    key.clone().unwrap_or_default(),
                    session.unwrap_or_default(),
                    what.clone(),
                ]
            });
            caller.show(&records, table(rows, "The audit trail is empty.")).await
        }
        AuditCommand::Verify => {
            let links = caller.hub.store.read(|db| db.verify()).await?;
            caller
                .show(
                    &json!({ "outcome": "intact", "links": links }),
                    format!("Every chain holds: {links} links."),
                )
                .await
        }
    }
}

pub(super) async fn workspace(caller: &mut Caller<'_>, command: WorkspaceCommand) -> Result<(), Refusal> {
    let settings = caller.hub.settings();
    match command {
        WorkspaceCommand::List => {
            let workspaces: Vec<_> =
                settings.sites_for(&caller.actor).map(|site| site.workspace.clone()).collect();
            let rows = workspaces
                .iter()
                .map(|workspace| [workspace.name.clone(), workspace.path.display().to_string()]);
            caller.show(&workspaces, table(rows, "No workspace is open to you.")).await
        }
        WorkspaceCommand::Update { workspace } => {
            let path = settings.site(Some(&workspace), &caller.actor)?.workspace.path.clone();
            let _pen = caller.hub.folder(&path).borrow(&caller.hub).await?;
            let outcome = blocking(move || vcs::update(&path)).await?;
            let record = AuditRecord::now(&caller.actor, format!("updated {workspace}: {outcome}"));
            caller.hub.store.write(move |db| db.audit(&record)).await?;
            caller.done(outcome).await
        }
    }
}
