//! A revision as files: a folder, a ZIP archive, or one web page.

mod page;
mod prose;

use std::io::{self, Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub use self::page::html;
use super::Plan;

/// Paths and contents: `plan.md`, `plan.json` and `diagrams/ID.mmd`.
pub fn files(plan: &Plan, revision: u32) -> Vec<(String, Vec<u8>)> {
    let manifest = format!("{:#}\n", plan.manifest(revision));
    let diagrams =
        plan.diagrams.iter().map(|each| (format!("diagrams/{}.mmd", each.id), format!("{}\n", each.source)));
    let files = [("plan.md".to_owned(), plan.text.clone()), ("plan.json".to_owned(), manifest)];
    files.into_iter().chain(diagrams).map(|(path, text)| (path, text.into_bytes())).collect()
}

pub fn zip(plan: &Plan, revision: u32) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files(plan, revision) {
        archive.start_file(path, SimpleFileOptions::default())?;
        archive.write_all(&content)?;
    }
    Ok(archive.finish()?.into_inner())
}
