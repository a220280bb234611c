//! Many terminals of mixed sizes on many sessions, each on a connection of its own.

use std::time::Duration;

use countersign_tests::{Stream, Team};
use tokio::task::JoinSet;
use tokio::time::{interval, sleep};

use crate::figure::{Figure, Size};
use crate::history::{self, Story};
use crate::process::{memory, processor_time};
use crate::stopwatch::{Times, millis, time, typing};
use crate::writer::Writer;

const TOKEN_GAP: Duration = Duration::from_millis(10);
const IDLE: Duration = Duration::from_secs(3);

pub async fn measure(size: Size, mut writer: Writer) -> Vec<Figure> {
    let (machine, sessions) = (Default::default(), size.of(100));
    let story = |number| Story { name: format!("s{number}"), events: 100, awaits_review: false };
    history::write(&machine, &mut writer, (0..sessions).map(story)).await;
    let (team, mut crowd) = (Team::on(machine, "").await, JoinSet::new());
    for viewer in 1..size.of(1000) {
        let person = [&team.bob, &team.rita, &team.vic][writer.pick(0..3)];
        let (columns, rows) = (writer.pick(40..240) as u16, writer.pick(20..70) as u16);
        let mut screen = person.open_at(&format!("attach s{}", viewer % sessions), columns, rows).await;
        crowd.spawn(async move { screen.watch().await });
    }
    let mut typist = team.alice.open("attach s0").await;
    let idle = processor_time(&team.server, sleep(IDLE)).await;

    for session in 0..sessions / 5 {
        crowd.spawn(dictate(team.model.hold(), writer.prose(20_000)));
        team.bob.does(&format!("ask s{session} 'Go on'")).await;
    }
    let (mut echoes, mut elapsed) = (Times::default(), 0.0);
    let typed = async { elapsed = time(async { echoes = typing(&mut typist, 200).await }).await };
    let busy = processor_time(&team.server, typed).await;
    let figures = vec![
        Figure::new("Memory, MiB", memory(&team.server)).under(400.0),
        Figure::new("Key echo in a streaming session, p95, ms", echoes.percentile(95)).under(20.0),
        Figure::new("Processor while streaming, % of a core", 100.0 * millis(busy) / elapsed),
        Figure::new("Processor while idle, % of a core", 100.0 * idle.div_duration_f64(IDLE)).under(1.0),
    ];
    crowd.shutdown().await;
    figures
}

async fn dictate(stream: Stream, text: String) {
    let mut pace = interval(TOKEN_GAP);
    for token in text.split_inclusive(' ') {
        pace.tick().await;
        stream.text(token);
    }
    stream.finish();
}
