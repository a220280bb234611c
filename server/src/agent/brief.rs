//! What the model is told of a workspace before it starts, built by code and bounded in size.

use countersign_store::Refusal;
use countersign_store::rules::Report;
use countersign_store::session::ThreadId;
use countersign_store::text::start_and_end;

use super::{profiles, survey};
use crate::sandbox::Place;
use crate::session::Worker;
use crate::{blocking, tool, vcs};

const INSTRUCTIONS_LIMIT: usize = 24 * 1024;
const CATALOGUE_LIMIT: usize = 6 * 1024;
const LEAST_DESCRIPTION: usize = 40;

pub async fn brief(worker: &Worker, thread: ThreadId) -> Result<Report, Refusal> {
    let (place, name) = (worker.place(), worker.session.workspace.name.clone());
    let folder = place.folder.clone();
    let (git, [opening, files, rest]) = tokio::try_join!(
        blocking(move || Ok::<_, Refusal>(vcs::describe(&folder))),
        blocking(move || Ok::<_, Refusal>([
            opening(&name, &place),
            survey::survey(&place),
            guidance(&place)
        ])),
    )?;
    let git = git.unwrap_or_else(|| "Not a git repository.".to_owned());
    Ok(Report::Briefed { thread, text: [opening, git, files, rest].join("\n\n").trim_end().to_owned() })
}

/// The project's own instructions for agents, and the file that they are in.
pub fn instructions(place: &Place) -> Option<(&'static str, String)> {
    ["AGENTS.md", "CLAUDE.md"].into_iter().find_map(|name| Some((name, tool::show_file(place, name).ok()?)))
}

fn opening(name: &str, place: &Place) -> String {
    let today = jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).date();
    format!(
        "[The workspace is {name}, at {}, on {}, as of {today}.]",
        place.folder.display(),
        std::env::consts::OS
    )
}

fn guidance(place: &Place) -> String {
    let skills = tool::skills(&place.folder).into_iter().map(|skill| (skill.name, skill.description));
    let agents =
        profiles(place).into_iter().filter_map(|(name, profile)| Some((name, profile.ok()?.description)));
    let parts = [
        catalogue("Skills, for read_skill:", skills.collect()),
        catalogue("Agents that a step can name, with `- Agent: NAME`:", agents.collect()),
        instructions(place)
            .map(|(file, text)| format!("{file}:\n{}", start_and_end(&text, INSTRUCTIONS_LIMIT))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// Every name is listed; the more there are, the less is said of each.
fn catalogue(heading: &str, entries: Vec<(String, String)>) -> Option<String> {
    let share = CATALOGUE_LIMIT.checked_div(entries.len())?.max(LEAST_DESCRIPTION);
    let lines = entries.iter().map(|(name, description)| format!("\n- {name:.64}: {description:.share$}"));
    Some(heading.to_owned() + &lines.collect::<String>())
}
