//! SQLite: one writer thread that groups durable commits, and readers with connections of their own.

mod audit;
mod bookmark;
mod copy;
mod log;
mod people;
mod schema;
mod search;
mod shelf;
#[cfg(test)]
mod tests;
mod workspace;
mod writer;

use std::fs::{DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};
use sha2::{Digest, Sha256};

pub use self::audit::AuditRecord;
pub use self::bookmark::Bookmark;
pub use self::copy::{audit_copy, copy};
pub use self::log::SavedPlan;
pub use self::people::Invitation;
pub use self::search::{Hit, HitKind};
pub use self::shelf::{SavedPrompt, ShelfPlace};
pub use self::writer::Writer;
use crate::Refusal;

pub const DATABASE_FILE: &str = "countersign.db";
const IDLE_READERS: usize = 4;
const LOCK_WAIT: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another countersign server is using {}; stop it, or give this one its own --data", .0.display())]
    InUse(PathBuf),
    #[error("the database has format {found}, from a newer countersign; upgrade this one")]
    Newer { found: u32 },
    #[error("cannot use {}: {source}", .path.display())]
    Folder { path: PathBuf, source: io::Error },
    #[error("the database failed: {0}; check the disk under the data folder, and try again")]
    Sql(#[from] rusqlite::Error),
    #[error("nothing was saved: {0}; check the disk under the data folder, and try again")]
    NotSaved(String),
    #[error("a stored record cannot be read: {0}; run `audit verify`")]
    Unreadable(#[from] serde_json::Error),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(refusal) => refusal,
            other => Self::failed(other),
        }
    }
}

/// One data folder's database. No SQL runs on the caller's thread.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    /// Closed before the writer, which can then fold the write-ahead log into the database.
    readers: Mutex<Vec<Connection>>,
    writes: writer::Queue,
    /// Declared last, so that it is released only once the writer has finished.
    _lock: File,
}

/// One consistent view of the database.
pub struct Reader<'a>(&'a Connection);

impl Store {
    /// Makes the folder if need be, private to this user, and keeps other servers out of it.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let failed = |source| Error::Folder { path: folder.to_owned(), source };
        let private = |name| File::options().create(true).append(true).mode(0o600).open(folder.join(name));
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(failed)?;
        std::fs::set_permissions(folder, Permissions::from_mode(0o700)).map_err(failed)?;
        let lock = private("lock").map_err(failed)?;
        lock_soon(&lock).map_err(|error| match error {
            TryLockError::WouldBlock => Error::InUse(folder.to_owned()),
            TryLockError::Error(source) => failed(source),
        })?;
        // SQLite gives its other files the mode of this one.
        private(DATABASE_FILE).map_err(failed)?;
        let path = folder.join(DATABASE_FILE);
        schema::version(&read_only(&path)?)?;
        let mut connection = Connection::open(&path)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;",
        )?;
        schema::migrate(&mut connection)?;
        let writes = writer::Queue::start(connection).map_err(failed)?;
        Ok(Self(Arc::new(Shared { path, writes, readers: Mutex::default(), _lock: lock })))
    }

    /// All of `write` or none of it, and on disk by the time this returns.
    pub async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Writer<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.0.writes.submit(write).await
    }

    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Reader<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let shared = self.0.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let idle = || shared.readers.lock().unwrap_or_else(PoisonError::into_inner);
            let spare = idle().pop();
            let mut connection = spare.map_or_else(|| read_only(&shared.path), Ok)?;
            let result = read(&Reader(&*connection.transaction()?));
            let mut idle = idle();
            if idle.len() < IDLE_READERS {
                idle.push(connection);
            }
            result
        });
        reading.await.map_err(Refusal::failed)?
    }
}

/// A program that a killed server was just starting shares its lock for a moment, until that program execs.
fn lock_soon(file: &File) -> Result<(), TryLockError> {
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(LOCK_WAIT / 200),
            outcome => return outcome,
        }
    }
}

fn read_only(path: &Path) -> Result<Connection, Error> {
    Ok(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?)
}

/// The next link of a hash chain.
fn link(previous: &[u8], record: &str) -> Vec<u8> {
    Sha256::new().chain_update(previous).chain_update(record).finalize().to_vec()
}
