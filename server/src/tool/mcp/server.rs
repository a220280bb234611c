//! One configured MCP server: its tools, and a connection that is made again when it breaks.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::chat::Output;
use rmcp::ServiceError;
use rmcp::model::JsonObject;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::connection::{Connection, Fault};
use super::offer::{Offer, output};
use super::{Host, Settings};

/// How long after its start a server may hold up a request to the model.
const GRACE: Duration = Duration::from_secs(5);
const RETRY_PAUSE: Duration = Duration::from_secs(30);

pub(super) struct Server {
    pub(super) name: String,
    pub(super) settings: Settings,
    pub(super) host: Host,
    awaited_until: Instant,
    /// None until the first attempt ends. Once listed, tools stay through a breakdown, and so do prompt caches.
    offers: watch::Sender<Option<Arc<[Offer]>>>,
    connection: Mutex<Option<Arc<Connection>>>,
    /// Why it has not started, once it has been tried.
    pub(super) fault: watch::Sender<Option<String>>,
}

impl Server {
    pub(super) fn new(name: String, settings: Settings, host: Host) -> Self {
        let (offers, connection, fault) = Default::default();
        Self { name, settings, host, awaited_until: Instant::now() + GRACE, offers, connection, fault }
    }

    pub(super) async fn start(self: Arc<Self>) {
        while let Err(fault) = self.in_time(self.connect()).await {
            tracing::warn!(server = self.name, "an MCP server did not start: {fault}");
            self.fault.send_replace(Some(fault));
            self.offers.send_modify(|offers| _ = offers.get_or_insert_default());
            sleep(RETRY_PAUSE).await;
        }
        self.fault.send_replace(None);
    }

    pub(super) async fn offers(&self) -> Arc<[Offer]> {
        _ = timeout_at(self.awaited_until, self.offers.subscribe().wait_for(Option::is_some)).await;
        self.offers.borrow().clone().unwrap_or_default()
    }

    /// A call is never sent twice: it may have had its effect.
    pub(super) async fn call(&self, tool: &str, arguments: JsonObject) -> Output {
        let calling = async {
            match self.connect().await?.call(tool, arguments).await {
                Ok(result) => Ok(output(&result)),
                Err(ServiceError::McpError(error)) => Ok(Output::failed(error.message)),
                Err(error) => Err(error.into()),
            }
        };
        self.in_time(calling).await.unwrap_or_else(|fault| {
            tracing::warn!(server = self.name, tool, "an MCP call failed: {fault}");
            // Whoever holds the lock is making a fresh connection already.
            if let Ok(mut connection) = self.connection.try_lock() {
                *connection = None;
            }
            Output::failed(format!(
                "The MCP server {} failed: {fault}. The call may have partly run; the next one connects afresh.",
                self.name
            ))
        })
    }

    async fn connect(&self) -> Result<Arc<Connection>, Fault> {
        let mut kept = self.connection.lock().await;
        if let Some(connection) = kept.as_ref().filter(|connection| connection.is_open()) {
            return Ok(connection.clone());
        }
        let connection = Connection::open(&self.name, &self.settings.reach, &self.host).await?;
        self.offers.send_replace(Some(Offer::all(&self.name, connection.tools().await?).into()));
        Ok(kept.insert(Arc::new(connection)).clone())
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, String> {
        match timeout(self.settings.timeout, work).await {
            Ok(worked) => worked.map_err(|fault| plainly(&fault.to_string())),
            Err(_) => Err(format!("no answer within its timeout of {} s", self.settings.timeout.as_secs())),
        }
    }
}

/// Without the library's type names, and without the server's address, which often holds a key.
fn plainly(fault: &str) -> String {
    let cause = fault.rsplit("] error: ").next().unwrap_or(fault);
    cause.split_whitespace().filter(|word| !word.contains("://")).collect::<Vec<_>>().join(" ")
}
