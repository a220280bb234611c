//! The way out to a terminal. One frame is in flight at a time, so a stalled reader costs no memory.

use std::io;
use std::time::Duration;

use countersign_tui::terminal::{Colour, Frame, Painter, Size, signal};
use tokio::io::{AsyncWrite, AsyncWriteExt};

/// How long a terminal that is being left gets to take its last bytes.
const PATIENCE: Duration = Duration::from_millis(500);
/// Bells and copies that would queue beyond this are dropped.
const MOST_SIGNAL_BYTES: usize = 64 * 1024;

pub struct Wire<'a> {
    output: &'a mut (dyn AsyncWrite + Send + Unpin),
    painter: Painter,
    in_flight: Vec<u8>,
    written: usize,
    /// These go ahead of the next frame.
    signals: Vec<u8>,
}

impl<'a> Wire<'a> {
    pub fn new(output: &'a mut (dyn AsyncWrite + Send + Unpin), size: Size, no_colour: bool) -> Self {
        let painter = Painter::new(size, if no_colour { Colour::Off } else { Colour::On });
        Self { output, painter, in_flight: Vec::new(), written: 0, signals: signal::ENTER.to_vec() }
    }

    pub fn is_free(&self) -> bool {
        self.in_flight.is_empty()
    }

    pub fn resize(&mut self, size: Size) {
        self.painter.resize(size);
    }

    pub fn signal(&mut self, bytes: &[u8]) {
        if self.signals.len() < MOST_SIGNAL_BYTES {
            self.signals.extend(bytes);
        }
    }

    /// Only when it is free.
    pub fn send(&mut self, frame: Frame) {
        self.in_flight.append(&mut self.signals);
        self.painter.paint(frame, &mut self.in_flight);
    }

    /// Ends when the frame in flight has gone, and never if there is none. Cancelling it loses nothing.
    pub async fn sent(&mut self) -> io::Result<()> {
        if self.is_free() {
            return std::future::pending().await;
        }
        while let Some(rest) = self.in_flight.get(self.written..).filter(|rest| !rest.is_empty()) {
            match self.output.write(rest).await? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                bytes => self.written += bytes,
            }
        }
        self.output.flush().await?;
        self.in_flight.clear();
        self.written = 0;
        Ok(())
    }

    /// Gives the terminal back as it was, after whatever frame it is in the middle of.
    pub async fn restore(mut self) {
        self.in_flight.extend(signal::LEAVE);
        _ = tokio::time::timeout(PATIENCE, self.sent()).await;
    }
}
