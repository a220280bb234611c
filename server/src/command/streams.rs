//! A command's standard input, output and error.

use countersign_store::Refusal;
use countersign_store::text::harmless;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

/// A command is never cut short between two of its effects: only its reads, writes and waits give up.
pub struct Streams<'a> {
    pub input: &'a mut (dyn AsyncRead + Send + Sync + Unpin),
    pub output: &'a mut (dyn AsyncWrite + Send + Sync + Unpin),
    /// Standard error.
    pub notes: &'a mut (dyn AsyncWrite + Send + Sync + Unpin),
    /// The other end is a terminal in raw mode.
    pub crlf: bool,
    pub gone: CancellationToken,
}

impl Streams<'_> {
    pub async fn print(&mut self, text: &str) -> Result<(), Refusal> {
        self.write(self.lines(text).as_bytes()).await
    }

    /// A stored text, which gains no last line end unless a terminal needs one.
    pub(super) async fn print_document(&mut self, text: &str) -> Result<(), Refusal> {
        if self.crlf { self.print(text).await } else { self.write(harmless(text).as_bytes()).await }
    }

    /// Bytes for a file or a program, as they are.
    pub async fn write(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        unless_gone(&self.gone, self.output.write_all(bytes)).await?.map_err(Refusal::failed)
    }

    pub async fn note(&mut self, text: &str) -> Result<(), Refusal> {
        let lines = self.lines(text);
        unless_gone(&self.gone, self.notes.write_all(lines.as_bytes())).await?.map_err(Refusal::failed)
    }

    fn lines(&self, text: &str) -> String {
        let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let lines = harmless(text).into_owned() + end;
        if self.crlf { lines.replace('\n', "\r\n") } else { lines }
    }
}

pub(super) async fn unless_gone<T>(
    gone: &CancellationToken,
    future: impl Future<Output = T>,
) -> Result<T, Refusal> {
    gone.run_until_cancelled(future).await.ok_or_else(|| Refusal::failed("the connection is closing"))
}
