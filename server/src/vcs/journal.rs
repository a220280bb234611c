//! A file of JSON lines that survives being cut off in the middle of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) fn read<T: DeserializeOwned>(file: &Path) -> io::Result<Vec<T>> {
    let bytes = if file.try_exists()? { fs::read(file)? } else { Vec::new() };
    Ok(bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
}

pub(super) fn append(file: &Path, entries: impl IntoIterator<Item = impl Serialize>) -> io::Result<File> {
    let mut file = File::options().create(true).append(true).open(file)?;
    file.write_all(&lines(entries)?)?;
    Ok(file)
}

pub(super) fn replace(file: &Path, entries: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
    let draft = file.with_extension("new");
    fs::write(&draft, lines(entries)?)?;
    fs::rename(draft, file)
}

/// The line end comes first, to close whatever a crash left open.
fn lines(entries: impl IntoIterator<Item = impl Serialize>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for entry in entries {
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, &entry)?;
    }
    Ok(bytes)
}
