//! A session's last row: the mode, what the agent is doing, and the model.

use countersign_store::Role;
use countersign_store::session::ThreadId;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use crate::app::Outlook;
use crate::room::{Doing, Snapshot};
use crate::text::{justify, line_width, thousands, truncate, width};
use crate::theme;

const STOP: &str = " · ctrl+c stops";
const WIDEST_WORDS: usize = 64;

pub(super) fn line(snapshot: &Snapshot, outlook: &Outlook, columns: usize) -> Line<'static> {
    let session = &snapshot.session;
    // Where only runs may write, the mode stays plan while one does.
    let (mode, accent) = match session.active_run().filter(|_| snapshot.facts.rules.runs_only()) {
        Some(_) => ("RUN".to_owned(), theme::BUILD),
        None => (session.mode.to_string().to_uppercase(), theme::accent(session.mode)),
    };
    let mut left = Line::from(Span::styled(mode, accent.bold()));
    left.spans.extend(session.setup.agent.iter().map(|agent| Span::styled(format!(" {agent}"), accent)));
    let room = columns.saturating_sub(line_width(&left));
    left.spans.extend(state(snapshot, outlook, accent, room));
    justify(&left, &model(snapshot, columns.saturating_sub(line_width(&left) + 2)), columns)
}

fn state(snapshot: &Snapshot, outlook: &Outlook, accent: Style, room: usize) -> Vec<Span<'static>> {
    let role = outlook.me.role;
    let say = |words: String, style| vec![Span::styled(format!(" · {words}"), style)];
    match (&snapshot.facts.queued_behind, snapshot.doing.first()) {
        (Some(writer), _) => say(format!("Queued behind {writer}"), theme::WARN),
        (None, None) if role < Role::Member => say(format!("you are a {role}"), theme::MUTED),
        (None, None) if snapshot.facts.rules.runs_only() => Vec::new(),
        (None, None) => say("shift+tab".to_owned(), theme::MUTED),
        (None, Some(Doing { thread: Some(ThreadId::Step(_)), .. })) => {
            say("Running the plan…".to_owned(), accent)
        }
        (None, Some(doing)) => {
            let time = doing.time(outlook.now);
            let room = room.saturating_sub(width(&time));
            let words = say(format!("{}…", doing.words.trim_end_matches('…')), accent);
            let words = truncate(&words.into(), room.min(WIDEST_WORDS));
            let offers_stop =
                !time.is_empty() && role >= Role::Member && line_width(&words) + width(STOP) <= room;
            let end = Span::styled(time + if offers_stop { STOP } else { "" }, theme::MUTED);
            words.into_iter().chain([end]).collect()
        }
    }
}

/// As much of its end as fits. While steps are at work, the context is that of the fullest.
fn model(snapshot: &Snapshot, room: usize) -> Line<'static> {
    let session = &snapshot.session;
    let steps = session.threads.iter().filter(|thread| matches!(thread.id, ThreadId::Step(_)));
    let fullest = steps.filter(|step| step.busy()).max_by_key(|step| step.context_tokens);
    let used = fullest.or(session.thread(ThreadId::Main)).map_or(0, |thread| thread.context_tokens);
    let mut parts = match &snapshot.facts.model {
        Some((name, size)) => vec![name.clone(), format!("{} of {}", thousands(used), thousands(*size))],
        None => vec!["no model".to_owned()],
    };
    parts.extend(snapshot.session.setup.effort.map(|effort| format!("{effort} effort")));
    parts.push("? for keys".to_owned());
    let mut ends =
        (0..parts.len()).filter_map(|from| Some(Line::styled(parts.get(from..)?.join(" · "), theme::MUTED)));
    ends.find(|end| line_width(end) <= room).unwrap_or_default()
}
