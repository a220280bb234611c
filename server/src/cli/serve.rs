//! Starting the server, and stopping it politely.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use countersign_store::db::Store;
use countersign_store::{Actor, Refusal};
use countersign_tui::console::Leaving;
use russh::keys::PrivateKey;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;

use super::{ServeOptions, paths, terminal, welcome};
use crate::config::{self, Config, Settings, Sources};
use crate::hub::Hub;
use crate::viewer::Terminal;
use crate::{console, log, ssh};

/// How long people's terminals get to restore themselves.
const GOODBYE: Duration = Duration::from_secs(2);

/// A server that has its port and its data, and accepts nobody yet.
pub(super) struct Server {
    pub hub: Arc<Hub>,
    pub host_key: PrivateKey,
    listener: TcpListener,
}

pub(super) async fn serve(
    data: Option<PathBuf>,
    config: Option<PathBuf>,
    options: ServeOptions,
) -> Result<(), Refusal> {
    let ServeOptions { placement, admin, log_json, no_console } = options;
    let sources = paths::sources(paths::data(data)?, config.as_deref(), placement.workspace)?;
    let config = paths::configuration(&sources, config.as_deref())?.unwrap_or_default();
    // The folder is watched, so that a file made later applies at once.
    _ = std::fs::create_dir_all(sources.named.with_file_name(""));
    let address =
        placement.listen.or(config.listen.clone()).unwrap_or_else(|| ssh::DEFAULT_ADDRESS.to_owned());
    let (with_console, logs) = (!no_console && terminal::is_present(), sources.data.join("logs"));
    let server = Server::open(sources, config, &address).await?;
    log::start(with_console.then_some(&logs), log_json)?;
    let greeting = welcome::greeting(&server, admin.as_deref()).await?;
    server.run(&greeting, with_console).await
}

impl Server {
    pub(super) async fn open(sources: Sources, config: Config, address: &str) -> Result<Self, Refusal> {
        let settings = Settings::new(config, &sources)?;
        let store = Store::open(&sources.data)?;
        let listener = ssh::bind(address).await?;
        // Each viewer is a socket, and the usual soft limit is 1,024.
        let files = getrlimit(Resource::Nofile);
        _ = setrlimit(
            Resource::Nofile,
            Rlimit { current: files.maximum.map(|most| most.min(1 << 16)), ..files },
        );
        let (host_key, address) =
            (ssh::host_key(&sources.data)?, listener.local_addr().map_err(Refusal::failed)?);
        Ok(Self { hub: Hub::open(sources, settings, store, address).await?, host_key, listener })
    }

    /// Serves until a signal, or until its console quits.
    /// What is under way is not wound down: the next start picks it up from the log.
    pub(super) async fn run(self, greeting: &str, with_console: bool) -> Result<(), Refusal> {
        let Self { hub, host_key, listener } = self;
        let told_to_end = terminal::told_to_end(with_console)?;
        // Unheard, this one would end the server at a write past `ulimit -f`. Heard, only that write fails.
        _ = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()));
        let control = ssh::local::listen(hub.clone(), host_key.clone());
        if let Err(error) = hub.notepads.recover(&hub.sources.data) {
            tracing::warn!("cannot bring back people's drafts: {error}");
        }
        hub.resume_sessions().await;
        let mut services = JoinSet::new();
        services.spawn(
            control.map_err(|error| Refusal::failed(format!("cannot make the control socket: {error}")))?,
        );
        services.spawn(ssh::listen(hub.clone(), listener, host_key));
        services.spawn(config::watch(hub.clone()));
        services.spawn(hub.clone().expire_reviews());
        services.spawn(hub.clone().recount_held_runs());
        services.spawn(hub.clone().rebuild_plan_files());
        services.spawn(hub.clone().prune_daily());
        println!("{greeting}\nlistening on {}", hub.address);
        let outcome = if with_console {
            own_console(&hub, told_to_end).await
        } else {
            told_to_end.await;
            Ok(())
        };
        services.shutdown().await;
        let mut changed = hub.connections.changed.subscribe();
        hub.connections
            .close(|_| true, "The server is restarting. Nothing is lost: connect again in a moment.");
        _ = tokio::time::timeout(GOODBYE, changed.wait_for(|()| hub.connections.all().is_empty())).await;
        if let Err(error) = hub.notepads.save(&hub.sources.data) {
            tracing::warn!("cannot save people's drafts: {error}");
        }
        outcome
    }
}

async fn own_console(
    hub: &Arc<Hub>,
    told_to_end: impl Future<Output = ()> + Send + 'static,
) -> Result<(), Refusal> {
    let (mut raw, inbound) = terminal::Raw::enter()?;
    let connection = hub.connections.admit(Actor::console(), "the server's terminal".to_owned());
    let (gone, closing) = (connection.closing.clone(), connection.closing.clone());
    tokio::spawn(async move {
        told_to_end.await;
        closing.cancel();
    });
    let (size, no_colour, output) = (terminal::size(), terminal::no_colour(), Box::pin(tokio::io::stdout()));
    let mut terminal = Terminal { size, no_colour, inbound, output, gone };
    let outcome = console::run(hub, &connection, &mut terminal, Leaving::StopsTheServer).await;
    raw.left = true;
    hub.connections.leave(&connection);
    if connection.closing.is_cancelled() { Ok(()) } else { outcome }
}
