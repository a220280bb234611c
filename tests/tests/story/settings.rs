//! Editing the configuration while the server runs.

use std::os::unix::fs::symlink;

use countersign_tests::{API_KEY, Team, eventually};
use serde_json::json;

use crate::plans::TALLY;

const CONFIG: &str = ".config/countersign/config.toml";

#[tokio::test]
async fn a_new_rule_applies_to_a_pending_review_and_a_broken_file_lifts_nothing() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    team.reconfigure("[review]\napprovals = 2").await;

    for (text, complaint) in [
        ("[review]\napprovals = 1\n[permis", "line 3"),
        ("[review]\naprovals = 1\n", "line 2: unknown field `aprovals`"),
        ("", "empty"),
    ] {
        team.machine.configure(text);
        team.server.logs(complaint).await;
        assert_eq!(team.bob.json("plan approve demo --rev 1").await["outcome"], "recorded");
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn half_a_file_lifts_nothing_even_if_it_parses() {
    use std::io::Write;

    let team = Team::with_config("[review]\napprovals = 2").await;
    team.alice.submit("demo", TALLY).await;
    let mut file =
        std::fs::File::create(team.machine.home.path.join(".config/countersign/config.toml")).unwrap();

    file.write_all(b"[review]\n").unwrap();
    team.server.logs("half written").await;
    assert_eq!(team.bob.json("plan approve demo --rev 1").await["outcome"], "recorded");

    file.write_all(b"approvals = 3\n").unwrap();
    drop(file);
    team.server.logs("applied the new settings").await;
    assert_eq!(team.rita.json("plan approve demo --rev 1").await["outcome"], "recorded");
}

#[tokio::test]
async fn a_model_is_added_without_a_restart() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    team.alice.run("ask demo hello").await.fails(1, "[model]");
    team.reconfigure("").await;
    team.alice.run("ask demo --wait hello").await.prints("Done.");
}

#[tokio::test]
async fn requiring_review_takes_build_mode_from_a_turn_under_way() {
    let team = Team::start().await;
    team.alice.does("session new demo --mode build").await;
    let mut reply = team.model.hold();
    team.alice.does("ask demo write it").await;
    team.model.hears("write it").await;

    team.reconfigure("[review]\nrequired = true").await;
    reply.call("write_file", json!({ "path": "new.txt", "content": "unreviewed" }));
    reply.finish();

    assert_eq!(team.alice.settled("demo").await["mode"], "plan");
    assert!(!team.project.has("new.txt"));
}

#[tokio::test]
async fn a_file_in_a_workspace_is_read_at_start_only() {
    let mut team = Team::start().await;
    team.project.write("countersign.toml", "[review]\nrequired = true\n");
    team.restart_with("--config countersign.toml").await;
    team.server.logs("read at start only").await;

    team.project.write("countersign.toml", "[review]\nrequired = false\n");
    team.alice.run("settings set review.required false").await.fails(1, "read at start only");
    team.alice.run("session new demo --mode build").await.exits(4);
}

#[tokio::test]
async fn a_stricter_rule_sends_a_held_run_back_to_review() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    team.rita.does("plan approve demo --rev 1 --hold").await;
    team.reconfigure("[review]\napprovals = 2").await;

    let reopened = team.vic.sees("demo", |session| session["plan"]["status"] == "pending").await;
    assert_eq!([&reopened["runs"], &reopened["plan"]["approvals"]], [&json!([]), &json!(["rita"])]);
    team.bob.run("run start demo").await.fails(3, "another approval");

    team.bob.run("plan approve demo --rev 1").await.prints("held");
    team.bob.does("run start demo").await;
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");
}

#[tokio::test]
async fn an_admin_changes_a_setting_and_the_file_keeps_its_comments() {
    let team =
        Team::with_config("[review]\napprovals = 1  # for now\n[mcp.x]\nurl = 'http://127.0.0.1:1/s3cret'")
            .await;
    team.bob.run("settings set review.approvals 2").await.fails(4, "admin");
    team.alice.run("settings set review.approvals none").await.fails(1, "review.approvals");
    team.alice.does("settings set review.approvals 2").await;

    assert!(team.machine.home.read(CONFIG).contains("approvals = 2  # for now"));
    assert_eq!(team.vic.json("settings").await["settings"]["review.approvals"], 2);
    let trail = team.alice.does("audit log").await;
    assert!(trail.lines().any(|line| line.contains("alice") && line.ends_with("set review.approvals to 2")));
    team.alice.run("settings set listen 127.0.0.1:1").await.prints("needs a restart");
    let shown = team.alice.does("settings").await;
    assert!(shown.contains("mcp.x.url") && !shown.contains("s3cret") && !shown.contains(API_KEY), "{shown}");
}

#[tokio::test]
async fn settings_follow_a_link_wherever_it_leads_and_admins_see_a_bad_edit() {
    let mut team = Team::without_model().await;
    let root = team.machine.root.clone();
    let point = |target: &str| {
        symlink(root.path.join(target), root.path.join("new-link")).unwrap();
        std::fs::rename(root.path.join("new-link"), root.path.join("link.toml")).unwrap();
    };
    root.write("one/config.toml", "[review]\napprovals = 2\n");
    root.write("two/config.toml", "[review]\napprovals = 3\n");
    point("one/config.toml");
    team.restart_with("--config ../link.toml").await;
    let approvals = async || team.vic.json("settings").await["settings"]["review.approvals"].clone();

    point("two/config.toml");
    eventually("the new target applies", async || approvals().await == 3).await;
    team.alice.does("settings set review.approvals 4").await;
    assert!(root.read("two/config.toml").contains('4') && root.path.join("link.toml").is_symlink());

    root.write("two/draft", "[review]\n\napprovals = many\n");
    std::fs::rename(root.path.join("two/draft"), root.path.join("two/config.toml")).unwrap();
    eventually("admins see the line", async || team.alice.does("status").await.contains("line 3")).await;
    assert_eq!(approvals().await, 4);
}

#[tokio::test]
async fn more_approvals_than_people_can_give_are_accepted_with_a_warning() {
    let team = Team::with_config("[review]\napprovals = 1").await;
    team.alice.run("settings set review.approvals 9").await.prints("only 3 people can approve");
    assert!(!team.alice.does("settings set plan.auto false").await.contains("can approve"));
    assert!(!team.alice.does("settings set review.approvals 3").await.contains("can approve"));
}
