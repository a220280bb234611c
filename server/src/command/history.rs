//! `search`, `session log` and `session export`: what has happened in sessions.

use countersign_store::command::Text;
use countersign_store::event::Entry;
use countersign_store::{Refusal, Seq, SessionName};
use serde_json::json;

use super::caller::{Caller, json_line};
use super::table::{moment, table};

/// A screen holds all that a command prints.
const SCREEN_LIMIT: usize = 4 * 1024 * 1024;

pub(super) async fn search(caller: &mut Caller<'_>, text: &Text, limit: u16) -> Result<(), Refusal> {
    let (text, settings) = (caller.text(text).await?, caller.hub.settings());
    let mut workspaces = caller.hub.sessions.workspaces();
    workspaces.retain(|workspace| settings.shows(workspace, &caller.actor));
    let hits = caller.hub.store.read(move |db| db.search(&text, &workspaces, limit.into())).await?;
    let rows = hits.iter().map(|hit| {
        let by = hit.by.as_ref().map_or("agent", |name| name.as_str());
        [hit.session.clone(), moment(hit.at), by.to_owned(), hit.kind.to_string(), hit.snippet.clone()]
    });
    let words = table(rows, "Nothing has all of those words.");
    caller.show(&hits, words).await
}

pub(super) async fn log(caller: &mut Caller<'_>, name: &SessionName, follow: bool) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (id, mut next, mut last) = (live.id, Seq(1), live.session().seq);
    let mut bytes = 0;
    loop {
        for page in caller.hub.store.read(move |db| db.pages(id, next, last)).await? {
            next = page.end;
            let entries = caller.hub.store.read(move |db| db.entries(id, page)).await?;
            let lines = entries
                .iter()
                .filter_map(|entry| if caller.json { Some(json_line(entry)) } else { told(entry).map(Ok) });
            let text = lines.collect::<Result<Vec<_>, _>>()?.join("\n");
            bytes += text.len();
            need_room(caller, bytes)?;
            caller.streams.print(&text).await?;
        }
        if !follow || caller.on_screen {
            return Ok(());
        }
        last = caller.until(&live, |session| session.seq > last).await?.seq;
    }
}

fn need_room(caller: &Caller<'_>, bytes: usize) -> Result<(), Refusal> {
    if caller.on_screen && bytes > SCREEN_LIMIT {
        return Err(Refusal::failed(
            "that is over a screen's limit of 4 MiB; use /find, or give the command over ssh",
        ));
    }
    Ok(())
}

/// Later lines are indented, so that nobody's text can pose as an entry.
pub(super) fn told(entry: &Entry) -> Option<String> {
    let by = entry.by.as_ref().map(|name| format!("{name} ")).unwrap_or_else(|| "· ".to_owned());
    Some(format!("{}  {by}{}", moment(entry.at), entry.narrate()?.trim_end().replace('\n', "\n    ")))
}

pub(super) async fn export(caller: &mut Caller<'_>, name: &SessionName) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (id, session) = (live.id, live.session());
    let mut markdown = format!("# {}\n\n", session.name);
    let (last, mut bytes) = (session.seq, 0);
    for page in caller.hub.store.read(move |db| db.pages(id, Seq(1), last)).await? {
        let entries: Vec<Entry> = caller.hub.store.read(move |db| db.entries(id, page)).await?;
        let text: String = entries.iter().filter_map(|entry| entry.markdown(&moment(entry.at))).collect();
        bytes += text.len();
        need_room(caller, bytes)?;
        markdown.push_str(&text);
        if !caller.json {
            caller.streams.print(&std::mem::take(&mut markdown)).await?;
        }
    }
    caller.show(&json!({ "session": session.name, "markdown": markdown }), "").await
}
