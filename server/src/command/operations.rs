//! `settings`, `prune` and `doctor`: looking after the server.

use countersign_store::command::SettingsCommand;
use countersign_store::text::count;
use countersign_store::{Refusal, Role};
use serde_json::json;

use super::caller::Caller;
use super::table::table;
use crate::config::{self, Change};
use crate::doctor;
use crate::hub::Hub;

pub(super) async fn settings(
    caller: &mut Caller<'_>,
    command: Option<SettingsCommand>,
) -> Result<(), Refusal> {
    let change = match command {
        None => return show_settings(caller).await,
        Some(SettingsCommand::Set { key, value }) => Change::new(&key, Some(value))?,
        Some(SettingsCommand::Unset { key }) => Change::new(&key, None)?,
    };
    let known = too_few_approvers(&caller.hub);
    let what = caller.hub.change_setting(&caller.actor, change).await?;
    let shortage = too_few_approvers(&caller.hub).filter(|now| known.as_ref() != Some(now));
    let notices = caller.hub.awaits_restart().into_iter().chain(shortage);
    let notices: String = notices.map(|notice| format!(" {notice}")).collect();
    caller.done(format!("You {what}.{notices}")).await
}

/// Such a rule is accepted, since the others may be about to join. One approval can come from the console.
fn too_few_approvers(hub: &Hub) -> Option<String> {
    let (settings, roster) = (hub.settings(), hub.roster());
    settings.sites.iter().find_map(|site| {
        let admitted = |name| settings.admits(&site.workspace.path, name);
        let able = roster.people.iter().filter(|it| roster.counts(&it.name) && admitted(&it.name)).count();
        let who = match able {
            0 => "nobody".to_owned(),
            1 => "only 1 person".to_owned(),
            _ => format!("only {able} people"),
        };
        let (workspace, needed) = (&site.workspace.name, site.review.approvals.get() as usize);
        (needed > able.max(1)).then(|| {
            format!("A plan in {workspace} needs {needed} approvals, and {who} can approve; `user invite` adds more.")
        })
    })
}

/// Only admins see the file's name and problems, and its tables of workspaces, servers and paths.
async fn show_settings(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    let (hub, admin) = (caller.hub.clone(), caller.actor.role == Role::Admin);
    let settings = config::listing(&hub, admin);
    let (file, notices) = if admin { (Some(&hub.sources.named), hub.notices()) } else { (None, Vec::new()) };
    let mut lines = vec![table(settings.iter().map(|(key, value)| [key.clone(), format!("= {value}")]), "")];
    lines.extend(
        file.map(|file| {
            format!("\nThe file is {}. Change it with `settings set KEY VALUE`.", file.display())
        }),
    );
    lines.extend(notices.iter().cloned());
    caller.show(&json!({ "settings": settings, "file": file, "notices": notices }), lines.join("\n")).await
}

pub(super) async fn prune(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    caller.streams.note("Pruning…").await?;
    let leftovers = caller.hub.prune().await?;
    caller.done(format!("Pruned old snapshots, and removed {}.", count(leftovers, "leftover folder"))).await
}

/// A running server examines itself, as its keys and limits may not be those of the admin's shell.
pub(super) async fn doctor(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    if !caller.actor.is_console() {
        return Err(local_only("doctor"));
    }
    let report = doctor::examine_running(&caller.hub).await;
    caller.show(&report, &report).await?;
    report.verdict()
}

pub(super) fn local_only(command: &str) -> Refusal {
    Refusal::forbidden(format!(
        "that works only from a shell on the server's machine: `countersign {command}`"
    ))
}
