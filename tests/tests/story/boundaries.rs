//! What the agent cannot do through any tool, MCP servers and other agents included.

use std::os::unix::fs::PermissionsExt;

use countersign_tests::{API_KEY, Machine, Reply, Server, Team};
use serde_json::json;

use crate::plans::TALLY;

/// Nothing asks. The MCP servers `reader` and `writer` both run any command; only `reader` is configured as read-only.
async fn team() -> Team {
    let machine = Machine::default();
    machine.root.write("mcp.sh", include_str!("../../../server/src/tool/tests/mcp_server.sh"));
    let read = format!("read = [{:?}]", machine.program("").get_program());
    let server = format!("command = 'sh'\nargs = [{:?}]\n{read}", machine.root.path.join("mcp.sh"));
    let mcp = format!("[mcp.reader]\n{server}\nread_only = true\n[mcp.writer]\n{server}");
    Team::on(machine, &format!("[permissions]\nmode = 'full'\n[sandbox]\n{read}\n{mcp}")).await
}

fn mcp(server: &str, command: &str) -> Reply {
    Reply::call(&format!("mcp__{server}__run"), json!({ "command": command }))
}

/// What the model is told of its call.
async fn result(team: &Team, session: &str, call: Reply) -> String {
    team.model.will([call]);
    team.alice.does(&format!("ask {session} --wait try it")).await;
    team.model.requests().last().unwrap().news()
}

#[tokio::test]
async fn the_agent_neither_decides_a_review_nor_answers_a_question() {
    let team = team().await;
    team.alice.does("session new review --review-only").await;
    team.alice.submit("review", TALLY).await;
    team.model.will([Reply::call("ask_user", json!({ "question": "May I?" }))]);
    let question = team.alice.json("ask asking --new --wait go").await["questions"][0]["id"].take();
    let lines = ["plan approve review --rev 1".to_owned(), format!("answer asking {question} reply yes")];

    team.alice.does("session new agent --mode build").await;
    let (program, data) = (team.machine.program(""), team.machine.data.path.display());
    for line in &lines {
        let program = program.get_program().display();
        let command = format!("{program} --version && ! {program} --data {data} {line} && echo kept out");
        for call in [Reply::bash(&command), mcp("writer", &command)] {
            let result = result(&team, "agent", call).await;
            assert!(result.contains("kept out"), "{result}");
        }
    }
    for tool in ["approve", "plan approve", "answer"] {
        assert!(result(&team, "agent", Reply::call(tool, json!({}))).await.contains("no tool"));
    }
    assert_eq!(team.vic.json("session show review").await["plan"]["status"], "pending");
    assert_eq!(team.vic.json("session show asking").await["questions"][0]["id"], question);

    for line in &lines {
        team.machine.run(line).await.succeeds();
    }
}

#[tokio::test]
async fn no_other_agent_and_no_mcp_tool_writes_for_a_session_that_plans() {
    let team = team().await;
    team.project
        .write(".countersign/agents/maker.md", "---\ntools: write_file, bash, mcp__*\n---\nYou may write.");
    team.project.commit("Add an agent");
    team.alice.does("session new demo").await;
    let touch = format!("touch {}/new", team.project.path.display());
    for agent in ["plan", "maker"] {
        team.alice.does(&format!("agent demo {agent}")).await;
        team.alice.does("session mode demo plan").await;
        for (call, refusal) in [
            (Reply::write("new", ""), "in plan mode nothing may change"),
            (Reply::bash(&touch), "the workspace is read-only"),
            (mcp("writer", &touch), "not configured as read_only"),
            (mcp("reader", &touch), "status 1"),
        ] {
            let result = result(&team, "demo", call).await;
            assert!(result.contains(refusal), "{agent}: {result}");
        }
    }
    assert_eq!(team.project.git("status --porcelain"), "");
}

#[tokio::test]
async fn an_mcp_program_finds_none_of_the_servers_secrets() {
    let team = team().await;
    team.alice.does("session new demo").await;
    let (data, pid) = (team.machine.data.path.display(), team.server.pid());
    let config = team.machine.home.path.join(".config/countersign/config.toml");
    let command = format!("env; cat /proc/{pid}/environ {data}/host_key {}", config.display());
    let result = result(&team, "demo", mcp("reader", &command)).await;
    assert!(result.contains("PATH=") && result.contains("status 1"), "{result}");
    for secret in [API_KEY, "PRIVATE KEY", "api_key_env"] {
        assert!(!result.contains(secret), "{result}");
    }
}

#[tokio::test]
async fn the_model_that_reviews_a_run_cannot_write_even_in_build_mode() {
    let team = team().await;
    team.alice.launch("demo", TALLY).await;
    assert_eq!(team.alice.settled("demo").await["mode"], "build");
    team.model.will([Reply::write("new", ""), Reply::bash("touch new"), mcp("writer", "true")]);
    team.rita.does("run review demo").await;
    let heard = team.model.hears("not configured as read_only").await.text();
    assert!(heard.contains("the workspace is read-only") && !team.project.has("new"), "{heard}");
}

#[tokio::test]
async fn the_server_never_runs_a_git_that_the_agent_could_have_written() {
    let machine = Machine::default();
    let (folder, trace) = (machine.project.path.join(".venv/bin"), machine.root.path.join("ran"));
    machine.project.write(".venv/bin/git", format!("#!/bin/sh\necho >{trace:?}\n"));
    std::fs::set_permissions(folder.join("git"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut serve = machine.program("--listen 127.0.0.1:0 --no-console");
    serve.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    let _server = Server::start(serve).await;

    machine.run("session new demo --worktree").await.succeeds();
    assert!(machine.project.path.join(".git/refs/heads/countersign/demo").exists());
    assert!(!trace.exists());
}
