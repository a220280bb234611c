//! Running a server for a team: backups, search, settings, certificates, connections and the console.

use std::os::unix::fs::{PermissionsExt, symlink};

use countersign_tests::{API_KEY, Link, Machine, Person, Team, eventually};
use russh::keys::ssh_key::certificate::{Builder, CertType};
use russh::keys::{Certificate, PrivateKey};
use serde_json::json;

use crate::plans::TALLY;

const CONFIG: &str = ".config/countersign/config.toml";

async fn run_in_a_worktree(team: &Team) {
    team.bob.does("session new demo --worktree").await;
    team.bob.submit("demo", TALLY).await;
    team.rita.does("plan approve demo --rev 1").await;
    assert_eq!(team.bob.settled("demo").await["runs"][0]["status"], "completed");
}

/// Backs up, loses the data folder, and restores to another.
async fn move_house(team: &mut Team) {
    team.machine.run("backup ../saved").await.prints("1 session");
    team.server.crash();
    std::fs::remove_dir_all(&team.machine.data.path).unwrap();
    team.machine.run("--data ../moved restore ../saved").await.succeeds();
    team.restart_with("--data ../moved").await;
}

#[tokio::test]
async fn a_restored_session_can_roll_back_its_worktree_and_be_deleted() {
    let mut team = Team::start().await;
    run_in_a_worktree(&team).await;
    let host_key = team.machine.data.read("host_key");
    move_house(&mut team).await;

    assert_eq!(team.machine.root.read("moved/host_key"), host_key);
    assert_eq!(team.machine.root.path.join("saved").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    team.alice.does("prune").await;
    team.bob.run("changes demo --diff").await.prints("+ran");
    team.bob.does("run rollback demo --yes --delete-created").await;
    team.alice.does("audit verify").await;
    team.alice.does("session delete demo --yes").await;
    assert_eq!(team.project.git("worktree list").lines().count(), 1);
}

#[tokio::test]
async fn a_restored_worktree_joins_a_repository_that_never_knew_it() {
    let mut team = Team::start().await;
    run_in_a_worktree(&team).await;
    std::fs::remove_dir_all(team.project.path.join(".git/worktrees")).unwrap();
    team.project.git("branch -D countersign/demo");
    move_house(&mut team).await;

    team.bob.does("commit demo").await;
    assert_eq!(team.project.git("show countersign/demo:ran.txt"), "ran");
}

#[tokio::test]
async fn a_bad_backup_or_restore_changes_nothing() {
    let team = Team::start().await;
    let (machine, root) = (&team.machine, &team.machine.root);
    team.bob.submit("demo", TALLY).await;
    team.alice.run("backup /tmp/anywhere").await.fails(4, "server's machine");
    machine.run("backup saved").await.fails(1, "cannot go in a workspace");
    root.write("notes", "mine");
    machine.run("backup ../notes").await.fails(1, "is not a backup");
    assert!(!team.alice.does("audit log").await.contains("backup"));
    machine.run("backup ../saved").await.succeeds();
    team.bob.does("plan skip demo --rev 1").await;
    team.alice.run("audit log").await.prints("saved a backup");
    team.alice.does("audit verify").await;

    let saved = std::fs::read(root.path.join("saved")).unwrap();
    root.write("cut", &saved[..saved.len() - 2048]);
    machine.run("--data ../new restore ../cut").await.fails(1, "cut short");
    machine.run("--data ../new restore ../notes").await.fails(1, "is not a file that");
    machine.run("restore ../saved").await.fails(1, "is not empty");
    assert!(!root.has("new") && root.read("notes") == "mine");
}

#[tokio::test]
async fn pruning_removes_what_a_deleted_session_left() {
    let team = Team::start().await;
    run_in_a_worktree(&team).await;
    team.bob.does("commit demo").await;
    team.alice.does("session delete demo --yes").await;
    eventually("its snapshots are gone", async || {
        team.alice.does("prune").await;
        team.machine.data.path.join("snapshots").read_dir().unwrap().count() == 0
    })
    .await;
}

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
    let report: serde_json::Value = serde_json::from_str(report.exits(1)).unwrap();
    assert_eq!((&report[0]["check"], &report[0]["status"]), (&json!("config"), &json!("problem")));
    assert!(report[0]["detail"].as_str().unwrap().contains("line 2"));
}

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

fn key_of(person: &Person) -> PrivateKey {
    PrivateKey::from_openssh(person.private_key()).unwrap()
}

fn certificate(authority: &Person, of: &Person, until: u64, amend: fn(&mut Builder)) -> Certificate {
    let mut builder = Builder::new([0; 16], key_of(of).public_key().key_data().clone(), 0, until).unwrap();
    amend(&mut builder);
    builder.sign(&key_of(authority)).unwrap()
}

#[tokio::test]
async fn a_certificate_lets_in_only_a_known_principal_while_its_authority_is_trusted() {
    const FAR_OFF: u64 = 1 << 33;
    let team = Team::start().await;
    let (authority, nina) = (team.stranger("authority"), team.stranger("nina"));
    let trust = format!("settings set connections.certificate_authorities '{}'", authority.public_key());
    team.alice.does(&trust).await;
    let for_nina: fn(&mut Builder) = |it| _ = it.valid_principal("nina");
    let good = certificate(&authority, &nina, FAR_OFF, for_nina);
    assert!(nina.log_in_with(good.clone()).await.is_none());
    team.alice.does("user add nina --role member --certificate").await;

    for bad in [
        certificate(&nina, &nina, FAR_OFF, for_nina),
        certificate(&authority, &nina, 1, for_nina),
        certificate(&authority, &nina, FAR_OFF, |it| _ = it.valid_principal("bob")),
        certificate(&authority, &nina, FAR_OFF, |it| _ = it.all_principals_valid()),
        certificate(&authority, &nina, FAR_OFF, |it| {
            _ = it.valid_principal("nina").unwrap().cert_type(CertType::Host)
        }),
        certificate(&authority, &nina, FAR_OFF, |it| {
            _ = it.valid_principal("nina").unwrap().critical_option("force-command", "whoami");
        }),
    ] {
        assert!(nina.log_in_with(bad).await.is_none());
    }
    assert!(nina.log_in().await.is_none());

    for revocation in ["settings unset connections.certificate_authorities", "user remove nina"] {
        team.alice.does(&trust).await;
        let link = nina.log_in_with(good.clone()).await.unwrap();
        team.alice.does(revocation).await;
        closes(&link).await;
    }
}

async fn closes(link: &Link) {
    eventually("the connection closes", async || link.is_closed()).await;
}

#[tokio::test]
async fn one_persons_limit_and_a_strangers_failures_keep_nobody_else_out() {
    let team = Team::with_config("[connections]\nper_person = 1").await;
    team.bob.does("whoami").await;
    closes(&team.bob.log_in().await.unwrap()).await;
    team.bob.does("whoami").await;

    let stranger = team.stranger("mallory");
    for _ in 0..12 {
        assert!(stranger.log_in().await.is_none());
    }
    team.server.logs("logins have failed").await;
    team.rita.run("whoami").await.prints("rita");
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
