//! Clients that send as fast as the server will take it, and read none of its answers.

use crate::{Person, start};

const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Flood {
    /// 32 KiB of editing keys, in a long draft.
    Keys,
    /// A paste of nearly 1 MiB, and clearing it.
    Pastes,
    /// A window of another size, up to the largest.
    Resizes,
    /// A command that writes to the log, on a channel that is closed at once.
    Commands,
    /// One more screen of the largest size, on the same connection.
    Channels,
    /// 1 MiB of standard input for a command that reads none.
    Input,
}

impl Flood {
    pub const ALL: [Self; 6] =
        [Self::Keys, Self::Pastes, Self::Resizes, Self::Commands, Self::Channels, Self::Input];

    /// Sends that many rounds to a session, and then stays connected until it is dropped.
    pub async fn send(self, person: &Person, session: &str, rounds: u32) -> std::convert::Infallible {
        let link = person.log_in().await.expect("the server refused the key");
        let attach = format!("attach {session}");
        let first = match self {
            Self::Input => start(&link, &format!("session log {session} --follow"), None).await,
            _ => start(&link, &attach, Some((100, 30))).await,
        };
        let (first, mut others) = (first.expect("the server refused a channel"), Vec::new());
        let send = async |text: String| first.data(text.as_bytes()).await.expect("the server hung up");
        for round in 0..rounds {
            match self {
                Self::Keys if round == 0 => send(paste(100_000)).await,
                Self::Keys => send("\x1b[Dx\x7f\x1b[C".repeat(4096)).await,
                Self::Pastes => send(paste(MIB - 10) + "\x03").await,
                Self::Resizes => first.window_change(1000 - round % 900, 500, 0, 0).await.unwrap(),
                Self::Commands => {
                    if let Some(channel) = start(&link, &format!("say {session} Hello"), None).await {
                        channel.close().await.unwrap();
                    }
                }
                Self::Channels => others.extend(start(&link, &attach, Some((1000, 500))).await),
                Self::Input => send("y".repeat(MIB)).await,
            }
        }
        std::future::pending().await
    }
}

fn paste(bytes: usize) -> String {
    format!("\x1b[200~{}\x1b[201~", "some words of a line\n".repeat(bytes / 21))
}
