//! The program itself: its help, its exit statuses, and how it starts.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};

use countersign_tests::{Machine, Person, Server, Team};
use serde_json::json;

const ANY_PORT: &str = "--listen 127.0.0.1:0";

/// The first word of the text that has this in it.
fn word_with<'a>(text: &'a str, part: &str) -> &'a str {
    text.split_whitespace().find(|word| word.contains(part)).unwrap()
}

#[tokio::test]
async fn help_and_usage_need_no_server() {
    let machine = Machine::default();
    machine.run("--help").await.prints("--listen").prints("demo").prints("plan");
    machine.run("--version").await.prints(env!("CARGO_PKG_VERSION"));
    machine.run("plan approve --help").await.prints("--rev");
    machine.run("completions bash").await.prints("approve");
    machine.run("--lisen x").await.fails(2, "--listen");
    machine.run("session new ../up").await.fails(1, "64");
    machine.run("whoami").await.fails(1, "no server answers");
    assert!(!machine.data.has(""));
}

#[tokio::test]
async fn the_first_start_enrols_your_keys_and_says_how_to_get_in() {
    let team = Team::without_model().await;
    let (greeting, port) = (team.server.log(), team.server.address.port());
    let connect = format!("ssh -p {port} 127.0.0.1");
    for words in ["enrolled alice", "id_ed25519.pub", &connect, "SHA256:", "ssh -J", "--listen", "[model]"] {
        assert!(greeting.contains(words), "no {words:?} in\n{greeting}");
    }
    assert_eq!(team.alice.json("whoami").await, json!({ "name": "alice", "role": "admin" }));
}

#[tokio::test]
async fn with_no_keys_the_first_start_prints_an_invitation() {
    let machine = Machine::default();
    let server = Server::start(machine.program(ANY_PORT)).await;
    let greeting = server.log();
    assert!(greeting.contains("ssh-keygen"), "{greeting}");

    let login = word_with(&greeting, "@127.0.0.1").trim_end_matches("@127.0.0.1");
    assert_eq!(Person::visiting(server.address, login).json("whoami").await["role"], "admin");
    assert!(Person::visiting(server.address, login).log_in().await.is_none());
}

#[tokio::test]
async fn a_later_start_keeps_the_host_key_and_the_admin() {
    let mut team = Team::without_model().await;
    let (host_key, eve) = (word_with(&team.server.log(), "SHA256:").to_owned(), team.stranger("eve"));
    team.machine.root.write("eve.pub", eve.public_key());
    assert!(team.server.terminate().await.success());
    team.restart_with("--admin eve=../eve.pub").await;

    assert!(team.server.log().contains(&host_key));
    assert!(eve.log_in().await.is_none());
}

#[tokio::test]
async fn the_data_is_private_and_has_one_server() {
    let team = Team::without_model().await;
    let data = &team.machine.data.path;
    for path in data.read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([data.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
    team.machine.run(ANY_PORT).await.fails(1, "another countersign server");
    team.machine.run("status").await.succeeds();
}

#[tokio::test]
async fn a_start_that_cannot_work_says_why_in_one_line() {
    let machine = Machine::default();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    machine.root.write("broken.toml", "[review]\naprovals = 2\n");
    machine
        .root
        .write("nested.toml", "[workspaces.all]\npath = 'shop'\n[workspaces.part]\npath = 'shop/.git'");
    symlink("home", machine.root.path.join("link")).unwrap();

    for (options, words) in [
        (format!("--listen {}", taken.local_addr().unwrap()), "choose another with --listen"),
        ("--listen 2222".to_owned(), "HOST:PORT"),
        (format!("{ANY_PORT} --config ../broken.toml"), "broken.toml: line 2: unknown field `aprovals`"),
        (format!("{ANY_PORT} --config ../missing.toml"), "there is no file"),
        (format!("{ANY_PORT} --config ../nested.toml"), "must be apart"),
        (format!("{ANY_PORT} --workspace ../missing"), "as a workspace"),
        (format!("{ANY_PORT} --workspace .."), "home folder"),
        (format!("{ANY_PORT} --workspace ../link"), "home folder"),
        (format!("{ANY_PORT} --data inside"), "data folder"),
        (format!("{ANY_PORT} --admin eve=README.md"), "no public key"),
    ] {
        let output = machine.run(&options).await;
        assert_eq!(output.fails(1, words).stderr.lines().count(), 1, "{output}");
    }
    assert_eq!(machine.project.git("status --porcelain"), "");
}

#[tokio::test]
async fn local_commands_act_as_an_admin_and_pass_on_their_status() {
    let team = Team::without_model().await;
    let machine = &team.machine;
    assert_eq!(machine.run("whoami --json").await.json()["role"], "admin");
    machine.run("session new demo --review-only").await.succeeds();
    machine.pipe("plan submit demo", "# It's local\n").await.prints("Revision 1");
    machine.run(&format!("--data {} plan show demo", machine.data.path.display())).await.prints("It's local");
    machine.run("session show other").await.fails(1, "there is no session");
    machine.run("plan skip demo --rev 1").await.succeeds();
    machine.run("plan approve demo --rev 1").await.fails(3, "skipped");

    machine.data.write("control.token", "a guess");
    machine.run("whoami").await.fails(4, "token");
}

#[tokio::test]
async fn the_demo_goes_from_a_failing_test_to_a_passing_one() {
    let machine = Machine::default();
    let mut server = Server::start(machine.program("demo")).await;
    let greeting = server.log();
    let project = machine.root.join(word_with(&greeting, "/shop"));
    let bob = Person::visiting(server.address, "bob")
        .with_private_key(&machine.root.read(word_with(&greeting, "/bob")));
    let test_passes = || {
        std::process::Command::new("sh")
            .arg("test.sh")
            .current_dir(&project.path)
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(!test_passes());

    bob.does("plan approve fix-total --rev 1").await;
    assert_eq!(bob.outcome("fix-total").await, "completed: complete complete");
    assert!(test_passes());

    assert!(server.terminate().await.success());
    assert!(!project.has("") && !machine.data.has(""));
}
