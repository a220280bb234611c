//! Commands and background jobs, in the real sandbox.

use super::*;

fn unasking() -> Bench {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Full;
    bench
}

fn command(line: &str) -> Value {
    json!({ "command": line })
}

fn background(line: &str) -> Value {
    json!({ "command": line, "background": true })
}

async fn first_job_prints(bench: &Bench, word: &str) {
    while !bench.does("job", json!({ "id": 1 })).await.contains(word) {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
}

#[tokio::test]
async fn a_command_shows_its_output_live_and_tells_how_it_ended() {
    let (bench, mut live) = (unasking(), String::new());
    bench
        .toolbox
        .call(&call("bash", command("echo hello")), &bench.terms, |output| live.push_str(output))
        .await;
    assert_eq!(live, "hello\n");
    assert!(bench.does("bash", command("true")).await.contains("printed nothing"));
    bench.fails("bash", command("exit 3"), "exit status 3").await;
    bench.fails("bash", json!({ "command": "sleep 600", "timeout_seconds": 1 }), "timed out").await;
}

#[tokio::test]
async fn the_agents_own_formatter_excuses_no_one_elses_change() {
    let bench = unasking();
    for name in ["formatted", "by_hand"] {
        bench.put(name, "a");
        bench.does("read_file", at(name)).await;
    }
    bench.put("by_hand", "a b");
    bench.does("bash", command("echo | tee -a formatted by_hand")).await;
    bench.does("edit_file", edit("formatted", "a", "c")).await;
    bench.fails("edit_file", edit("by_hand", "a", "c"), "changed since").await;
}

#[tokio::test]
async fn a_background_job_is_read_awaited_and_stopped() {
    let bench = unasking();
    bench.does("bash", background("echo ready; sleep 600")).await;
    first_job_prints(&bench, "ready").await;
    assert_eq!(bench.does("job", json!({ "id": 1 })).await, "Job 1 is running.\nNo new output.");

    bench.does("bash", background("echo broken; exit 2")).await;
    bench.fails("job", json!({ "id": 2, "wait_seconds": 60 }), "broken\n[exit status 2]").await;
    assert!(bench.does("job", json!({ "id": 1, "stop": true })).await.starts_with("Stopped job 1."));
    bench.fails("job", json!({ "id": 1 }), "Jobs now: none").await;
}

#[tokio::test]
async fn ending_the_jobs_ends_their_processes() {
    let bench = unasking();
    bench.does("bash", background("flock lock sh -c 'echo locked; sleep 600'")).await;
    first_job_prints(&bench, "locked").await;
    bench.toolbox.end_jobs();
    bench.does("bash", command("flock --wait 60 lock true")).await;
}

#[tokio::test]
async fn a_stopped_command_can_be_waited_out() {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Full;
    let holding = call("bash", json!({ "command": "exec 9> lock; flock 9; echo held; sleep 600" }));
    let held = tokio::sync::Notify::new();
    tokio::select! {
        outcome = bench.toolbox.call(&holding, &bench.terms, |_| held.notify_one()) => panic!("{outcome:?}"),
        () = held.notified() => {}
    }
    bench.toolbox.sandbox.outlast_stopped().await;
    fs::File::open(bench.path("lock")).unwrap().try_lock().unwrap();
}
