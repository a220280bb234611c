//! Cuts a terminal's bytes into keys and pastes, however the network has split them.

use std::time::{Duration, Instant};

use countersign_store::text::{MESSAGE_LIMIT, unix_lines};

use super::Key;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
const LONGEST_SEQUENCE: usize = 32;
/// More keys at once than anyone types ahead.
const LONGEST_BURST: usize = 1000;
const KEY_PAUSE: Duration = Duration::from_millis(30);
const SEQUENCE_PAUSE: Duration = Duration::from_secs(1);
const PASTE_PAUSE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Key(Key),
    /// With Unix line ends.
    Paste(String),
    /// A paste over [`MESSAGE_LIMIT`], dropped whole.
    PasteTooLong,
}

#[derive(Default)]
pub struct Decoder {
    state: State,
    /// The unfinished key or paste.
    pending: Vec<u8>,
    last_fed: Option<Instant>,
    /// Text before this time is more of a paste that came without brackets.
    burst_until: Option<Instant>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Keys,
    Paste,
    PasteTooLong,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8], now: Instant) -> Vec<Input> {
        let mut inputs = Vec::new();
        for &byte in bytes {
            match self.state {
                State::Keys => inputs.extend(self.key_byte(byte).map(Input::Key)),
                State::Paste | State::PasteTooLong => inputs.extend(self.paste_byte(byte)),
            }
        }
        self.last_fed = Some(now);
        let bursts = inputs.chunk_by(|a, b| as_text(a).is_some() && as_text(b).is_some());
        bursts
            .flat_map(|burst| self.as_paste(burst, now).map_or_else(|| burst.to_vec(), |paste| vec![paste]))
            .collect()
    }

    /// When to call [`Self::flush`], if nothing more has come by then.
    pub fn deadline(&self) -> Option<Instant> {
        let pause = match (self.state, self.pending.as_slice()) {
            (State::Keys, [ESC]) => KEY_PAUSE,
            (State::Keys, [ESC, ..]) => SEQUENCE_PAUSE,
            (State::Keys, _) => return None,
            (State::Paste | State::PasteTooLong, _) => PASTE_PAUSE,
        };
        Some(self.last_fed? + pause)
    }

    /// Once the deadline has passed, gives up waiting: a lone Esc is the key, and a paste is over.
    pub fn flush(&mut self, now: Instant) -> Option<Input> {
        self.deadline().filter(|&deadline| deadline <= now)?;
        match self.state {
            State::Keys => (std::mem::take(&mut self.pending) == [ESC]).then_some(Input::Key(Key::Esc)),
            State::Paste | State::PasteTooLong => Some(self.end_paste()),
        }
    }

    /// termina gets only whole keys: left to itself it buffers without bound and swallows text after Alt+].
    fn key_byte(&mut self, byte: u8) -> Option<Key> {
        if self.pending == [ESC] && byte == ESC {
            return Some(Key::Esc);
        }
        if !continues(&self.pending, byte) {
            self.pending.clear();
        }
        self.pending.push(byte);
        let key = match self.pending.as_slice() {
            [ESC] | [ESC, b'[' | b'O'] => return None,
            [ESC, b'[', .., 0x20..=0x3f] => {
                self.pending.truncate(LONGEST_SEQUENCE);
                return None;
            }
            PASTE_START => {
                self.state = State::Paste;
                None
            }
            [ESC, b'[', .., b'A'..=b'D' | b'F' | b'H' | b'Z' | b'u' | b'~'] => Key::parse(&self.pending),
            [ESC, b'[', ..] => None,
            [ESC, rest @ ..] | rest if is_partial_letter(rest) => return None,
            &[letter @ b' '..=b'~'] => Some(Key::Char(letter.into())),
            &[ESC, letter @ b' '..=b'~'] => Some(Key::Alt(letter.into())),
            [ESC, b'O', b'M'] => Some(Key::Enter),
            whole => Key::parse(whole),
        };
        self.pending.clear();
        key
    }

    fn paste_byte(&mut self, byte: u8) -> Option<Input> {
        self.pending.push(byte);
        if self.pending.ends_with(PASTE_END) {
            self.pending.truncate(self.pending.len() - PASTE_END.len());
            return Some(self.end_paste());
        }
        if self.pending.len() >= MESSAGE_LIMIT + PASTE_END.len() {
            self.state = State::PasteTooLong;
            self.pending.drain(..MESSAGE_LIMIT);
        }
        None
    }

    fn end_paste(&mut self) -> Input {
        let bytes = std::mem::take(&mut self.pending);
        match std::mem::take(&mut self.state) {
            State::PasteTooLong => Input::PasteTooLong,
            State::Keys | State::Paste => paste(&String::from_utf8_lossy(&bytes)),
        }
    }

    /// Keys that came together are a paste if text follows an Enter. One that only ends them is a real Enter.
    fn as_paste(&mut self, burst: &[Input], now: Instant) -> Option<Input> {
        let text: String = burst.iter().map(as_text).collect::<Option<_>>()?;
        let pasted = text.trim_matches(['\r', '\n']).contains('\r')
            || burst.len() > LONGEST_BURST
            || self.burst_until.is_some_and(|until| now < until);
        pasted.then(|| {
            self.burst_until = Some(now + KEY_PAUSE);
            paste(&text)
        })
    }
}

fn paste(text: &str) -> Input {
    if text.len() > MESSAGE_LIMIT { Input::PasteTooLong } else { Input::Paste(unix_lines(text)) }
}

fn as_text(input: &Input) -> Option<char> {
    match input {
        Input::Key(key) => key.as_text(),
        Input::Paste(_) | Input::PasteTooLong => None,
    }
}

/// Whether `byte` can belong to the unfinished key. If not, that key is lost, but the next one is not.
fn continues(pending: &[u8], byte: u8) -> bool {
    match pending {
        [] | [ESC] => true,
        [ESC, b'[' | b'O', ..] => matches!(byte, b' '..=b'~'),
        _ => matches!(byte, 0x80..0xc0),
    }
}

fn is_partial_letter(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none())
}
