//! The shape that reading screens share: a head, a body that scrolls, and a foot that lists the keys.

use ratatui_core::text::{Line, Span};

use crate::editor::Editor;
use crate::terminal::{Cursor, Frame, Row, Size};
use crate::text::{line_width, truncate, wrap};
use crate::theme;

/// The head and the foot are filled first, and the body gets the rest.
pub(crate) struct Sheet {
    size: Size,
    head: Vec<Row>,
    foot: Vec<Row>,
    /// Counted from the top of the foot.
    cursor: Option<Cursor>,
}

impl Sheet {
    pub fn new(size: Size) -> Self {
        Self { size, head: Vec::new(), foot: Vec::new(), cursor: None }
    }

    /// The columns between the margins.
    pub fn width(&self) -> usize {
        self.size.width.saturating_sub(2)
    }

    pub fn body_height(&self) -> usize {
        self.size.height.saturating_sub(self.head.len() + self.foot.len())
    }

    pub fn head(&mut self, line: &Line) {
        self.head.push(self.inset(line));
    }

    pub fn foot(&mut self, line: &Line) {
        self.foot.push(self.inset(line));
    }

    /// A sentence in the foot, on as many as four rows.
    pub fn say(&mut self, line: &Line) {
        wrap(line, self.width(), &Line::default()).iter().take(4).for_each(|row| self.foot(row));
    }

    pub fn rule(&self) -> Line<'static> {
        Line::styled("─".repeat(self.width()), theme::MUTED)
    }

    /// Writes where the reader is into the rule that ends the head, once the body has settled that.
    pub fn label_rule(&mut self, left: &Line, right: &Line) {
        let rule = |columns: usize| Span::styled("─".repeat(columns), theme::MUTED);
        let label = |line: &Line| match truncate(line, self.width() * 2 / 3) {
            line if line_width(&line) == 0 => Line::default(),
            line => [" ".into()].into_iter().chain(line).chain([" ".into()]).collect(),
        };
        let (left, right) = (label(left), label(right));
        let between = self.width().saturating_sub(line_width(&left) + line_width(&right) + 2);
        let spans = [rule(1)].into_iter().chain(left).chain([rule(between)]).chain(right).chain([rule(1)]);
        self.head.pop();
        self.head(&spans.collect());
    }

    /// As many keys as fit. The last is the way out, and always shows.
    pub fn keys(&mut self, keys: &[(&str, &str)]) {
        let line = |shown: &[(&str, &str)]| {
            let spans = shown.iter().chain(keys.last()).flat_map(|(key, does)| {
                [
                    Span::styled(" · ", theme::MUTED),
                    Span::raw(key.to_string()),
                    Span::styled(format!(" {does}"), theme::MUTED),
                ]
            });
            spans.skip(1).collect::<Line>()
        };
        let mut choices = (0..keys.len()).rev().map(|kept| line(&keys[..kept]));
        self.foot(&choices.find(|line| line_width(line) <= self.width()).unwrap_or_else(|| line(&[])));
    }

    /// A text box in the foot, which grows to `height` rows.
    pub fn text_box(&mut self, editor: &mut Editor, height: usize) {
        editor.set_prompt(Line::styled(" › ", theme::PLAN));
        let view = editor.view(self.size.width, height);
        self.cursor = Some(Cursor { row: self.foot.len() + view.cursor.row, ..view.cursor });
        self.foot.extend(view.rows.iter().cloned());
    }

    pub fn inset(&self, line: &Line) -> Row {
        self.beside(Span::raw(" "), &truncate(line, self.width()))
    }

    pub fn beside(&self, gutter: Span, line: &Line) -> Row {
        let spans = line.iter().map(|span| Span::styled(span.content.as_ref(), line.style.patch(span.style)));
        Row::new(&std::iter::once(gutter).chain(spans).collect(), self.size.width)
    }

    /// A row of a list, with a bar beside it if it is the one at the cursor.
    pub fn pointed(&self, at_cursor: bool, line: &Line) -> Row {
        self.beside(Span::styled(if at_cursor { "▌" } else { " " }, theme::PLAN), line)
    }

    pub fn head_rows(&mut self, rows: impl IntoIterator<Item = Row>) {
        self.head.extend(rows);
    }

    pub fn foot_rows(&mut self, rows: impl IntoIterator<Item = Row>) {
        self.foot.extend(rows);
    }

    /// On a screen too small for all, the foot is kept: it says what Enter will do.
    pub fn frame(self, mut body: Vec<Row>) -> Frame {
        body.resize(self.body_height(), Row::default());
        let mut rows = self.head;
        rows.truncate(self.size.height.saturating_sub(self.foot.len()));
        let scrolls = rows.len()..rows.len() + body.len();
        let cursor = self.cursor.map(|cursor| Cursor { row: scrolls.end + cursor.row, ..cursor });
        rows.extend(body.into_iter().chain(self.foot));
        Frame { rows, cursor, scrolls: Some(scrolls) }
    }
}

/// On a narrow screen, the tabs furthest from the open one give way.
pub(crate) fn tab_bar(names: &[String], open: usize, width: usize) -> Line<'static> {
    let tab = |(index, name): (usize, &String)| match index == open {
        true => Span::styled(format!("[{name}]"), theme::PLAN.bold()),
        false => Span::styled(format!(" {name} "), theme::MUTED),
    };
    let more = |is_cut: bool, mark| is_cut.then(|| Span::styled(mark, theme::MUTED));
    let (mut first, mut end) = (0, names.len());
    loop {
        let tabs = names.iter().enumerate().take(end).skip(first).map(tab);
        let line = more(first > 0, "‹").into_iter().chain(tabs).chain(more(end < names.len(), "›")).collect();
        match () {
            () if line_width(&line) <= width || first + 1 >= end => return line,
            () if open * 2 >= first + end => first += 1,
            () => end -= 1,
        }
    }
}
