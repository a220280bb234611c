//! Every command against every role, and against a workspace that is limited to other people.

use clap::CommandFactory;
use countersign_store::Role::{self, Admin, Member, Reviewer, Viewer};
use countersign_store::command::Invocation;
use countersign_tests::{Machine, Team};

use crate::plans::TALLY;

/// A use of each command, and the least role that may give it. `@` is a session with a pending plan.
const COMMANDS: &[(&str, Role)] = &[
    ("attach @", Viewer),
    ("review @", Viewer),
    ("console", Admin),
    ("whoami", Viewer),
    ("inbox", Viewer),
    ("session new new-@", Member),
    ("session list --all", Viewer),
    ("session show @", Viewer),
    ("session wait @", Viewer),
    ("session log @", Viewer),
    ("session export @", Viewer),
    ("session mode @ build", Member),
    ("session stop @", Member),
    ("session rename @ renamed-@", Member),
    ("session archive @", Member),
    ("session delete @ --yes", Admin),
    ("ask @ hello", Member),
    ("say @ hello", Reviewer),
    ("shell @ true", Member),
    ("plan submit @", Member),
    ("plan show @", Viewer),
    ("plan approve @ --rev 1 --hold", Reviewer),
    ("plan unapprove @ --rev 1", Reviewer),
    ("plan context @ --rev 1 hello", Reviewer),
    ("plan skip @ --rev 1", Reviewer),
    ("plan discard @", Reviewer),
    ("plan comment @ --rev 1 hello", Reviewer),
    ("plan comments @", Viewer),
    ("plan reply @ 1 hello", Reviewer),
    ("plan resolve @ 1", Reviewer),
    ("plan discuss @ hello", Reviewer),
    ("plan diff @", Viewer),
    ("plan request @ rita", Reviewer),
    ("plan list", Viewer),
    ("plan list @", Viewer),
    ("plan open @", Member),
    ("plan export @", Viewer),
    ("answer @ 1 allow", Reviewer),
    ("answer @ 1 allow_always", Member),
    ("answer @ 1 modify hello", Member),
    ("answer @ 1 rollback", Member),
    ("run start @", Reviewer),
    ("run status @", Viewer),
    ("run validate @", Member),
    ("run review @", Reviewer),
    ("run stop @", Reviewer),
    ("run rollback @", Member),
    ("changes @", Viewer),
    ("reviewed @ README.md", Reviewer),
    ("claim @ README.md", Member),
    ("undo @", Member),
    ("commit @", Member),
    ("file show @ README.md", Reviewer),
    ("workspace list", Viewer),
    ("workspace update shop", Member),
    ("user add carol --role viewer", Admin),
    ("user invite carol --role viewer", Admin),
    ("user list", Admin),
    ("user role carol admin", Admin),
    ("user email carol ''", Admin),
    ("user key carol", Admin),
    ("user remove carol", Admin),
    ("who", Viewer),
    ("kick carol", Admin),
    ("audit log", Admin),
    ("audit verify", Admin),
    ("status", Viewer),
    ("search tally", Viewer),
    ("settings", Viewer),
    ("settings set plan.max_diagrams 4", Admin),
    ("settings unset plan.max_diagrams", Admin),
    ("prune", Admin),
    ("backup copy", Admin),
    ("doctor", Admin),
    ("agents @", Viewer),
    ("agent @", Viewer),
    ("agent @ build", Member),
    ("agent @ --next", Member),
    ("model @", Viewer),
    ("model @ default", Member),
    ("effort @", Viewer),
    ("effort @ low", Member),
    ("compact @", Member),
    ("usage", Viewer),
    ("usage @", Viewer),
    ("goal @", Viewer),
    ("goal @ ship it", Member),
    ("todo @", Viewer),
    ("todo @ add test it", Member),
    ("shelf @", Viewer),
    ("shelf @ set review be strict", Member),
];

/// The words of each command that has no subcommands.
fn leaves(tree: &clap::Command) -> Vec<String> {
    let below = |branch: &clap::Command| match leaves(branch) {
        leaves if leaves.is_empty() => vec![branch.get_name().to_owned()],
        leaves => leaves.iter().map(|leaf| format!("{} {leaf}", branch.get_name())).collect(),
    };
    tree.get_subcommands().flat_map(below).collect()
}

#[test]
fn every_command_has_a_row() {
    let has_row =
        |leaf: &String| COMMANDS.iter().any(|(line, _)| format!("{line} ").starts_with(&format!("{leaf} ")));
    let missing: Vec<_> = leaves(&Invocation::command()).into_iter().filter(|leaf| !has_row(leaf)).collect();
    assert!(missing.is_empty(), "say in COMMANDS who may give {missing:?}");
}

#[tokio::test]
async fn every_command_takes_json_and_help() {
    let team = Team::without_model().await;
    for leaf in leaves(&Invocation::command()) {
        team.vic.run(&format!("{leaf} --help")).await.prints("--json");
    }
}

#[tokio::test]
async fn a_lesser_role_is_refused_and_changes_nothing() {
    let team = Team::start().await;
    team.alice.submit("demo", TALLY).await;
    let before = team.vic.does("session log demo --json").await;

    for (person, role) in [(&team.vic, Viewer), (&team.rita, Reviewer), (&team.bob, Member)] {
        for (line, _) in COMMANDS.iter().filter(|(_, least)| role < *least) {
            assert_eq!(person.pipe(&line.replace('@', "demo"), "# Mine").await.fails(4, "role").stdout, "");
        }
    }
    assert_eq!(team.vic.does("session log demo --json").await, before);
}

#[tokio::test]
async fn every_role_from_the_least_up_is_let_through() {
    let team = Team::start().await;
    let everyone = [(&team.vic, Viewer), (&team.rita, Reviewer), (&team.bob, Member), (&team.alice, Admin)];
    for (row, (line, least)) in COMMANDS.iter().enumerate() {
        for (person, _) in everyone.iter().filter(|(_, role)| role >= least) {
            let session = format!("{}{row}", person.name);
            if line.contains(" @") {
                team.alice.submit(&session, TALLY).await;
            }
            let output = person.pipe(&format!("{} --json", line.replace('@', &session)), "# Mine").await;
            match output.status {
                // The log is a value on each line, and an export is a file.
                Some(0) if line.contains("session log") || line.contains("export") => {}
                Some(0) => _ = output.json(),
                Some(1 | 3) => {}
                Some(4) => _ = output.fails(4, "only from a shell on the server's machine"),
                _ => _ = output.fails(2, "needs a terminal"),
            }
        }
    }
}

#[tokio::test]
async fn a_workspace_for_other_people_does_not_exist() {
    let machine = Machine::default();
    let open = machine.root.join("blog").with_repository().path;
    let shop = format!("[workspaces.shop]\npath = {:?}\npeople = ['alice']", machine.project.path);
    let team = Team::on(machine, &format!("{shop}\n[workspaces.blog]\npath = {open:?}")).await;
    team.alice.submit("secret", TALLY).await;
    team.alice.does("user role bob admin").await;

    // Admins answer for the whole server, so its audit trail and its settings are open to them.
    for (line, _) in
        COMMANDS.iter().filter(|(line, _)| !["audit log", "settings", "session new new-@"].contains(line))
    {
        let output = team.bob.pipe(&line.replace('@', "secret"), "# Mine").await;
        if line.contains('@') && !output.stderr.contains("needs a terminal") {
            output.fails(1, "there is no session secret");
        }
        assert!(!["secret", "tally", "shop"].iter().any(|word| output.stdout.contains(word)), "{output}");
    }
    assert_eq!(team.bob.json("session new mine").await["workspace"], "blog");
    team.bob.run("plan open mine secret").await.fails(1, "there is no session");
    for line in ["session new more --workspace shop", "workspace update shop", "git-upload-pack /shop"] {
        team.bob.run(line).await.fails(1, "there is no workspace shop");
    }
}
