//! How a review reaches past the server: the webhook, plans as files, and the recipes for other agents.

use std::process::Stdio;

use countersign_tests::{Team, eventually};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};

use crate::plans::TALLY;

/// A chat service's incoming webhook.
struct Chat(TcpListener);

impl Chat {
    async fn start() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    fn config(&self) -> String {
        format!("[webhook]\nurl = \"http://{}/hook\"\n", self.0.local_addr().unwrap())
    }

    async fn answers(&self, status: u16) -> Value {
        let mut post = BufReader::new(self.0.accept().await.unwrap().0);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(post.read_line(&mut head).await.unwrap(), 0);
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        post.read_exact(&mut body).await.unwrap();
        let answer = format!("HTTP/1.1 {status} X\r\nretry-after: 0\r\nconnection: close\r\n\r\n");
        post.write_all(answer.as_bytes()).await.unwrap();
        serde_json::from_slice(&body).unwrap()
    }
}

#[tokio::test]
async fn the_webhook_gets_the_ssh_line_and_the_title_as_text_even_after_a_failure() {
    let chat = Chat::start().await;
    let team =
        Team::with_config(&format!("public_address = \"dev.example.com:2022\"\n{}", chat.config())).await;
    team.alice.submit("demo", "# Tell `<!channel>` & all\n").await;

    let (first, second) = (chat.answers(503).await, chat.answers(200).await);

    assert_eq!(first, second);
    let text = "demo: Revision 1 waits for review: Tell &lt;!channel&gt; &amp; all\nssh -p 2022 dev.example.com -t review demo";
    assert_eq!((&second["text"], &second["mrkdwn"]), (&json!(text), &json!(false)));
    team.alice.run("plan request demo rita").await.succeeds();
    assert!(chat.answers(200).await["text"].as_str().unwrap().contains("(asked: rita)"));
}

#[tokio::test]
async fn the_webhook_hears_nothing_of_a_limited_workspace() {
    let (chat, machine) = (Chat::start().await, countersign_tests::Machine::default());
    let vault = machine.root.join("vault").with_repository();
    let (vault, shop) = (vault.path.display(), machine.project.path.display());
    let sites = format!(
        "[workspaces.vault]\npath = \"{vault}\"\npeople = [\"alice\"]\n[workspaces.shop]\npath = \"{shop}\"\n"
    );
    let team = Team::on(machine, &(chat.config() + &sites)).await;
    team.alice.run("session new secret --workspace vault").await.succeeds();
    team.alice.pipe("plan submit secret", TALLY).await.succeeds();
    team.alice.submit("open", TALLY).await;

    assert!(chat.answers(200).await["text"].as_str().unwrap().starts_with("open: "));
}

#[tokio::test]
async fn a_revision_is_kept_as_files_which_come_back_if_lost() {
    let mut team = Team::start().await;
    let plan = format!("{TALLY}\n## Flow\n```mermaid\nflowchart LR\n  A --> B\n```\n");
    team.alice.submit("demo", &plan).await;
    let folder = team.machine.data.join("plans/1/1");
    assert_eq!(folder.read("plan.md"), plan);

    std::fs::remove_file(folder.path.join("diagrams/flow.mmd")).unwrap();
    team.restart().await;

    eventually("the diagram is back", async || folder.has("diagrams/flow.mmd")).await;
    assert_eq!(serde_json::from_str::<Value>(&folder.read("plan.json")).unwrap()["title"], "Keep a tally");
}

/// The local program stands in for `ssh`: both take the same commands.
async fn recipe(team: &Team, script: &str, arguments: &[&str], input: &str) -> Child {
    let program = team.machine.program("");
    let mut recipe = Command::new(format!("{}/../docs/recipes/{script}", env!("CARGO_MANIFEST_DIR")));
    recipe
        .args(arguments)
        .current_dir(&team.project.path)
        .env_clear()
        .env("COUNTERSIGN_SSH", program.get_program());
    recipe.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut child = recipe
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
    eventually("the plan waits", async || team.rita.json("inbox").await != json!([])).await;
    child
}

#[tokio::test]
async fn the_ci_recipe_passes_only_on_approval_and_runs_nothing() {
    let team = Team::start().await;
    team.project.write("plan.md", TALLY);
    for (decision, status) in [("skip deploy --rev 1", 5), ("approve deploy --rev 2", 0)] {
        let mut job = recipe(&team, "ci-gate.sh", &["deploy", "plan.md"], "").await;
        team.rita.run(&format!("plan {decision}")).await.succeeds();
        assert_eq!(job.wait().await.unwrap().code(), Some(status));
    }
    assert_eq!(team.vic.settled("deploy").await["runs"], json!([]));
}

#[tokio::test]
async fn the_hook_recipe_blocks_with_the_reviewers_context_until_they_approve() {
    if Command::new("jq").arg("--version").output().await.is_err() {
        return eprintln!("skipped: there is no jq");
    }
    let team = Team::start().await;
    let input =
        json!({ "session_id": "ab12-cd34-ef", "tool_name": "ExitPlanMode", "tool_input": { "plan": TALLY } });
    for (decision, status) in
        [("context claude-ab12cd34 --rev 1 two lines", 2), ("approve claude-ab12cd34 --rev 2", 0)]
    {
        let hook = recipe(&team, "claude-code-hook.sh", &[], &input.to_string()).await;
        team.rita.run(&format!("plan {decision}")).await.succeeds();
        let ended = hook.wait_with_output().await.unwrap();
        assert_eq!(ended.status.code(), Some(status));
        assert_eq!(String::from_utf8(ended.stderr).unwrap().contains("rita: two lines"), status == 2);
    }
}
