//! `run …`

use countersign_store::command::RunCommand;
use countersign_store::session::{CheckState, Origin, Session, Stage, ThreadId};
use countersign_store::text::start_and_end;
use countersign_store::{Refusal, Seq, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::table::table;
use super::{ledger, library, outcome, rollback};
use crate::session::LiveSession;
use crate::{blocking, run};

/// The most of a run's diff that the reviewing model is handed; it can read the files for the rest.
const REVIEWED_DIFF_LIMIT: usize = 128 * 1024;

pub(super) async fn run(caller: &mut Caller<'_>, command: RunCommand) -> Result<(), Refusal> {
    match command {
        RunCommand::Status { session } => {
            let live = caller.session(&session).await?;
            status(caller, &live).await
        }
        RunCommand::Start { session } => {
            let live = caller.session(&session).await?;
            let drift = run::drift(&caller.hub, &live).await?;
            live.decide(&caller.actor, move |it, by| it.start_run(by, &drift)).await?;
            status(caller, &live).await
        }
        RunCommand::Stop { session } => {
            let live = caller.session(&session).await?;
            live.stop_run(&caller.actor).await?;
            let words = match live.session().run().map(|run| run.stage) {
                Some(Stage::Stopping) => "It stops after the steps under way. Stop again to cut them short.",
                _ => "Stopped.",
            };
            caller.done(words).await
        }
        RunCommand::Validate { session } => validate(caller, &session).await,
        RunCommand::Review { session } => review(caller, &session).await,
        RunCommand::Rollback { session, options } => rollback::run(caller, &session, options).await,
    }
}

async fn status(caller: &mut Caller<'_>, live: &LiveSession) -> Result<(), Refusal> {
    outcome::note_queue(caller, live).await?;
    let session = &live.session();
    let view = session.run_view(session.latest_run()?);
    let words: Vec<String> = [view.to_string()].into_iter().chain(outcome::questions(session)).collect();
    let mut value = json!(view);
    value["questions"] =
        json!(session.questions.open.iter().map(|question| question.view()).collect::<Vec<_>>());
    caller.show(&value, words.join("\n\n")).await
}

async fn validate(caller: &mut Caller<'_>, name: &SessionName) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let asked = caller.begin(&live, |it, by| it.validate(by)).await?;
    if caller.on_screen {
        return caller.done("Validating.").await;
    }
    let over = |session: &Session| session.run().is_none_or(|run| run.commands().next().is_none());
    let session = outcome::follow(caller, &live, asked, over, drop).await?;
    let checks = &session.latest_run()?.checks;
    let rows = checks.iter().map(|check| [check.state.to_string(), check.command.clone()]);
    caller.show(checks, table(rows, "")).await?;
    match checks.iter().find(|check| check.state == CheckState::Failed) {
        Some(check) => Err(Refusal::failed(format!("`{}` failed\n{}", check.command, check.failure))),
        None => Ok(()),
    }
}

async fn review(caller: &mut Caller<'_>, name: &SessionName) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (session, folder) = (live.session(), live.folder.clone());
    let revision = session.latest_run()?.revision;
    let changes = session.ledger.stretches(Origin::Run(revision), Seq::default());
    if changes.is_empty() {
        return caller.done("The run has changed nothing.").await;
    }
    let diffs = blocking(move || ledger::diffs(&folder.snapshots, &changes)).await?;
    let whole: String = diffs.into_iter().map(|(_, diff)| diff).collect();
    let diff = start_and_end(&whole, REVIEWED_DIFF_LIMIT).into_owned();
    let plan = library::stored(&caller.hub, &live, Some(revision)).await?.1.text.clone();
    let asked = caller.begin(&live, move |it, by| it.audit(by, plan, diff)).await?;
    outcome::print(caller, &live, ThreadId::Audit, asked).await
}
