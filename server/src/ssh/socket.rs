//! A TCP socket tuned for people waiting on it.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// The handshake and the login fit in this many reads.
const EAGER_READS: u8 = 16;

/// Sends at once, and acknowledges the handshake at once: OpenSSH holds small packets back until the last
/// is acknowledged, and the kernel would otherwise wait 40 ms for data to send with that.
pub(super) struct EagerSocket {
    stream: TcpStream,
    eager_reads: u8,
}

impl EagerSocket {
    pub(super) fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        // Keepalives queue behind a blocked write, so only the kernel can tell that such a client has vanished.
        #[cfg(target_os = "linux")]
        socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(super::SILENCE))?;
        Ok(Self { stream, eager_reads: EAGER_READS })
    }
}

impl AsyncRead for EagerSocket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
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
