//! A copy of the database at one moment, whether or not a server is writing to it.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, TransactionBehavior};

use super::{AuditRecord, DATABASE_FILE, Error, Reader, Writer, read_only, schema};
use crate::Refusal;

/// Copies a data folder's database to the new file `to`. Gives each session's workspace.
pub fn copy(folder: &Path, to: &Path) -> Result<Vec<PathBuf>, Error> {
    let path = folder.join(DATABASE_FILE);
    if !path.exists() {
        let folder = folder.display();
        return Err(
            Refusal::failed(format!("{folder} holds no server's data; name the folder with --data")).into()
        );
    }
    let source = read_only(&path)?;
    schema::version(&source)?;
    source.execute("VACUUM INTO ?", [to.to_string_lossy()])?;
    Ok(Reader(&read_only(to)?).summaries()?.into_iter().map(|(_, summary)| summary.path).collect())
}

/// Adds to the audit trail from outside the server. SQLite makes this take turns with the server's writer.
pub fn audit_copy(folder: &Path, record: &AuditRecord) -> Result<(), Error> {
    let mut connection = Connection::open(folder.join(DATABASE_FILE))?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    Writer(Reader(&transaction)).audit(record)?;
    Ok(transaction.commit()?)
}
