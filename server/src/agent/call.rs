//! Carries out one tool call, under the terms that hold at that moment.

use countersign_store::Refusal;
use countersign_store::chat::{CallId, Output};
use countersign_store::permission::Access;
use countersign_store::rules::Report;
use countersign_store::session::{Mode, ThreadId};
use countersign_tui::room::Live;

use super::{profile, session_tools};
use crate::session::{Worker, gone};
use crate::tool::{Outcome, Terms};

pub async fn call(worker: &Worker, thread: ThreadId, id: &CallId) -> Result<Report, Refusal> {
    let open = worker.session.thread(thread).and_then(|thread| thread.call(id)).ok_or_else(gone)?;
    let profile = profile::of(&worker.hub, &worker.live, &worker.session, thread).await?;
    if !profile.allows(&open.call.tool) {
        let output = Output::refused(format!("The agent {} has no tool {}.", profile.name, open.call.tool));
        return Ok(Report::CallEnded { thread, call: id.clone(), output });
    }
    if let Some(report) = session_tools::call(worker, thread, &open.call).await? {
        return Ok(report);
    }
    let mut terms = terms(worker, thread, open.permitted);
    if Mode::named(&profile.name) == Some(Mode::Plan) {
        terms.access = Access::Read;
    }
    let call = id.clone();
    Ok(
        match worker.live.toolbox.call(&open.call, &terms, |output| worker.stream(Live::Output(output))).await
        {
            Outcome::Ended(output) => Report::CallEnded { thread, call, output },
            Outcome::Asks(petition) => Report::Petitioned { thread, call, petition },
        },
    )
}

fn terms(worker: &Worker, thread: ThreadId, permitted: bool) -> Terms {
    let (session, settings) = (&worker.session, worker.hub.settings());
    let policy = settings.policy(&session.workspace.path);
    let step = if let ThreadId::Step(number) = thread {
        session.run().and_then(|run| run.step(number))
    } else {
        None
    };
    let signed = step.and(session.review.plan.as_ref()).map(|plan| plan.commands()).unwrap_or_default();
    Terms {
        place: worker.place(),
        // A stricter rule holds from the moment that it is read, before the session has switched modes.
        access: if policy.review.runs_only() && step.is_none() {
            Access::Read
        } else {
            session.access(thread)
        },
        permissions: policy.permissions,
        allowances: session.allowances.clone(),
        promised: step.map(|step| step.files.clone()).filter(|files| !files.is_empty()),
        signed: signed.into_iter().map(str::to_owned).collect(),
        permitted,
        web: settings.config.web.clone(),
        reader: format!("{thread:?} {:?}", step.and(session.run()).map(|run| run.revision)),
    }
}
