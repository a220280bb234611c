//! Which folders were limited to some people when they were last on offer.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::{Error, Reader, Writer};

impl Writer<'_> {
    pub fn mark_workspace(&self, path: &Path, limited: bool) -> Result<(), Error> {
        let sql = if limited {
            "INSERT OR IGNORE INTO limited_workspaces VALUES (?)"
        } else {
            "DELETE FROM limited_workspaces WHERE path = ?"
        };
        self.0.0.execute(sql, [path.as_os_str().as_encoded_bytes()])?;
        Ok(())
    }
}

impl Reader<'_> {
    pub fn limited_workspaces(&self) -> Result<Vec<PathBuf>, Error> {
        let mut select = self.0.prepare("SELECT path FROM limited_workspaces")?;
        let paths = select.query_map([], |row| Ok(OsString::from_vec(row.get(0)?).into()))?;
        Ok(paths.collect::<Result<_, _>>()?)
    }
}
