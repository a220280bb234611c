//! The agent: what a model is told, asking it, and carrying out its calls.
//!
//! There is no loop here. The session's state says which request or call is due, and each is one report.

mod brief;
mod call;
mod session_tools;

use countersign_store::rules::Report;
use countersign_store::session::ThreadId;
use countersign_store::{Refusal, plan};
use countersign_tui::room::Live;

pub use self::brief::{brief, instructions};
pub use self::call::call;
use crate::model::{Progress, Request};
use crate::session::Worker;
use crate::tool;

/// The same in both modes and for every thread, which keeps prompt caches and signed thinking valid.
fn system_prompt(plans: &plan::Settings) -> String {
    let diagrams = if session_tools::draws(plans) { include_str!("diagrams.md") } else { "" };
    [include_str!("prompt.md"), diagrams].concat()
}

pub async fn think(worker: &Worker, id: ThreadId) -> Result<Report, Refusal> {
    let settings = worker.hub.settings();
    let model = settings.model.as_ref().ok_or_else(Refusal::no_model)?;
    let thread = worker.session.thread(id).ok_or_else(crate::session::gone)?;
    let system = system_prompt(&settings.config.plan);
    let tools = [session_tools::specs(&settings.config.plan), tool::specs(&worker.hub.mcp).await].concat();
    let request = Request { system: &system, tools: &tools, messages: &thread.request(), effort: None };
    let reply =
        model.answer(request, |progress| worker.stream(shown(progress))).await.map_err(Refusal::failed)?;
    Ok(Report::Replied { thread: id, heard: thread.notes.len(), reply })
}

fn shown(progress: Progress<'_>) -> Live<'_> {
    match progress {
        Progress::Text(text) => Live::Text(text),
        Progress::Thinking(text) => Live::Thinking(text),
        Progress::Calling(tool) => Live::Calling(tool),
        Progress::Retrying { attempt, after, reason } => Live::Retrying { attempt, after, reason },
    }
}
