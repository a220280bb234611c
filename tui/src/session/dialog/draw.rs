//! How a dialog looks. The answers always show; what they are about scrolls.

use countersign_store::permission::Preview;
use countersign_store::session::Action;
use ratatui_core::text::{Line, Span};

use super::{Choice, Dialog};
use crate::session::chrome::Panel;
use crate::terminal::{Row, Size};
use crate::text::{justify, truncate, wrap};
use crate::{diff, theme};

impl Dialog {
    /// At most `size.height` rows, where that leaves a row for each part.
    pub fn draw(&mut self, size: Size) -> Panel {
        let columns = size.width.saturating_sub(2);
        let answers = self.answers(Size { height: (size.height / 2).max(1), ..size });
        let body = self.body.take().filter(|(width, _)| *width == columns);
        let (_, body) =
            self.body.insert(body.unwrap_or_else(|| (columns, lay_out(&self.text, &self.preview, columns))));
        self.page = size.height.saturating_sub(answers.rows.len() + 2).max(1);
        self.top = self.top.min(body.len().saturating_sub(self.page));
        let more = match body.len().saturating_sub(self.top + self.page) {
            0 if self.top == 0 => Line::default(),
            0 => Line::styled("↑ pgup", theme::MUTED),
            rows => Line::styled(format!("↓ {rows} more rows · pgdn"), theme::WARN),
        };
        let mut title = Line::from(Span::styled(&self.title, theme::WARN.bold()));
        let scrolled_past = self.text.lines().next().filter(|_| self.top > 0);
        title.extend(scrolled_past.map(|topic| Span::raw(format!(" · {topic}"))));
        let lines = [truncate(&title, columns)]
            .into_iter()
            .chain(body.iter().skip(self.top).take(self.page).cloned());
        let lines = lines.chain([justify(&Line::default(), &more, columns)]);
        let mut panel =
            Panel { rows: lines.map(|line| Row::inset(line, size.width)).collect(), cursor: None };
        panel.append(answers);
        panel
    }

    fn answers(&mut self, size: Size) -> Panel {
        let (mut panel, columns) = (Panel::default(), size.width.saturating_sub(2));
        let mut lines = Vec::new();
        match &self.ending {
            Some(ending) => lines = wrap(&Line::styled(ending, theme::STRONG), columns, &Line::default()),
            None => {
                let hinted = self.choices.iter().filter(|choice| !choice.hint.is_empty());
                let widest = hinted.map(|choice| choice.label.chars().count()).max().unwrap_or(0);
                let shown =
                    self.choices.iter().enumerate().skip((self.selected + 1).saturating_sub(size.height));
                for (index, choice) in shown.take(size.height) {
                    let is_selected = index == self.selected;
                    let number = if self.is_numbered() { format!("{} ", index + 1) } else { String::new() };
                    let (mark, style) =
                        if is_selected { ("›", theme::WARN.bold()) } else { (" ", theme::PLAIN) };
                    let label = Span::styled(format!("{mark} {number}{:widest$}  ", choice.label), style);
                    let line = Line::from(vec![label, Span::styled(&choice.hint, theme::MUTED)]);
                    let line = truncate(&line, if is_selected { columns * 3 } else { columns });
                    lines.extend(wrap(&line, columns, &Line::raw("    ")));
                }
            }
        }
        panel.rows.extend(lines.into_iter().map(|line| Row::inset(line, size.width)));
        let answer = self.choices.get(self.selected).and_then(Choice::open_answer);
        if answer.is_some() || !self.text().is_empty() {
            self.editor.set_prompt(Line::styled("   │ ", theme::MUTED));
            self.editor.set_placeholder(match answer {
                Some(Action::Reply) => "Your answer",
                Some(Action::Modify) => {
                    "What should it do instead? This replaces a failed step's Files and Check"
                }
                _ => "Say why, if you like",
            });
            panel.append(Panel::of(self.editor.view(size.width, 3)));
        }
        panel
    }

    pub fn keys(&self) -> &'static str {
        if self.ending.is_some() { "esc go back" } else { "↑↓ choose · enter confirm · esc later" }
    }
}

fn lay_out(text: &str, preview: &Option<Preview>, columns: usize) -> Vec<Line<'static>> {
    let wrapped = |text: &str, bar: &'static str, style| -> Vec<Line<'static>> {
        let room = columns.saturating_sub(crate::text::width(bar));
        let lines = text.lines().flat_map(|line| wrap(&Line::styled(line, style), room, &Line::default()));
        lines.map(|line| [Span::styled(bar, theme::MUTED)].into_iter().chain(line).collect()).collect()
    };
    let mut lines = wrapped(text, "", theme::PLAIN);
    lines.extend(match preview {
        Some(Preview::Command(command)) => wrapped(&format!("$ {command}"), "│ ", theme::STRONG),
        Some(Preview::Text(text)) => wrapped(text, "│ ", theme::PLAIN),
        Some(Preview::Diff(patch)) => diff::unified(diff::without_names(patch), columns).lines,
        None => Vec::new(),
    });
    lines
}
