//! Kills a busy server again and again, and checks that nothing is lost, repeated or left running.

#![allow(clippy::panic, clippy::unwrap_used, reason = "a panic is how the soak fails")]

mod books;
mod shift;

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use clap::Parser;
use countersign_tests::{Folder, Machine, Team, eventually};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use self::books::Totals;
use self::shift::Shift;

/// After this many kills, the sessions must finish their work, and new ones take over.
const KILLS_A_SHIFT: u32 = 25;

#[derive(Parser)]
struct Options {
    /// How often to `kill -9` the server
    #[arg(long, default_value_t = 1000)]
    kills: u32,
    /// Fixes what is drawn by lot. The machine's timing still varies
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (Options { kills, seed }, began) = (Options::parse(), Instant::now());
    let (mut dice, mut totals) = (StdRng::seed_from_u64(seed), Totals::default());
    let machine = Machine::default();
    let desk = machine.root.join("desk");
    desk.write("tally", "");
    let mut team = Team::on(machine, &format!("[sandbox]\nwrite = [{:?}]", desk.path)).await;
    while totals.kills < kills {
        let shift = Shift::begin(&team, &desk, totals.kills, dice.random()).await;
        let last = kills.min(totals.kills + KILLS_A_SHIFT);
        while totals.kills < last {
            let moment = Duration::from_millis(dice.random_range(0..700));
            _ = tokio::time::timeout(moment, shift.work(&team)).await;
            totals.commands_cut += u32::from(processes(&team.machine.root).any(|name| name == "sleep"));
            team.server.crash();
            totals.kills += 1;
            if totals.kills < last && dice.random_ratio(1, 10) {
                kill_as_it_starts(&team.machine, Duration::from_millis(dice.random_range(0..100))).await;
                totals.kills += 1;
            }
            eventually("no process is left", async || processes(&team.machine.root).next().is_none()).await;
            if totals.kills == last {
                shift.calm_down();
            }
            team.restart().await;
        }
        shift.finish(&team, &mut totals).await;
        team.alice.does("audit verify").await;
        team.model.forget();
        println!("{:.0?}: {totals}", began.elapsed());
    }
}

async fn kill_as_it_starts(machine: &Machine, after: Duration) {
    let mut program = machine.program("--listen 127.0.0.1:0 --no-console");
    let mut server = program.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    tokio::time::sleep(after).await;
    server.kill().unwrap();
    server.wait().unwrap();
}

/// The names of those that work in this folder or below it.
fn processes(folder: &Folder) -> impl Iterator<Item = String> {
    fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).filter_map(|process| {
        fs::read_link(process.join("cwd")).ok().filter(|cwd| cwd.starts_with(&folder.path))?;
        Some(fs::read_to_string(process.join("comm")).ok()?.trim_end().to_owned())
    })
}
