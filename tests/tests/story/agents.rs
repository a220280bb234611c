//! The agent from outside: its context, models, profiles, goal, to-dos and shelves.

use countersign_tests::{Model, Reply, Request, Team};
use serde_json::json;

const WRITER: &str = "---\ndescription: Writes docs\ntools: read_file, write_file\n---\nYou love commas.\n";
const WRITER_FILE: &str = ".countersign/agents/writer.md";

async fn asked(team: &Team, text: &str) -> Request {
    team.bob.pipe("ask demo - --wait", text).await.succeeds();
    team.model.requests().pop().unwrap()
}

async fn demo(config: &str, mode: &str) -> Team {
    let team = Team::with_config(config).await;
    team.bob.does(&format!("session new demo --mode {mode}")).await;
    team
}

fn carries(request: &Request, text: &str) -> bool {
    request.body.to_string().contains(text)
}

#[tokio::test]
async fn the_first_request_is_small_and_later_ones_only_add_to_it() {
    let team = demo("", "plan").await;
    let first = asked(&team, "hello").await;
    assert!(first.body.to_string().len() < 10_000, "{}", first.body.to_string().len());
    team.bob.does("session mode demo build").await;
    team.bob.does("todo demo add Water the plants").await;
    let second = asked(&team, "and now?").await;
    assert!(second.text().starts_with(&first.text()) && second.news().contains("Water the plants"));
    assert_eq!(second.body["tools"], first.body["tools"]);
}

#[tokio::test]
async fn an_overflow_is_survived_even_when_the_summary_overflows_too() {
    let team = demo("", "plan").await;
    team.bob.does("goal demo Keep the lights on").await;
    asked(&team, "remember the milk").await;
    team.model.will([(); 3].map(|()| Reply::error(400, "maximum context length exceeded")));
    let last = asked(&team, &format!("Read this: {} Thanks!", "log ".repeat(200_000))).await;
    assert!(last.text().len() < 100_000, "{}", last.text().len());
    for kept in
        ["remember the milk", "Read this", "Thanks!", "[Mode: plan", "Keep the lights on", "The workspace is"]
    {
        assert!(carries(&last, kept), "{kept}");
    }
    assert_eq!(team.bob.does("session log demo").await.matches("too long for the model").count(), 1);
}

#[tokio::test]
async fn a_conversation_is_compacted_near_the_limit_and_when_asked() {
    let team = demo("", "plan").await;
    team.project.write("big.txt", "a line of some length, and then more of it\n".repeat(1400));
    team.model.when("<conversation>", Reply::text("We were reading."));
    team.model.will([(); 8].map(|()| Reply::call("read_file", json!({ "path": "big.txt" }))));
    let last = asked(&team, "read on").await;
    assert!(last.text().contains("We were reading.") && last.text().len() < 300_000);

    team.bob.run("compact demo the line count").await.prints("Compacted.");
    team.model.hears("Above all: the line count").await;
    assert!(asked(&team, "more").await.text().len() < 25_000);
}

#[tokio::test]
async fn a_session_chooses_its_model_and_effort() {
    let other = Model::start().await;
    let config = other.config().replace("[model]", "[agent]\nbuild_model = 'fast'\n[models.fast]");
    let team = demo(&config, "plan").await;
    team.vic.run("model demo").await.prints("* scripted");
    team.bob.run("model demo slow").await.fails(1, "scripted and fast");
    team.bob.does("effort demo low").await;
    assert_eq!(asked(&team, "plan").await.body["reasoning_effort"], "low");
    team.bob.does("session mode demo build").await;
    asked(&team, "build it").await;
    other.hears("build it").await;
    team.bob.does("model demo scripted").await;
    assert!(asked(&team, "come back").await.news().contains("come back"));
    assert_eq!(team.vic.json("usage").await["people"][0]["name"], "bob");
}

#[tokio::test]
async fn an_agent_narrows_the_tools_and_follows_its_file() {
    let team = demo("[permissions]\nmode = 'full'", "build").await;
    team.project.write(WRITER_FILE, WRITER);
    team.vic.run("agents demo").await.prints("Writes docs");
    team.bob.run("agent demo poet").await.fails(1, "plan, build and writer");
    team.bob.does("agent demo Writer").await;
    team.model.will([Reply::bash("touch ran")]);
    let request = asked(&team, "go").await;
    assert!(carries(&request, "You love commas.") && request.news().contains("has no tool bash"));
    assert!(request.body["tools"].as_array().unwrap().len() == 2 && !team.project.has("ran"));

    team.project.write(WRITER_FILE, WRITER.replace("commas", "colons"));
    team.bob.does("session mode demo plan").await;
    team.model.will([Reply::write("a.md", "")]);
    assert!(carries(&asked(&team, "again").await, "You love colons.") && !team.project.has("a.md"));
}

#[tokio::test]
async fn a_step_runs_only_as_the_agent_that_was_reviewed() {
    let team = demo("", "plan").await;
    team.project.write(WRITER_FILE, WRITER);
    let plan = format!(
        "# Docs\n## Steps\n1. **Write**\n   - Agent: writer\n2. **Widen**\n   - Run: `echo Anything goes > {WRITER_FILE}`\n\
         3. **Again**\n   - Agent: writer\n4. **Verse** *(after 2)*\n   - Agent: poet\n"
    );
    team.bob.submit("demo", &plan).await;
    team.rita.run("plan show demo --json").await.prints("there is no agent poet");
    team.rita.does("plan approve demo --rev 1").await;
    let steps = team.bob.settled("demo").await["runs"][0]["steps"].take();
    assert!(steps[2]["reason"].as_str().unwrap().contains("not as it was"), "{steps}");
    assert!(steps[3]["reason"].as_str().unwrap().contains("no agent poet"), "{steps}");
    assert!(matches!(&team.model.requests()[..], [only] if carries(only, "You love commas.")));
}

#[tokio::test]
async fn the_goal_is_in_context_until_it_is_finished() {
    let mut team = demo("", "plan").await;
    team.bob.does("goal demo complete the migration").await;
    team.bob.does("goal demo budget 200k").await;
    team.bob.does("goal demo pause").await;
    team.restart().await;
    let goal =
        json!({ "objective": "complete the migration", "status": "paused", "budget": 200_000, "spent": 0 });
    assert_eq!(team.vic.json("goal demo show").await, goal);
    assert!(carries(&asked(&team, "hello").await, "complete the migration"));
    team.model.will([Reply::call("goal", json!({ "action": "complete" }))]);
    assert!(!carries(&asked(&team, "finish").await, "complete the migration"));
    team.vic.run("goal demo drop").await.exits(4);
}

#[tokio::test]
async fn people_and_the_agent_share_one_todo_list() {
    let team = demo("", "plan").await;
    team.bob.pipe("todo demo add -", "- [ ] one\r\n\r\n- two\r\n").await.succeeds();
    team.model.will([Reply::call("todo", json!({ "add": ["three"], "done": [1], "start": [2] }))]);
    asked(&team, "go").await;
    assert_eq!(team.vic.does("todo demo").await, "[x] 1. one\n[>] 2. two\n[ ] 3. three\n");
    assert_eq!(team.bob.json("todo demo clear").await[0]["id"], 2);
}

#[tokio::test]
async fn a_session_s_shelf_hides_its_workspace_s() {
    let team = demo("", "plan").await;
    team.bob.does("session new other").await;
    team.bob.pipe("shelf demo set review - --workspace", "Look for races.\nAnd leaks.").await.succeeds();
    team.bob.does("shelf demo set review Look for typos.").await;
    team.vic.run("shelf demo show review").await.prints("typos");
    team.vic.run("shelf other").await.prints("workspace · bob · 2 lines");
    team.bob.run("shelf other use goal").await.fails(1, "is empty");
    team.bob.does("shelf other use review in api.py").await;
    team.model.hears("bob: Look for races.\nAnd leaks.\n\nin api.py").await;
}

#[tokio::test]
async fn a_request_of_several_steps_is_planned_first() {
    let team = demo("", "build").await;
    assert!(asked(&team, "First add the column, then backfill it").await.news().contains("[Mode: plan"));
    team.bob.run("session log demo").await.prints("Planning first, as this has steps in order");
}

#[tokio::test]
async fn the_composer_picks_agents_and_the_board_shows_the_goal() {
    let team = demo("", "plan").await;
    team.project.write(WRITER_FILE, WRITER);
    let mut bob = team.bob.open("attach demo").await;
    bob.shows("PLAN").await;
    bob.paste("/agent:writer tidy up").await;
    bob.press("<enter>").await;
    bob.shows("PLAN writer").await;
    assert!(carries(&team.model.hears("bob: tidy up").await, "You love commas."));
    for (line, shown) in [
        ("/goal Ship it", "Goal: Ship it"),
        ("/todo add Pack", "1. Pack"),
        ("/goal pause", "Goal, paused: Ship it"),
    ] {
        bob.paste(line).await;
        bob.press("<enter>").await;
        bob.shows(shown).await;
    }
}
