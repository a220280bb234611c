//! Everyday actions in a very long session, beside the same in an empty one.

use countersign_tests::{Screen, Team};

use crate::figure::{Figure, Size};
use crate::history::{self, LAST_WORDS, Story};
use crate::process::memory;
use crate::stopwatch::{Times, appears, echo, mark, pause, time};
use crate::writer::Writer;

const ROUNDS: usize = 31;
const PAGES: usize = 300;

pub async fn measure(size: Size, mut writer: Writer) -> Vec<Figure> {
    let machine = Default::default();
    let story = |(name, events): (&str, _)| Story { name: name.to_owned(), events, awaits_review: false };
    history::write(&machine, &mut writer, [("empty", 0), ("long", size.of(100_000))].map(story)).await;
    let mut team = Team::on(machine, "").await;
    let empty = actions(&mut team, "empty").await;
    let empty_memory = memory(&team.server);
    let long = actions(&mut team, "long").await;
    let mut figures = Vec::new();
    for ((what, long), (_, empty)) in long.into_iter().zip(empty) {
        figures.push(Figure::new(format!("{what}, ms"), long));
        figures.push(Figure::new("… times an empty session's", long / empty).under(2.0));
    }
    figures.push(Figure::new("Memory beyond an empty session's, MiB", memory(&team.server) - empty_memory));
    figures
}

async fn actions(team: &mut Team, session: &str) -> [(&'static str, f64); 6] {
    let first = Times::of(9, async |_| {
        team.restart().await;
        time(attach(team, session)).await
    });
    let first = first.await;
    let again = Times::of(ROUNDS, async |_| {
        pause().await;
        time(attach(team, session)).await
    });
    let again = again.await;
    let mut screen = attach(team, session).await;
    let resize = Times::of(ROUNDS, async |round| {
        screen.resize(90 + round as u16, 30).await;
        echo(&mut screen, "<backspace>", round).await
    });
    let resize = resize.await;
    let scroll =
        Times::of(PAGES, async |page| echo(&mut screen, "<page-up><backspace>", ROUNDS + page).await);
    let scroll = scroll.await;
    screen.press("<esc><backspace>").await;
    let prompt = Times::of(ROUNDS, async |round| {
        team.alice.settled(session).await;
        send(&mut screen, round).await
    });
    let prompt = prompt.await;
    let say = format!("say {session} Hello");
    let say = Times::of(ROUNDS, async |_| time(team.bob.does(&say)).await).await;
    [
        ("First attach after a start", first),
        ("Attach", again),
        ("Resize", resize),
        ("Page up", scroll),
        ("Enter to the prompt in the transcript", prompt),
        ("`say`", say),
    ]
    .map(|(what, times)| (what, times.median()))
}

async fn attach(team: &Team, session: &str) -> Screen {
    let mut screen = team.alice.open(&format!("attach {session}")).await;
    appears(&mut screen, LAST_WORDS).await;
    screen
}

async fn send(screen: &mut Screen, number: usize) -> f64 {
    echo(screen, "", number).await;
    pause().await;
    let mark = mark(number);
    let is_sent = |row: &str| row.contains("alice") && row.contains(&mark);
    let taken = time(async {
        screen.press("<enter>").await;
        screen.reaches("the prompt", |screen| screen.text().lines().any(is_sent)).await;
    });
    let taken = taken.await;
    pause().await;
    taken
}
