//! A server that has been in use for years. One session in fifty waits for a review.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use countersign_tests::{Machine, Team};

use crate::figure::{Figure, Size};
use crate::history::{self, Story};
use crate::process::memory;
use crate::stopwatch::{FRAME, Times, appears, echo, millis, time};
use crate::writer::{Writer, word};

const ROUNDS: usize = 9;
const GOAL: f64 = 100.0;

pub async fn measure(size: Size, mut writer: Writer) -> Vec<Figure> {
    let machine = Machine::default();
    let story = |number| Story { name: format!("s{number}"), events: 100, awaits_review: number % 50 == 0 };
    history::write(&machine, &mut writer, (0..size.of(10_000)).map(story)).await;
    let mut team = Team::on(machine, "").await;
    team.server.terminate().await;
    let start = Times::of(ROUNDS, async |_| start_up(&team.machine)).await;
    team.restart().await;

    let open = async || appears(&mut team.rita.open("").await, "Waiting for you").await;
    let lobby = Times::of(ROUNDS, async |_| time(open()).await).await;
    let mut screen = team.rita.open("").await;
    let filter = Times::of(ROUNDS, async |key| echo(&mut screen, "", key).await).await;
    let mut figures = vec![
        Figure::new("Start-up, ms", start.median()).under(GOAL),
        Figure::new("Log in to the lobby, ms", lobby.median()).under(GOAL),
        Figure::new("A key in the lobby's filter, ms", filter.median()).under(FRAME),
    ];
    for (what, line) in [
        ("`inbox`", "inbox".to_owned()),
        ("`session list`", "session list".to_owned()),
        ("`search` for the commonest word", format!("search {}", word(1))),
        ("`search` for two rare words", format!("search '{} {}'", word(3000), word(4000))),
    ] {
        let times = Times::of(ROUNDS, async |_| time(team.rita.does(&line)).await).await;
        figures.push(Figure::new(format!("{what}, ms"), times.median()).under(GOAL));
    }
    figures.push(Figure::new("Memory, MiB", memory(&team.server)));
    figures
}

fn start_up(machine: &Machine) -> f64 {
    let (mut program, start) = (machine.program("--listen 127.0.0.1:0 --no-console"), Instant::now());
    let mut server = program.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let listens = lines.any(|line| line.unwrap().starts_with("listening on"));
    let elapsed = start.elapsed();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(listens, "the server ended as it started");
    millis(elapsed)
}
