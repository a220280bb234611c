//! The configuration file of a running server: reading it again, changing it, and what is amiss with it.

use std::fs;
use std::io::{self, Write};
use std::sync::Arc;

use countersign_store::db::AuditRecord;
use countersign_store::{Actor, Refusal};
use tempfile::NamedTempFile;
use tokio::sync::{Mutex, watch};

use super::{Change, Config, Settings};
use crate::blocking;
use crate::hub::Hub;

pub struct ConfigFile {
    /// Held from reading the file until its settings are in force.
    reading: Mutex<()>,
    /// Why the file is not in force, if it is not.
    pub problem: watch::Sender<Option<String>>,
    listen_at_start: Option<String>,
}

impl ConfigFile {
    pub fn new(at_start: &Config) -> Self {
        Self {
            reading: Mutex::default(),
            problem: watch::Sender::new(None),
            listen_at_start: at_start.listen.clone(),
        }
    }
}

impl Hub {
    /// What admins should know about the file, and the programs that it names.
    pub fn notices(&self) -> Vec<String> {
        let problem = self.config_file.problem.borrow().clone();
        problem.into_iter().chain(self.awaits_restart()).chain(self.mcp.faults(true)).collect()
    }

    pub fn awaits_restart(&self) -> Option<String> {
        let changed = self.settings().config.listen != self.config_file.listen_at_start;
        changed.then(|| format!("The new `listen` needs a restart; until then it is {}.", self.address))
    }

    pub(super) async fn reload(self: &Arc<Self>) {
        let _alone = self.config_file.reading.lock().await;
        let hub = self.clone();
        let read = blocking(move || {
            let config = Config::parse(&hub.config_text()?);
            let named = |problem| Refusal::failed(format!("{}: {problem}", hub.sources.named.display()));
            Settings::new(config.map_err(named)?, &hub.sources)
        });
        let applied = async {
            let settings = read.await?;
            if settings.config != self.settings().config {
                let (at, what) = (jiff::Timestamp::now(), "The configuration file changed".to_owned());
                let record = AuditRecord { at, by: None, key: None, session: None, what };
                self.set_settings(settings.recorded(&self.store, Some(record)).await?);
                tracing::info!("applied the new settings");
                self.awaits_restart().inspect(|notice| tracing::warn!("{notice}"));
            }
            Ok::<_, Refusal>(())
        };
        let problem = applied.await.err().map(|problem| format!("{problem}; the last good settings stay"));
        problem.iter().for_each(|problem| tracing::error!("{problem}"));
        self.config_file.problem.send_replace(problem);
    }

    /// Checks the change, records who made it, and only then replaces the file. Says what was done.
    pub async fn change_setting(self: &Arc<Self>, actor: &Actor, change: Change) -> Result<String, Refusal> {
        let _alone = self.config_file.reading.lock().await;
        let (hub, what, file) = (self.clone(), change.to_string(), self.sources.target());
        let unwritable = |error: io::Error| {
            Refusal::failed(format!("cannot write the configuration file: {error}; edit it by hand"))
        };
        let drafted = blocking(move || {
            let refused = |problem| Refusal::failed(format!("cannot change {}: {problem}", change.key()));
            let (text, config) = change.apply(&hub.config_text()?).map_err(refused)?;
            Ok::<_, Refusal>((Settings::new(config, &hub.sources)?, hub.draft(&text).map_err(unwritable)?))
        });
        let ((settings, draft), record) = (drafted.await?, AuditRecord::now(actor, what.clone()));
        let settings = settings.recorded(&self.store, Some(record)).await?;
        blocking(move || {
            let replaced = draft.persist(&file).map_err(io::Error::from);
            replaced.and_then(|_| fs::File::open(file.with_file_name(""))?.sync_all()).map_err(unwritable)
        })
        .await?;
        self.set_settings(settings);
        self.config_file.problem.send_replace(None);
        Ok(what)
    }

    /// The agent could have edited a file in a workspace, or the link to it.
    pub(super) fn refuse_exposed_file(&self) -> Result<(), Refusal> {
        let paths = [self.sources.named.clone(), self.sources.target()];
        let mut folders = self.sessions.workspaces();
        folders.extend(self.settings().sites.iter().map(|site| site.workspace.path.clone()));
        match paths.iter().find(|path| folders.iter().any(|folder| path.starts_with(folder))) {
            Some(path) => Err(Refusal::failed(format!(
                "{} is in a workspace, so it is read at start only; edit it and restart",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// An empty or missing file is what a save looks like halfway, and must not lift the review rules.
    fn config_text(&self) -> Result<String, Refusal> {
        self.refuse_exposed_file()?;
        let text = Config::text(&self.sources.named)?.unwrap_or_default();
        if text.is_empty() && !self.settings().config.written.is_empty() {
            return Err(Refusal::failed(format!("{} is empty or gone", self.sources.named.display())));
        }
        Ok(text)
    }

    /// The new text on disk beside the file, with the file's permissions.
    fn draft(&self, text: &str) -> io::Result<NamedTempFile> {
        let file = self.sources.target();
        let mut draft = NamedTempFile::new_in(file.with_file_name(""))?;
        if let Ok(old) = file.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }
}
