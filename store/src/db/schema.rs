//! The tables, as numbered migrations. A released one is never edited: a change is a new one.

use rusqlite::Connection;

use super::Error;

const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// How many migrations the database has had. One from a newer version is refused before anything writes.
pub(super) fn version(connection: &Connection) -> Result<usize, Error> {
    let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    usize::try_from(found).ok().filter(|version| *version <= MIGRATIONS.len()).ok_or(Error::Newer { found })
}

pub(super) fn migrate(connection: &mut Connection) -> Result<(), Error> {
    for (number, migration) in (1_u32..).zip(MIGRATIONS).skip(version(connection)?) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", number)?;
        transaction.commit()?;
    }
    Ok(())
}
