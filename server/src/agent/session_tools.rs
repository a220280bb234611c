//! The tools that act on the session rather than on the workspace.

use countersign_store::Refusal;
use countersign_store::chat::Call;
use countersign_store::plan::{self, Draft};
use countersign_store::rules::{GoalCall, NoteCall, Report};
use countersign_store::session::{GoalStatus, ThreadId};
use serde_json::{Value, json};

use crate::model::ToolSpec;
use crate::session::Worker;
use crate::{run, tool};

const OPTION_LIMIT: usize = 9;

pub(super) fn draws(plans: &plan::Settings) -> bool {
    plans.diagrams && plans.max_diagrams > 0
}

pub(super) fn has(name: &str) -> bool {
    specs(&plan::Settings::default()).iter().any(|spec| spec.name == name)
}

pub(super) fn specs(plans: &plan::Settings) -> Vec<ToolSpec> {
    let spec = |name: &str, description: &str, properties: Value, required: &[&str]| ToolSpec {
        name: name.to_owned(),
        description: description.to_owned(),
        parameters: json!({ "type": "object", "properties": properties, "required": required }),
    };
    let text = || json!({ "type": "string" });
    let numbers = || json!({ "type": "array", "items": { "type": "integer" } });
    let mut plan = json!({ "plan": text(), "title": text() });
    if draws(plans) {
        let parts = json!({ "id": text(), "title": text(), "explanation": text(), "section": text(), "type": text(), "mermaid": text() });
        let diagram = json!({ "type": "object", "properties": parts, "required": ["id", "title", "explanation", "mermaid"] });
        plan["diagrams"] = json!({ "type": "array", "maxItems": plans.max_diagrams, "items": diagram });
    }
    vec![
        spec(
            "exit_plan",
            "Hand over the whole plan, in Markdown, for review. It ends your turn.",
            plan,
            &["plan"],
        ),
        spec(
            "ask_user",
            "Ask the people here one question, and wait for the first answer.",
            json!({ "question": text(), "options": { "type": "array", "items": text() } }),
            &["question"],
        ),
        spec(
            "todo",
            "Edit and see the to-do list that people share. For work of several parts.",
            json!({ "add": { "type": "array", "items": text() }, "start": numbers(), "done": numbers(), "remove": numbers() }),
            &[],
        ),
        spec(
            "goal",
            "The session's lasting goal. Create one, from `text`, only when asked to.",
            json!({ "action": { "type": "string", "enum": ["create", "get", "complete", "resume", "drop"] }, "text": text() }),
            &["action"],
        ),
    ]
}

/// Nothing, if the call is for another tool.
pub(super) async fn call(worker: &Worker, thread: ThreadId, call: &Call) -> Result<Option<Report>, Refusal> {
    let id = call.id.clone();
    Ok(Some(match call.tool.as_str() {
        "exit_plan" => {
            let draft = Draft::from_arguments(&call.arguments).map_err(Refusal::failed)?;
            Report::Drafted {
                thread,
                call: id,
                submission: run::read_plan(&worker.hub, &worker.live, draft).await?,
            }
        }
        "ask_user" => {
            let question = call.argument("question").map(str::trim).filter(|question| !question.is_empty());
            let text = question.ok_or_else(|| Refusal::failed("ask_user needs a `question`."))?.to_owned();
            let offered = call.arguments.get("options").and_then(Value::as_array).into_iter().flatten();
            let options = offered.filter_map(|option| option.get("label").unwrap_or(option).as_str());
            Report::AskedUser {
                thread,
                call: id,
                text,
                options: options.take(OPTION_LIMIT).map(str::to_owned).collect(),
            }
        }
        "todo" => Report::Noted { thread, call: id, note: NoteCall::Todo(tool::read_arguments(call)?) },
        "goal" => Report::Noted { thread, call: id, note: NoteCall::Goal(goal_call(call)?) },
        _ => return Ok(None),
    }))
}

fn goal_call(call: &Call) -> Result<GoalCall, Refusal> {
    Ok(match call.argument("action").unwrap_or("get") {
        "create" => GoalCall::Create(call.argument("text").unwrap_or_default().to_owned()),
        "get" => GoalCall::Get,
        "complete" => GoalCall::Move(GoalStatus::Complete),
        "resume" => GoalCall::Move(GoalStatus::Active),
        "drop" => GoalCall::Move(GoalStatus::Dropped),
        _ => return Err(Refusal::failed("`action` is create, get, complete, resume or drop.")),
    })
}
