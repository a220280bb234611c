//! What the model is told of a workspace before it starts, built by code and bounded in size.

use countersign_store::Refusal;
use countersign_store::rules::Report;
use countersign_store::session::ThreadId;
use countersign_store::text::start_and_end;

use crate::sandbox::Place;
use crate::session::Worker;
use crate::{blocking, tool, vcs};

const FILES_NAMED: usize = 100;
const INSTRUCTIONS_LIMIT: usize = 24 * 1024;

pub async fn brief(worker: &Worker, thread: ThreadId) -> Result<Report, Refusal> {
    let (place, name) = (worker.place(), worker.session.workspace.name.clone());
    let text = blocking(move || Ok::<_, Refusal>(describe(&name, &place))).await?;
    Ok(Report::Briefed { thread, text })
}

/// The project's own instructions for agents, and the file that they are in.
pub fn instructions(place: &Place) -> Option<(&'static str, String)> {
    ["AGENTS.md", "CLAUDE.md"].into_iter().find_map(|name| Some((name, tool::show_file(place, name).ok()?)))
}

fn describe(name: &str, place: &Place) -> String {
    let mut parts = vec![format!(
        "[The workspace is {name}, at {}, on {}.]",
        place.folder.display(),
        std::env::consts::OS
    )];
    parts.extend(vcs::describe(&place.folder));
    parts.push(format!("Files, the least deep first:\n{}", tool::list_files(place, FILES_NAMED).join("\n")));
    parts.extend(
        instructions(place)
            .map(|(file, text)| format!("{file}:\n{}", start_and_end(&text, INSTRUCTIONS_LIMIT))),
    );
    parts.join("\n\n")
}
