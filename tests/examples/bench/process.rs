//! What the server's process costs, as Linux counts it.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use countersign_tests::Server;

/// Its proportional set size, in MiB.
pub fn memory(server: &Server) -> f64 {
    let rollup = fs::read_to_string(format!("/proc/{}/smaps_rollup", server.pid())).unwrap();
    let line = rollup.lines().find_map(|line| line.strip_prefix("Pss:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

/// The processor time that it uses while `action` goes on.
pub async fn processor_time(server: &Server, action: impl Future) -> Duration {
    let before = threads(server);
    action.await;
    let used = threads(server).into_iter().map(|(thread, now)| now - before.get(&thread).unwrap_or(&0));
    Duration::from_nanos(used.sum())
}

/// The nanoseconds that each has run for. The whole process's count is only in hundredths of a second.
fn threads(server: &Server) -> HashMap<PathBuf, u64> {
    let threads = fs::read_dir(format!("/proc/{}/task", server.pid())).unwrap().flatten();
    let run_time = |thread: fs::DirEntry| {
        let counts = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        Some((thread.path(), counts.split(' ').next()?.parse().ok()?))
    };
    threads.filter_map(run_time).collect()
}
