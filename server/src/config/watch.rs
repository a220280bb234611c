//! Notices edits to the configuration file while the server runs.

use std::sync::Arc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::Sources;
use crate::hub::Hub;

/// An editor saves in several steps. Reading only after a quiet spell never sees half of them.
const QUIET: Duration = Duration::from_millis(400);

/// Watches from the moment that it is called, so that no edit is missed once the server says it is up.
pub fn watch(hub: Arc<Hub>) -> impl Future<Output = ()> {
    let touched = Arc::new(Notify::new());
    let mut watching = watcher(hub.sources.clone(), touched.clone());
    async move {
        if let Err(exposed) = hub.refuse_exposed_file() {
            return tracing::info!("{exposed}");
        }
        while watching.is_ok() {
            touched.notified().await;
            while tokio::time::timeout(QUIET, touched.notified()).await.is_ok() {}
            // A link may lead somewhere new by now.
            watching = watcher(hub.sources.clone(), touched.clone());
            hub.reload().await;
        }
        if let Err(error) = watching {
            tracing::warn!("edits to {} will need a restart: {error}", hub.sources.named.display());
        }
    }
}

/// Watches folders, since editors replace a file rather than write to it: the name's, and its target's.
fn watcher(sources: Sources, touched: Arc<Notify>) -> notify::Result<impl Watcher> {
    let target = sources.target();
    let folders = [&sources.named, &target].map(|file| file.with_file_name(""));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let ours =
            |event: &notify::Event| event.paths.iter().any(|path| [&sources.named, &target].contains(&path));
        if event.is_ok_and(|event| !event.kind.is_access() && (ours(&event) || sources.target() != target)) {
            touched.notify_one();
        }
    })?;
    folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
    Ok(watcher)
}
