//! `plan …`: reading, comparing and exporting stored revisions.

use std::collections::HashSet;
use std::sync::Arc;

use countersign_store::command::ExportFormat;
use countersign_store::plan::{Draft, Plan, export, unified_diff};
use countersign_store::session::Revision;
use countersign_store::{Refusal, RevisionNumber, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::table::{moment, table};
use crate::blocking;
use crate::hub::Hub;
use crate::session::LiveSession;

/// The revision of that number, or else the latest, with its plan.
pub async fn stored(
    hub: &Hub,
    live: &LiveSession,
    number: Option<RevisionNumber>,
) -> Result<(Revision, Arc<Plan>), Refusal> {
    let session = live.session();
    let revision = session.revision(number)?.clone();
    let (id, seq) = (live.id, revision.seq);
    match session.review.current() {
        Some((latest, plan)) if latest.seq == seq => Ok((revision, plan.clone())),
        _ => Ok((revision, hub.store.read(move |db| db.plan(id, seq)).await?)),
    }
}

pub(super) async fn named(
    caller: &Caller<'_>,
    name: &SessionName,
    number: Option<RevisionNumber>,
) -> Result<(Revision, Arc<Plan>), Refusal> {
    stored(&caller.hub, &*caller.session(name).await?, number).await
}

pub(super) async fn show(
    caller: &mut Caller<'_>,
    name: &SessionName,
    number: Option<RevisionNumber>,
) -> Result<(), Refusal> {
    let (revision, plan) = named(caller, name, number).await?;
    if !caller.json {
        return caller.streams.print_document(&plan.text).await;
    }
    let mut manifest = plan.manifest(revision.number.0);
    manifest["status"] = json!(revision.status);
    manifest["authors"] = json!(revision.authors);
    caller.show(&manifest, "").await
}

pub(super) async fn diff(
    caller: &mut Caller<'_>,
    name: &SessionName,
    from: Option<RevisionNumber>,
    to: Option<RevisionNumber>,
) -> Result<(), Refusal> {
    let (Revision { number: to, .. }, new) = named(caller, name, to).await?;
    let from = from.unwrap_or(RevisionNumber(to.0.saturating_sub(1)));
    let old = if from.0 == 0 { String::new() } else { whole(&named(caller, name, Some(from)).await?.1) };
    let labels = (format!("revision {from}"), format!("revision {to}"));
    let diff =
        blocking(move || Ok::<_, Refusal>(unified_diff(&old, &whole(&new), &labels.0, &labels.1))).await?;
    caller.show(&json!({ "from": from, "to": to, "diff": diff }), &diff).await
}

/// All that a revision's hash covers, so that a change to a diagram alone still shows.
fn whole(plan: &Plan) -> String {
    let apart = Draft::edited(plan.text.clone(), plan).diagrams;
    let diagrams = apart.iter().map(|it| {
        format!("\nDiagram {}: {}\n{}\n{}\n", it.id, it.title, it.explanation, it.mermaid.trim_end())
    });
    plan.text.clone() + &diagrams.collect::<String>()
}

pub(super) async fn list(caller: &mut Caller<'_>, name: Option<&SessionName>) -> Result<(), Refusal> {
    let of = match name {
        Some(name) => Some(caller.session(name).await?.id),
        None => None,
    };
    let shown: HashSet<_> = caller.hub.summaries(&caller.actor).into_iter().map(|(id, _)| id).collect();
    let mut plans = caller.hub.store.read(move |db| db.saved_plans(of)).await?;
    plans.retain(|plan| shown.contains(&plan.id));
    if of.is_none() {
        let mut listed = HashSet::new();
        plans.retain(|plan| listed.insert(plan.id));
    }
    let rows = plans.iter().map(|it| {
        let at = moment(it.at);
        [
            it.session.clone(),
            format!("revision {}", it.revision),
            format!("{:.8}", it.hash),
            at,
            it.title.clone(),
        ]
    });
    let words = table(rows, "No plans yet.");
    caller.show(&plans, words).await
}

pub(super) async fn export(
    caller: &mut Caller<'_>,
    name: &SessionName,
    number: Option<RevisionNumber>,
    format: ExportFormat,
) -> Result<(), Refusal> {
    let (Revision { number, .. }, plan) = named(caller, name, number).await?;
    if format != ExportFormat::Md && (caller.on_screen || caller.streams.crlf) {
        return Err(Refusal::usage(format!(
            "that is a file; save it with `ssh HOST plan export {name} --format … > FILE`"
        )));
    }
    let text = match format {
        ExportFormat::Zip => {
            let archive = blocking(move || export::zip(&plan, number.0).map_err(Refusal::failed)).await?;
            return caller.streams.write(&archive).await;
        }
        ExportFormat::Html => blocking(move || Ok::<_, Refusal>(export::html(&plan, number.0))).await?,
        ExportFormat::Md => plan.text.clone(),
    };
    if caller.json {
        caller.show(&json!({ "revision": number, "text": text }), "").await
    } else {
        caller.streams.print_document(&text).await
    }
}
