//! Each revision as files in the data folder. They are copies: the database is what runs.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use countersign_store::db::SavedPlan;
use countersign_store::plan::{Plan, export};
use countersign_store::{Refusal, RevisionNumber, SessionId};

use crate::blocking;
use crate::hub::Hub;

impl Hub {
    pub fn plans_folder(&self, id: SessionId) -> PathBuf {
        self.sources.data.join("plans").join(id.to_string())
    }

    fn revision_folder(&self, id: SessionId, revision: RevisionNumber) -> PathBuf {
        self.plans_folder(id).join(revision.to_string())
    }

    /// Writes those that are missing or wrong. A failure is only logged, as the next start tries again.
    pub(super) async fn write_plan_files(&self, id: SessionId, revision: RevisionNumber, plan: Arc<Plan>) {
        let folder = self.revision_folder(id, revision);
        let written = blocking(move || {
            let files = export::files(&plan, revision.0);
            files
                .iter()
                .try_for_each(|(name, bytes)| write(&folder.join(name), bytes))
                .map_err(Refusal::failed)
        });
        if let Err(error) = written.await {
            tracing::warn!("cannot write the files of revision {revision}: {error}");
        }
    }

    /// Brings back the files of every revision that has lost one.
    pub async fn rebuild_plan_files(self: Arc<Self>) {
        let hub = self.clone();
        let lost = self.store.read(move |db| {
            let whole = |saved: &SavedPlan| {
                let folder = hub.revision_folder(saved.id, saved.revision);
                let diagrams = folder.join("diagrams").read_dir().map_or(0, Iterator::count);
                folder.join("plan.md").exists()
                    && folder.join("plan.json").exists()
                    && diagrams >= saved.diagrams
            };
            Ok(db.saved_plans(None)?.into_iter().filter(|saved| !whole(saved)).collect::<Vec<_>>())
        });
        for SavedPlan { id, revision, seq, .. } in lost.await.unwrap_or_default() {
            if let Ok(plan) = self.store.read(move |db| db.plan(id, seq)).await {
                self.write_plan_files(id, revision, plan).await;
            }
        }
    }
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if std::fs::read(path).is_ok_and(|found| found == bytes) {
        return Ok(());
    }
    DirBuilder::new().recursive(true).mode(0o700).create(path.with_file_name(""))?;
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)?.write_all(bytes)
}
