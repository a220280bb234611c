//! Sessions, their transcripts, and the command line that reaches them.

use countersign_tests::Team;
use serde_json::{Value, json};

use crate::plans::{TALLY, commands};

#[tokio::test]
async fn a_session_is_made_renamed_archived_and_deleted() {
    let team = Team::without_model().await;
    let made = team.bob.json("session new Draft").await;
    assert_eq!([&made["name"], &made["mode"], &made["state"]], ["Draft", "plan", "idle"]);
    assert_eq!([&made["plan"], &made["runs"], &made["questions"]], [&json!(null), &json!([]), &json!([])]);
    team.bob.run("session new DRAFT").await.fails(1, "already exists");
    team.bob.does("session new other").await;
    team.bob.run("session rename draft other").await.exits(1);

    team.bob.does("session rename draft demo").await;
    team.bob.run("session show draft").await.fails(1, "there is no session draft; see `session list`");
    team.bob.submit("demo", TALLY).await;
    team.rita.does("plan skip demo --rev 1").await;
    team.bob.does("session archive demo").await;
    assert!(!team.vic.does("session list").await.contains("demo"));
    team.vic.run("session list --all").await.prints("demo");

    team.alice.run("session delete demo").await.fails(2, "--yes");
    team.alice.does("session delete demo --yes").await;
    team.alice.run("audit log").await.prints("skipped revision 1");
    team.alice.does("audit verify").await;
    assert_eq!(team.bob.json("session new demo").await["plan"], json!(null));
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_session_that_goes_with_its_plan_waiting_leaves_nothing_running() {
    let team = Team::without_model().await;
    team.bob.submit("demo", "# Edit\n\n## Steps\n1. Edit\n   - Files: `a.txt`\n").await;
    team.alice.does("session delete demo --yes").await;
    team.server.rests().await;
}

#[tokio::test]
async fn the_log_says_who_did_what_and_can_be_followed() {
    let team = Team::without_model().await;
    team.alice.submit("demo", TALLY).await;
    let mut following = team.vic.begin("session log demo --follow", "").await;
    following.prints("alice submitted revision 1").await;
    team.rita.does("plan approve demo --rev 1").await;
    following.prints("rita approved revision 1").await;
    team.rita.settled("demo").await;

    let log = team.vic.does("session log demo --json").await;
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (seq, event) in (1..).zip(&events) {
        let is_whole = event["at"].is_string() && event["type"].is_string() && event.get("by").is_some();
        assert!(is_whole && event["seq"] == seq, "{event}");
    }
    assert_eq!(events[0]["by"], "alice");
}

#[tokio::test]
async fn text_is_taken_as_typed_or_from_standard_input() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    team.rita.run("say demo see '#12' in $HOME/* `now`; ok --json").await.json();
    team.rita.pipe("say demo -", "it's piped\r\n").await.succeeds();
    team.rita.run("say demo not sent --help").await.prints("Usage");

    let log = team.vic.run("session log demo").await;
    log.prints("rita said: see #12 in $HOME/* `now`; ok\n").prints("rita said: it's piped\n");
    assert!(!log.stdout.contains("not sent"));
}

#[tokio::test]
async fn wrong_usage_exits_2_with_nothing_on_standard_output() {
    let team = Team::without_model().await;
    for (line, words) in [
        ("", "give a command"),
        ("sesion list", "session"),
        ("plan approve demo", "--rev"),
        ("say demo it's", "unclosed quote"),
        ("attach demo", "ssh -t"),
        ("session wait demo --timeout soon", "--timeout"),
    ] {
        assert_eq!(team.alice.run(line).await.fails(2, words).stdout, "");
    }
}

#[tokio::test]
async fn input_at_a_limit_is_taken_and_past_it_is_refused_by_name() {
    let team = Team::without_model().await;
    team.alice.does(&format!("session new {}", "n".repeat(64))).await;
    team.alice.run(&format!("session new {}", "n".repeat(65))).await.fails(1, "64");
    team.alice.run("user invite ../eve --role viewer").await.fails(1, "64");

    let plan = |characters: usize| format!("# Long\n\n{}\n", "é".repeat(characters - 9));
    team.alice.submit("demo", &plan(60_000)).await;
    team.alice.pipe("plan submit demo", plan(60_001)).await.fails(1, "60,000");
    team.alice.pipe("plan submit demo", " \n").await.fails(1, "empty");

    team.alice.pipe("say demo -", "m".repeat(1 << 20)).await.succeeds();
    for line in ["say demo -", "ask demo -", "plan comment demo --rev 1 -"] {
        team.alice.pipe(line, "m".repeat((1 << 20) + 1)).await.fails(1, "1 MiB");
    }
    assert_eq!(team.alice.settled("demo").await["plan"]["revision"], 1);
}

#[tokio::test]
async fn a_diagram_past_a_limit_is_dropped_by_name_and_the_plan_is_kept() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    let crowded: String = (0..40).map(|node| format!("  n{node} --> n{}\n", node + 1)).collect();
    for (diagram, limit) in [(crowded, "40"), (format!("  a[{}] --> b\n", "word ".repeat(2000)), "8 KB")] {
        let plan = format!("{TALLY}\n```mermaid\nflowchart LR\n{diagram}```\n");
        team.alice.pipe("plan submit demo", plan).await.fails(0, limit);
    }
}

#[tokio::test]
async fn an_empty_first_prompt_makes_no_session() {
    let team = Team::start().await;
    team.alice.pipe("ask demo --new -", "\n").await.fails(1, "empty");
    team.alice.does("ask demo --new hello").await;
}

#[tokio::test]
async fn a_refusal_on_a_screen_names_the_slash_command() {
    let team = Team::start().await;
    team.alice.does("session new demo").await;
    team.alice.run("goal demo pause").await.fails(1, "`goal demo TEXT`");

    let mut alice = team.alice.open("attach demo").await;
    alice.shows("PLAN").await;
    alice.press("/goal pause<enter>").await;
    alice.shows("`/goal TEXT`").await;
}

#[tokio::test]
async fn of_a_deletion_and_an_approval_that_race_only_one_succeeds() {
    let team = Team::without_model().await;
    for name in ["one", "two", "three", "four"] {
        // Removing a worktree takes long enough for the approval to arrive meanwhile.
        team.bob.does(&format!("session new {name} --worktree")).await;
        team.bob.submit(name, &commands(&["sleep 120"])).await;
        let deleting = team.alice.begin(&format!("session delete {name} --yes"), "").await;
        let approval = team.rita.run(&format!("plan approve {name} --rev 1")).await;
        let deletion = deleting.ends().await;
        if deletion.stdout.contains("Deleted") {
            approval.fails(1, "session");
        } else {
            deletion.fails(3, "work under way");
            approval.succeeds();
        }
    }
}
