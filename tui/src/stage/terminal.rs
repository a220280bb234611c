//! A test's terminal: what is typed on it, and what it shows.

use std::time::Instant;

use proptest::prelude::*;

use crate::terminal::{Decoder, Frame, Input, Size};

/// Bytes as a terminal sends them, all in one packet.
pub fn typed(bytes: &str) -> Vec<Input> {
    let mut decoder = Decoder::default();
    let mut inputs = decoder.feed(bytes.as_bytes(), Instant::now());
    inputs.extend(decoder.deadline().and_then(|deadline| decoder.flush(deadline)));
    inputs
}

pub fn text_of(frame: &Frame) -> String {
    frame.rows.iter().map(|row| row.text().trim_end()).collect::<Vec<_>>().join("\n")
}

/// Any key that a screen answers to, or text that is hard to lay out.
pub fn any_key() -> impl Strategy<Value = String> {
    let special = vec![
        "\r",
        "\r",
        "\r",
        "\t",
        "\x1b",
        "\x1b[Z",
        "\x1b[A",
        "\x1b[B",
        "\x1b[C",
        "\x1b[D",
        "\x1b[5~",
        "\x1b[6~",
        "\x7f",
        "\x13",
        "\x12",
        "\x1a",
        "\x1b[200~語\u{301}\n\t👩\u{200d}💻\x1b[201~",
    ];
    prop_oneof!["[axscCetmdrvyjkgGnN{}/? \\[\\]]", prop::sample::select(special).prop_map(str::to_owned)]
}

pub fn any_size() -> impl Strategy<Value = Size> {
    (1..100_u32, 1..30_u32).prop_map(|(width, height)| Size::new(width, height))
}
