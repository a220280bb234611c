//! The agent: what a model is told, asking it, and carrying out its calls.
//!
//! There is no loop here. The session's state says which request or call is due, and each is one report.

mod brief;
mod call;
mod compact;
mod profile;
mod session_tools;
mod survey;

use countersign_store::rules::Report;
use countersign_store::session::{Goal, Mode, Session, ThreadId};
use countersign_store::{Refusal, plan};
use countersign_tui::room::Live;

pub use self::brief::{brief, instructions};
pub use self::call::call;
pub use self::compact::compact;
pub use self::profile::{Profile, agent_files, find_profile, profiles};
use crate::hub::Hub;
use crate::model::{Model, ModelError, Request};
use crate::session::{LiveSession, Worker, gone};
use crate::tool;

/// The same in both modes, which keeps prompt caches and signed thinking valid. The goal is here, and
/// not a message, because a finished one must leave a history that is only ever added to.
fn system_prompt(plans: &plan::Settings, profile: &Profile, goal: Option<&Goal>) -> String {
    let mut prompt = include_str!("prompt.md").to_owned();
    if session_tools::draws(plans) {
        prompt += include_str!("diagrams.md");
    }
    if !profile.prompt.is_empty() {
        prompt += &format!("\n# Here you are the agent {}\n{}\n", profile.name, profile.prompt);
    }
    prompt.extend(goal.and_then(Goal::briefing).map(|goal| format!("\n# Goal\n{goal}\n")));
    prompt
}

pub async fn think(worker: &Worker, id: ThreadId) -> Result<Report, Refusal> {
    let Worker { hub, live, session, .. } = worker;
    let (settings, thread) = (hub.settings(), session.thread(id).ok_or_else(gone)?);
    let (profile, model) = cast(hub, live, session, id).await?;
    let goal = session.goal.as_ref().filter(|_| session.shares_notes_with(id));
    let system = system_prompt(&settings.config.plan, &profile, goal);
    let mut tools = [session_tools::specs(&settings.config.plan), tool::specs(&hub.mcp).await].concat();
    tools.retain(|tool| profile.allows(&tool.name));
    let messages = thread.request();
    let request =
        Request { system: &system, tools: &tools, messages: &messages, effort: session.setup.effort };
    if compact::is_due(thread, request, &model) {
        return Ok(Report::Crowded { thread: id });
    }
    match model.answer(request, |progress| worker.stream(Live::Reply(progress))).await {
        Ok(reply) => Ok(Report::Replied { thread: id, heard: session.seq, reply }),
        Err(ModelError::Overflow) => Ok(Report::Crowded { thread: id }),
        Err(error @ ModelError::Failed(_)) => Err(Refusal::failed(error)),
    }
}

/// The agent that a thread runs as, and its model: the agent's own, else the session's, else the mode's.
pub async fn cast(
    hub: &Hub,
    live: &LiveSession,
    session: &Session,
    id: ThreadId,
) -> Result<(Profile, Model), Refusal> {
    let profile = profile::of(hub, live, session, id).await?;
    let mode = match id {
        ThreadId::Main | ThreadId::Shell => session.mode,
        ThreadId::Step(_) => Mode::named(&profile.name).unwrap_or(Mode::Build),
        ThreadId::Audit => Mode::Plan,
    };
    let name = profile.model.as_deref().or(session.setup.model.as_deref());
    let model = hub.settings().model_for(name, mode)?.1.clone();
    Ok((profile, model))
}
