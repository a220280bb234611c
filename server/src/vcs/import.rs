//! Writing objects through `git fast-import`: exact bytes, one process, one durable pack, and no lock file.

use std::io::{self, Write};

use super::disk::Content;

/// Where in a snapshot's tree the working folder's files are.
pub(super) const FILES: &str = "files/";

pub(super) struct Import<'a> {
    pub git: &'a mut dyn Write,
    /// The paths read so far that not everyone may read, and the bits that each denies.
    pub private: &'a mut Vec<(String, u32)>,
}

impl Import<'_> {
    /// Stores a blob, and has git answer with a line that names it.
    pub fn blob(&mut self, path: &str, content: &Content) -> io::Result<()> {
        self.note_privacy(path, content);
        self.git.write_all(b"blob\nmark :1\n")?;
        self.data(&content.bytes)?;
        self.git.write_all(b"get-mark :1\n")
    }

    /// Git builds trees only as part of a commit. This one is never referred to.
    pub fn begin_tree(&mut self, base: Option<&str>) -> io::Result<()> {
        self.git.write_all(b"commit refs/draft\ncommitter <> 0 +0000\ndata 0\n")?;
        base.map_or(Ok(()), |base| writeln!(self.git, "M 040000 {base} \"\""))
    }

    pub fn put_file(&mut self, path: &str, content: &Content) -> io::Result<()> {
        self.note_privacy(path, content);
        self.put(&format!("{FILES}{path}"), content.mode, &content.bytes)
    }

    pub fn put(&mut self, path: &str, mode: u32, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.git, "M {mode:o} inline {}", quoted(path))?;
        self.data(bytes)
    }

    pub fn link(&mut self, path: &str, blob: &str) -> io::Result<()> {
        writeln!(self.git, "M 100644 {blob} {}", quoted(path))
    }

    pub fn delete_file(&mut self, path: &str) -> io::Result<()> {
        writeln!(self.git, "D {}", quoted(&format!("{FILES}{path}")))
    }

    /// Has git answer with `040000 tree NAME`.
    pub fn end_tree(&mut self) -> io::Result<()> {
        self.git.write_all(b"ls \"\"\n\nreset refs/draft\n\n")
    }

    fn note_privacy(&mut self, path: &str, content: &Content) {
        self.private.extend((content.denied != 0).then(|| (path.to_owned(), content.denied)));
    }

    fn data(&mut self, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.git, "data {}", bytes.len())?;
        self.git.write_all(bytes)?;
        self.git.write_all(b"\n")
    }
}

fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
