//! The revision on the screen, and the costly parts of its layout, each made when first shown.

use std::cell::OnceCell;
use std::sync::Arc;

use countersign_store::RevisionNumber;
use countersign_store::plan::{Badge, Diagram, Drawing, Plan};
use countersign_store::session::Session;
use countersign_store::text::plain_spaces;
use ratatui_core::text::Span;

use crate::markdown::{self, Sourced};
use crate::{diff, theme};

#[derive(Default)]
pub(super) struct Document {
    pub number: RevisionNumber,
    pub plan: Arc<Plan>,
    /// The earlier revision that the changes are measured from, once it has been fetched.
    pub baseline: Option<(RevisionNumber, Arc<Plan>)>,
    pub drawings: Vec<OnceCell<Result<Drawing, String>>>,
    /// Each diagram turned to run from top to bottom, if it ran sideways.
    uprights: Vec<OnceCell<Option<Drawing>>>,
    text: Layout,
    changes: Layout,
}

/// Rows, and the width that they were made for.
#[derive(Default)]
struct Layout(Option<usize>, Vec<Sourced>);

impl Layout {
    fn fit(&mut self, width: usize, make: impl FnOnce() -> Vec<Sourced>) {
        if self.0.replace(width) != Some(width) {
            self.1 = make();
        }
    }
}

impl Document {
    /// The session's latest revision. Empty, if it has none.
    pub fn latest(session: &Session) -> Self {
        let Some((revision, plan)) = session.review.current() else { return Self::default() };
        let drawings = vec![OnceCell::new(); plan.diagrams.len()];
        let uprights = vec![OnceCell::new(); plan.diagrams.len()];
        Self { number: revision.number, plan: plan.clone(), drawings, uprights, ..Self::default() }
    }

    pub fn compare_with(&mut self, number: RevisionNumber, plan: Arc<Plan>) {
        (self.baseline, self.changes) = (Some((number, plan)), Layout::default());
    }

    pub fn lay_out_text(&mut self, width: usize) {
        self.text.fit(width, || markdown::render(&plain_spaces(&self.plan.text), width));
    }

    pub fn lay_out_changes(&mut self, width: usize) {
        if let Some((_, old)) = &self.baseline {
            self.changes.fit(width, || diff::revision(&old.text, &self.plan.text, width));
        }
    }

    pub fn text(&self) -> &[Sourced] {
        &self.text.1
    }

    pub fn changes(&self) -> &[Sourced] {
        &self.changes.1
    }

    /// Draws a diagram, unless that has been done.
    pub fn draw(&self, index: usize) -> Option<&Result<Drawing, String>> {
        let (diagram, drawing) = self.plan.diagrams.get(index).zip(self.drawings.get(index))?;
        Some(drawing.get_or_init(|| diagram.error.clone().map_or_else(|| diagram.draw(), Err)))
    }

    pub fn drawn(&self, index: usize) -> Option<&Result<Drawing, String>> {
        self.drawings.get(index)?.get()
    }

    pub fn upright(&self, index: usize) -> Option<&Drawing> {
        let (diagram, upright) = self.plan.diagrams.get(index).zip(self.uprights.get(index))?;
        upright.get_or_init(|| turned_upright(diagram)?.draw().ok()).as_ref()
    }

    /// Nothing is called new in a plan that is new throughout.
    pub fn badge(&self, badge: Badge) -> Option<Span<'static>> {
        let Plan { steps, diagrams, removed_steps, .. } = self.plan.as_ref();
        let mut badges = steps.iter().map(|step| step.status).chain(diagrams.iter().map(|each| each.status));
        match badge {
            Badge::New if !removed_steps.is_empty() || badges.any(|other| other != Badge::New) => {
                Some(Span::styled("new", theme::ADDED))
            }
            Badge::Updated => Some(Span::styled("updated", theme::WARN)),
            Badge::New | Badge::Unchanged => None,
        }
    }

    /// The question that a line is part of, and which of its options: the first, on the question's own line.
    pub fn option_on(&self, line: u32) -> Option<(usize, usize)> {
        let mut questions = self.plan.questions.iter().enumerate();
        let (index, question) = questions.find(|(_, question)| question.lines.contains(&line))?;
        let letters = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
        let below = self.plan.text.lines().take(line as usize).skip(*question.lines.start() as usize);
        let passed = below.filter(|text| markdown::is_item(text)).fold(0, |passed, text| {
            let next = question.options.get(passed);
            passed + usize::from(next.is_some_and(|option| letters(text).contains(&letters(&option.label))))
        });
        Some((index, passed.saturating_sub(1)))
    }

    /// The files that a line of the plan names: promised ones, and code that reads as a path.
    pub fn paths_on(&self, line: u32) -> Vec<String> {
        let text = self.plan.text.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
        let promised = self.plan.files();
        let words = text.split([' ', ',', '`', '(', ')']).filter(|word| promised.contains(word));
        let code = text.split('`').skip(1).step_by(2).filter_map(|code| code.split(':').next());
        let mut paths: Vec<String> = Vec::new();
        for path in words.chain(code.filter(|code| reads_as_path(code))).filter(|path| is_one_file(path)) {
            if !paths.iter().any(|known| known == path) {
                paths.push(path.to_owned());
            }
        }
        paths
    }
}

/// Draws a plan's diagrams and loads its code's grammars, so that its first reader need not wait. Blocks.
pub fn prepare(plan: &Plan) {
    markdown::render(&plan.text, 80);
    plan.diagrams.iter().for_each(|diagram| _ = diagram.draw());
}

/// The same flowchart from top to bottom, which is mostly narrower.
fn turned_upright(diagram: &Diagram) -> Option<Diagram> {
    let sideways = ["flowchart LR", "flowchart RL", "graph LR", "graph RL"];
    let rest = sideways.iter().find_map(|header| diagram.source.trim_start().strip_prefix(header))?;
    Some(diagram.with_source(format!("flowchart TD{rest}")))
}

pub(super) fn is_one_file(path: &str) -> bool {
    countersign_store::plan::Promise::new(path).is_literal()
}

fn reads_as_path(code: &str) -> bool {
    let is_extension =
        |end: &str| (1..=5).contains(&end.len()) && end.chars().all(|each| each.is_ascii_lowercase());
    !code.contains([' ', '(', '=']) && code.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}
