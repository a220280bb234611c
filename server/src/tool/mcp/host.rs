//! Where MCP programs run: in the sandbox, each in a folder of its own, away from every workspace.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::connection::{Fault, variable};
use super::settings::Local;
use crate::sandbox::{Place, Sandbox, Service};

#[derive(Clone)]
pub struct Host {
    pub sandbox: Arc<Sandbox>,
    /// The server's data folder, canonical.
    pub data: PathBuf,
    /// The configuration file, under each of its names.
    pub config: Vec<PathBuf>,
    pub workspaces: BTreeSet<PathBuf>,
}

impl Host {
    /// What a running program may reach is fixed, so it starts again when more is to be hidden.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.config, &self.workspaces) == (&other.config, &other.workspaces)
    }

    pub(super) async fn start(&self, name: &str, local: &Local) -> Result<Service, Fault> {
        let mut program = local.program.clone();
        if !(program.confined && self.sandbox.confines()) && self.agent_can_edit_config() {
            return Err(
                "it would run outside the sandbox, by a configuration file that the agent can edit; \
                move that file out of the workspace"
                    .into(),
            );
        }
        for name in &local.pass_env {
            program.env.entry(name.clone()).or_insert(variable(name)?);
        }
        let own = self.folder_of(name);
        let place = Place {
            folder: own.join("home"),
            cache: own.join("home"),
            scratch: own.join("tmp"),
            hidden: self.workspaces.iter().chain(&self.config).chain([&self.data]).cloned().collect(),
            settings: local.opened.clone(),
            ..Place::default()
        };
        Ok(self.sandbox.serve(place, program).await?)
    }

    /// A table's name may be any text.
    pub(super) fn folder_of(&self, name: &str) -> PathBuf {
        self.data.join("mcp").join(format!("{:.16}", hex::encode(Sha256::digest(name))))
    }

    fn agent_can_edit_config(&self) -> bool {
        self.config.iter().any(|file| self.workspaces.iter().any(|workspace| file.starts_with(workspace)))
    }
}
