//! What an empty session says to someone who can begin it.

use countersign_store::session::Mode;
use countersign_store::{ADD_A_MODEL, Role, Seq};

use crate::app::Outlook;
use crate::markdown;
use crate::room::Snapshot;
use crate::terminal::Row;

pub(super) fn rows(snapshot: &Snapshot, outlook: &Outlook) -> Vec<Row> {
    let session = &snapshot.session;
    if session.seq > Seq(1) || outlook.me.role < Role::Member {
        return Vec::new();
    }
    let text = match (&snapshot.facts.model, session.mode) {
        (None, _) => format!(
            "**No model is configured.** To add one, {ADD_A_MODEL}.\n\nPlans that people write work without one: \
                 type `/plan submit` and paste it, or run `ssh HOST plan submit {} < plan.md`.",
            session.name
        ),
        (Some(_), Mode::Plan) => "**Describe a change.** The agent studies the code and hands over a plan. \
                 Nothing changes until someone agrees to it."
            .to_owned(),
        (Some(_), Mode::Build) => "**Say what to do.** The agent edits files and runs commands; \
                 `/undo` takes a turn back."
            .to_owned(),
    };
    let text = text + "\n\n`/` commands · `@` files and people · `!` shell · `?` keys";
    let mut stream = markdown::Stream::new(outlook.size.width.saturating_sub(1).min(80), 3);
    stream.push(&text);
    [Row::default()].iter().chain(stream.rows()).cloned().collect()
}
