//! A plan and the files that it promises: how they stood when it was drafted, and which have changed since.

use std::sync::Arc;
use std::thread;

use countersign_store::Refusal;
use countersign_store::plan::{Draft, Plan, Promise, Warning};
use countersign_store::rules::Submission;
use countersign_store::session::Footprint;

use crate::hub::Hub;
use crate::sandbox::Place;
use crate::session::LiveSession;
use crate::{agent, blocking, tool};

/// The most files that a pattern is matched against, and the most that are watched for one plan.
const SEARCHED: usize = 20_000;
const WATCHED: usize = 200;

/// Reads a draft as the session's next revision.
pub async fn read_plan(hub: &Hub, live: &LiveSession, draft: Draft) -> Result<Submission, Refusal> {
    let (session, settings) = (live.session(), hub.settings());
    let (place, folder) = (hub.place(live.id, &session), live.folder.clone());
    blocking(move || {
        let revised =
            session.review.current().filter(|(revision, _)| revision.undecided()).map(|(_, plan)| &**plan);
        let mut plan = Plan::read(draft, revised, &settings.config.plan).map_err(Refusal::failed)?;
        plan.warnings.extend(unusable_agents(&place, &plan));
        let footprint = footprint(&place, &plan);
        if !session.review_only {
            // While people read, on a thread that a shutdown does not wait for. A failure is the run's to report.
            _ = thread::Builder::new().spawn(move || folder.snapshots.warm_up());
        }
        Ok::<_, Refusal>(Submission { footprint, plan: Arc::new(plan), coauthors: Vec::new() })
    })
    .await
}

/// The latest plan's promised files that have changed since it was drafted.
pub async fn drift(hub: &Hub, live: &LiveSession) -> Result<Vec<String>, Refusal> {
    let session = live.session();
    let place = hub.place(live.id, &session);
    blocking(move || {
        let now = session.review.plan.as_ref().map(|plan| footprint(&place, plan)).unwrap_or_default();
        Ok::<_, Refusal>(session.review.footprint.drift(&now))
    })
    .await
}

fn unusable_agents(place: &Place, plan: &Plan) -> Vec<Warning> {
    let steps = plan.steps.iter().filter(|step| step.run.is_none());
    let warnings = steps.filter_map(|step| {
        let problem = agent::find_profile(place, step.agent.as_ref()?, None).err()?;
        Some(Warning { line: Some(*step.lines.start()), text: format!("This step will fail: {problem}") })
    });
    warnings.collect()
}

/// Read under the agent's own path rules, so that a plan cannot be used to probe a secret.
fn footprint(place: &Place, plan: &Plan) -> Footprint {
    let (mut paths, mut patterns) = (Vec::new(), Vec::new());
    for file in plan.steps.iter().flat_map(|step| &step.files) {
        let promise = Promise::new(file);
        if promise.is_literal() && !place.folder.join(file).is_dir() {
            paths.push(file.clone());
        } else {
            patterns.push(promise);
        }
    }
    if !patterns.is_empty() {
        let files = tool::list_files(place, SEARCHED).into_iter();
        let matching = files.filter(|path| patterns.iter().any(|pattern| pattern.matches(path)));
        paths.extend(matching.take(WATCHED));
    }
    // A step's agent is part of what is signed: it runs only while its file has this digest.
    let agents = agent::agent_files(place);
    let named =
        plan.steps.iter().filter_map(|step| agents.get(&step.agent.as_ref()?.to_lowercase()).cloned());
    let digests = paths.into_iter().take(WATCHED).chain(named).filter_map(|path| {
        let digest = Footprint::digest(&tool::show_file(place, &path).ok()?);
        Some((path, digest))
    });
    Footprint(Arc::new(digests.collect()))
}
