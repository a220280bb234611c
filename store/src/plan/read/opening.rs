//! What a plan says about itself before its work begins.

use super::block::{Block, Kind};
use super::layout::Layout;
use super::prose::{self, Fact};
use super::shortened;
use super::source::Source;
use super::vocabulary::Field;
use crate::plan::{Plan, SectionKind};

impl Plan {
    /// The title, summary, confidence and scope, from wherever the plan states them.
    pub(super) fn read_opening(&mut self, layout: &Layout<'_>, source: &Source, given_title: Option<&str>) {
        let outside_steps = layout.sections.iter().filter(|(kind, _)| *kind != SectionKind::Steps);
        let blocks = layout
            .preamble
            .iter()
            .map(|node| node.head)
            .chain(outside_steps.clone().flat_map(|(_, node)| node.body));
        let front =
            source.front_matter.iter().filter_map(|(name, value)| Some((Fact::named(name)?, value.as_str())));
        let headed = outside_steps.filter_map(|(_, node)| match node.body {
            [only] => Some((Fact::named(node.head.phrase().text)?, only.phrase().text)),
            _ => None,
        });
        let facts: Vec<(Fact, &str)> = blocks.flat_map(prose::facts).chain(front).chain(headed).collect();
        let fact = |wanted| {
            facts.iter().find(|(fact, value)| *fact == wanted && !value.is_empty()).map(|(_, value)| *value)
        };
        self.confidence = fact(Fact::Confidence).map(level);
        self.scope = fact(Fact::Scope).map(level);

        let is_prose = |block: &&Block| {
            matches!(block.kind, Kind::Text | Kind::Quoted) && prose::facts(block).is_empty()
        };
        let mut opening = None;
        for block in layout.preamble.iter().map(|node| node.head).filter(is_prose) {
            match block.field() {
                Some((Field::Goal, goal)) if !goal.is_empty() => self.goals.push(goal.text.to_owned()),
                _ => _ = opening.get_or_insert(block.phrase().text),
            }
        }
        let context = layout.sections.iter().filter(|(kind, _)| *kind == SectionKind::Context);
        let context = context.flat_map(|(_, node)| node.body).find(is_prose).map(|block| block.phrase().text);
        if self.summary.is_empty() {
            let summary =
                fact(Fact::Summary).or(opening).or(self.goals.first().map(String::as_str)).or(context);
            self.summary = summary.unwrap_or_default().to_owned();
        }
        let heading = layout.title.map(|title| title.phrase().text);
        let first_step = self.steps.first().map(|step| step.title.as_str());
        let titles = [heading, fact(Fact::Title), given_title, opening, Some(&self.summary), first_step];
        self.title =
            shortened(titles.into_iter().flatten().find(|title| !title.trim().is_empty()).unwrap_or("Plan"));
    }
}

/// "High" is "high"; a sentence stays as it is.
fn level(value: &str) -> String {
    if value.contains(' ') { value.to_owned() } else { value.to_lowercase() }
}
