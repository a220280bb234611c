//! The plan's own lines, whole or as changes, with comments, warnings and diagrams set among them.

use countersign_store::plan::{Diagram, Plan, Step, Warning, line_counts};
use countersign_store::session::{Comment, Review};
use countersign_store::text::{count, list};
use ratatui_core::text::Span;

use super::{Page, Spot, Target, dotted, muted};
use crate::markdown::Sourced;
use crate::review::document::Document;
use crate::{diff, theme};

/// Something shown under a line of the plan.
enum Inset<'a> {
    Warning(&'a Warning),
    Thread(&'a Comment),
    Diagram(usize),
}

impl Page {
    pub fn full_plan(&mut self, document: &mut Document, review: &Review, drift: &[String]) {
        document.lay_out_text(self.width);
        let plan = &document.plan;
        self.alerts(plan, drift);
        let diagrams = plan.diagrams.iter().enumerate();
        let diagrams = diagrams.map(|(index, diagram)| (home(diagram, plan), Inset::Diagram(index)));
        self.weave(document.text(), &plan.steps, diagrams.collect(), document, review);
    }

    pub fn changes(&mut self, document: &mut Document, review: &Review, drift: &[String]) {
        document.lay_out_changes(self.width);
        let Some((number, old)) = &document.baseline else { return self.text("Comparing…", theme::MUTED) };
        self.alerts(&document.plan, drift);
        let (added, removed) = line_counts(&old.text, &document.plan.text);
        let since = Span::styled(format!("Since revision {number}  "), theme::STRONG);
        let added = Span::styled(format!("+{added} "), theme::ADDED);
        self.item("", [since, added, Span::styled(format!("-{removed}"), theme::REMOVED)]);
        self.gap();
        self.weave(document.changes(), &[], Vec::new(), document, review);
        self.changed_diagrams(old, &document.plan);
    }

    /// What a reviewer must not miss, before anything else.
    pub fn alerts(&mut self, plan: &Plan, drift: &[String]) {
        self.unplaced_alerts(plan, drift);
        let mut lines: Vec<u32> = plan.warnings.iter().filter_map(|warning| warning.line).collect();
        let warnings = count(lines.len(), "warning");
        lines.dedup();
        if let Some(first) = lines.first() {
            self.spot = Spot::at(*first, Target::Source);
            self.warn(&format!("{warnings} in the text, at line {}", list(&lines)));
        }
        self.gap();
    }

    /// The alerts that belong to no line of the text.
    pub fn unplaced_alerts(&mut self, plan: &Plan, drift: &[String]) {
        if !drift.is_empty() {
            self.warn(&format!("{} changed after this plan was drafted", list(drift)));
        }
        self.dropped(plan);
        plan.warnings.iter().filter(|each| each.line.is_none()).for_each(|warning| self.warn(&warning.text));
    }

    fn weave<'a>(
        &mut self,
        rows: &[Sourced],
        badged: &[Step],
        mut insets: Vec<(u32, Inset<'a>)>,
        document: &'a Document,
        review: &'a Review,
    ) {
        let warnings = document.plan.warnings.iter();
        insets.extend(warnings.filter_map(|warning| Some((warning.line?, Inset::Warning(warning)))));
        let threads = review.threads().filter(|root| root.revision == document.number);
        insets.extend(threads.filter_map(|root| Some((root.lines?.last, Inset::Thread(root)))));
        insets.sort_by_key(|(line, _)| *line);
        let mut insets = insets.into_iter().peekable();
        for rows in rows.chunk_by(|one, next| one.source == next.source) {
            let line = rows.first().map_or(0, |row| row.source as u32);
            while let Some((under, inset)) = insets.next_if(|(under, _)| *under < line) {
                self.inset(under, &inset, document, review);
            }
            self.spot = Spot::at(line, Target::Text);
            let first = self.lines.len();
            rows.iter().for_each(|row| self.row(row.line.clone()));
            let step = badged.iter().find(|step| *step.lines.start() == line);
            if let Some(badge) =
                step.and_then(|step| document.badge(step.status)).map(|badge| dotted([badge]))
            {
                _ = (first..self.lines.len()).any(|index| self.remark(index, &badge));
            }
        }
        insets.for_each(|(under, inset)| self.inset(under, &inset, document, review));
    }

    fn inset(&mut self, line: u32, inset: &Inset, document: &Document, review: &Review) {
        match inset {
            Inset::Warning(warning) => {
                self.spot = Spot::at(line, Target::Nothing);
                self.warn(&warning.text);
            }
            Inset::Thread(root) => self.thread_inline(root, review),
            Inset::Diagram(index) => {
                self.gap();
                self.diagram(document, *index);
            }
        }
    }

    /// Those that came beside the text, which its diff cannot show.
    fn changed_diagrams(&mut self, old: &Plan, new: &Plan) {
        let words =
            |diagram: &Diagram| format!("{}\n{}\n{}", diagram.title, diagram.explanation, diagram.source);
        for (index, diagram) in new.diagrams.iter().enumerate().filter(|(_, each)| each.lines.is_none()) {
            let before =
                old.diagrams.iter().find(|each| each.id == diagram.id).map(words).unwrap_or_default();
            if before != words(diagram) {
                self.gap();
                self.spot = Spot::on(Target::Diagram(index));
                let badge = muted(if before.is_empty() { " · new" } else { " · updated" });
                self.item("◇ ", [Span::styled(diagram.title.clone(), theme::STRONG), badge]);
                diff::revision(&before, &words(diagram), self.width)
                    .into_iter()
                    .for_each(|row| self.row(row.line));
            }
        }
        let is_gone =
            |old: &&Diagram| old.lines.is_none() && new.diagrams.iter().all(|each| each.id != old.id);
        for diagram in old.diagrams.iter().filter(is_gone) {
            self.gap();
            self.item("◇ ", [Span::raw(&diagram.title), Span::styled(" · removed", theme::REMOVED)]);
        }
    }
}

/// The line under which a diagram is drawn: the end of its fence, of its section, or of the plan.
fn home(diagram: &Diagram, plan: &Plan) -> u32 {
    let lines = diagram.lines.as_ref().or_else(|| Some(&super::diagram::section(diagram, plan)?.lines));
    lines.map_or(u32::MAX, |lines| *lines.end())
}
