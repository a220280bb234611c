//! Measures a release build as its users meet it, and prints each figure beside its goal.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "a panic is how a case fails")]

mod archive;
mod crowd;
mod figure;
mod history;
mod long_session;
mod process;
mod review;
mod rough_clients;
mod runs;
mod stopwatch;
mod streaming;
mod tools;
mod writer;

use std::process::Command;

use clap::Parser;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use self::figure::{Figure, Size};
use self::writer::Writer;

type Case = fn(Size, Writer) -> LocalBoxFuture<'static, Vec<Figure>>;

macro_rules! cases {
    ($($name:literal => $case:path,)+) => {
        [$(($name, (|size, writer| $case(size, writer).boxed_local()) as Case)),+]
    };
}

#[derive(Parser)]
struct Options {
    /// Runs only the cases with one of these in their name
    filter: Vec<String>,
    /// Fixes the generated texts, plans and files
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[tokio::main]
async fn main() {
    let Options { filter, seed } = Options::parse();
    let cases = cases! {
        "Crowd: 100 / 1,000 viewers on 10 / 100 sessions, a fifth streaming" => crowd::measure,
        "Long session: 10,000 / 100,000 events" => long_session::measure,
        "Archive: 1,000 / 10,000 sessions of 100 events" => archive::measure,
        "Streaming: 10 / 100 KB of prose, 500 / 5,000 lines of code" => streaming::measure,
        "Plan: 6,000 / 60,000 characters, eight diagrams of 4 / 40 nodes" => review::plan,
        "Diff: 1,000 / 10,000 lines" => review::diff,
        "Approval: 5 / 50 viewers" => review::approval,
        "Run: 10 / 100 files, steps of 0.1 / 1 s" => runs::steps,
        "Snapshot: 5,000 / 50,000 files, ten changed" => runs::snapshot,
        "Tool call to next request: turn 5 / 500" => tools::overhead,
        "Command: 5,000 / 50,000 files" => tools::command,
        "Grep: 5,000 / 50,000 files" => tools::grep,
        "Rough clients: while somebody types 50 / 500 keys" => rough_clients::measure,
    };
    prepare();
    println!("| | Small | Large | Goal | |\n|---|--:|--:|--:|---|");
    for (name, case) in cases {
        if filter.is_empty() || filter.iter().any(|word| name.to_lowercase().contains(&word.to_lowercase())) {
            let small = case(Size::Small, Writer::new(seed)).await;
            figure::print(name, &small, &case(Size::Large, Writer::new(seed)).await);
        }
    }
}

fn prepare() {
    if std::env::var_os("COUNTERSIGN").is_none() {
        if cfg!(debug_assertions) {
            panic!("run the benchmark with --release");
        }
        // Naming this example keeps the dependencies' features as they are, so none is built twice.
        let build =
            Command::new(env!("CARGO")).args("build --release --bins --example bench".split(' ')).status();
        assert!(build.unwrap().success(), "the program does not build");
    }
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
}
