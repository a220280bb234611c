//! Watches a backup's bytes go by: it adds them to a digest, and says how far long work has come.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

const EVERY: Duration = Duration::from_secs(2);

pub(super) struct Watched<T> {
    inner: T,
    verb: &'static str,
    digest: Sha256,
    bytes: u64,
    said: Instant,
}

impl<T> Watched<T> {
    pub(super) fn new(verb: &'static str, inner: T) -> Self {
        Self { inner, verb, digest: Sha256::new(), bytes: 0, said: Instant::now() }
    }

    pub(super) fn finish(self) -> (T, [u8; 32]) {
        (self.inner, self.digest.finalize().into())
    }

    fn saw(&mut self, bytes: &[u8], length: usize) -> usize {
        self.digest.update(bytes.get(..length).unwrap_or_default());
        self.bytes += length as u64;
        if self.said.elapsed() >= EVERY {
            self.said = Instant::now();
            _ = writeln!(io::stderr(), "{} {} so far…", self.verb, megabytes(self.bytes));
        }
        length
    }
}

impl<T: Write> Write for Watched<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map(|length| self.saw(bytes, length))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl<T: Read> Read for Watched<T> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.inner.read(bytes).map(|length| self.saw(bytes, length))
    }
}

pub(super) fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
