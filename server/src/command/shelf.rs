//! `shelf …`: prompts that are saved to be sent again.

use clap::ValueEnum;
use countersign_store::command::{Shelf, ShelfVerb, Text};
use countersign_store::db::{AuditRecord, SavedPrompt, ShelfPlace};
use countersign_store::rules::some_words;
use countersign_store::text::{count, headline};
use countersign_store::{Refusal, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::table::table;

pub(super) async fn run(
    caller: &mut Caller<'_>,
    name: &SessionName,
    wanted: Option<(ShelfVerb, Shelf)>,
    text: &Text,
    shared: bool,
) -> Result<(), Refusal> {
    let (live, text) = (caller.session(name).await?, caller.text(text).await?);
    let place = ShelfPlace {
        workspace: live.session().workspace.path.clone(),
        session: (!shared).then_some(live.id),
    };
    let Some((verb, shelf)) = wanted else { return summary(caller, place).await };
    let empty = || {
        Refusal::failed(format!("the {shelf} shelf is empty; fill it with `shelf {name} set {shelf} TEXT`"))
    };
    match verb {
        ShelfVerb::Show => {
            let prompt = fetch(caller, &place, shelf).await?.ok_or_else(empty)?;
            caller.show(&prompt, &prompt.text).await
        }
        ShelfVerb::Use => {
            let saved = fetch(caller, &place, shelf).await?.ok_or_else(empty)?.text;
            let prompt = format!("{saved}\n\n{text}");
            live.decide(&caller.actor, move |it, by| match shelf {
                Shelf::Goal => it.set_goal(Some(&by.name), &prompt).and_then(|()| it.continue_goal(by)),
                Shelf::Review | Shelf::Todo => it.prompt(by, &prompt),
            })
            .await?;
            caller.done("Sent.").await
        }
        ShelfVerb::Set if text.trim().is_empty() => {
            Err(Refusal::usage("give the prompt to save, or - to read it"))
        }
        ShelfVerb::Set => save(caller, name, place, shelf, Some(some_words(text.trim())?)).await,
        ShelfVerb::Clear => save(caller, name, place, shelf, None).await,
    }
}

async fn fetch(
    caller: &Caller<'_>,
    place: &ShelfPlace,
    shelf: Shelf,
) -> Result<Option<SavedPrompt>, Refusal> {
    let place = place.clone();
    Ok(caller.hub.store.read(move |db| db.shelved(&place, shelf)).await?)
}

/// Others send a saved prompt under their own names, so who wrote it is on record.
async fn save(
    caller: &mut Caller<'_>,
    name: &SessionName,
    place: ShelfPlace,
    shelf: Shelf,
    text: Option<String>,
) -> Result<(), Refusal> {
    let owner = if place.session.is_some() { "session" } else { "workspace" };
    let (what, state) = if text.is_some() { ("filled", "saved") } else { ("emptied", "empty") };
    let record = AuditRecord::now(&caller.actor, format!("{what} the {owner}'s {shelf} shelf"));
    let (record, by) = (AuditRecord { session: Some(name.clone()), ..record }, caller.actor.name.clone());
    let store = &caller.hub.store;
    store
        .write(move |db| db.shelve(&place, shelf, &by, text.as_deref()).and_then(|()| db.audit(&record)))
        .await?;
    caller.done(format!("The {owner}'s {shelf} shelf is {state}.")).await
}

async fn summary(caller: &mut Caller<'_>, place: ShelfPlace) -> Result<(), Refusal> {
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    for &shelf in Shelf::value_variants() {
        let Some(SavedPrompt { scope, by, text, .. }) = fetch(caller, &place, shelf).await? else {
            rows.push([shelf.to_string(), "empty".to_owned(), String::new()]);
            continue;
        };
        let (lines, start) = (text.lines().count(), headline(&text, 50));
        values.push(json!({ "shelf": shelf, "scope": scope, "by": by, "lines": lines, "summary": start }));
        rows.push([shelf.to_string(), format!("{scope} · {by} · {}", count(lines, "line")), start]);
    }
    caller.show(&values, table(rows, "")).await
}
