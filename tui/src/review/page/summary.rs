//! The plan in brief: what it is for, and what could go wrong.

use countersign_store::plan::{Plan, SectionKind};
use countersign_store::text::count;
use ratatui_core::text::Span;

use super::{Page, Spot, Target, dotted, muted};
use crate::theme;

impl Page {
    pub fn summary(&mut self, plan: &Plan, drift: &[String]) {
        self.alerts(plan, drift);
        if !plan.summary.is_empty() && plan.goals.first() != Some(&plan.summary) {
            self.text(&plan.summary, theme::PLAIN);
        }
        let sizes =
            [(plan.steps.len(), "step"), (plan.files().len(), "file"), (plan.commands().len(), "command")];
        let sizes = sizes.into_iter().filter(|(size, _)| *size > 0).map(|(size, noun)| count(size, noun));
        let stated = [("confidence", &plan.confidence), ("scope", &plan.scope)];
        let stated =
            stated.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)));
        self.item("", dotted(sizes.chain(stated).map(muted)));
        self.section(plan, SectionKind::Goal, "Goals", &plan.goals);
        self.questions(plan);
        self.section(plan, SectionKind::Decisions, "Decisions", &plan.decisions);
        self.section(plan, SectionKind::Considerations, "Considerations", &plan.considerations);
    }

    pub fn risks(&mut self, plan: &Plan) {
        self.section(plan, SectionKind::Risks, "Risks", &plan.risks);
        if !plan.verification.is_empty() {
            self.section_heading(plan, SectionKind::Verification, "Checks at the end");
        }
        for check in &plan.verification {
            let expected = check.expected.iter().map(|expected| muted(format!(" · {expected}")));
            let by_hand = check.command.is_none().then(|| muted(" · by hand"));
            self.item("• ", [Span::raw(&check.label)].into_iter().chain(expected).chain(by_hand));
            check.command.iter().for_each(|command| self.command("  ", command));
        }
        self.section(plan, SectionKind::Rollback, "Rollback", &plan.rollback);
    }

    fn questions(&mut self, plan: &Plan) {
        if !plan.questions.is_empty() {
            self.heading("Questions for you");
        }
        for (index, question) in plan.questions.iter().enumerate() {
            self.spot = Spot::at(*question.lines.start(), Target::Question(index, 0));
            self.item(format!("{}. ", index + 1), [Span::raw(&question.text)]);
            for (option, choice) in question.options.iter().enumerate() {
                self.spot.target = Target::Question(index, option);
                let detail = choice.detail.iter().map(|detail| muted(format!(" · {detail}")));
                self.item("   ○ ", [Span::raw(&choice.label)].into_iter().chain(detail));
            }
        }
    }

    /// Left out when it has no items.
    fn section(&mut self, plan: &Plan, kind: SectionKind, title: &str, items: &[String]) {
        if !items.is_empty() {
            self.section_heading(plan, kind, title);
            items.iter().for_each(|item| self.item("• ", [Span::raw(item)]));
        }
    }

    /// The rows from here on lead to that section of the full plan.
    fn section_heading(&mut self, plan: &Plan, kind: SectionKind, title: &str) {
        self.gap();
        if let Some(section) = plan.sections.iter().find(|section| section.kind == kind) {
            self.spot = Spot::at(*section.lines.start(), Target::Source);
        }
        self.text(title, theme::STRONG);
    }
}
