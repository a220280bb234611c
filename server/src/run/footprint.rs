//! A plan and the files that it promises: how they stood when it was drafted, and which have changed since.

use std::sync::Arc;

use countersign_store::Refusal;
use countersign_store::plan::{Draft, Plan, Promise};
use countersign_store::rules::Submission;
use countersign_store::session::Footprint;
use sha2::{Digest, Sha256};

use crate::hub::Hub;
use crate::sandbox::Place;
use crate::session::LiveSession;
use crate::{blocking, tool};

/// The most files that a pattern is matched against, and the most that are watched for one plan.
const SEARCHED: usize = 20_000;
const WATCHED: usize = 200;

/// Reads a draft as the session's next revision.
pub async fn read_plan(hub: &Hub, live: &LiveSession, draft: Draft) -> Result<Submission, Refusal> {
    let (session, settings) = (live.session(), hub.settings());
    let place = hub.place(live.id, &session);
    blocking(move || {
        let revised =
            session.review.current().filter(|(revision, _)| revision.undecided()).map(|(_, plan)| &**plan);
        let plan = Plan::read(draft, revised, &settings.config.plan).map_err(Refusal::failed)?;
        Ok::<_, Refusal>(Submission {
            footprint: footprint(&place, &plan),
            plan: Arc::new(plan),
            coauthors: Vec::new(),
        })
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
        paths.extend(files.filter(|path| patterns.iter().any(|pattern| pattern.matches(path))));
    }
    let digests = paths.into_iter().take(WATCHED).filter_map(|path| {
        let digest = Sha256::digest(tool::show_file(place, &path).ok()?);
        Some((path, hex::encode(&digest[..8])))
    });
    Footprint(Arc::new(digests.collect()))
}
