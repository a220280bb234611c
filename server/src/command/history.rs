//! `search` and `session export`: what sessions said, months later.

use countersign_store::command::Text;
use countersign_store::event::Entry;
use countersign_store::{Refusal, Seq, SessionName};
use serde_json::json;

use super::caller::{Caller, moment, table};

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

pub(super) async fn export(caller: &mut Caller<'_>, name: &SessionName) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (id, session) = (live.id, live.session());
    let mut markdown = format!("# {}\n\n", session.name);
    let last = session.seq;
    for page in caller.hub.store.read(move |db| db.pages(id, Seq(1), last)).await? {
        let entries: Vec<Entry> = caller.hub.store.read(move |db| db.entries(id, page)).await?;
        markdown.extend(entries.iter().filter_map(|entry| entry.markdown(&moment(entry.at))));
        if !caller.json {
            caller.streams.print(&std::mem::take(&mut markdown)).await?;
        }
    }
    caller.show(&json!({ "session": session.name, "markdown": markdown }), "").await
}
