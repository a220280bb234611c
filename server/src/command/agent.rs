//! Choosing a session's agent, model and effort; compacting it; and what it has spent.

use std::cmp::Reverse;

use countersign_store::command::{AgentCommand, Text};
use countersign_store::session::{Mode, Share, ThreadId, Work};
use countersign_store::{Effort, Refusal, SessionName};
use serde_json::{Value, json};

use super::caller::Caller;
use super::table::table;
use super::{notes, shelf};
use crate::agent::{self, Profile};
use crate::blocking;
use crate::config::DEFAULT;

pub(super) async fn run(caller: &mut Caller<'_>, command: AgentCommand) -> Result<(), Refusal> {
    match command {
        AgentCommand::Agents { session } | AgentCommand::Agent { session, name: None, next: false } => {
            agents(caller, &session).await
        }
        AgentCommand::Agent { session, name, .. } => choose_agent(caller, &session, name).await,
        AgentCommand::Model { session, name: None } => models(caller, &session).await,
        AgentCommand::Model { session, name: Some(name) } => choose_model(caller, &session, &name).await,
        AgentCommand::Effort { session, level } => effort(caller, &session, level).await,
        AgentCommand::Compact { session, text } => compact(caller, &session, &text).await,
        AgentCommand::Usage { session } => usage(caller, session).await,
        AgentCommand::Goal { session, text } => notes::goal(caller, &session, &text).await,
        AgentCommand::Todo { session, verb, text } => notes::todo(caller, &session, verb, &text).await,
        AgentCommand::Shelf { session, verb, shelf, text, workspace } => {
            shelf::run(caller, &session, verb.zip(shelf), &text, workspace).await
        }
    }
}

fn marked(name: &str, current: bool) -> String {
    format!("{} {name}", if current { '*' } else { ' ' })
}

async fn agents(caller: &mut Caller<'_>, name: &SessionName) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (place, current) = (caller.hub.place(live.id, &live.session()), live.session().agent_name());
    let own = blocking(move || Ok::<_, Refusal>(agent::profiles(&place))).await?;
    let built_in = [Mode::Plan, Mode::Build].map(|mode| (mode.to_string(), Ok(Profile::built_in(mode))));
    let (mut values, mut rows) = (Vec::<Value>::new(), Vec::new());
    for (name, profile) in built_in.into_iter().chain(own) {
        let (mut value, words) = match profile {
            Ok(profile) => (json!(profile), profile.description),
            Err(problem) => (json!({ "name": name, "error": problem.message }), problem.message),
        };
        value["current"] = json!(name == current);
        values.push(value);
        rows.push([marked(&name, name == current), words]);
    }
    caller.show(&values, table(rows, "")).await
}

/// With no name, the next one.
async fn choose_agent(
    caller: &mut Caller<'_>,
    name: &SessionName,
    wanted: Option<String>,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let place = caller.hub.place(live.id, &live.session());
    let chosen = if let Some(wanted) = wanted {
        let profile = blocking(move || agent::find_profile(&place, &wanted, None)).await?;
        if let Some(model) = &profile.model {
            caller.hub.settings().model_for(Some(model), Mode::Build)?;
        }
        live.decide(&caller.actor, |it, by| it.choose_agent(by, &profile.name).map(|()| profile.name)).await?
    } else {
        let own = blocking(move || Ok::<_, Refusal>(agent::profiles(&place))).await?;
        let usable: Vec<String> =
            own.into_iter().filter(|(_, it)| it.is_ok()).map(|(name, _)| name).collect();
        live.decide(&caller.actor, move |it, by| it.next_agent(by, &usable)).await?
    };
    caller.done(format!("The agent is {chosen}, in {} mode.", live.session().mode)).await
}

async fn models(caller: &mut Caller<'_>, name: &SessionName) -> Result<(), Refusal> {
    let (live, settings) = (caller.session(name).await?, caller.hub.settings());
    settings.model.as_ref().ok_or_else(Refusal::no_model)?;
    let current = agent::cast(&caller.hub, &live, &live.session(), ThreadId::Main).await.ok();
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    for (name, model) in &settings.models {
        let (current, tokens) =
            (current.as_ref().is_some_and(|(_, it)| it.is(model)), model.context_tokens());
        values.push(
            json!({ "name": name, "model": model.name(), "context_tokens": tokens, "current": current }),
        );
        rows.push([marked(name, current), model.name().to_owned(), format!("{tokens} tokens")]);
    }
    caller.show(&values, table(rows, "")).await
}

async fn choose_model(caller: &mut Caller<'_>, name: &SessionName, wanted: &str) -> Result<(), Refusal> {
    let settings = caller.hub.settings();
    let named =
        (!wanted.eq_ignore_ascii_case(DEFAULT)).then(|| settings.model_for(Some(wanted), Mode::Build));
    let model = named.transpose()?.map(|(name, _)| name.clone());
    let words = format!("The model is {}.", model.as_deref().unwrap_or("the default"));
    caller.decide(name, |it, by| it.choose_model(by, model)).await?;
    caller.done(words).await
}

async fn effort(caller: &mut Caller<'_>, name: &SessionName, level: Option<String>) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    if let Some(level) = &level {
        let effort = level.parse().ok();
        live.decide(&caller.actor, move |it, by| it.choose_effort(by, effort)).await?;
    }
    let effort = live.session().setup.effort;
    let choices = Effort::ALL.map(Effort::name);
    let hint =
        if level.is_none() { format!(" Choose {} or {DEFAULT}.", choices.join(", ")) } else { String::new() };
    let words = format!("The effort is {}.{hint}", effort.map_or("the model's default", Effort::name));
    caller.show(&json!({ "effort": effort, "choices": choices }), words).await
}

async fn compact(caller: &mut Caller<'_>, name: &SessionName, focus: &Text) -> Result<(), Refusal> {
    let (focus, live) = (caller.text(focus).await?, caller.session(name).await?);
    live.decide(&caller.actor, move |it, by| it.compact(by, &focus)).await?;
    if caller.on_screen {
        return caller.done("Compacting.").await;
    }
    let session =
        caller.until(&live, |it| !it.work().iter().any(|work| matches!(work, Work::Compact(_)))).await?;
    if session.threads.iter().any(|thread| thread.compacting.is_some()) {
        caller.done("It will be compacted when its calls have ended.").await
    } else {
        caller.done("Compacted.").await
    }
}

async fn usage(caller: &mut Caller<'_>, name: Option<SessionName>) -> Result<(), Refusal> {
    let mut shares = Vec::new();
    if let Some(name) = name {
        shares.clone_from(&caller.session(&name).await?.session().spending.shares);
    } else {
        for (_, summary) in caller.hub.summaries(&caller.actor) {
            summary.spent_by.iter().for_each(|share| Share::add(&mut shares, &share.name, share.usage));
        }
    }
    shares.sort_by_key(|share| Reverse(share.usage.total()));
    let tokens = shares.iter().fold(0_u64, |sum, share| sum.saturating_add(share.usage.total()));
    let rows = shares.iter().map(|Share { name, usage }| {
        [
            name.to_string(),
            format!("{} in ({} cached)", usage.input, usage.cached),
            format!("{} out", usage.output),
        ]
    });
    let words = table(rows, "");
    caller.show(&json!({ "tokens": tokens, "people": shares }), format!("{tokens} tokens\n{words}")).await
}
