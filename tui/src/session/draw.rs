//! Puts a session's frame together.

use countersign_store::Role;
use countersign_store::session::Mode;
use jiff::Timestamp;
use ratatui_core::text::{Line, Span};

use super::chrome::{self, Chrome, Occasion, Panel};
use super::{Notice, Visit, board, scene, status, waiting, welcome};
use crate::app::{Errand, Errands, Outlook};
use crate::composer::slash::{Purpose, command_in};
use crate::terminal::{Cursor, Frame, Row, Size};
use crate::text::{truncate, width, wrap};
use crate::transcript::{Block, Look};
use crate::{aside, theme};

const MOST_BANNERS: usize = 3;
/// A screen with fewer rows has none to spare for air.
const ROOMY: usize = 16;

pub(super) fn look(unfolded: bool, outlook: &Outlook) -> Look {
    let now = outlook.now.to_zoned_datetime(outlook.zone.clone());
    Look {
        width: outlook.size.width,
        unfolded,
        palette: outlook.palette,
        today: now.start_of_day().unwrap_or(now),
    }
}

impl Visit {
    pub fn draw(&mut self, outlook: &Outlook, errands: &mut Errands) -> Frame {
        self.typing_until = self.typing_until.filter(|until| outlook.now < *until);
        self.seat.report(self.activity());
        self.refresh(outlook, errands);
        if let Some(top) = self.layers.last_mut() {
            let made_for = (outlook.size, outlook.me.role, self.snapshot.answer().map(Block::bytes));
            let kept = top.frame.take().filter(|(was_for, _)| *was_for == made_for);
            let draw = || (made_for, top.screen.draw(&scene(&self.snapshot, self.bookmark, outlook)));
            let drawn = kept.unwrap_or_else(|| aside(draw));
            return top.frame.insert(drawn).1.clone();
        }
        let was_scrolled_back = self.transcript.is_scrolled_back();
        let mut frame = self.frame(outlook);
        if was_scrolled_back && !self.transcript.is_scrolled_back() {
            frame = self.frame(outlook);
        }
        self.transcript.wants().into_iter().for_each(|range| errands.push(Errand::Page(range)));
        frame
    }

    fn frame(&mut self, outlook: &Outlook) -> Frame {
        let made_for = Occasion {
            size: outlook.size,
            role: outlook.me.role,
            scrolled_back: self.transcript.is_scrolled_back(),
            second: self.is_timing().then(|| outlook.now.as_second()),
        };
        let kept = self.chrome.take().filter(|chrome| chrome.made_for == made_for);
        let chrome = kept.unwrap_or_else(|| self.dress(made_for, outlook));
        let Chrome { look, top, welcome, popup, bottom, .. } = self.chrome.insert(chrome);
        let end = outlook.size.height.saturating_sub(bottom.rows.len());
        let mut rows = Vec::with_capacity(outlook.size.height);
        rows.extend(top.iter().take(end).cloned());
        let start = rows.len();
        self.transcript.draw(look, end - start, &mut rows);
        rows.extend(welcome.iter().cloned());
        rows.resize(end.saturating_sub(popup.len()), Row::default());
        rows.extend(popup.iter().take(end).chain(&bottom.rows).cloned());
        let cursor = bottom.cursor.map(|at| Cursor { row: end + at.row, ..at });
        Frame { rows, cursor, scrolls: Some(start..end) }
    }

    fn dress(&mut self, made_for: Occasion, outlook: &Outlook) -> Chrome {
        let Size { width, height } = outlook.size;
        let (columns, accent) = (width.saturating_sub(2), theme::accent(self.snapshot.session.mode));
        let air = (height >= ROOMY).then(Line::default);
        let header = [chrome::header(&self.snapshot, outlook, columns)].into_iter().chain(air.clone());
        let top: Vec<Row> = header.map(|line| Row::inset(line, width)).collect();
        let popup = self.notepad.composer.popup(width, height / 2, accent);

        let mut lines = Vec::new();
        if popup.is_empty() {
            lines.extend(air);
            lines
                .extend(self.dialog.is_none().then(|| self.standing(outlook, columns)).into_iter().flatten());
        }
        lines.extend(waiting::for_disk(&self.snapshot, columns));
        lines.extend(self.notice_lines(outlook.now, columns));
        lines.push(self.rule(columns));
        let mut bottom =
            Panel { rows: lines.into_iter().map(|line| Row::inset(line, width)).collect(), cursor: None };
        let status =
            match &mut self.dialog {
                Some(dialog) => {
                    bottom.append(dialog.draw(Size {
                        width,
                        height: height.saturating_sub(top.len() + bottom.rows.len() + 1),
                    }));
                    truncate(&Line::styled(dialog.keys(), theme::MUTED), columns)
                }
                None => {
                    bottom.append(self.composer(outlook));
                    status::line(&self.snapshot, outlook, columns)
                }
            };
        bottom.rows.push(Row::inset(status, width));
        let popup = (!popup.is_empty()).then(Row::default).into_iter().chain(popup).collect();
        Chrome {
            made_for,
            look: look(self.unfolded, outlook),
            top,
            welcome: welcome::rows(&self.snapshot, outlook),
            popup,
            bottom,
        }
    }

    /// The board, and what waits.
    fn standing(&self, outlook: &Outlook, columns: usize) -> Vec<Line<'static>> {
        let height = outlook.size.height;
        let room = if self.whole_board { height.saturating_sub(10).max(height / 3) } else { height / 3 };
        let mut lines = board::lines(&self.snapshot, self.whole_board, outlook.now, columns, room);
        let waits = self.snapshot.waiting.iter().take(MOST_BANNERS.min(height / 6));
        lines.extend(waits.map(|it| waiting::banner(&self.snapshot, it, &outlook.me, columns)));
        lines
    }

    fn notice_lines(&mut self, now: Timestamp, columns: usize) -> Vec<Line<'static>> {
        let Some(Notice { text, warns, shown }) = &mut self.notice else { return Vec::new() };
        shown.get_or_insert(now);
        let style = if *warns { theme::WARN } else { theme::PLAIN };
        let lines = text.lines().flat_map(|line| wrap(&Line::styled(line, style), columns, &Line::default()));
        lines.take(6).collect()
    }

    /// It has room for hints, so that they move no row as they come and go.
    fn rule(&self, columns: usize) -> Line<'static> {
        let style =
            if self.dialog.is_some() { theme::WARN } else { theme::accent(self.snapshot.session.mode) };
        let label = match (self.transcript.is_scrolled_back(), self.unfolded) {
            (true, _) => " ↓ more below · esc ",
            (false, true) => " unfolded · ctrl+t ",
            (false, false) => "",
        };
        let room = columns.saturating_sub(width(label) + 4);
        let hint = waiting::elsewhere(&self.snapshot, &self.wanted_in, room);
        let rest = "─".repeat(columns.saturating_sub(width(label) + width(&hint) + 4));
        Line::from(vec![
            Span::styled("──", style.dim()),
            Span::styled(label, style),
            Span::styled(rest, style.dim()),
            Span::styled(hint, theme::WARN),
            Span::styled("──", style.dim()),
        ])
    }

    /// Its prompt says what Enter will do.
    fn composer(&mut self, outlook: &Outlook) -> Panel {
        let (session, role) = (&self.snapshot.session, outlook.me.role);
        let (accent, draft) = (theme::accent(session.mode), self.notepad.composer.text());
        let (prompt, style, placeholder) = match self.notepad.purpose_for(role) {
            _ if command_in(draft).is_some() => ("›", accent, ""),
            _ if role == Role::Viewer => ("watching ›", theme::MUTED, "You can read, and use / commands"),
            Purpose::Chat if role == Role::Reviewer => {
                ("chat ›", theme::GOOD, "To people; /plan discuss asks the agent")
            }
            Purpose::Chat => ("chat ›", theme::GOOD, "To people, not the agent; tab switches back"),
            Purpose::Plan => ("plan ›", theme::PLAN, "What should the plan be for? esc cancels"),
            Purpose::Revise(_) => ("revise ›", theme::PLAN, "What should change? esc cancels"),
            Purpose::Prompt if draft.starts_with('!') => ("shell ›", theme::WARN, ""),
            Purpose::Prompt if self.snapshot.facts.model.is_none() => {
                ("›", accent, "/ for commands · tab to chat")
            }
            Purpose::Prompt if self.agent_waits() => {
                ("›", accent, "The agent waits for an answer: ctrl+o gives it")
            }
            Purpose::Prompt if session.active_run().is_some() => {
                ("›", accent, "Tell the run something · tab to chat")
            }
            Purpose::Prompt if session.mode == Mode::Plan => {
                ("›", accent, "Ask, or describe a change · tab to chat")
            }
            Purpose::Prompt => ("›", accent, "Tell the agent what to do · tab to chat"),
        };
        let editor = &mut self.notepad.composer.editor;
        editor.set_prompt(Line::styled(format!(" {prompt} "), style.bold()));
        editor.set_placeholder(placeholder);
        Panel::of(editor.view(outlook.size.width, outlook.size.height / 3))
    }
}
