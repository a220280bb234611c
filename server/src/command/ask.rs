//! Commands that set the agent to work, and waiting for what comes of it.

use std::sync::Arc;

use countersign_store::chat::Ending;
use countersign_store::command::Text;
use countersign_store::event::{
    Cause, Entry, Event, Proposal, ReviewEvent, RunEvent, SessionEvent, TurnEvent,
};
use countersign_store::session::{Session, State, ThreadId};
use countersign_store::{Refusal, Seq, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::session::{Blueprint, create};
use crate::session::LiveSession;

pub(super) async fn ask(
    caller: &mut Caller<'_>,
    name: &SessionName,
    text: &Text,
    new: bool,
    wait: bool,
) -> Result<(), Refusal> {
    let text = caller.text(text).await?;
    if new {
        caller.hub.settings().model.as_ref().ok_or_else(Refusal::no_model)?;
        create(caller, name, Blueprint::default()).await?;
    }
    let live = caller.session(name).await?;
    let asked =
        live.decide(&caller.actor, move |it, by| it.prompt(by, &text).map(|()| it.session().seq)).await?;
    if wait { print_outcome(caller, &live, ThreadId::Main, asked).await } else { caller.done("Sent.").await }
}

pub(super) async fn shell(caller: &mut Caller<'_>, name: &SessionName, text: &Text) -> Result<(), Refusal> {
    let (line, live) = (caller.text(text).await?, caller.session(name).await?);
    let (id, given) =
        live.decide(&caller.actor, move |it, by| Ok((it.command(by, &line)?, it.session().seq))).await?;
    if caller.on_screen {
        return caller.done("Sent.").await;
    }
    let under_way = |session: &Session| {
        session.thread(ThreadId::Shell).is_some_and(|shell| shell.call(&id).is_some() && shell.moving())
    };
    let (session, entries) = follow(caller, &live, given, |session| !under_way(session)).await?;
    let ended = entries.into_iter().find_map(|entry| match entry.event {
        Event::Turn(TurnEvent::CallEnded { call, output, .. }) if call == id => Some(output),
        _ => None,
    });
    let Some(output) = ended else {
        return caller.show(&session.view(live.room.present()), questions(&session).join("\n\n")).await;
    };
    caller.show(&output, &output.text).await?;
    if output.ending == Ending::Done { Ok(()) } else { Err(Refusal::failed("the command did not succeed")) }
}

/// The last of each kind of thing that came of a turn, in words.
#[derive(Default)]
struct Outcome {
    reply: Option<String>,
    plan: Option<String>,
    run: Option<String>,
    failure: Option<String>,
}

impl Outcome {
    fn of(turn: ThreadId, entries: &[Entry]) -> Self {
        let mut outcome = Self::default();
        for entry in entries {
            match &entry.event {
                Event::Turn(TurnEvent::Replied { thread, .. }) if *thread == turn => {
                    outcome.reply = entry.narrate().or(outcome.reply);
                    outcome.failure = None;
                }
                Event::Turn(TurnEvent::TurnEnded { thread, cause }) if *thread == turn => {
                    match (cause, &entry.by) {
                        (Cause::Failed(reason), _) => outcome.failure = Some(reason.clone()),
                        // An approval stops the turn too, and then the plan is its result.
                        (Cause::Stopped, Some(by)) if outcome.plan.is_none() => {
                            outcome.failure = Some(format!("{by} stopped the turn"));
                        }
                        _ => {}
                    }
                }
                Event::Review(ReviewEvent::PlanProposed(Proposal { plan, revision, .. })) => {
                    outcome.plan =
                        Some(format!("{}\n\nRevision {revision} waits for review.", plan.text.trim_end()));
                }
                Event::Run(RunEvent::RunEnded { .. }) => outcome.run = entry.narrate(),
                _ => {}
            }
        }
        outcome
    }
}

/// Prints the reply or the plan that followed `since`, and any question that now waits.
pub(super) async fn print_outcome(
    caller: &mut Caller<'_>,
    live: &LiveSession,
    thread: ThreadId,
    since: Seq,
) -> Result<(), Refusal> {
    if caller.on_screen {
        return caller.done("Sent.").await;
    }
    let (session, entries) = follow(caller, live, since, |session| session.state() != State::Working).await?;
    let Outcome { reply, plan, run, failure } = Outcome::of(thread, &entries);
    if let Some(reason) = failure {
        return Err(Refusal::failed(reason));
    }
    let words: Vec<String> =
        reply.iter().cloned().chain(plan).chain(run).chain(questions(&session)).collect();
    let mut value = json!(session.view(live.room.present()));
    value["reply"] = json!(reply);
    caller.show(&value, words.join("\n\n")).await
}

/// Waits until `over`, and gives what happened after `since`. The server's notices go to standard error
/// as they come, so that a script that is queued behind another session says so.
pub(super) async fn follow(
    caller: &mut Caller<'_>,
    live: &LiveSession,
    since: Seq,
    over: impl Fn(&Session) -> bool,
) -> Result<(Arc<Session>, Vec<Entry>), Refusal> {
    let (id, mut read, mut entries) = (live.id, since, Vec::new());
    loop {
        let session = caller.until(live, |session| session.seq > read || over(session)).await?;
        let unread = read.next()..session.seq.next();
        for entry in caller.hub.store.read(move |db| db.entries(id, unread)).await? {
            if let Event::Session(SessionEvent::Notice { text }) = &entry.event {
                caller.streams.note(text).await?;
            }
            entries.push(entry);
        }
        read = session.seq;
        if over(&session) {
            return Ok((session, entries));
        }
    }
}

pub(super) fn questions(session: &Session) -> Vec<String> {
    let open = session.questions.open.iter();
    open.map(|question| {
        format!("{}\nAnswer with `answer {} {} ACTION`.", question.view(), session.name, question.id)
    })
    .collect()
}
