//! Warns a plan's reviewers when the files that it promises change under it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use countersign_store::RevisionNumber;
use countersign_store::session::Session;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::watch;

use super::LiveSession;
use crate::hub::{Folder, Hub};
use crate::{lock, run};

/// The least time between two looks at the files.
const PAUSE: Duration = Duration::from_millis(250);

/// Watches one folder for all of its sessions that have a plan waiting.
pub struct Lookout {
    watcher: Mutex<RecommendedWatcher>,
    touched: watch::Receiver<()>,
}

impl Lookout {
    fn of(folder: &Folder) -> notify::Result<Arc<Self>> {
        let mut shared = lock(&folder.lookout);
        if let Some(lookout) = shared.upgrade() {
            return Ok(lookout);
        }
        let (touch, touched) = watch::channel(());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                touch.send_replace(());
            }
        })?;
        let lookout = Arc::new(Self { watcher: Mutex::new(watcher), touched });
        *shared = Arc::downgrade(&lookout);
        Ok(lookout)
    }

    /// Only the folders that hold promised files are watched, so a huge workspace costs nothing.
    fn cover(&self, session: &Session) {
        let steps = session.review.plan.iter().flat_map(|plan| &plan.steps);
        let files = steps.flat_map(|step| &step.files).chain(session.review.footprint.0.keys());
        let nearest = |file: &String| {
            let path = session.folder().join(file);
            path.ancestors().find(|folder| folder.is_dir()).and_then(|folder| folder.canonicalize().ok())
        };
        let inside = |folder: &PathBuf| folder.starts_with(session.folder());
        for folder in files.filter_map(nearest).filter(inside).collect::<BTreeSet<_>>() {
            _ = lock(&self.watcher).watch(&folder, RecursiveMode::NonRecursive);
        }
    }
}

/// The revision that has yet to run, if it promises any file.
fn waiting(session: &Session) -> Option<RevisionNumber> {
    let (revision, plan) = session.review.current()?;
    let promises = plan.steps.iter().any(|step| !step.files.is_empty());
    (promises && (revision.undecided() || session.held_run().is_some())).then_some(revision.number)
}

/// Runs for as long as the session is in memory, without keeping it there.
pub(super) async fn follow(hub: Arc<Hub>, live: Weak<LiveSession>, mut state: watch::Receiver<Arc<Session>>) {
    while let Ok(revision) =
        state.wait_for(|session| waiting(session).is_some()).await.map(|session| waiting(&session))
    {
        tokio::select! {
            Some(_) = look(&hub, &live) => {}
            moved_on = state.wait_for(|session| waiting(session) != revision) => {
                // A closed channel still holds the waiting plan, and would send this loop round for ever.
                if moved_on.is_err() {
                    return;
                }
            }
        }
        show(&live, Vec::new());
    }
}

/// Gives up where the system will watch nothing more.
async fn look(hub: &Hub, live: &Weak<LiveSession>) -> Option<std::convert::Infallible> {
    let lookout = Lookout::of(&live.upgrade()?.folder)
        .inspect_err(|error| tracing::warn!("cannot watch files: {error}"))
        .ok();
    let mut touched = lookout.as_ref().map(|lookout| lookout.touched.clone());
    loop {
        let held = live.upgrade()?;
        let (covering, session) = (lookout.clone(), held.session());
        tokio::task::spawn_blocking(move || covering.map(|lookout| lookout.cover(&session))).await.ok()?;
        show(live, run::drift(hub, &held).await.ok()?);
        drop(held);
        touched.as_mut()?.changed().await.ok()?;
        tokio::time::sleep(PAUSE).await;
    }
}

fn show(live: &Weak<LiveSession>, drift: Vec<String>) {
    if let Some(live) = live.upgrade() {
        live.room.amend_facts(|facts| facts.drift = drift);
        live.redraw.send_replace(());
    }
}
