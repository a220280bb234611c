//! How soon a run starts, how well its steps overlap, and what its snapshots cost.

use countersign_tests::Team;
use jiff::Timestamp;
use serde_json::Value;

use crate::figure::{Figure, Size};
use crate::stopwatch::{Times, millis, time};
use crate::writer::Writer;

const ROUNDS: usize = 9;

pub async fn steps(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::start().await;
    let files = writer.repository(&team.project, size.of(100));
    let mut start = async |_| {
        team.project.write(&files[0], writer.code(20));
        let approved = run(&team, &["date +%s%N > began".to_owned()]).await;
        let began = Timestamp::from_nanosecond(team.project.read("began").trim().parse().unwrap());
        between(approved, began.unwrap())
    };
    let (first, later) = (start(0).await, Times::of(ROUNDS, start).await);
    let whole = async |steps| {
        let commands = vec![format!("sleep {}", size.of(10) as f64 / 10.0); steps];
        Times::of(3, async |_| between(run(&team, &commands).await, Timestamp::now())).await.median()
    };
    let (one, eight) = (whole(1).await, whole(8).await);
    vec![
        Figure::new("Approval to the first command running, a folder's first run, ms", first).under(50.0),
        Figure::new("… later runs, ms", later.median()).under(50.0),
        Figure::new("Eight independent steps, times one", eight / one).under(1.5),
    ]
}

pub async fn snapshot(size: Size, mut writer: Writer) -> Vec<Figure> {
    let mut team = Team::start().await;
    let files = writer.repository(&team.project, size.of(50_000));
    let mut change_ten = async |team: &Team| {
        for _ in 0..10 {
            team.project.write(&files[writer.pick(0..files.len())], writer.code(50));
        }
        first_snapshot(team).await
    };
    let first = change_ten(&team).await;
    let later = Times::of(ROUNDS, async |_| change_ten(&team).await).await.median();
    team.restart().await;
    let restarted = change_ten(&team).await;
    let status = Times::of(ROUNDS, async |_| time(async { team.project.git("status") }).await).await;
    vec![
        Figure::new("Snapshot, ms", later),
        Figure::new("… times `git status`", later / status.median()).under(2.0),
        Figure::new("A folder's first snapshot, ms", first),
        Figure::new("Its first after a restart, ms", restarted),
    ]
}

/// From a run's approval to its first step in the log, which includes writing the approval.
async fn first_snapshot(team: &Team) -> f64 {
    run(team, &["true".to_owned()]).await;
    let log = team.bob.does("session log demo --json").await;
    let last = |kind: &str| {
        let mut entries = log.lines().rev().map(|line| serde_json::from_str::<Value>(line).unwrap());
        entries.find(|entry| entry["type"] == kind).unwrap()["at"].as_str().unwrap().parse().unwrap()
    };
    between(last("plan_approved"), last("step_began"))
}

/// Runs independent commands to their end, and says when the approval was sent.
async fn run(team: &Team, commands: &[String]) -> Timestamp {
    let step = |(number, command)| format!("{number}. **Step** *(after nothing)*\n   - Run: `{command}`\n");
    let plan = format!("# Run\n\n## Steps\n{}", (1..).zip(commands).map(step).collect::<String>());
    let revision = &team.bob.submit("demo", &plan).await["revision"];
    let approved = Timestamp::now();
    team.bob.does(&format!("plan approve demo --rev {revision}")).await;
    let outcome = team.bob.outcome("demo").await;
    assert!(outcome.starts_with("completed"), "the run is {outcome}");
    approved
}

fn between(start: Timestamp, end: Timestamp) -> f64 {
    millis(end.duration_since(start).unsigned_abs())
}
