//! The list of changed files, and the diff of the one that is open.

use countersign_store::session::LedgerRow;
use ratatui_core::text::{Line, Span};

use crate::diff;
use crate::pager::{Sheet, Viewport};
use crate::terminal::Row;
use crate::text::{self, justify, line_width, truncate};
use crate::theme;

#[derive(Default)]
pub(super) struct Files {
    pub all: Vec<(LedgerRow, String)>,
    open: usize,
    pub diff: Viewport,
    hunks: Vec<usize>,
    /// The open file's added and removed lines.
    counts: (usize, usize),
    laid_out_for: Option<usize>,
}

impl Files {
    pub fn open(&self) -> Option<&(LedgerRow, String)> {
        self.all.get(self.open)
    }

    /// Takes a newer ledger. The open file stays open, and where it was unless its diff changed.
    pub fn replace(&mut self, all: Vec<(LedgerRow, String)>) {
        let old = std::mem::replace(&mut self.all, all).into_iter().nth(self.open);
        let same = |(row, _): &(LedgerRow, String)| old.as_ref().is_some_and(|(old, _)| old.path == row.path);
        match self.all.iter().position(same) {
            Some(index) => self.open = index,
            None => self.go_to(0),
        }
        if self.open().map(|(_, diff)| diff) != old.as_ref().map(|(_, diff)| diff) {
            self.laid_out_for = None;
        }
    }

    /// Opens the next or the previous file, going round.
    pub fn turn(&mut self, by: isize) {
        self.go_to((self.open + self.all.len()).saturating_add_signed(by) % self.all.len().max(1));
    }

    /// Opens the next file that nobody has reviewed, if there is one.
    pub fn go_to_unreviewed(&mut self) {
        let mut others = (self.open + 1..self.all.len()).chain(0..self.open);
        if let Some(index) = others.find(|&index| !self.all[index].0.reviewed) {
            self.go_to(index);
        }
    }

    /// Past a file's last hunk comes the next file.
    pub fn next_hunk(&mut self) {
        let here = self.diff.cursor();
        match self.hunks.iter().skip(1).find(|&&hunk| hunk > here).filter(|_| self.diff.unseen() > 0) {
            Some(&hunk) => self.diff.jump(hunk),
            None if self.open + 1 < self.all.len() => self.turn(1),
            None => {}
        }
    }

    pub fn previous_hunk(&mut self) {
        let top = self.diff.visible().start;
        match self.hunks.iter().rfind(|&&hunk| hunk < top) {
            Some(&hunk) => self.diff.jump(hunk),
            None if self.open > 0 => self.turn(-1),
            None => self.diff.jump(0),
        }
    }

    /// At most `height` rows, around the open file.
    pub fn list(&self, sheet: &Sheet, height: usize) -> Vec<Row> {
        let first = self.open.saturating_sub(height / 2).min(self.all.len().saturating_sub(height));
        let owners = self.all.iter().map(|(row, _)| row.owner.to_string().len()).max().unwrap_or(0);
        let rows = self.all.iter().enumerate().skip(first).take(height);
        rows.map(|(index, (row, _))| {
            sheet.pointed(index == self.open, &entry(row, index == self.open, owners, sheet.width()))
        })
        .collect()
    }

    /// "2 of 11 · deploy.sh +2 -0".
    pub fn caption(&self) -> Line<'static> {
        let Some((row, _)) = self.open() else { return Line::default() };
        Line::from_iter([
            Span::styled(format!("{} of {} · ", self.open + 1, self.all.len()), theme::MUTED),
            Span::styled(row.path.clone(), theme::STRONG),
            Span::styled(format!(" +{}", self.counts.0), theme::ADDED),
            Span::styled(format!(" -{}", self.counts.1), theme::REMOVED),
        ])
    }

    /// Only the open file is laid out, and once for each width.
    pub fn lay_out(&mut self, width: usize) {
        if self.laid_out_for.replace(width) != Some(width) {
            let patch = diff::unified(self.open().map_or("", |(_, diff)| diff::without_names(diff)), width);
            (self.hunks, self.counts) = (patch.hunks, (patch.added, patch.removed));
            self.diff.reflow(patch.lines);
        }
    }

    fn go_to(&mut self, index: usize) {
        (self.open, self.laid_out_for) = (index, None);
        self.diff.jump(0);
    }
}

/// On a narrow screen, the path and the risk come before the rest.
fn entry(row: &LedgerRow, open: bool, owners: usize, width: usize) -> Line<'static> {
    let mark =
        if row.reviewed { Span::styled("✓ ", theme::GOOD) } else { Span::styled("○ ", theme::MUTED) };
    let path = Line::from_iter([
        mark,
        Span::styled(row.path.clone(), if open { theme::STRONG } else { theme::PLAIN }),
    ]);
    let stray = Span::styled(if row.outside_plan { " · outside the plan" } else { "" }, theme::WARN);
    let risk = Span::styled(format!("{:>11}", format!("{} risk", row.risk)), theme::risk(row.risk));
    let facts = format!(
        "{:<8}  {:<9}  {:<owners$}  ",
        row.kind.to_string(),
        row.status.to_string(),
        row.owner.to_string()
    );
    let full = Line::from_iter([Span::styled(facts, theme::MUTED), risk.clone()]);
    let beside = |right: &Line| width.saturating_sub(line_width(right) + text::width(&stray.content) + 2);
    let fits =
        line_width(&full) * 5 <= width * 3 && (!row.outside_plan || line_width(&path) <= beside(&full));
    let right = if fits { full } else { risk.into() };
    let path = truncate(&path, beside(&right).max(width / 4));
    justify(&path.into_iter().chain([stray]).collect(), &right, width)
}
