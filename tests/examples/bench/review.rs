//! Reading the largest plan and a long diff, what others feel of that, and an approval's way to them.

use std::convert::Infallible;

use countersign_tests::{Reply, Screen, Team};
use futures_util::future::{join_all, select_all};

use crate::figure::{Figure, Size};
use crate::stopwatch::{FRAME, Times, appears, disk_sync, pause, time, typing};
use crate::writer::Writer;

const ROUNDS: usize = 9;
/// More than a small server has threads.
const READERS: usize = 4;
const LAST_LINE: &str = "Here the plan ends";

pub async fn plan(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::with_config("[plan]\nmax_diagrams = 8").await;
    let plan = writer.plan(size.of(60_000) - 50, 8, size.of(40)) + &format!("\n{LAST_LINE}\n");
    let submit = time(team.bob.submit("demo", &plan)).await;
    let manifest = team.bob.json("plan show demo").await;
    assert_eq!(manifest["diagrams"].as_array().unwrap().len(), 8, "dropped: {}", manifest["dropped"]);
    let read = async |pages: &mut Times| {
        let mut screen = team.rita.open("attach demo").await;
        let open = press(&mut screen, "<ctrl-o>", "Full plan").await;
        while !screen.text().contains(LAST_LINE) {
            pause().await;
            pages.push(turn_page(&mut screen).await);
        }
        open
    };
    let mut pages = Times::default();
    let first = read(&mut pages).await;
    let open = Times::of(ROUNDS, async |_| {
        press(&mut team.rita.open("attach demo").await, "<ctrl-o>", "Full plan").await
    });
    let open = open.await;
    let skim = async || {
        let mut screen = team.rita.open("review demo").await;
        press(&mut screen, &"<page-down>".repeat(5), "Full plan").await;
        while !screen.text().contains(LAST_LINE) {
            turn_page(&mut screen).await;
        }
    };
    vec![
        Figure::new("`plan submit`, ms", submit),
        Figure::new("Open, first since the start, ms", first).under(50.0),
        Figure::new("Open, ms", open.median()).under(50.0),
        Figure::new("Page down, median, ms", pages.median()).under(FRAME),
        Figure::new("Page down, slowest, ms", pages.percentile(100)).under(FRAME),
        felt(&team, skim).await,
    ]
}

pub async fn diff(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::start().await;
    let old = writer.code(size.of(5000));
    team.project.write("long.rs", &old);
    let new: String = old.lines().map(|line| format!("{line} // {}\n", writer.word())).collect();
    team.model.will([Reply::write("long.rs", &new)]);
    team.bob.does("session new demo --mode build").await;
    team.bob.does("ask demo 'Comment on it' --wait").await;
    let open = async || {
        let mut screen = team.rita.open("attach demo").await;
        press(&mut screen, "/changes", "/changes").await;
        let opened = time(async {
            screen.press("<enter>").await;
            appears(&mut screen, "mark reviewed").await;
        });
        (opened.await, screen)
    };
    let opened = Times::of(ROUNDS, async |_| open().await.0).await;
    let mut screen = open().await.1;
    let pages = Times::of(30, async |_| turn_page(&mut screen).await).await;
    let printed = Times::of(ROUNDS, async |_| time(team.rita.does("changes demo --diff")).await).await;
    vec![
        Figure::new("Open, ms", opened.median()),
        Figure::new("Page down, slowest, ms", pages.percentile(100)).under(FRAME),
        Figure::new("`changes --diff`, ms", printed.median()),
        felt(&team, async || _ = open().await).await,
    ]
}

pub async fn approval(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::start().await;
    team.bob.does("session new demo --review-only").await;
    let mut screens = join_all((0..size.of(50)).map(|_| team.vic.open("attach demo"))).await;
    let approvals = Times::of(21, async |_| {
        let revision = &team.bob.submit("demo", &writer.plan(3000, 0, 0)).await["revision"];
        let (waits, approved) =
            (format!("Revision {revision} waits"), format!("approved revision {revision}"));
        join_all(screens.iter_mut().map(|screen| screen.shows(&waits))).await;
        pause().await;
        let (approve, seen) = (format!("plan approve demo --rev {revision}"), screens.iter_mut());
        let seen = join_all(seen.map(|screen| appears(screen, &approved)));
        tokio::join!(time(seen), team.rita.does(&approve)).0
    });
    let (approval, sync) = (approvals.await.median(), disk_sync(&team.machine.data).await);
    vec![
        Figure::new("One disk sync, ms", sync),
        Figure::new("`plan approve` to the last screen, less one sync, ms", approval - sync).under(5.0),
    ]
}

async fn press(screen: &mut Screen, keys: &str, shows: &str) -> f64 {
    time(async {
        screen.press(keys).await;
        appears(screen, shows).await;
    })
    .await
}

async fn turn_page(screen: &mut Screen) -> f64 {
    let before = screen.text();
    time(async {
        screen.press("<page-down>").await;
        screen.reaches("the next page", |screen| screen.text() != before).await;
    })
    .await
}

/// How somebody's typing fares while others do this over and over.
async fn felt(team: &Team, read: impl AsyncFn()) -> Figure {
    let mut typist = team.alice.open("attach demo").await;
    let reader = async || -> Infallible {
        loop {
            read().await;
        }
    };
    let echoes = tokio::select! {
        echoes = typing(&mut typist, 100) => echoes,
        (never, ..) = select_all((0..READERS).map(|_| Box::pin(reader()))) => match never {},
    };
    Figure::new("Key echo while four others do that without a pause, p95, ms", echoes.percentile(95))
        .under(FRAME)
}
