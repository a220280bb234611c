//! `ask`, `shell`, `say` and `answer`: what people put to the agent and to each other.

use countersign_store::chat::Ending;
use countersign_store::command::Text;
use countersign_store::event::{Entry, Event, TurnEvent};
use countersign_store::rules::{Answered, some_words};
use countersign_store::session::{Action, Session, ThreadId};
use countersign_store::{QuestionId, Refusal, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::creation::{Blueprint, create};
use super::outcome;

pub(super) async fn ask(
    caller: &mut Caller<'_>,
    name: &SessionName,
    text: &Text,
    new: bool,
    wait: bool,
) -> Result<(), Refusal> {
    // A prompt that would be refused must leave no new session behind.
    let text = some_words(&caller.text(text).await?)?;
    if new {
        caller.hub.settings().model.as_ref().ok_or_else(Refusal::no_model)?;
        create(caller, name, Blueprint::default()).await?;
    }
    let live = caller.session(name).await?;
    let prompt = live.decide(&caller.actor, move |it, by| {
        let before = it.session().questions.last;
        it.prompt(by, &text)?;
        let Session { seq, questions, .. } = it.session();
        Ok((*seq, Some(questions.last).filter(|last| *last != before)))
    });
    match prompt.await? {
        (asked, _) if wait => outcome::print(caller, &live, ThreadId::Main, asked).await,
        (_, Some(id)) => {
            caller.done(format!("It reaches the run once a second person allows question {id}.")).await
        }
        (_, None) => caller.done("Sent.").await,
    }
}

pub(super) async fn shell(caller: &mut Caller<'_>, name: &SessionName, text: &Text) -> Result<(), Refusal> {
    let (line, live) = (caller.text(text).await?, caller.session(name).await?);
    let (id, given) =
        live.decide(&caller.actor, move |it, by| Ok((it.command(by, &line)?, it.session().seq))).await?;
    if caller.on_screen {
        return caller.done("Sent.").await;
    }
    let over = |session: &Session| {
        session.thread(ThreadId::Shell).is_none_or(|shell| shell.call(&id).is_none() || !shell.moving())
    };
    let mut ended = None;
    let see = |entry: Entry| match entry.event {
        Event::Turn(TurnEvent::CallEnded { call, output, .. }) if call == id => ended = Some(output),
        _ => {}
    };
    let session = outcome::follow(caller, &live, given, over, see).await?;
    let Some(output) = ended else {
        return caller
            .show(
                &session.view(live.room.present(), &caller.hub.roster()),
                outcome::questions(&session).join("\n\n"),
            )
            .await;
    };
    caller.show(&output, &output.text).await?;
    if output.ending == Ending::Done { Ok(()) } else { Err(Refusal::failed("the command did not succeed")) }
}

pub(super) async fn say(caller: &mut Caller<'_>, name: &SessionName, text: &Text) -> Result<(), Refusal> {
    let text = caller.text(text).await?;
    caller.decide(name, move |it, by| it.say(by, &text)).await?;
    caller.done("Said.").await
}

pub(super) async fn answer(
    caller: &mut Caller<'_>,
    name: &SessionName,
    id: QuestionId,
    action: Action,
    text: &Text,
) -> Result<(), Refusal> {
    let text = caller.text(text).await?;
    let outcome = caller.decide(name, move |it, by| it.answer(by, id, action, &text)).await?;
    let words = match outcome {
        Answered::Answered => format!("Answered question {id}: {action}."),
        Answered::AlreadyAnswered => format!("Question {id} already has that answer."),
        Answered::Recorded => format!("Recorded. A second person must also answer {action}."),
    };
    caller.show(&json!({ "outcome": outcome }), words).await
}
