//! Who is connected, and ending their connections politely.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use countersign_store::{Actor, Refusal};
use jiff::Timestamp;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Hub;
use crate::lock;
use crate::ssh::Authority;

/// One authenticated connection, with any number of terminals and commands.
pub struct Connection {
    /// Who they were when they logged in. [`Connection::actor`] is who they are now.
    pub login: Actor,
    /// Who vouched for their key, if the roster did not.
    authority: Option<Authority>,
    pub from: String,
    pub since: Timestamp,
    /// Its terminals restore themselves and its commands stop waiting; then it is cut.
    pub closing: CancellationToken,
    /// Its channels, and the commands that go on after theirs has closed.
    pub tasks: TaskTracker,
    farewell: OnceLock<String>,
}

pub struct Connections {
    open: Mutex<Vec<Weak<Connection>>>,
    pub changed: watch::Sender<()>,
}

impl Connection {
    /// Read for every command, so that a new role or a removed key takes hold at once.
    pub fn actor(&self, hub: &Hub) -> Result<Actor, Refusal> {
        let Some(key) = &self.login.key else { return Ok(self.login.clone()) };
        let roster = hub.roster();
        let trusted =
            |authority| hub.settings().config.connections.certificate_authorities.contains(authority);
        let person = match &self.authority {
            Some(authority) => roster.person(&self.login.name).filter(|_| trusted(authority)),
            None => roster.holder(key).filter(|person| person.name == self.login.name),
        };
        let role = person.ok_or_else(|| Refusal::forbidden("your access to this server was removed"))?.role;
        Ok(Actor { role, ..self.login.clone() })
    }

    pub fn close(&self, farewell: &str) {
        self.farewell.get_or_init(|| farewell.to_owned());
        self.closing.cancel();
    }

    /// Why the server closed it, if it did.
    pub fn farewell(&self) -> Option<&str> {
        self.farewell.get().map(String::as_str)
    }
}

impl Default for Connections {
    fn default() -> Self {
        Self { open: Mutex::default(), changed: watch::Sender::new(()) }
    }
}

impl Connections {
    pub fn admit(&self, login: Actor, from: String) -> Arc<Connection> {
        self.admit_vouched(login, None, from)
    }

    pub fn admit_vouched(&self, login: Actor, authority: Option<Authority>, from: String) -> Arc<Connection> {
        let connection = Arc::new(Connection {
            login,
            authority,
            from,
            since: Timestamp::now(),
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
            farewell: OnceLock::new(),
        });
        lock(&self.open).push(Arc::downgrade(&connection));
        self.changed.send_replace(());
        connection
    }

    pub fn leave(&self, connection: &Arc<Connection>) {
        lock(&self.open).retain(|open| open.strong_count() > 0 && open.as_ptr() != Arc::as_ptr(connection));
        self.changed.send_replace(());
    }

    pub fn all(&self) -> Vec<Arc<Connection>> {
        lock(&self.open).iter().filter_map(Weak::upgrade).collect()
    }

    /// Says how many it closed.
    pub fn close(&self, which: impl Fn(&Connection) -> bool, farewell: &str) -> usize {
        let closed: Vec<_> = self.all().into_iter().filter(|connection| which(connection)).collect();
        for connection in &closed {
            connection.close(farewell);
        }
        closed.len()
    }
}
