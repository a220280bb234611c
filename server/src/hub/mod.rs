//! What every connection and session of one server shares.

mod connection;
mod facts;
mod folder;
mod prune;
mod webhook;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use countersign_store::db::{self, AuditRecord, Store, Writer};
use countersign_store::{Actor, Refusal, Roster};
use jiff::Timestamp;
use tokio::sync::watch;

pub use self::connection::{Connection, Connections};
pub use self::facts::{Beginning, FirstAdmin};
pub use self::folder::{Folder, Folders, Pen};
pub use self::webhook::Webhook;
use crate::config::{ConfigFile, Settings, Sources};
use crate::sandbox::Sandbox;
use crate::session::Sessions;
use crate::tool::mcp;
use crate::vcs;
use crate::viewer::Notepads;

pub struct Hub {
    pub sources: Sources,
    pub address: SocketAddr,
    pub started: Timestamp,
    pub beginning: OnceLock<Beginning>,
    pub store: Store,
    pub sessions: Sessions,
    pub connections: Connections,
    pub folders: Folders,
    pub notepads: Notepads,
    pub sandbox: Arc<Sandbox>,
    pub mcp: mcp::Servers,
    pub settings: watch::Sender<Arc<Settings>>,
    pub config_file: ConfigFile,
    pub roster: watch::Sender<Arc<Roster>>,
    /// Held from a change to people until it is published, so that rosters are published in order.
    changing_people: tokio::sync::Mutex<()>,
}

impl Hub {
    pub async fn open(
        sources: Sources,
        settings: Settings,
        store: Store,
        address: SocketAddr,
    ) -> Result<Arc<Self>, Refusal> {
        let settings = settings.recorded(&store, None).await?;
        let (roster, summaries) = store.read(|db| Ok((db.roster()?, db.summaries()?))).await?;
        let hub = Arc::new(Self {
            sources,
            address,
            started: Timestamp::now(),
            beginning: OnceLock::new(),
            store,
            sessions: Sessions::new(summaries),
            connections: Connections::default(),
            folders: Folders::default(),
            notepads: Notepads::default(),
            sandbox: Arc::new(Sandbox::new()),
            mcp: mcp::Servers::default(),
            config_file: ConfigFile::new(&settings.config),
            settings: watch::Sender::new(Arc::new(settings)),
            roster: watch::Sender::new(Arc::new(roster)),
            changing_people: tokio::sync::Mutex::default(),
        });
        vcs::choose_git(&hub.workspaces(&hub.settings()));
        hub.configure_mcp(&hub.settings());
        Ok(hub)
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    pub fn set_settings(&self, settings: Settings) {
        self.configure_mcp(&settings);
        self.settings.send_replace(Arc::new(settings));
        self.close_revoked();
    }

    /// Those on offer, and those that older sessions are bound to.
    fn workspaces(&self, settings: &Settings) -> Vec<PathBuf> {
        settings.folders().chain(self.sessions.workspaces()).collect()
    }

    fn configure_mcp(&self, settings: &Settings) {
        let host = mcp::Host {
            sandbox: self.sandbox.clone(),
            data: self.sources.data.clone(),
            config: vec![self.sources.file.clone(), self.sources.named.clone(), self.sources.target()],
            workspaces: self.workspaces(settings).into_iter().collect(),
        };
        self.mcp.configure(&settings.config.mcp, &host);
    }

    fn close_revoked(&self) {
        self.connections
            .close(|connection| connection.actor(self).is_err(), "Your access to this server was removed.");
    }

    pub fn roster(&self) -> Arc<Roster> {
        self.roster.borrow().clone()
    }

    /// Changes people and records who did, in one transaction. It takes hold on open connections at once.
    pub async fn change_people(
        &self,
        actor: &Actor,
        what: String,
        change: impl FnOnce(&Writer<'_>) -> Result<(), db::Error> + Send + 'static,
    ) -> Result<(), Refusal> {
        let _in_order = self.changing_people.lock().await;
        let record = AuditRecord::now(actor, what);
        let roster = self
            .store
            .write(move |db| change(db).and_then(|()| db.audit(&record)).and_then(|()| db.roster()));
        self.roster.send_replace(Arc::new(roster.await?));
        self.close_revoked();
        self.notepads.forget_strangers(&self.roster());
        Ok(())
    }

    /// The line that reaches this server, as a teammate would type it.
    pub fn ssh_line(&self, login: Option<&str>) -> String {
        let settings = self.settings();
        let (host, port) = match settings.config.public_address.as_deref() {
            Some(public) => {
                match public.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?))) {
                    Some((host, port)) => (host.trim_matches(['[', ']']).to_owned(), port),
                    None => (public.to_owned(), self.address.port()),
                }
            }
            None if self.address.ip().is_unspecified() => (host_name(), self.address.port()),
            None => (self.address.ip().to_string(), self.address.port()),
        };
        format!("ssh -p {port} {}{host}", login.map(|login| format!("{login}@")).unwrap_or_default())
    }
}

fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
