//! Makes room in a conversation: with the model's own summary where one can be had, and always without.

use std::sync::Arc;

use countersign_store::Refusal;
use countersign_store::chat::{Message, Progress, Reply, Usage};
use countersign_store::rules::Report;
use countersign_store::session::{Thread, ThreadId};
use countersign_store::text::start_and_end;
use countersign_tui::room::Live;

use super::cast;
use crate::model::{Model, Request};
use crate::session::{Worker, gone};

/// Typical of code and English. Where it is wrong, the provider's refusal sets off compaction instead.
const BYTES_PER_TOKEN: usize = 4;
const FULL_PERCENT: usize = 85;
/// A first compaction leaves this much room where the context has it, so that it cuts no ordinary message.
const AMPLE: usize = 64 * 1024;
const SCANT: usize = 2 * 1024;
/// The most that is kept word for word beside a summary.
const VERBATIM: usize = 16 * 1024;

/// Only if compacting would free a good part of the context: otherwise every request would ask for it.
pub(super) fn is_due(thread: &Thread, request: Request<'_>, model: &Model) -> bool {
    let tools = request.tools.iter().map(|tool| tool.description.len() + tool.parameters.to_string().len());
    let whole = request.system.len() + tools.sum::<usize>() + size(request.messages.iter().map(Arc::as_ref));
    let fixed = whole - size(thread.history()) - size(thread.waiting());
    let uncounted = request.messages.iter().rev().take_while(|it| !matches!(***it, Message::Assistant(_)));
    let counted = bytes(thread.context_tokens).saturating_add(size(uncounted.map(Arc::as_ref)));
    let (used, context) = (whole.max(counted), bytes(model.context_tokens()));
    thread.compactions == 0 && used > context / 100 * FULL_PERCENT && used - fixed > context / 4
}

pub async fn compact(worker: &Worker, id: ThreadId) -> Result<Report, Refusal> {
    let thread = worker.session.thread(id).ok_or_else(gone)?;
    let (_, model) = cast(&worker.hub, &worker.live, &worker.session, id).await?;
    let again = thread.compactions > 0 && thread.awake;
    // The configured context may be wrong, so each attempt also halves what did not fit.
    let halved = size(thread.request().iter().map(Arc::as_ref)) / 2;
    let room = halved.max(if again { SCANT } else { AMPLE }).min(bytes(model.context_tokens()) / 2);
    let (summary, usage) = match thread.history().next() {
        None => Default::default(),
        Some(Message::User(earlier)) if again => {
            (start_and_end(earlier, room / 4).into_owned(), Usage::default())
        }
        Some(_) => {
            let reply = summarize(worker, thread, &model, room).await.unwrap_or_default();
            (summary(thread, &reply.text(), room), reply.usage)
        }
    };
    Ok(Report::Compacted { thread: id, summary, room, usage })
}

/// Some of the history is kept word for word, whatever the model made of it.
fn summary(thread: &Thread, written: &str, room: usize) -> String {
    if written.trim().is_empty() {
        return format!(
            "[The conversation so far was compacted to these parts:]\n{}",
            thread.retell(room / 4)
        );
    }
    // A short conversation that was compacted on request would otherwise come back whole.
    let verbatim = VERBATIM.min(room / 8).min(SCANT.max(size(thread.history()) / 4));
    format!(
        "[The conversation so far was compacted. Your summary of it:]\n{}\n\n[Parts of it, word for word:]\n{}",
        start_and_end(written, room / 4),
        thread.retell(verbatim),
    )
}

/// The history goes as one text of a bounded size, so that the request fits where the conversation did not.
async fn summarize(worker: &Worker, thread: &Thread, model: &Model, room: usize) -> Option<Reply> {
    let focus = thread.compacting.as_deref().filter(|focus| !focus.is_empty());
    let focus = focus.map(|focus| format!(" Above all: {focus}")).unwrap_or_default();
    let text =
        format!("<conversation>\n{}\n</conversation>\nSummarize it.{focus}", thread.retell(room * 3 / 2));
    let messages = [Arc::new(Message::User(text))];
    let request =
        Request { system: include_str!("compact.md"), tools: &[], messages: &messages, effort: None };
    let show_retries = |progress: Progress<'_>| {
        if matches!(progress, Progress::Retrying { .. }) {
            worker.stream(Live::Reply(progress));
        }
    };
    let answer = model.answer(request, show_retries).await;
    answer.inspect_err(|error| tracing::warn!("compacting without a summary: {error}")).ok()
}

fn size<'a>(messages: impl Iterator<Item = &'a Message>) -> usize {
    messages.map(Message::size).sum()
}

fn bytes(tokens: u64) -> usize {
    usize::try_from(tokens).unwrap_or(usize::MAX).saturating_mul(BYTES_PER_TOKEN)
}
