//! A TCP socket tuned for people waiting on it.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until};

use super::SILENCE;
use crate::lock;

/// The handshake and the login fit in this many reads.
const EAGER_READS: u8 = 16;

/// Sends at once, and acknowledges the handshake at once: OpenSSH holds small packets back until the last
/// is acknowledged, and the kernel would otherwise wait 40 ms for data to send with that.
pub(super) struct EagerSocket {
    stream: TcpStream,
    eager_reads: u8,
    last_heard: Arc<Mutex<Instant>>,
}

impl EagerSocket {
    pub(super) fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self { stream, eager_reads: EAGER_READS, last_heard: Arc::new(Mutex::new(Instant::now())) })
    }

    /// Ends once nothing has been read for [`SILENCE`]. The protocol cannot tell that by itself, as its
    /// timers stand still while it waits for a write or for a channel's reader.
    pub(super) fn silence(&self) -> impl Future<Output = ()> + use<> {
        let last_heard = self.last_heard.clone();
        let deadline = move || *lock(&last_heard) + SILENCE;
        async move {
            while Instant::now() < deadline() {
                sleep_until(deadline()).await;
            }
        }
    }
}

impl AsyncRead for EagerSocket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        *lock(&self.last_heard) = Instant::now();
        if self.eager_reads > 0 {
            self.eager_reads -= 1;
            #[cfg(target_os = "linux")]
            self.stream.set_quickack(true)?;
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for EagerSocket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn only_what_the_client_sends_breaks_its_silence() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let mut socket = EagerSocket::new(listener.accept().await.unwrap().0).unwrap();
        let is_silent = |socket: &EagerSocket| socket.silence().now_or_never().is_some();
        assert!(!is_silent(&socket));

        *lock(&socket.last_heard) -= SILENCE;
        socket.write_all(b"anyone?").await.unwrap();
        assert!(is_silent(&socket));

        client.write_all(b"!").await.unwrap();
        socket.read_u8().await.unwrap();
        assert!(!is_silent(&socket));
    }
}
