//! Notices edits to the configuration file while the server runs.

use std::sync::Arc;
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecursiveMode, Watcher};
use tokio::sync::watch::Sender;

use super::Sources;
use crate::hub::Hub;

/// An editor saves in several steps. Reading only after a quiet spell never sees half of them.
const QUIET: Duration = Duration::from_millis(400);

/// What last happened to the file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Save {
    /// Its writer still has it open. Half a file may well parse, and lack the review rules.
    Begun,
    Done,
}

impl Save {
    fn of(kind: EventKind) -> Option<Self> {
        match kind {
            // Only Linux says when a writer closes the file.
            EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => Some(Self::Begun),
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => Some(Self::Done),
            EventKind::Access(_) => None,
            _ => Some(Self::Done),
        }
    }
}

/// Watches from the moment that it is called, so that no edit is missed once the server says it is up.
pub fn watch(hub: Arc<Hub>) -> impl Future<Output = ()> {
    let (touched, mut saves) = tokio::sync::watch::channel(Save::Done);
    let mut watching = watcher(hub.sources.clone(), touched.clone());
    async move {
        if let Err(exposed) = hub.refuse_exposed_file() {
            return tracing::info!("{exposed}");
        }
        while watching.is_ok() {
            _ = saves.changed().await;
            while tokio::time::timeout(QUIET, saves.changed()).await.is_ok() {}
            if *saves.borrow() == Save::Begun {
                tracing::warn!(
                    "{} is half written; the last good settings stay",
                    hub.sources.named.display()
                );
                continue;
            }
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
fn watcher(sources: Sources, touched: Sender<Save>) -> notify::Result<impl Watcher> {
    let target = sources.target();
    let folders = [&sources.named, &target].map(|file| file.with_file_name(""));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let ours =
            |event: &notify::Event| event.paths.iter().any(|path| [&sources.named, &target].contains(&path));
        if let Ok(event) = event
            && let Some(save) = Save::of(event.kind)
            && (ours(&event) || sources.target() != target)
        {
            touched.send_replace(save);
        }
    })?;
    folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
    Ok(watcher)
}
