//! Writing objects through `git fast-import`: exact bytes, one process, one durable pack, and no lock file.

use std::io::{self, Write};

pub(super) struct Import<'a>(pub &'a mut dyn Write);

impl Import<'_> {
    /// Stores a blob, and has git answer with a line that names it.
    pub fn blob(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(b"blob\nmark :1\n")?;
        self.data(bytes)?;
        self.0.write_all(b"get-mark :1\n")
    }

    /// Git builds trees only as part of a commit. This one is never referred to.
    pub fn begin_tree(&mut self, base: Option<&str>) -> io::Result<()> {
        self.0.write_all(b"commit refs/draft\ncommitter <> 0 +0000\ndata 0\n")?;
        base.map_or(Ok(()), |base| writeln!(self.0, "M 040000 {base} \"\""))
    }

    pub fn put(&mut self, path: &str, mode: u32, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.0, "M {mode:o} inline {}", quoted(path))?;
        self.data(bytes)
    }

    pub fn link(&mut self, path: &str, blob: &str) -> io::Result<()> {
        writeln!(self.0, "M 100644 {blob} {}", quoted(path))
    }

    pub fn delete(&mut self, path: &str) -> io::Result<()> {
        writeln!(self.0, "D {}", quoted(path))
    }

    /// Has git answer with `040000 tree NAME`.
    pub fn end_tree(&mut self) -> io::Result<()> {
        self.0.write_all(b"ls \"\"\n\nreset refs/draft\n\n")
    }

    fn data(&mut self, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.0, "data {}", bytes.len())?;
        self.0.write_all(bytes)?;
        self.0.write_all(b"\n")
    }
}

fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
