//! Reading, comparing, reusing and exporting revisions.

use countersign_tests::Team;
use serde_json::json;

use crate::plans::{GREETING, TALLY};

const DIAGRAM: &str = "\n```mermaid\nflowchart LR\n  Till --> Tally\n```\n";

#[tokio::test]
async fn the_manifest_has_what_scripts_rely_on() {
    let team = Team::without_model().await;
    let submitted = team.alice.submit("demo", &format!("{TALLY}{DIAGRAM}")).await;

    let manifest = team.vic.json("plan show demo").await;
    for key in "version summary goals considerations sections dropped removed warnings".split(' ') {
        assert!(manifest.get(key).is_some(), "no {key} in {manifest:#}");
    }
    assert_eq!([&manifest["revision"], &manifest["hash"]], [&submitted["revision"], &submitted["hash"]]);
    assert_eq!([&manifest["title"], &manifest["diagrams"][0]["status"]], ["Keep a tally", "new"]);
    let step = &manifest["steps"][0];
    assert_eq!([&step["title"], &step["run"]], ["Count", "echo ran >> ran.txt"]);
    assert_eq!([&step["needs"], &step["files"]], [&json!([]), &json!(["ran.txt"])]);
}

#[tokio::test]
async fn revisions_are_listed_compared_and_opened_elsewhere() {
    let team = Team::without_model().await;
    let first = team.alice.submit("demo", GREETING).await;
    team.alice.submit("demo", TALLY).await;

    team.vic.run("plan diff demo").await.prints("-# Greet people\n+# Keep a tally");
    team.vic.run("plan diff demo --from 2 --to 1").await.prints("+# Greet people");
    team.vic.run("plan list demo").await.prints("Greet people").prints("Keep a tally");
    team.vic.run("plan show demo --rev 3").await.fails(1, "its latest is 2");

    team.bob.does("session new again").await;
    assert_eq!(team.bob.json("plan open again demo --rev 1").await, first);
    let copy = &team.bob.settled("again").await["plan"];
    assert_eq!([&copy["status"], &copy["authors"]], [&json!("pending"), &json!(["bob", "alice"])]);
}

#[tokio::test]
async fn what_was_shown_is_submitted_as_the_same_revision() {
    let team = Team::without_model().await;
    let first = team.alice.submit("demo", "# Ring \x07 the\u{200b} bell").await;

    let shown = team.vic.does("plan show demo").await;
    assert_eq!(shown, "# Ring ␇ the<U+200B> bell");
    for saved in [shown.clone(), shown + "\n"] {
        assert_eq!(team.bob.pipe("plan submit demo - --json", saved).await.json(), first);
    }
}

#[tokio::test]
async fn a_plan_is_exported_in_each_format() {
    let team = Team::without_model().await;
    let plan = format!("{TALLY}{DIAGRAM}");
    team.alice.submit("demo", &plan).await;

    assert_eq!(team.vic.does("plan export demo").await, plan);
    assert_eq!(team.vic.json("plan export demo --format markdown").await["text"], plan);
    team.vic.run("plan export demo --format html").await.prints("<svg").prints("Keep a tally");
    assert!(team.vic.does("plan export demo --format zip").await.starts_with("PK"));
}
