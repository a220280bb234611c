//! What an admin runs a server with: the doctor, the log and the console.

use countersign_tests::{Team, eventually};
use serde_json::{Value, json};

use crate::plans::TALLY;

#[tokio::test]
async fn the_doctor_names_each_problem_with_its_fix() {
    let mut team = Team::without_model().await;
    team.machine.run("doctor").await.prints("the server is listening");
    team.alice.run("doctor").await.fails(4, "server's machine");
    let taken = format!("--data ../other doctor --listen {}", team.server.address);
    assert!(team.machine.run(&taken).await.exits(1).contains("stop what uses it"));

    team.server.crash();
    team.machine.configure("[review]\naprovals = 2\n");
    let report = team.machine.run("doctor --json --listen 127.0.0.1:0").await;
    let report: Value = serde_json::from_str(report.exits(1)).unwrap();
    assert_eq!((&report[0]["check"], &report[0]["status"]), (&json!("config"), &json!("problem")));
    assert!(report[0]["detail"].as_str().unwrap().contains("line 2"));
}

#[tokio::test]
async fn with_log_json_each_line_of_the_log_is_an_object() {
    let mut team = Team::start().await;
    team.restart_with("--log-json").await;
    team.reconfigure("[review]\napprovals = 2").await;

    let printed = team.server.log();
    let log = printed.lines().skip_while(|line| !line.starts_with("listening on")).skip(1);
    let log: Vec<Value> = log.map(|line| serde_json::from_str(line).unwrap()).collect();
    let applied = log.iter().find(|line| line["message"] == "applied the new settings").unwrap();
    assert!(applied["level"] == "INFO" && applied["timestamp"].is_string(), "{applied}");
}

#[tokio::test]
async fn an_admin_runs_the_team_from_the_console_until_they_are_no_admin() {
    let team = Team::start().await;
    let mut console = team.alice.open("console").await;
    console.shows("No sessions yet").await;
    team.bob.submit("demo", TALLY).await;
    console.shows("Revision 1 waits for review").await;
    console.press("p").await;
    console.shows("Add a line.").await;
    console.press("q").await;
    console.shows("enter join").await;
    console.press("<enter>").await;
    team.bob.sees("demo", |session| session["present"] == json!(["alice"])).await;
    console.send("\x04").await;
    team.bob.sees("demo", |session| session["present"] == json!([])).await;
    console.shows("[Sessions 1]").await;
    console.press("3jr").await;
    console.shows("user role bob").await;
    console.press("admin<enter>").await;
    console.shows("bob is now").await;

    team.bob.does("user role alice member").await;
    assert_eq!(console.closes().await, Some(4));
    assert!(!console.terminal().alternate_screen());
    assert_eq!(team.rita.open("console").await.closes().await, Some(4));
}

#[tokio::test]
async fn an_admin_reaches_the_console_from_a_session() {
    let team = Team::start().await;
    team.bob.does("session new demo").await;
    let mut screen = team.alice.open("attach demo").await;
    screen.shows("? for keys").await;
    screen.paste("/console").await;
    screen.press("<enter>").await;
    screen.shows("[Sessions 1]").await;
    screen.press("q").await;
    assert_eq!(screen.closes().await, Some(0));
}

#[tokio::test]
async fn an_mcp_server_that_does_not_start_is_named_and_its_folder_goes_with_its_table() {
    let team = Team::with_config("[mcp.tracker]\ncommand = 'false'").await;
    let named = async || team.vic.does("status").await.contains("MCP server tracker does not start");
    eventually("status names it", named).await;
    assert!(!team.vic.does("status").await.contains("does not speak MCP"));
    team.alice.run("status").await.prints("does not speak MCP");
    team.machine.run("doctor").await.prints("does not speak MCP");

    let folders_kept = async || {
        team.alice.does("prune").await;
        team.machine.data.path.join("mcp").read_dir().unwrap().count()
    };
    assert_eq!(folders_kept().await, 1);
    team.reconfigure("").await;
    assert_eq!((folders_kept().await, named().await), (0, false));
}
