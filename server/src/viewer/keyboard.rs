//! The way in from a terminal. However much it sends, it holds a thread only for a moment at a time.

use std::time::{Duration, Instant};

use bytes::Bytes;
use countersign_tui::terminal::{Decoder, Input, Size};
use tokio::sync::mpsc;
use tokio::task::yield_now;

/// After this long on one terminal's keys, whoever else waits for the thread has a turn.
const TURN: Duration = Duration::from_millis(1);

pub enum Inbound {
    Bytes(Bytes),
    Resize(Size),
}

pub enum Heard {
    /// [`Keyboard::take`] has them.
    Keys,
    Resize(Size),
    End,
}

pub struct Keyboard<'a> {
    inbound: &'a mut mpsc::Receiver<Inbound>,
    decoder: Decoder,
    inputs: std::vec::IntoIter<Input>,
    turn_began: Instant,
}

impl<'a> Keyboard<'a> {
    pub fn new(inbound: &'a mut mpsc::Receiver<Inbound>) -> Self {
        Self {
            inbound,
            decoder: Decoder::default(),
            inputs: Vec::new().into_iter(),
            turn_began: Instant::now(),
        }
    }

    /// Cancelling it loses nothing.
    pub async fn listen(&mut self) -> Heard {
        let inputs = tokio::select! {
            biased;
            next = self.inbound.recv() => match next {
                Some(Inbound::Bytes(bytes)) => self.decoder.feed(&bytes, Instant::now()),
                Some(Inbound::Resize(size)) => return Heard::Resize(size),
                None => return Heard::End,
            },
            () = super::until(self.decoder.deadline()) => self.decoder.flush(Instant::now()).into_iter().collect(),
        };
        (self.inputs, self.turn_began) = (inputs.into_iter(), Instant::now());
        Heard::Keys
    }

    /// The next of those that were heard. A terminal that is ahead of the server lets others go first.
    pub async fn take(&mut self) -> Option<Input> {
        let input = self.inputs.next();
        let gives_way =
            if input.is_some() { self.turn_began.elapsed() > TURN } else { !self.inbound.is_empty() };
        if gives_way {
            yield_now().await;
            self.turn_began = Instant::now();
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_terminal_gives_way_only_when_it_is_ahead() {
        let (sender, mut inbound) = mpsc::channel(2);
        for columns in [80, 90] {
            sender.send(Inbound::Resize(Size::new(columns, 24))).await.unwrap();
        }
        let mut keyboard = Keyboard::new(&mut inbound);
        keyboard.listen().await;
        assert_eq!(keyboard.take().now_or_never(), None);
        keyboard.listen().await;
        assert_eq!(keyboard.take().now_or_never(), Some(None));
    }
}
