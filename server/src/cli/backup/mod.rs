//! `backup` and `restore`. A backup is a tar archive of the data folder, and then its SHA-256.

mod archive;
mod progress;
mod restore;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::Path;

use countersign_store::db::{self, AuditRecord, DATABASE_FILE};
use countersign_store::text::count;
use countersign_store::{Actor, Refusal};

use self::archive::Archive;
pub(super) use self::restore::restore;

/// The name of the first entry, and so the first bytes of the file.
const MARK: &str = "countersign-backup-1";

/// Needs no server, and holds none up. Scratch folders, caches and logs are left out.
pub(super) fn backup(data: &Path, file: &Path) -> Result<String, Refusal> {
    let failed = |error: io::Error| Refusal::failed(format!("cannot back up to {}: {error}", file.display()));
    if file.exists() && !(file.is_file() && File::open(file).is_ok_and(is_backup)) {
        return Err(Refusal::failed(format!(
            "{} exists and is not a backup; choose another name",
            file.display()
        )));
    }
    let folder = file.with_file_name("");
    // The copy stays where no sandbox can read it.
    let staging = data.is_dir().then(|| tempfile::Builder::new().prefix("backup-").tempdir_in(data));
    let staging = staging.transpose().map_err(failed)?;
    let copy = staging.as_ref().map_or(data, |staging| staging.path()).join("copy");
    let workspaces = db::copy(data, &copy)?;
    if workspaces.iter().map(|path| &**path).chain([data]).any(|path| file.starts_with(path)) {
        return Err(Refusal::failed(
            "a backup holds the host key and every session, so it cannot go in a workspace or the data folder; choose another place",
        ));
    }
    let write = || {
        let draft = tempfile::NamedTempFile::new_in(&folder)?;
        let mut archive = Archive::new(BufWriter::new(draft.as_file()));
        archive.add(Path::new(MARK), &tempfile::tempfile_in(&folder)?)?;
        // Snapshots come after the database, so that they have all that it names.
        archive.add(Path::new(DATABASE_FILE), &File::open(&copy)?)?;
        archive.add(Path::new("host_key"), &File::open(data.join("host_key"))?)?;
        archive.add_snapshots(data)?;
        archive.add_worktrees(data)?;
        archive.finish()?;
        draft.as_file().sync_all()?;
        draft.persist(file)?;
        File::open(&folder)?.sync_all()?;
        Ok(fs::metadata(file)?.len())
    };
    let (size, sessions) =
        (progress::megabytes(write().map_err(failed)?), count(workspaces.len(), "session"));
    let record = AuditRecord::now(&Actor::console(), format!("saved a backup to {}", file.display()));
    // A failing disk is when a backup matters most, so it stands even if this cannot be written.
    if let Err(error) = db::audit_copy(data, &record) {
        eprintln!("warning: the backup is not in the audit trail: {error}");
    }
    Ok(format!("Saved {sessions} to {} ({size}). It holds the host key: keep it private.", file.display()))
}

fn is_backup(mut file: impl Read) -> bool {
    let mut start = [0; MARK.len()];
    file.read_exact(&mut start).is_ok() && start == MARK.as_bytes()
}
