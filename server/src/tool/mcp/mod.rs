//! The tools of the MCP servers in the configuration, shared by all sessions.

mod connection;
mod host;
mod offer;
mod server;
mod settings;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use countersign_store::chat::Call;
use countersign_store::permission::Allowance;
use countersign_store::text::list;
use rmcp::model::JsonObject;
use tokio_util::task::AbortOnDropHandle;

pub use self::host::Host;
use self::server::Server;
pub use self::settings::Settings;
use super::gate::{Stop, Terms, Tried};
use super::read_arguments;
use super::spec::Tool;
use crate::lock;
use crate::model::ToolSpec;

/// Clones share the servers, which end with the last of them.
#[derive(Clone, Default)]
pub struct Servers(Arc<Mutex<BTreeMap<String, Started>>>);

struct Started {
    server: Arc<Server>,
    _starting: AbortOnDropHandle<()>,
}

impl Servers {
    /// Starts what is new or changed and ends what is gone, without waiting. Needs a Tokio runtime.
    pub fn configure(&self, wanted: &BTreeMap<String, Settings>, host: &Host) {
        let mut started = lock(&self.0);
        started.retain(|name, started| {
            wanted.get(name) == Some(&started.server.settings) && started.server.host.is_like(host)
        });
        for (name, settings) in wanted {
            started.entry(name.clone()).or_insert_with(|| {
                let server = Arc::new(Server::new(name.clone(), settings.clone(), host.clone()));
                Started { _starting: AbortOnDropHandle::new(tokio::spawn(server.clone().start())), server }
            });
        }
    }

    /// A line for each server that does not start. `with_cause` is for admins, since it can name paths.
    pub fn faults(&self, with_cause: bool) -> Vec<String> {
        let line = |server: &Arc<Server>| {
            let fault = server.fault.borrow().clone()?;
            let cause = if with_cause { &fault } else { "an admin's `status` says why" };
            Some(format!(
                "The MCP server {} does not start, so the agent lacks its tools: {cause}",
                server.name
            ))
        };
        self.servers().iter().filter_map(line).collect()
    }

    /// The folders of those that are configured.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.servers().iter().map(|server| server.host.folder_of(&server.name)).collect()
    }

    pub(super) async fn specs(&self) -> Vec<ToolSpec> {
        let mut specs = Vec::new();
        for server in self.servers() {
            specs.extend(server.offers().await.iter().map(|offer| offer.spec.clone()));
        }
        specs
    }

    pub(super) async fn call(&self, call: &Call, terms: &Terms) -> Tried {
        let (server, tool) = self.find(&call.tool).await?;
        let whose = format!("{tool} of the MCP server {}", server.name);
        if !server.settings.only_reads(&tool) {
            terms.need_write_access(&format!("use {whose}, which is not configured as read_only"))?;
        }
        let arguments: JsonObject = read_arguments(call)?;
        let preview = format!("{:#}", serde_json::Value::Object(arguments.clone()));
        terms.need_leave(Allowance::Tool(call.tool.clone()), format!("Use {whose}"), preview)?;
        Ok(server.call(&tool, arguments).await)
    }

    async fn find(&self, name: &str) -> Tried<(Arc<Server>, String)> {
        for server in self.servers() {
            if let Some(offer) = server.offers().await.iter().find(|offer| offer.spec.name == name) {
                return Ok((server, offer.tool.clone()));
            }
        }
        let built_in = list(Tool::ALL.map(Tool::name));
        Err(Stop::Failed(format!(
            "There is no tool `{name}`. Use one that you were given, such as {built_in}."
        )))
    }

    fn servers(&self) -> Vec<Arc<Server>> {
        lock(&self.0).values().map(|started| started.server.clone()).collect()
    }
}
