//! What a token costs the server at the start of a long reply, and at its end.

use std::time::Duration;

use countersign_tests::{Screen, Stream, Team};
use tokio::time::timeout;

use crate::figure::{Figure, Size};
use crate::process::processor_time;
use crate::stopwatch::{appears, mark, millis};
use crate::writer::Writer;

const SAMPLE: usize = 500;
/// Long enough for each token to get a frame of its own.
const TOKEN_GAP: Duration = Duration::from_millis(2);

pub async fn measure(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::start().await;
    let (prose, code) = (writer.prose(size.of(100_000)), writer.code(size.of(5000)));
    let mut figures = Vec::new();
    for (what, text) in [("Prose", prose), ("Code", format!("```rust\n{code}"))] {
        let stream = team.model.hold();
        team.alice.does(&format!("ask {what} --new 'Go on'")).await;
        let mut screen = team.alice.open(&format!("attach {what}")).await;
        let tokens: Vec<&str> = text.split_inclusive(' ').collect();
        let (start, rest) = tokens.split_at(SAMPLE);
        let (middle, end) = rest.split_at(rest.len() - SAMPLE);
        let start = cost(&team, &stream, &mut screen, start).await;
        middle.iter().copied().chain([mark(0).as_str()]).for_each(|token| stream.text(token));
        appears(&mut screen, &mark(0)).await;
        let end = cost(&team, &stream, &mut screen, end).await;
        stream.finish();
        figures.push(Figure::new(format!("{what}: processor time for one of the first tokens, ms"), start));
        figures.push(Figure::new("… one of the last, times that", end / start).under(1.25));
    }
    figures
}

async fn cost(team: &Team, stream: &Stream, screen: &mut Screen, tokens: &[&str]) -> f64 {
    let dictate = async {
        for token in tokens {
            stream.text(token);
            _ = timeout(TOKEN_GAP, screen.watch()).await;
        }
    };
    millis(processor_time(&team.server, dictate).await) / tokens.len() as f64
}
