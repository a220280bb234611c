//! Starting the server, and stopping it politely.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use countersign_store::Refusal;
use countersign_store::db::Store;
use russh::keys::PrivateKey;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;

use super::{ServeOptions, paths, welcome};
use crate::config::{self, Config, Settings, Sources};
use crate::hub::Hub;
use crate::{log, ssh};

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
    let ServeOptions { placement, admin, log_json, .. } = options;
    let sources = paths::sources(paths::data(data)?, config.as_deref(), placement.workspace)?;
    let config = paths::configuration(&sources, config.as_deref())?.unwrap_or_default();
    // The folder is watched, so that a file made later applies at once.
    _ = std::fs::create_dir_all(sources.named.with_file_name(""));
    let address =
        placement.listen.or(config.listen.clone()).unwrap_or_else(|| ssh::DEFAULT_ADDRESS.to_owned());
    log::start(None, log_json)?;
    let server = Server::open(sources, config, &address).await?;
    let greeting = welcome::greeting(&server, admin.as_deref()).await?;
    server.run(&greeting).await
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

    /// Serves until a signal. What is under way is not wound down: the next start picks it up from the log.
    pub(super) async fn run(self, greeting: &str) -> Result<(), Refusal> {
        let Self { hub, host_key, listener } = self;
        let signals = [SignalKind::terminate(), SignalKind::interrupt()].map(signal);
        let [Ok(mut terminate), Ok(mut interrupt)] = signals else {
            return Err(Refusal::failed("cannot listen for signals"));
        };
        let control = ssh::local::listen(hub.clone(), host_key.clone());
        hub.resume_sessions().await;
        let mut services = JoinSet::new();
        services.spawn(
            control.map_err(|error| Refusal::failed(format!("cannot make the control socket: {error}")))?,
        );
        services.spawn(ssh::listen(hub.clone(), listener, host_key));
        services.spawn(config::watch(hub.clone()));
        services.spawn(hub.clone().expire_reviews());
        services.spawn(hub.clone().rebuild_plan_files());
        services.spawn(hub.clone().prune_daily());
        println!("{greeting}\nlistening on {}", hub.address);
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        services.shutdown().await;
        let mut changed = hub.connections.changed.subscribe();
        hub.connections
            .close(|_| true, "The server is restarting. Nothing is lost: connect again in a moment.");
        _ = tokio::time::timeout(GOODBYE, changed.wait_for(|()| hub.connections.all().is_empty())).await;
        Ok(())
    }
}
