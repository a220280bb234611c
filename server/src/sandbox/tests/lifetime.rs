//! However a command ends, nothing that it started goes on.

use std::fs::File;
use std::process::{Command, Stdio};

use super::*;

/// Leaves a process in a session of its own that holds the lock and the output.
const DAEMON: &str = "exec 9> lock; flock 9; (setsid sh -c 'sleep 600 & touch began; sleep 600' &); \
    until [ -e began ]; do sleep 0.01; done";

fn is_gone(project: &Path) -> bool {
    File::open(project.join("lock")).unwrap().try_lock().is_ok()
}

#[tokio::test]
async fn the_shells_exit_ends_everything() {
    for machine in Machine::each().chain([Machine::with(Err("none"), false)]) {
        assert_eq!(machine.allows(Write, &format!("{DAEMON}; echo done")).await, "done\n");
        assert!(is_gone(&machine.place.folder));
    }
}

#[tokio::test]
async fn dropping_the_future_ends_everything() {
    for machine in Machine::each() {
        let command = format!("{DAEMON}; sleep 600");
        tokio::select! {
            finished = machine.run(Write, &command) => panic!("{finished:?}"),
            () = until(|| machine.at("project/began").exists()) => {}
        }
        until(|| is_gone(&machine.place.folder)).await;
    }
}

#[tokio::test]
async fn a_time_out_ends_endless_output() {
    for machine in Machine::each() {
        let job = Job { timeout: Duration::from_millis(100), ..job(Read, "trap '' TERM; yes") };
        let finished = machine.sandbox.run(&machine.place, job, |_| {}).await.unwrap();
        assert_eq!(finished.exit, Exit::TimedOut);
        assert!(finished.report().len() < countersign_store::chat::TOOL_OUTPUT_LIMIT);
    }
}

/// The test runs itself again as the server, to have a process to kill.
#[tokio::test]
async fn killing_the_server_ends_everything() {
    if let (Some(folder), bubblewrap) = (std::env::var_os("CRASH_IN"), std::env::var("CRASH_BUBBLEWRAP")) {
        let mut machine = Machine::with(Layers::probe().landlock, bubblewrap.as_deref() == Ok("true"));
        machine.place.folder = folder.into();
        machine.run(Write, &format!("{DAEMON}; sleep 600")).await;
        return;
    }
    for bubblewrap in ["false", "true"] {
        let (project, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let mut server = Command::new("/proc/self/exe");
        server
            .arg("killing_the_server_ends_everything")
            .stdout(Stdio::null())
            .env("TMPDIR", temporary.path());
        let mut server =
            server.env("CRASH_IN", project.path()).env("CRASH_BUBBLEWRAP", bubblewrap).spawn().unwrap();
        until(|| project.path().join("began").exists()).await;
        assert!(!is_gone(project.path()));
        server.kill().unwrap();
        server.wait().unwrap();
        until(|| is_gone(project.path())).await;
    }
}
