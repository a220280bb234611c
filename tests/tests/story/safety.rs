//! What must never get out: the API key, control characters, and the server's own network.

use std::path::Path;

use countersign_tests::{API_KEY, Reply, Team};
use russh::ChannelMsg;

use crate::plans::{TALLY, commands};

/// Sets the clipboard and the title, clears the screen in 7 and 8 bits, rings, and rewrites the line.
pub const HOSTILE: &str = "before\x1b]52;c;aGk=\x07\x1b]0;title\x07\x1b[2J\u{9b}2J\x08\u{202e}after";

fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let holds =
        |path: &Path| std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
    let search = |path: std::path::PathBuf| match path.symlink_metadata() {
        Ok(entry) if entry.is_symlink() => Vec::new(),
        Ok(entry) if entry.is_dir() => files_with(&path, text),
        _ => holds(&path).then(|| path.display().to_string()).into_iter().collect(),
    };
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).flat_map(search).collect()
}

#[tokio::test]
async fn the_api_key_goes_to_the_provider_and_nowhere_else() {
    let team = Team::with_config("[permissions]\nmode = 'full'\n[sandbox]\nenv = ['MODEL_KEY']").await;
    team.alice.launch("demo", &commands(&["env > env.txt"])).await;
    team.alice.settled("demo").await;
    team.model.will([Reply::bash("env"), Reply::error(400, &format!("I dislike {API_KEY}"))]);
    let refusal = team.alice.run("ask demo --wait show the environment").await;
    refusal.fails(1, "I dislike");

    let request = team.model.hears("PATH=").await;
    assert!(request.head.contains(&format!("Bearer {API_KEY}")));
    let log = team.alice.does("session log demo --json").await;
    for text in [request.body.to_string(), refusal.stderr, log, team.server.log()] {
        assert!(!text.contains(API_KEY), "{text}");
    }
    assert!(team.project.read("env.txt").contains("PATH="));
    assert_eq!(files_with(&team.machine.root.path, API_KEY), [""; 0]);
}

#[tokio::test]
async fn commands_cannot_read_the_servers_own_files() {
    let team = Team::with_config("[permissions]\nmode = 'full'").await;
    team.alice.does("session new demo --mode build").await;
    let files =
        [".config/countersign/config.toml", ".local/share/countersign/host_key", ".ssh/id_ed25519.pub"];
    for file in files {
        assert!(team.machine.home.has(file));
        team.alice
            .run(&format!("shell demo cat {}", team.machine.home.path.join(file).display()))
            .await
            .exits(1);
    }
}

#[tokio::test]
async fn control_characters_never_reach_a_terminal_through_a_command() {
    let team = Team::start().await;
    team.project.write("hostile.txt", HOSTILE);
    team.model.will([Reply::text(HOSTILE), Reply::write(HOSTILE, HOSTILE)]);
    team.alice.does("session new demo --mode build").await;
    let mut outputs = vec![team.alice.run("ask demo --wait speak").await];
    team.alice.does("ask demo --wait write").await;
    team.alice.submit("demo", &TALLY.replace("tally", HOSTILE)).await;
    for line in ["say demo -", "plan comment demo --rev 1 -", "plan context demo --rev 1 -"] {
        team.rita.pipe(line, HOSTILE).await.succeeds();
    }

    let sessions = ["session list", "session show demo", "session log demo", "inbox", "audit log"];
    let plans = [
        "plan show demo",
        "plan list",
        "plan diff demo",
        "plan comments demo",
        "plan export demo",
        "session export demo",
    ];
    let files = ["file show demo hostile.txt", "changes demo --diff", &format!("'{HOSTILE}'")];
    for line in sessions.iter().chain(&plans).chain(&files) {
        outputs.extend([team.alice.run(line).await, team.alice.run(&format!("{line} --json")).await]);
    }
    for output in outputs {
        let printed = format!("{}{}", output.stdout, output.stderr);
        let commands_a_terminal = |it: char| it == '\u{202e}' || it.is_control() && !"\n\t".contains(it);
        assert!(
            printed.contains("before") && !printed.contains(commands_a_terminal),
            "{:?}",
            output.to_string()
        );
    }
}

#[tokio::test]
async fn nothing_is_forwarded_and_there_are_no_subsystems() {
    let team = Team::without_model().await;
    let link = team.alice.log_in().await.unwrap();
    let (own_port, own_socket) = (team.server.address.port(), team.machine.data.path.join("control.sock"));

    assert!(link.channel_open_direct_tcpip("127.0.0.1", own_port.into(), "127.0.0.1", 1).await.is_err());
    assert!(link.channel_open_direct_streamlocal(own_socket.to_string_lossy()).await.is_err());
    assert!(link.tcpip_forward("127.0.0.1", 0).await.is_err());

    let mut channel = link.channel_open_session().await.unwrap();
    channel.request_subsystem(true, "sftp").await.unwrap();
    assert!(matches!(channel.wait().await, Some(ChannelMsg::Failure)));
    channel.agent_forward(true).await.unwrap();
    assert!(matches!(channel.wait().await, Some(ChannelMsg::Failure)));
}
