//! How the lobby looks. Only the rows in view are made.

use countersign_store::Role;
use countersign_store::session::{State, Waiting};
use jiff::Timestamp;
use ratatui_core::text::{Line, Span};

use super::{Listing, Lobby};
use crate::app::Outlook;
use crate::terminal::{Cursor, Frame, Row, Size};
use crate::text::{justify, pad, truncate, wrap};
use crate::theme;

impl Lobby {
    pub fn draw(&mut self, outlook: &Outlook) -> Frame {
        let (Size { width, height }, me) = (outlook.size, &outlook.me);
        let (columns, creates) = (width.saturating_sub(2), me.role >= Role::Member);
        let name = Span::styled(format!("● {}", me.name), outlook.palette.style(me.name.as_str()));
        let who = Line::from(vec![name, Span::styled(format!(" · {}", me.role), theme::MUTED)]);
        let mut lines =
            vec![justify(&Line::styled("countersign", theme::STRONG), &who, columns), Line::default()];
        let notice =
            self.notice.iter().flat_map(|it| wrap(&Line::styled(it, theme::WARN), columns, &Line::default()));
        let foot: Vec<Line> = notice.chain([Line::styled("─".repeat(columns), theme::MUTED)]).collect();
        let end = height.saturating_sub(foot.len() + 2);
        lines.extend(self.body(outlook, columns, end.saturating_sub(lines.len())));
        lines.resize(end, Line::default());

        let mut rows: Vec<Row> = lines.into_iter().chain(foot).map(|line| Row::inset(line, width)).collect();
        self.filter.set_prompt(Line::styled(" › ", theme::PLAN.bold()));
        self.filter.set_placeholder(if creates { "Filter, or name a new session" } else { "Filter" });
        let view = self.filter.view(width, 1);
        let cursor = Some(Cursor { row: rows.len(), ..view.cursor });
        rows.extend(view.rows.iter().cloned());
        let keys = [
            (true, "enter open"),
            (creates, "ctrl+n new"),
            (true, "ctrl+d quit"),
            (width >= 60, "ctrl+o review"),
        ];
        let keys: Vec<&str> = keys.into_iter().filter_map(|(shown, key)| shown.then_some(key)).collect();
        rows.push(Row::inset(truncate(&Line::styled(keys.join(" · "), theme::MUTED), columns), width));
        Frame { rows, cursor, scrolls: Some(end.min(2)..end) }
    }

    fn body(&mut self, outlook: &Outlook, columns: usize, height: usize) -> Vec<Line<'static>> {
        const HEADINGS: usize = 3;
        let page = height.saturating_sub(HEADINGS).max(1);
        self.top = self.top.clamp((self.selected + 1).saturating_sub(page), self.selected);
        let shown = (self.top..self.top + page).filter_map(|row| Some((row, self.at(row)?)));
        let widest = shown.clone().map(|(_, listing)| listing.summary.name.as_str().len()).max().unwrap_or(0);
        let (mut lines, mut section) = (Vec::new(), None);
        for (row, listing) in shown {
            let heading = if listing.mine.is_some() { "Waiting for you" } else { "Sessions" };
            if section != Some(heading) {
                lines.extend(section.replace(heading).map(|_| Line::default()));
                lines.push(Line::styled(heading, theme::MUTED.bold()));
            }
            lines.push(listed(listing, row == self.selected, widest.min(columns / 3), columns, outlook.now));
        }
        if self.found.is_empty() {
            lines = wrap(&Line::raw(self.nothing(outlook.me.role)), columns.min(76), &Line::default());
            lines.push(Line::default());
        }
        if let Some(name) = self.new_name(outlook).filter(|_| self.found.len() < self.top + page) {
            let label = if name.is_empty() { "+ New session".to_owned() } else { format!("+ Create {name}") };
            lines.push(truncate(&pointed(label, self.selected == self.found.len()).into(), columns));
        }
        lines
    }

    fn nothing(&self, role: Role) -> &'static str {
        match (self.filter.text().is_empty(), role >= Role::Member) {
            (false, _) => "No session matches.",
            (true, true) => {
                "A session is a conversation with the agent that the whole team can join. \
                 Type a name for the first one, and press Enter."
            }
            (true, false) => "There are no sessions yet. Whatever waits for you will show here.",
        }
    }
}

fn pointed(text: String, is_selected: bool) -> Span<'static> {
    if is_selected {
        Span::styled(format!("› {text}"), theme::PLAN.bold())
    } else {
        Span::raw(format!("  {text}"))
    }
}

fn listed(
    listing: &Listing,
    is_selected: bool,
    name_width: usize,
    columns: usize,
    now: Timestamp,
) -> Line<'static> {
    let summary = &listing.summary;
    let name = Line::from(pointed(summary.name.to_string(), is_selected));
    let mut left = pad(truncate(&name, name_width + 2), name_width + 4);
    let waiting = listing.mine.as_ref().or(summary.waiting.first());
    let (state, style) = match (waiting, summary.state) {
        (Some(Waiting::Review { .. }), _) => ("review", theme::WARN),
        (Some(Waiting::Question { .. }), _) => ("question", theme::WARN),
        (Some(Waiting::HeldRun { .. }), _) => ("held", theme::WARN),
        (Some(Waiting::ChangesRequested { .. }), _) => ("sent back", theme::WARN),
        (None, State::Working) => ("working", theme::accent(summary.mode)),
        (None, _) if summary.archived => ("archived", theme::MUTED),
        (None, State::Idle | State::Waiting) => ("idle", theme::MUTED),
    };
    left.push_span(Span::styled(format!("{state:11}"), style));
    left.push_span(match waiting {
        Some(Waiting::Question { text, .. }) => text.clone(),
        _ => summary.title.clone(),
    });
    let right = match columns {
        ..50 => String::new(),
        50..70 => age(summary.updated, now),
        _ => format!("{:.16} {:>4}", summary.workspace, age(summary.updated, now)),
    };
    let left = truncate(&left, columns.saturating_sub(if right.is_empty() { 0 } else { right.len() + 2 }));
    justify(&left, &Line::styled(right, theme::MUTED), columns)
}

fn age(at: Timestamp, now: Timestamp) -> String {
    match now.duration_since(at).as_mins() {
        ..1 => "now".to_owned(),
        minutes @ 1..60 => format!("{minutes}m"),
        minutes @ 60..2880 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}
