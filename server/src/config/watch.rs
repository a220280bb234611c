//! Applies edits to the configuration file while the server runs.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::Refusal;
use countersign_store::db::AuditRecord;
use notify::{RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::{Config, Settings};
use crate::blocking;
use crate::hub::Hub;

/// An editor saves in several steps. Reading only after a quiet spell never sees half of them.
const QUIET: Duration = Duration::from_millis(400);

/// Watches the file's folder, since editors replace the file rather than write to it.
pub async fn watch(hub: Arc<Hub>) {
    let file = hub.sources.file.clone();
    if hub.settings().sites.iter().any(|site| file.starts_with(&site.workspace.path)) {
        return tracing::info!("{} is in a workspace, so it is read at start only", file.display());
    }
    let touched = Arc::new(Notify::new());
    let (signal, name) = (touched.clone(), file.file_name().map(ToOwned::to_owned));
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let ours = |event: notify::Event| event.paths.iter().any(|path| path.file_name() == name.as_deref());
        if event.is_ok_and(|event| !event.kind.is_access() && ours(event)) {
            signal.notify_one();
        }
    });
    let folder = file.with_file_name("");
    let watching =
        watcher.and_then(|mut watcher| watcher.watch(&folder, RecursiveMode::NonRecursive).map(|()| watcher));
    let _watcher = match watching {
        Ok(watcher) => watcher,
        Err(error) => return tracing::warn!("edits to {} will need a restart: {error}", file.display()),
    };
    loop {
        touched.notified().await;
        while tokio::time::timeout(QUIET, touched.notified()).await.is_ok() {}
        if let Err(problem) = reload(&hub).await {
            tracing::error!("{problem}; the last good settings stay");
        }
    }
}

async fn reload(hub: &Arc<Hub>) -> Result<(), Refusal> {
    let sources = hub.sources.clone();
    let settings = blocking(move || {
        // An empty or missing file is what a save looks like halfway, and must not lift the review rules.
        let written = std::fs::metadata(&sources.file).is_ok_and(|file| file.len() > 0);
        let gone = || Refusal::failed(format!("{} is empty or gone", sources.file.display()));
        Settings::new(Config::read(&sources.file)?.filter(|_| written).ok_or_else(gone)?, &sources)
    });
    let (settings, before) = (settings.await?, hub.settings());
    if settings.config == before.config {
        return Ok(());
    }
    if settings.config.listen != before.config.listen {
        tracing::warn!("the new `listen` address needs a restart");
    }
    hub.set_settings(settings);
    tracing::info!("applied the new settings");
    let (at, what) = (jiff::Timestamp::now(), "The configuration file changed".to_owned());
    let record = AuditRecord { at, by: None, key: None, session: None, what };
    Ok(hub.store.write(move |db| db.audit(&record)).await?)
}
