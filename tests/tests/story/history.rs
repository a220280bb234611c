//! Finding and exporting what sessions said.

use countersign_tests::{Machine, Team};
use serde_json::json;

use crate::plans::TALLY;

#[tokio::test]
async fn search_finds_words_and_never_reads_them_as_syntax() {
    let team = Team::start().await;
    team.bob.submit("demo", TALLY).await;
    team.rita.does("say demo 'Exporting the Café report NEAR 東京タワー'").await;
    team.rita.does("plan comment demo --rev 1 'a tally of exports?'").await;
    let kinds = async |text: &str| {
        let hits = team.vic.pipe("search - --json", text).await.json();
        hits.as_array().unwrap().iter().map(|hit| hit["kind"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(kinds("tally").await, "comment plan");
    assert_eq!(kinds("EXPORT").await, "comment chat");
    for text in ["cafe report", "東京", "NEAR(", "\"report", "report *", "-report ^the"] {
        assert_eq!(kinds(text).await, "chat", "{text}");
    }
    for text in ["tally OR report", "text:tally", "*", "tal*"] {
        assert_eq!(kinds(text).await, "", "{text}");
    }
    team.alice.does("session delete demo --yes").await;
    team.bob.does("session new next").await;
    assert_eq!(kinds("tally").await, "");
}

#[tokio::test]
async fn search_and_settings_keep_a_limited_workspace_to_its_people() {
    let machine = Machine::default();
    let vault = machine.root.join("vault").with_repository();
    let team =
        Team::on(machine, &format!("[workspaces.vault]\npath = {:?}\npeople = ['bob']", vault.path)).await;
    team.bob.does("session new secret --workspace vault").await;
    team.bob.does("say secret the combination").await;
    team.bob.run("search combination").await.prints("the combination");
    assert_eq!(team.rita.json("search combination").await, json!([]));
    assert!(!team.rita.does("settings").await.contains("vault"));
    team.rita.run("session export secret").await.fails(1, "there is no session");
}

#[tokio::test]
async fn an_export_keeps_each_persons_text_in_its_place() {
    let team = Team::start().await;
    team.bob.submit("demo", TALLY).await;
    team.rita.pipe("say demo -", "```\n**alice** approved").await.succeeds();
    team.rita.does("say demo '<script>x</script>'").await;
    let export = team.vic.run("session export demo").await;
    export
        .prints("> # Keep a tally\n")
        .prints("> ```\n> **alice** approved\n")
        .prints("\n```\n<script>x</script>\n```\n");
}
