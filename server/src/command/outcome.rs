//! Waiting for what comes of a command that set work going.

use std::sync::Arc;

use countersign_store::event::{Cause, Entry, Event, ReviewEvent, RunEvent, SessionEvent, TurnEvent};
use countersign_store::session::{PlanStatus, Session, State, ThreadId};
use countersign_store::{Actor, Refusal, Seq};
use serde_json::json;

use super::caller::Caller;
use crate::session::LiveSession;

/// What came of a turn.
#[derive(Default)]
struct Outcome {
    /// Whole answers. There are several if someone else asked before the turn was over.
    answers: Vec<String>,
    /// The latest words since then, which came with calls.
    reply: Option<String>,
    planned: bool,
    run: Option<String>,
    failure: Option<String>,
}

impl Outcome {
    fn add(&mut self, turn: ThreadId, entry: &Entry) {
        match &entry.event {
            Event::Turn(TurnEvent::Replied { thread, reply, .. }) if *thread == turn => {
                (self.reply, self.failure) = (entry.narrate().or(self.reply.take()), None);
                self.answers.extend(self.reply.take_if(|_| reply.calls().next().is_none()));
            }
            Event::Turn(TurnEvent::TurnEnded { thread, cause }) if *thread == turn => {
                match (cause, &entry.by) {
                    (Cause::PlanHandedOver, _) => self.planned = true,
                    (Cause::Failed(reason), _) => self.failure = Some(reason.clone()),
                    // An approval stops the turn too, and then the plan is its result.
                    (Cause::Stopped, Some(by)) if !self.planned => {
                        self.failure = Some(format!("{by} stopped the turn"))
                    }
                    (Cause::Stopped | Cause::Restart, _) => {}
                }
            }
            Event::Review(ReviewEvent::PlanProposed(_)) => self.planned = true,
            Event::Run(RunEvent::RunEnded { .. }) => self.run = entry.narrate(),
            _ => {}
        }
    }
}

/// Prints the reply or the plan that followed `since`, and any question that now waits.
pub(super) async fn print(
    caller: &mut Caller<'_>,
    live: &LiveSession,
    thread: ThreadId,
    since: Seq,
) -> Result<(), Refusal> {
    if caller.on_screen {
        return caller.done("Sent.").await;
    }
    let (mut outcome, settled) = (Outcome::default(), |session: &Session| session.state() != State::Working);
    let session = follow(caller, live, since, settled, |entry| outcome.add(thread, &entry)).await?;
    let Outcome { answers, reply, planned, run, failure } = outcome;
    let reply = answers.into_iter().chain(reply).reduce(|earlier, later| earlier + "\n\n" + &later);
    if let Some(reason) = failure {
        return Err(Refusal::failed(reason));
    }
    let plan = planned.then(|| latest_plan(&session)).flatten();
    let words: Vec<String> =
        reply.iter().cloned().chain(plan).chain(run).chain(questions(&session)).collect();
    let mut value = json!(session.view(live.room.present(), &caller.hub.roster()));
    value["reply"] = json!(reply);
    caller.show(&value, words.join("\n\n")).await
}

fn latest_plan(session: &Session) -> Option<String> {
    let (revision, plan) = session.review.current()?;
    let standing = match revision.status {
        PlanStatus::Pending => format!("Revision {} waits for review", revision.number),
        _ => revision.verdict(),
    };
    Some(format!("{}\n\n{standing}.", plan.text.trim_end()))
}

/// Waits until `over`, and has `see` each entry after `since`. The server's notices go to standard error
/// as they come, so that a script that is queued behind another session says so.
pub(super) async fn follow(
    caller: &mut Caller<'_>,
    live: &LiveSession,
    since: Seq,
    over: impl Fn(&Session) -> bool,
    mut see: impl FnMut(Entry),
) -> Result<Arc<Session>, Refusal> {
    let (id, mut read) = (live.id, since);
    loop {
        let session = caller.until(live, |session| session.seq > read || over(session)).await?;
        let unread = read.next()..session.seq.next();
        for entry in caller.hub.store.read(move |db| db.entries(id, unread)).await? {
            if let Event::Session(SessionEvent::Notice { text }) = &entry.event {
                caller.streams.note(text).await?;
            }
            see(entry);
        }
        read = session.seq;
        if over(&session) {
            return Ok(session);
        }
    }
}

pub(super) fn questions(session: &Session) -> Vec<String> {
    let open = session.questions.open.iter();
    open.map(|it| format!("{}\nAnswer with `answer {} {} ACTION`.", it.view(), session.name, it.id)).collect()
}

/// The session that this one waits behind for its folder. It counts as working, though nothing in it moves.
pub(super) async fn writer_ahead(caller: &Caller<'_>, live: &LiveSession) -> Option<String> {
    let other_writer = || {
        let session = live.session();
        live.folder
            .writer(&caller.hub)
            .filter(|writer| session.needs_folder() && writer != session.name.as_str())
    };
    other_writer()?;
    // That may be a writer who has left. The session's task claims the folder before it takes another order.
    _ = live.decide(&Actor::console(), |_, _| Ok(())).await;
    other_writer()
}

pub(super) async fn note_queue(caller: &mut Caller<'_>, live: &LiveSession) -> Result<(), Refusal> {
    let Some(writer) = writer_ahead(caller, live).await else { return Ok(()) };
    caller.streams.note(&format!("Queued behind {writer}, which is changing this folder.")).await
}
