//! The first admin, and what the server says when it starts.

use std::path::{Path, PathBuf};

use countersign_store::db::Invitation;
use countersign_store::text::{self, list};
use countersign_store::{Actor, Key, Refusal, Role, UserName};

use super::serve::Server;
use crate::config::expand_home;
use crate::hub::{Beginning, FirstAdmin, Hub};
use crate::{model, ssh};

const INVITATION_HOURS: u16 = 24;

pub(super) async fn greeting(
    Server { hub, host_key, .. }: &Server,
    admin: Option<&str>,
) -> Result<String, Refusal> {
    let ollama = if hub.settings().model.is_some() { None } else { model::local_ollama().await };
    _ = hub.beginning.set(Beginning {
        host_key: ssh::fingerprint(host_key.public_key()),
        ollama: ollama.map(|model| model.name),
        first_admin: first_admin(hub, admin).await?,
    });
    let line = |(label, fact): (_, String)| {
        format!("  {label:10} {}\n", fact.replace('\n', &format!("\n  {:10} ", "")))
    };
    let lines: String = hub.facts().into_iter().map(line).collect();
    Ok(format!("countersign {}\n\n{lines}", env!("CARGO_PKG_VERSION")))
}

/// Says what it did, if there was no admin.
async fn first_admin(hub: &Hub, given: Option<&str>) -> Result<Option<FirstAdmin>, Refusal> {
    if hub.roster().admins().next().is_some() {
        return Ok(None);
    }
    let (name, files) = match given {
        Some(given) => {
            let (name, file) =
                given.split_once('=').ok_or_else(|| Refusal::usage("--admin takes NAME=PUBLIC_KEY_FILE"))?;
            let file = expand_home(Path::new(file), hub.sources.home.as_deref());
            (name.parse().map_err(Refusal::usage)?, vec![(keys_in(&file)?, file)])
        }
        None => (own_name()?, own_keys(hub.sources.home.as_deref())),
    };
    if files.is_empty() {
        let (login, _) =
            hub.invite(&Actor::console(), Invitation { name, role: Role::Admin }, INVITATION_HOURS).await?;
        return Ok(Some(FirstAdmin::Invited(login)));
    }
    let said = format!("{name}, with {}", list(files.iter().map(|(_, file)| file.display())));
    let keys: Vec<Key> = files.into_iter().flat_map(|(keys, _)| keys).collect();
    hub.change_people(&Actor::console(), format!("added {name} as the first admin"), move |db| {
        db.enrol(&name, Role::Admin, &keys)
    })
    .await?;
    Ok(Some(FirstAdmin::Enrolled(said)))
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
