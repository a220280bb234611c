//! The server's share of a turn: from a tool call's arrival to the next request.

use std::process::Command;

use countersign_tests::{Reply, Team};
use serde_json::json;

use crate::figure::{Figure, Size};
use crate::stopwatch::{Times, millis, time};
use crate::writer::{Writer, word};

const CALLS: usize = 9;

pub async fn overhead(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::with_config("[permissions]\nmode = 'full'").await;
    team.project.write("notes.rs", writer.code(10));
    team.bob.does("session new demo --mode build").await;
    team.bob.does("ask demo Hello --wait").await;
    let first = team.model.requests()[0].body.to_string().len();
    let read = || Reply::call("read_file", json!({ "path": "notes.rs" }));
    if size == Size::Large {
        for _ in 0..500 / CALLS {
            calls(&team, read).await;
        }
    }
    let write = || Reply::write("draft.rs", &writer.code(10));
    vec![
        Figure::new("`read_file`, ms", calls(&team, read).await).under(5.0),
        Figure::new("`write_file`, ms", calls(&team, write).await).under(5.0),
        Figure::new("`true` in the sandbox, ms", calls(&team, || Reply::bash("true")).await).under(25.0),
        Figure::new("A session's first request, KB", first as f64 / 1000.0).under(10.0),
    ]
}

/// A command that may write waits for a look at every file.
pub async fn command(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::with_config("[permissions]\nmode = 'full'").await;
    writer.repository(&team.project, size.of(50_000));
    let mut figures = Vec::new();
    for mode in ["build", "plan"] {
        team.bob.does(&format!("session new demo --mode {mode}")).await;
        let ours = calls(&team, || Reply::bash("true")).await;
        figures
            .push(Figure::new(format!("`true` in {mode} mode, call to next request, ms"), ours).under(25.0));
        team.bob.does(&format!("session rename demo {mode}")).await;
    }
    figures
}

pub async fn grep(size: Size, mut writer: Writer) -> Vec<Figure> {
    let team = Team::start().await;
    writer.repository(&team.project, size.of(50_000));
    team.bob.does("session new demo").await;
    let mut figures = Vec::new();
    for (what, pattern) in [("A rare word", word(40_000)), ("A pattern", format!(r"fn \w+\({}:", word(300)))]
    {
        let ours = calls(&team, || Reply::call("grep", json!({ "pattern": pattern }))).await;
        figures.push(Figure::new(format!("{what}, call to next request, ms"), ours));
        let ripgrep =
            || Command::new("rg").args(["-n", &pattern, "."]).current_dir(&team.project.path).output();
        if ripgrep().is_ok() {
            let theirs = Times::of(CALLS, async |_| time(async { ripgrep() }).await).await;
            figures.push(Figure::new("… times ripgrep", ours / theirs.median()).under(1.5));
        }
    }
    figures
}

/// The median over one turn of such calls.
async fn calls(team: &Team, call: impl FnMut() -> Reply) -> f64 {
    team.model.forget();
    team.model.will(std::iter::repeat_with(call).take(CALLS));
    team.bob.does("ask demo 'Go on' --wait").await;
    let requests = team.model.requests();
    let log = team.bob.does("session log demo --json").await;
    let went_wrong =
        log.lines().find(|line| line.contains("call_ended") && !line.contains(r#""ending":"done""#));
    assert_eq!((requests.len(), went_wrong), (CALLS + 1, None));
    Times::of(CALLS, async |call| millis(requests[call + 1].read.start - requests[call].read.end))
        .await
        .median()
}
