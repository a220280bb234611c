//! The settings in force: the file, the command line and the environment together.

use std::path::{Path, PathBuf};

use countersign_store::db::{AuditRecord, Store};
use countersign_store::{Actor, Caps, Policy, Refusal, UserName};

use super::{Config, Site, models, workspace};
use crate::hub::Webhook;
use crate::model::{self, Model};

/// What is fixed when the server starts. Paths have their symlinks resolved.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The configuration file, which need not exist.
    pub file: PathBuf,
    /// The name that it was given by, which may be a link.
    pub named: PathBuf,
    pub data: PathBuf,
    pub workspace: Option<PathBuf>,
    pub home: Option<PathBuf>,
}

impl Sources {
    /// Where the configuration file's name leads now.
    pub fn target(&self) -> PathBuf {
        self.named.canonicalize().unwrap_or_else(|_| self.file.clone())
    }
}

#[derive(Debug)]
pub struct Settings {
    pub config: Config,
    /// The default.
    pub model: Option<Model>,
    /// All of them, each with the name that people choose it by.
    pub models: Vec<(String, Model)>,
    /// Never empty.
    pub sites: Vec<Site>,
    /// The variables that hold API keys, which no command may inherit.
    pub secret_env: Vec<String>,
    /// The folders that were limited to some people when they were last on offer.
    once_limited: Vec<PathBuf>,
}

impl Settings {
    pub fn new(config: Config, sources: &Sources) -> Result<Self, Refusal> {
        let offered = models::offered(&config)?;
        let models: Vec<_> =
            offered.iter().map(|(name, it)| (name.clone(), Model::new(it.clone()))).collect();
        let configured = offered.iter().filter_map(|(_, model)| model.key_variable());
        let tokens = config.mcp.values().flat_map(|server| server.secret_env()).map(String::as_str);
        let secrets = model::KEY_VARIABLES.iter().copied().chain(configured).chain(tokens);
        Ok(Self {
            secret_env: secrets.map(str::to_owned).collect(),
            model: models.first().map(|(_, model)| model.clone()),
            models,
            sites: workspace::sites(&config, sources)?,
            once_limited: Vec::new(),
            config,
        })
    }

    /// Settings come into force only once the store knows which of their workspaces are limited.
    pub async fn recorded(self, store: &Store, record: Option<AuditRecord>) -> Result<Self, Refusal> {
        let recorded = store.write(move |db| {
            record.iter().try_for_each(|record| db.audit(record))?;
            for site in &self.sites {
                db.mark_workspace(&site.workspace.path, site.people.is_some())?;
            }
            Ok(Self { once_limited: db.limited_workspaces()?, ..self })
        });
        Ok(recorded.await?)
    }

    /// A session whose folder is no longer on offer keeps working, under the server's general rules.
    pub fn policy(&self, workspace: &Path) -> Policy {
        Policy {
            review: self.site_at(workspace).map_or(self.config.review, |site| site.review),
            permissions: self.config.permissions.mode,
            parallel_steps: self.config.run.parallel_steps,
            has_model: self.model.is_some(),
            plans_unasked: self.config.plan.auto,
            caps: Caps {
                turn_requests: self.config.agent.turn_requests,
                session_tokens: self.config.agent.session_tokens,
            },
        }
    }

    /// Only the console sees past a workspace's list of people.
    pub fn shows(&self, workspace: &Path, actor: &Actor) -> bool {
        actor.is_console() || self.admits(workspace, &actor.name)
    }

    pub fn admits(&self, workspace: &Path, name: &UserName) -> bool {
        self.people(workspace).is_none_or(|people| people.contains(name))
    }

    /// Taking a limited workspace off the list leaves it to nobody, not to everybody.
    fn people(&self, workspace: &Path) -> Option<&[UserName]> {
        match self.site_at(workspace) {
            Some(site) => site.people.as_deref(),
            None => self.once_limited.iter().any(|limited| workspace.starts_with(limited)).then_some(&[]),
        }
    }

    /// The server's own webhook hears nothing of a workspace that is limited to some people.
    pub fn webhook(&self, workspace: &Path) -> Option<&Webhook> {
        let own = self.site_at(workspace).and_then(|site| site.webhook.as_ref());
        own.or(self.config.webhook.as_ref().filter(|_| self.people(workspace).is_none()))
    }

    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.sites.iter().map(|site| site.workspace.path.clone())
    }

    pub fn sites_for(&self, actor: &Actor) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(|site| self.shows(&site.workspace.path, actor))
    }

    /// The workspace of that name, or else the first that this person may use.
    pub fn site(&self, name: Option<&str>, actor: &Actor) -> Result<&Site, Refusal> {
        let named = |site: &&Site| name.is_none_or(|name| site.workspace.name.eq_ignore_ascii_case(name));
        self.sites_for(actor).find(named).ok_or_else(|| match name {
            Some(name) => Refusal::failed(format!("there is no workspace {name}; see `workspace list`")),
            None => Refusal::forbidden("no workspace is open to you; ask an admin"),
        })
    }

    fn site_at(&self, path: &Path) -> Option<&Site> {
        self.sites.iter().find(|site| path.starts_with(&site.workspace.path))
    }
}
