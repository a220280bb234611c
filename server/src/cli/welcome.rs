//! The first admin, and what the server says when it starts.

use std::path::{Path, PathBuf};

use countersign_store::db::Invitation;
use countersign_store::text::{self, list};
use countersign_store::{ADD_A_MODEL, Actor, Key, Refusal, Role, UserName};

use super::serve::Server;
use crate::hub::{Hub, host_name};
use crate::{model, ssh};

const INVITATION_HOURS: u16 = 24;

pub(super) async fn greeting(
    Server { hub, host_key, .. }: &Server,
    admin: Option<&str>,
) -> Result<String, Refusal> {
    let settings = hub.settings();
    let workspaces = list(
        settings
            .sites
            .iter()
            .map(|site| format!("{} ({})", site.workspace.name, site.workspace.path.display())),
    );
    let mut lines = vec![("Workspace", workspaces), ("Model", model_line(hub).await)];
    if !hub.sandbox.confines() {
        lines.push((
            "Sandbox",
            "none works here, so plan mode has no shell and every command asks".to_owned(),
        ));
    }
    lines.extend(first_admin(hub, admin).await?.map(|line| ("Admin", line)));
    lines.push(("Connect", hub.ssh_line(None)));
    lines.push(("Host key", ssh::fingerprint(host_key.public_key())));
    lines.push(("Teammates", teammates(hub)));
    let lines = lines
        .iter()
        .map(|(label, line)| format!("  {label:10} {}\n", line.replace('\n', &format!("\n  {:10} ", ""))));
    Ok(format!("countersign {}\n\n{}", env!("CARGO_PKG_VERSION"), lines.collect::<String>()))
}

async fn model_line(hub: &Hub) -> String {
    if let Some(model) = &hub.settings().model {
        return model.name().to_owned();
    }
    let file = hub.sources.file.display();
    match model::local_ollama().await {
        Some(ollama) => format!(
            "none; to use the local Ollama, put this in {file}:\n[model]\nprovider = \"ollama\"\nname = {:?}",
            ollama.name
        ),
        None => format!("none, so people write the plans; {ADD_A_MODEL}, {file}"),
    }
}

fn teammates(hub: &Hub) -> String {
    let invite = format!("{} user invite NAME --role member", hub.ssh_line(None));
    if !hub.address.ip().is_loopback() || hub.settings().config.public_address.is_some() {
        return invite;
    }
    let (ip, port) = (hub.address.ip(), hub.address.port());
    format!(
        "{invite}\nFrom another machine: ssh -J {} -p {port} {ip}, or restart with --listen 0.0.0.0:{port}",
        host_name()
    )
}

/// Says what it did, if there was no admin.
async fn first_admin(hub: &Hub, given: Option<&str>) -> Result<Option<String>, Refusal> {
    if hub.roster().admins().next().is_some() {
        return Ok(None);
    }
    let (name, files) = match given {
        Some(given) => {
            let (name, file) =
                given.split_once('=').ok_or_else(|| Refusal::usage("--admin takes NAME=PUBLIC_KEY_FILE"))?;
            let file = file
                .strip_prefix("~/")
                .zip(hub.sources.home.as_ref())
                .map_or(file.into(), |(rest, home)| home.join(rest));
            (name.parse().map_err(Refusal::usage)?, vec![(keys_in(&file)?, file)])
        }
        None => (own_name()?, own_keys(hub.sources.home.as_deref())),
    };
    if files.is_empty() {
        let (login, _) =
            hub.invite(&Actor::console(), Invitation { name, role: Role::Admin }, INVITATION_HOURS).await?;
        let line = hub.ssh_line(Some(&login));
        return Ok(Some(format!(
            "nobody yet, as there is no ~/.ssh/id_*.pub. Make a key, then use this invitation, which works once:\nssh-keygen -t ed25519\n{line}"
        )));
    }
    let said = format!("enrolled {name}, with {}", list(files.iter().map(|(_, file)| file.display())));
    let keys: Vec<Key> = files.into_iter().flat_map(|(keys, _)| keys).collect();
    hub.change_people(&Actor::console(), format!("added {name} as the first admin"), move |db| {
        db.enrol(&name, Role::Admin, &keys)
    })
    .await?;
    Ok(Some(said))
}

fn own_name() -> Result<UserName, Refusal> {
    let user = std::env::var("USER")
        .ok()
        .and_then(|user| user.parse().ok())
        .filter(|name| *name != UserName::console());
    user.map_or_else(|| "admin".parse().map_err(Refusal::failed), Ok)
}

fn own_keys(home: Option<&Path>) -> Vec<(Vec<Key>, PathBuf)> {
    let entries = home.and_then(|home| home.join(".ssh").read_dir().ok()).into_iter().flatten().flatten();
    let public = |entry: &std::fs::DirEntry| {
        entry.file_name().to_str().is_some_and(|name| name.starts_with("id_") && name.ends_with(".pub"))
    };
    let mut files: Vec<PathBuf> = entries.filter(public).map(|entry| entry.path()).collect();
    files.sort();
    files.into_iter().filter_map(|file| Some((keys_in(&file).ok()?, file))).collect()
}

fn keys_in(file: &Path) -> Result<Vec<Key>, Refusal> {
    let text = std::fs::read(file)
        .map_err(Refusal::failed)
        .and_then(|bytes| text::decode(&bytes).map_err(Refusal::failed));
    text.and_then(|text| ssh::read_keys(&text))
        .map_err(|problem| Refusal::failed(format!("{}: {problem}", file.display())))
}
