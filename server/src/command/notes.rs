//! `goal …` and `todo …`: what a session keeps in mind.

use countersign_store::command::{GoalVerb, Text, TodoVerb};
use countersign_store::rules::TodoEdit;
use countersign_store::session::{ThreadId, TodoStatus};
use countersign_store::{Refusal, SessionName};

use super::caller::Caller;
use super::outcome;

pub(super) async fn goal(caller: &mut Caller<'_>, name: &SessionName, text: &Text) -> Result<(), Refusal> {
    let (live, actor) = (caller.session(name).await?, caller.actor.clone());
    let verb = GoalVerb::read(text)?;
    let sets = matches!(verb, GoalVerb::Set(_));
    match verb {
        GoalVerb::Show => {}
        GoalVerb::Set(objective) => {
            let objective = caller.text(&objective).await?;
            live.decide(&actor, move |it, by| it.set_goal(Some(&by.name), &objective)).await?;
        }
        GoalVerb::Budget(tokens) => live.decide(&actor, move |it, by| it.budget_goal(by, tokens)).await?,
        GoalVerb::Move(status) => {
            live.decide(&actor, move |it, by| it.move_goal(Some(&by.name), status)).await?
        }
        GoalVerb::Continue => live.decide(&actor, |it, by| it.continue_goal(by)).await?,
        GoalVerb::Draft(intent) => {
            let intent = caller.text(&intent).await?;
            let asked = caller.begin(&live, move |it, by| it.draft_goal(by, &intent)).await?;
            return outcome::print(caller, &live, ThreadId::Main, asked).await;
        }
    }
    let goal = live.session().goal.clone();
    let none = || format!("No goal yet. Set one with `goal {name} TEXT`.");
    let mut words = goal.as_ref().map_or_else(none, ToString::to_string);
    if sets && !caller.on_screen {
        words += &format!("\n`goal {name} continue` sets the agent to work on it.");
    }
    caller.show(&goal, words).await
}

pub(super) async fn todo(
    caller: &mut Caller<'_>,
    name: &SessionName,
    verb: TodoVerb,
    text: &Text,
) -> Result<(), Refusal> {
    let (live, text) = (caller.session(name).await?, caller.text(text).await?);
    let mut edit = TodoEdit::default();
    match verb {
        TodoVerb::List => {}
        TodoVerb::Add => edit.add = items(&text)?,
        TodoVerb::Start => edit.start = numbers(&text)?,
        TodoVerb::Done => edit.done = numbers(&text)?,
        TodoVerb::Reopen => edit.reopen = numbers(&text)?,
        TodoVerb::Remove => edit.remove = numbers(&text)?,
        TodoVerb::Clear => {
            let items = live.session().todos.items.clone();
            edit.remove = items.iter().filter(|it| it.status == TodoStatus::Done).map(|it| it.id).collect();
        }
    }
    if verb != TodoVerb::List {
        live.decide(&caller.actor, move |it, by| it.edit_todos(Some(&by.name), &edit)).await?;
    }
    let todos = live.session().todos.clone();
    caller.show(&todos.items, &todos).await
}

/// One for each line, without the marks of a pasted list.
fn items(text: &str) -> Result<Vec<String>, Refusal> {
    let bare =
        |line| ["- ", "* ", "[ ] "].iter().fold(line, |line: &str, mark| line.trim_start_matches(mark));
    let items: Vec<String> =
        text.lines().map(str::trim).filter(|it| !it.is_empty()).map(bare).map(Into::into).collect();
    if items.is_empty() { Err(Refusal::usage("say what to add")) } else { Ok(items) }
}

fn numbers(text: &str) -> Result<Vec<u32>, Refusal> {
    let numbers: Option<Vec<u32>> =
        text.replace(',', " ").split_whitespace().map(|it| it.parse().ok()).collect();
    numbers
        .filter(|it| !it.is_empty())
        .ok_or_else(|| Refusal::usage("name to-dos by their numbers, such as 1 3"))
}
