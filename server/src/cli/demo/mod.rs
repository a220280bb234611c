//! `countersign demo`: a scratch project with a failing test, two people, and a plan that waits for review.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use countersign_store::command::{Invocation, split};
use countersign_store::{Actor, Refusal, Role, UserName};

use super::paths;
use super::serve::Server;
use crate::config::Config;
use crate::hub::Hub;
use crate::{command, log, ssh, vcs};

const SESSION: &str = "fix-total";
const FILES: [(&str, &str); 4] = [
    ("total.awk", include_str!("total.awk")),
    ("order.csv", include_str!("order.csv")),
    ("test.sh", include_str!("test.sh")),
    ("NEWS.md", "# News\n"),
];

/// Only the model comes from the person's own configuration. Everything goes when the demo ends.
pub(super) async fn demo(config: Option<PathBuf>) -> Result<(), Refusal> {
    log::start(None, false)?;
    let scratch = tempfile::Builder::new().prefix("countersign-demo-").tempdir().map_err(Refusal::failed)?;
    let root = scratch.path().canonicalize().map_err(Refusal::failed)?;
    make_project(&root.join("shop"))
        .map_err(|error| Refusal::failed(format!("cannot make the demo's project with git: {error}")))?;
    let own = paths::sources(root.join("data"), config.as_deref(), None)?;
    let own = paths::configuration(&own, config.as_deref())?.unwrap_or_default();
    let sources =
        paths::sources(root.join("data"), Some(&root.join("config.toml")), Some(root.join("shop")))?;
    let server = Server::open(sources, Config::with_model_of(own), "127.0.0.1:0").await?;
    let (hub, port) = (&server.hub, server.hub.address.port());
    let known_host = format!("[127.0.0.1]:{port} {}\n", server.host_key.public_key().to_string());
    fs::write(root.join("known_hosts"), known_host).map_err(Refusal::failed)?;
    let (alice, _) =
        (enrol(hub, &root, "alice", Role::Admin).await?, enrol(hub, &root, "bob", Role::Member).await?);
    let connection = hub.connections.admit(alice, "the demo".to_owned());
    for (line, input) in [("session new", None), ("plan submit", Some(include_str!("plan.md")))] {
        let invocation = Invocation::read(split(&format!("{line} {SESSION}"))?).map_err(Refusal::failed)?;
        if let Some(command) = invocation.command {
            command::capture(hub, &connection, command, input.map(str::to_owned), false).await?;
        }
    }
    hub.connections.leave(&connection);
    let greeting = greeting(&root, port, hub.settings().model.as_ref().map(|model| model.name()));
    server.run(&greeting, false).await
}

fn make_project(folder: &Path) -> std::io::Result<()> {
    fs::create_dir(folder)?;
    FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    let identity = ["-c", "user.name=alice", "-c", "user.email=alice@countersign.invalid"];
    for words in [&["init", "-q", "-b", "main"][..], &["add", "."], &["commit", "-qm", "Add up an order"]] {
        let git = vcs::git().current_dir(folder).args(identity).args(words).output()?;
        if !git.status.success() {
            return Err(std::io::Error::other(String::from_utf8_lossy(&git.stderr).trim().to_owned()));
        }
    }
    Ok(())
}

async fn enrol(hub: &Arc<Hub>, root: &Path, name: &str, role: Role) -> Result<Actor, Refusal> {
    let keys = ssh::read_keys(&ssh::new_key(&root.join(name))?.public_key().to_string())?;
    let name: UserName = name.parse().map_err(Refusal::failed)?;
    let actor = Actor { name: name.clone(), role, key: keys.first().map(|key| key.fingerprint.clone()) };
    hub.change_people(&Actor::console(), format!("added {name} as {role}"), move |db| {
        db.enrol(&name, role, &keys)
    })
    .await?;
    Ok(actor)
}

fn greeting(root: &Path, port: u16, model: Option<&str>) -> String {
    let quoted = |text: String| shlex::try_quote(&text).map(|quoted| quoted.into_owned()).unwrap_or_default();
    let hosts = quoted(root.join("known_hosts").display().to_string());
    let line = |name: &str, screen: &str| {
        let key = quoted(root.join(name).display().to_string());
        format!(
            "ssh -t -p {port} -i {key} -o IdentitiesOnly=yes -o UserKnownHostsFile={hosts} 127.0.0.1 {screen} {SESSION}"
        )
    };
    let model = model.map_or("There is no model, and this plan needs none.".to_owned(), |name| {
        format!("You can also talk to {name}.")
    });
    format!(
        "The project in {} has a failing test, and alice has written a plan to fix it.\n\n\
         In a second terminal, watch as alice:\n\n  {}\n\n\
         In a third, review as bob. Press a, then Enter, and both of you see it run:\n\n  {}\n\n\
         {model} Ctrl+C here ends the demo and removes it.\n",
        root.join("shop").display(),
        line("alice", "attach"),
        line("bob", "review"),
    )
}
