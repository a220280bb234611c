//! Talking to the agent: modes, permissions, interruptions and a provider that fails.

use countersign_store::chat;
use countersign_tests::{Reply, Team};
use serde_json::json;

use crate::plans::{LINGER, TALLY, has_died, lingers};

const NOTHING_ASKS: &str = "[permissions]\nmode = 'full'";

async fn building(config: &str) -> Team {
    let team = Team::with_config(config).await;
    team.alice.does("session new demo --mode build").await;
    team
}

#[tokio::test]
async fn plan_mode_reads_without_asking_and_never_writes() {
    for permissions in ["ask", "full"] {
        let team = Team::with_config(&format!("[permissions]\nmode = '{permissions}'")).await;
        team.model.will([
            Reply::bash("cat README.md > $TMPDIR/copy && tr a-z A-Z < $TMPDIR/copy"),
            Reply::bash("echo changed > README.md"),
            Reply::write("new.txt", "changed"),
        ]);
        team.alice.run("ask demo --new --wait look around").await.prints("Done.");

        team.model.hears("# SHOP").await;
        team.model.hears("in plan mode nothing may change").await;
        assert_eq!(team.project.git("status --porcelain"), "");
    }
}

#[tokio::test]
async fn a_switch_of_mode_holds_from_the_next_call_and_keeps_the_prompt() {
    let team = building(NOTHING_ASKS).await;
    let mut reply = team.model.hold();
    team.alice.does("ask demo write it").await;
    let before = team.model.hears("write it").await.body;

    team.bob.does("session mode demo plan").await;
    reply.call("write_file", json!({ "path": "new.txt", "content": "too late" }));
    reply.finish();

    let after = team.model.hears("in plan mode nothing may change").await.body;
    assert!(!team.project.has("new.txt"));
    assert_eq!([&before["tools"], &before["messages"][0]], [&after["tools"], &after["messages"][0]]);
}

#[tokio::test]
async fn a_script_gets_the_question_and_a_member_allows_it_for_good() {
    let team = building("").await;
    team.model.will([Reply::bash("mkdir made"), Reply::text("Made."), Reply::bash("mkdir made")]);

    let waiting = team.alice.json("ask demo --wait make a folder").await;
    assert_eq!(waiting["state"], "waiting");
    assert_eq!(waiting["questions"][0]["actions"], json!(["allow", "allow_always", "deny"]));
    team.rita.answer("demo", "permission", "allow_always").await.fails(4, "member");
    team.bob.answer("demo", "permission", "allow_always").await.succeeds();
    team.bob.settled("demo").await;

    assert!(team.project.has("made"));
    assert_eq!(team.alice.json("ask demo --wait again").await["state"], "idle");
}

#[tokio::test]
async fn approval_leaves_the_permission_mode_as_it_was() {
    let team = Team::with_config("[permissions]\nmode = 'ask'").await;
    team.alice.launch("demo", TALLY).await;
    assert_eq!(team.vic.outcome("demo").await, "completed: complete");

    team.model.will([Reply::write("new.txt", "more")]);
    assert_eq!(team.alice.json("ask demo --wait one more").await["questions"][0]["kind"], "permission");
}

#[tokio::test]
async fn anyone_who_reviews_can_answer_the_agent() {
    let team = Team::start().await;
    team.model.will([Reply::call("ask_user", json!({ "question": "Which colour?" }))]);
    team.alice.run("ask demo --new --wait paint it").await.prints("Which colour?");
    team.rita.answer("demo", "clarification", "reply green").await.succeeds();
    team.model.hears("rita: green").await;
}

#[tokio::test]
async fn a_prompt_during_a_turn_arrives_after_the_current_call() {
    let team = building(NOTHING_ASKS).await;
    team.model.will([Reply::bash(&format!("{LINGER}; echo finished"))]);
    team.alice.does("ask demo take your time").await;
    lingers(&team).await;

    team.bob.does("ask demo and then rest").await;
    team.project.write("go", "");
    assert!(team.model.hears("and then rest").await.news().starts_with("finished"));
}

#[tokio::test]
async fn stopping_a_turn_ends_its_processes_and_closes_its_calls() {
    let team = building(NOTHING_ASKS).await;
    let mut reply = team.model.hold();
    reply.call("bash", json!({ "command": LINGER }));
    reply.call("write_file", json!({ "path": "next.txt", "content": "never" }));
    reply.finish();
    let script = team.alice.begin("ask demo --wait take your time", "").await;
    lingers(&team).await;

    team.rita.run("session stop demo").await.fails(4, "member");
    team.bob.does("session stop demo").await;
    script.ends().await.fails(1, "bob stopped the turn");
    has_died(&team).await;

    team.alice.run("ask demo --wait go on").await.prints("Done.");
    assert!(!team.project.has("next.txt"));
}

#[tokio::test]
async fn background_jobs_end_with_build_mode() {
    let team = building(NOTHING_ASKS).await;
    team.model.will([Reply::call("bash", json!({ "command": LINGER, "background": true }))]);
    team.alice.does("ask demo --wait serve it").await;
    lingers(&team).await;

    team.alice.does("session mode demo plan").await;
    has_died(&team).await;
}

#[tokio::test]
async fn a_stop_that_ends_only_a_background_job_says_that_it_stopped() {
    let team = building(NOTHING_ASKS).await;
    team.model.will([Reply::call("bash", json!({ "command": LINGER, "background": true }))]);
    team.alice.does("ask demo --wait serve it").await;
    lingers(&team).await;

    team.alice.run("session stop demo").await.prints("Stopped.");
    has_died(&team).await;
}

#[tokio::test]
async fn whoever_waits_gets_their_answer_though_someone_else_asks_meanwhile() {
    let team = Team::start().await;
    let first = team.model.hold();
    team.model.will([Reply::text("For bob.")]);
    let meanwhile = async {
        team.model.hears("one thing").await;
        team.bob.does("ask demo another").await;
        first.text("For alice.");
        first.finish();
    };
    let (printed, ()) = tokio::join!(team.alice.does("ask demo --new --wait one thing"), meanwhile);
    assert_eq!(printed.trim_end(), "For alice.\n\nFor bob.");
}

#[tokio::test]
async fn an_empty_reply_is_said_to_be_empty() {
    let team = Team::start().await;
    team.model.will([Reply::text("")]);
    assert!(team.alice.run("ask demo --new --wait hello").await.stderr.contains("reply was empty"));
}

#[tokio::test]
async fn a_step_whose_last_reply_was_cut_short_fails() {
    let team = Team::start().await;
    team.model.will([Reply::text(&format!("I will now\n\n{}", chat::Reply::CUT_NOTE))]);
    team.alice.launch("demo", "# Tidy\nTidy the shop.\n").await;
    let question = team.vic.settled("demo").await["questions"][0]["text"].take();
    assert!(question.as_str().unwrap().contains("output limit"), "{question}");
}

#[tokio::test]
async fn a_long_result_reaches_the_model_as_its_start_and_end() {
    let team = Team::start().await;
    team.model.will([Reply::bash("echo first; seq 100000; echo last")]);
    team.alice.does("ask demo --new --wait count").await;

    let result = team.model.hears("100000\nlast").await.news();
    assert!(result.starts_with("first") && result.len() <= 64 * 1024, "{} bytes", result.len());
}

#[tokio::test]
async fn a_reply_that_is_cut_publishes_no_plan() {
    let team = Team::start().await;
    team.model.hold().call("exit_plan", json!({ "plan": "# Half a plan" }));
    team.model.will([Reply::plan(TALLY)]);

    let plan = &team.alice.json("ask demo --new --wait count").await["plan"];
    assert_eq!([&plan["revision"], &plan["title"]], [&json!(1), &json!("Keep a tally")]);
}

#[tokio::test]
async fn a_wrong_api_key_names_the_fix_and_loses_no_prompt() {
    let team = Team::start().await;
    team.model.will([Reply::error(401, "Incorrect API key")]);
    team.alice.run("ask demo --new --wait my long request").await.fails(1, "set MODEL_KEY");

    team.alice.run("ask demo --wait try again").await.prints("Done.");
    assert!(team.model.hears("try again").await.text().contains("my long request"));
}

#[tokio::test]
async fn reading_a_site_asks_even_in_plan_mode() {
    let team = Team::with_config("[web]\nprivate_hosts = ['127.0.0.1']").await;
    let url = format!("http://{}/", team.server.address);
    team.model.will([Reply::call("read_url", json!({ "url": url }))]);
    team.alice.run("ask demo --new --wait look it up").await.prints(&url);
    team.rita.answer("demo", "permission", "deny").await.succeeds();
    team.model.hears("rita denied it").await;
}

#[tokio::test]
async fn the_plan_is_printed_when_the_agent_hands_over_the_same_one_again() {
    let team = Team::start().await;
    team.model.will([Reply::plan(TALLY), Reply::plan(TALLY)]);
    team.alice.does("ask demo --new --wait keep a tally").await;
    team.alice.run("ask demo --wait are you sure").await.prints("Keep a tally").prints("Revision 1 waits");
}

#[tokio::test]
async fn a_provider_that_repeats_its_call_ids_is_sent_ours() {
    let team = Team::start().await;
    team.model.will([(); 2].map(|()| Reply::call("read_file", json!({ "path": "README.md" }))));
    team.alice.does("ask demo --new --wait read it twice").await;

    let last = team.model.requests().pop().unwrap().body;
    let ids: Vec<_> =
        last["messages"].as_array().unwrap().iter().filter_map(|it| it.get("tool_call_id")).collect();
    assert!(matches!(ids[..], [first, second] if first != second), "{ids:?}");
}
