//! Makes a data folder from a backup, once the whole file has been checked.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, BufReader, Read, Seek};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use countersign_store::Refusal;
use countersign_store::db::{DATABASE_FILE, Store};

use super::progress::Watched;
use super::{MARK, is_backup};

pub fn restore(data: &Path, file: &Path) -> Result<String, Refusal> {
    let (name, folder) = (file.display(), data.display());
    let failed = |error: io::Error| Refusal::failed(format!("cannot restore {name} to {folder}: {error}"));
    let existed = data.exists();
    if existed && data.read_dir().map_err(failed)?.next().is_some() {
        return Err(Refusal::failed(format!(
            "{folder} is not empty; move it away, or name a new folder with --data"
        )));
    }
    let backup = File::open(file).map_err(failed)?;
    if !is_backup(&backup) {
        return Err(Refusal::failed(format!(
            "{name} is not a file that this version's `countersign backup` makes"
        )));
    }
    if !is_whole(&backup).map_err(failed)? {
        return Err(Refusal::failed(format!("{name} is cut short or damaged; use another copy")));
    }
    DirBuilder::new().recursive(true).mode(0o700).create(data).map_err(failed)?;
    unpack(&backup, data).map_err(failed).inspect_err(|_| {
        if !existed {
            _ = fs::remove_dir(data);
        }
    })?;
    Ok(format!("Restored {name} to {folder}. Start the server with that as its --data."))
}

fn is_whole(mut backup: &File) -> io::Result<bool> {
    let mut stored = [0; 32];
    let Some(length) = backup.metadata()?.len().checked_sub(stored.len() as u64) else { return Ok(false) };
    backup.rewind()?;
    let mut archive = Watched::new("Checked", backup.take(length));
    io::copy(&mut archive, &mut io::sink())?;
    backup.read_exact(&mut stored)?;
    Ok(archive.finish().1 == stored)
}

/// The database arrives last, so a folder that has it has everything.
fn unpack(mut backup: &File, data: &Path) -> io::Result<()> {
    fs::set_permissions(data, Permissions::from_mode(0o700))?;
    let staging = tempfile::Builder::new().prefix("restore-").tempdir_in(data)?;
    backup.rewind()?;
    tar::Archive::new(BufReader::new(Watched::new("Restored", backup))).unpack(staging.path())?;
    fs::remove_file(staging.path().join(MARK))?;
    fs::set_permissions(staging.path().join(DATABASE_FILE), Permissions::from_mode(0o600))?;
    drop(Store::open(staging.path()).map_err(io::Error::other)?);
    let mut entries = staging.path().read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| entry.file_name() == DATABASE_FILE);
    for entry in entries {
        File::open(entry.path())?.sync_all()?;
        fs::rename(entry.path(), data.join(entry.file_name()))?;
    }
    File::open(data)?.sync_all()
}
