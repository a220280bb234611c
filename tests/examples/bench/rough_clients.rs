//! What frozen and flooding clients cost the server, and somebody who types in the same session.

use std::time::Duration;

use countersign_tests::{Flood, Screen, Team, start};
use tokio::time::{interval, sleep};

use crate::figure::{Figure, Size};
use crate::process::memory;
use crate::stopwatch::typing;
use crate::writer::Writer;

const FROZEN: usize = 50;
const TOKEN_GAP: Duration = Duration::from_millis(2);
const MOST_ROUNDS: u32 = 200_000;

/// Each rough client has a server to itself. Memory that is bounded is about the same at both sizes.
pub async fn measure(size: Size, mut writer: Writer) -> Vec<Figure> {
    let mut figures = Vec::new();
    let (team, typist) = session(&mut writer).await;
    figures.extend(cost("Nobody else", &team, typist, size, std::future::pending::<()>()).await);

    let (team, typist) = session(&mut writer).await;
    figures.extend(cost("50 frozen viewers", &team, typist, size, frozen_viewers(&team, &mut writer)).await);

    let (team, typist) = session(&mut writer).await;
    figures
        .extend(cost("50 frozen `log --follow`", &team, typist, size, frozen_logs(&team, &mut writer)).await);

    for flood in Flood::ALL {
        let (team, typist) = session(&mut writer).await;
        let flooding = flood.send(&team.bob, "demo", MOST_ROUNDS);
        figures.extend(cost(&format!("{flood:?}"), &team, typist, size, flooding).await);
    }
    figures
}

async fn session(writer: &mut Writer) -> (Team, Screen) {
    let team = Team::start().await;
    team.alice.does("session new demo").await;
    for _ in 0..20 {
        team.rita.pipe("say demo -", writer.prose(2000)).await.succeeds();
    }
    let typist = team.alice.open("attach demo").await;
    (team, typist)
}

async fn cost(what: &str, team: &Team, mut typist: Screen, size: Size, rough: impl Future) -> [Figure; 2] {
    let (before, mut most) = (memory(&team.server), 0.0_f64);
    let sample = async {
        loop {
            most = most.max(memory(&team.server) - before);
            sleep(Duration::from_millis(250)).await;
        }
    };
    let echoes = tokio::select! {
        echoes = typing(&mut typist, size.of(500)) => echoes,
        _ = rough => panic!("{what} ended early"),
        () = sample => unreachable!(),
    };
    [
        Figure::new(format!("{what}: most memory added, MiB"), most).under(100.0),
        Figure::new("… key echo, p95, ms", echoes.percentile(95)).under(20.0),
    ]
}

async fn frozen_viewers(team: &Team, writer: &mut Writer) {
    let mut frozen = Vec::new();
    for _ in 0..FROZEN {
        frozen.push(team.vic.open_on_a_bad_line("attach demo").await);
    }
    let (stream, mut pace) = (team.model.hold(), interval(TOKEN_GAP));
    team.bob.does("ask demo 'Go on'").await;
    for token in writer.prose(1_000_000).split_inclusive(' ') {
        pace.tick().await;
        stream.text(token);
    }
}

/// They follow a session of their own, whose log grows by about 1 MB a second.
async fn frozen_logs(team: &Team, writer: &mut Writer) {
    team.bob.does("session new long").await;
    let mut frozen = Vec::new();
    for _ in 0..FROZEN {
        let link = team.vic.log_in_on_a_bad_line().await;
        frozen.push((start(&link, "session log long --follow", None).await, link));
    }
    let (text, mut pace) = (writer.prose(100_000), interval(Duration::from_millis(100)));
    for _ in 0..1000 {
        pace.tick().await;
        team.bob.pipe("say long -", text.as_str()).await.succeeds();
    }
}
