//! From a draft to a plan. What cannot be understood becomes a warning, never a guess.

mod block;
mod command;
mod fields;
mod layout;
mod markdown;
mod needs;
mod phrase;
mod prose;
mod source;
mod steps;
mod verification;
mod vocabulary;

use std::collections::{HashMap, HashSet, VecDeque};

use sha2::{Digest, Sha256};

use self::block::{Block, Kind, Node};
use self::layout::Layout;
use self::phrase::Phrase;
use self::prose::Fact;
use self::source::Source;
use self::steps::Steps;
use self::vocabulary::Field;
use super::diagram::Candidate;
use super::{
    Badge, DiagramDraft, Draft, PLAN_LIMIT, Plan, PlanError, Section, SectionKind, Settings, Step, Warning,
};
use crate::text::unix_lines;

const TITLE_LIMIT: usize = 100;

impl Plan {
    /// `previous` is the revision that badges compare with.
    pub fn read(draft: Draft, previous: Option<&Self>, settings: &Settings) -> Result<Self, PlanError> {
        let text = unix_lines(draft.text.trim_start_matches('\u{feff}'));
        match text.chars().count() {
            _ if text.trim().is_empty() => return Err(PlanError::Empty),
            length if length > PLAN_LIMIT => return Err(PlanError::TooLong(length)),
            _ => {}
        }
        let mut plan = Self { text, ..Self::default() };
        let source = Source::new(&plan.text, &mut plan.warnings);
        let mut blocks = markdown::blocks(&source.markdown);
        layout::promote_headings(&mut blocks);
        let layout = Layout::new(&blocks);

        plan.read_steps(&layout);
        layout.sections.iter().for_each(|(kind, node)| plan.read_section(*kind, *node));
        plan.read_opening(&layout, &source, draft.title.as_deref());
        plan.warn_of_stray_commands(&blocks);
        let beside = draft.diagrams.into_iter().map(|draft| Candidate { draft, lines: None });
        plan.admit_diagrams(beside.chain(plan.fences(&blocks)).collect(), previous, settings);
        plan.compare_steps(previous.map_or(&[], |previous| &previous.steps));
        plan.warnings.sort_by_key(|warning| warning.line);
        plan.warnings.dedup();
        plan.hash = plan.digest();
        Ok(plan)
    }

    fn read_steps(&mut self, layout: &Layout<'_>) {
        let mut found = Steps::new(&self.text);
        for nodes in &layout.work {
            found.read(nodes, None);
        }
        let found = found.finish();
        (self.phases, self.steps) = (found.phases, found.steps);
        self.warnings.extend(found.warnings);
    }

    fn read_section(&mut self, kind: SectionKind, node: Node<'_>) {
        let title = node.head.phrase().text.trim_end_matches(':').to_owned();
        if kind == SectionKind::Other && self.steps.is_empty() && vocabulary::key(&title) == "steps" {
            self.warnings.push(Warning::at(
                node.head.line(),
                "no list was found here, so the plan runs as one agent step",
            ));
        }
        self.sections.push(Section { title, kind, lines: node.lines() });
        let entries = || prose::entries(node.body);
        match kind {
            SectionKind::Summary if self.summary.is_empty() => self.summary = entries().join(" "),
            SectionKind::Goal => self.goals.extend(entries()),
            SectionKind::Decisions => self.decisions.extend(entries()),
            SectionKind::Risks => self.risks.extend(entries()),
            SectionKind::Rollback => self.rollback.extend(entries()),
            SectionKind::Considerations => self.considerations.extend(entries()),
            SectionKind::Questions => self.questions.extend(prose::questions(node.body)),
            SectionKind::Verification => {
                self.verification.extend(verification::read(node.body, &mut self.warnings))
            }
            SectionKind::Summary | SectionKind::Context | SectionKind::Steps | SectionKind::Other => {}
        }
    }

    /// The title, summary, confidence and scope, from wherever the plan states them.
    fn read_opening(&mut self, layout: &Layout<'_>, source: &Source, given_title: Option<&str>) {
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

    /// A `Run` or `Check` that no step took must not pass for one that will run.
    fn warn_of_stray_commands(&mut self, blocks: &[Block]) {
        if let [Block { kind: Kind::Code { language, .. }, .. }] = blocks
            && language != "mermaid"
        {
            self.warnings.push(Warning::at(1, "the whole plan is inside a code block, so it has no steps"));
        }
        let taken = self.commands().join("\n");
        let warned: HashSet<u32> = self.warnings.iter().filter_map(|warning| warning.line).collect();
        let is_aside = |section: &&Section| !matches!(section.kind, SectionKind::Steps | SectionKind::Other);
        let asides: Vec<_> =
            self.sections.iter().filter(is_aside).map(|section| section.lines.clone()).collect();
        let is_stray = |block: &&Block| {
            offered_commands(block).iter().any(|code| !taken.contains(code.trim().trim_start_matches("$ ")))
                && !warned.contains(&block.line())
                && !asides.iter().any(|lines| lines.contains(&block.line()))
        };
        let text = "this command is not a step's own Run: or Check: line, so it will not run by itself";
        self.warnings.extend(blocks.iter().filter(is_stray).map(|block| Warning::at(block.line(), text)));
    }

    fn fences(&self, blocks: &[Block]) -> Vec<Candidate> {
        let mut heading = None;
        let mut fences = Vec::new();
        for block in blocks {
            match &block.kind {
                Kind::Heading(_) => heading = Some(unnumbered(block.phrase()).text),
                Kind::Code { language, text } if language == "mermaid" => {
                    let section = self.sections.iter().find(|section| section.lines.contains(&block.line()));
                    let draft = DiagramDraft {
                        title: heading.unwrap_or_default().to_owned(),
                        section: section.map(|section| section.title.clone()),
                        mermaid: text.clone(),
                        ..DiagramDraft::default()
                    };
                    fences.push(Candidate { draft, lines: Some(block.lines.clone()) });
                }
                _ => {}
            }
        }
        fences
    }

    /// Steps are matched by title. A new number alone is no change.
    fn compare_steps(&mut self, previous: &[Step]) {
        let mut unmatched: HashMap<&str, VecDeque<usize>> = HashMap::new();
        for (index, step) in previous.iter().enumerate() {
            unmatched.entry(&step.title).or_default().push_back(index);
        }
        for step in &mut self.steps {
            let before =
                unmatched.get_mut(step.title.as_str()).and_then(|indexes| previous.get(indexes.pop_front()?));
            step.status =
                Badge::between(before, step, |step| (wording(step), step.run.clone(), step.checks.clone()));
        }
        let mut removed: Vec<usize> = unmatched.into_values().flatten().collect();
        removed.sort_unstable();
        self.removed_steps =
            removed.into_iter().filter_map(|index| Some(previous.get(index)?.title.clone())).collect();
    }

    /// Fences are already in the text. No UTF-8 holds the byte 0xFF, so no two plans feed the same bytes.
    fn digest(&self) -> String {
        let mut digest = Sha256::new_with_prefix(&self.text);
        for diagram in self.diagrams.iter().filter(|diagram| diagram.lines.is_none()) {
            for part in diagram.content() {
                digest.update([0xff]);
                digest.update(part);
            }
        }
        hex::encode(digest.finalize())
    }
}

/// The code that follows "Run:" or "Check:" anywhere in a block, or that is all of a "Run `x`".
fn offered_commands(block: &Block) -> Vec<&str> {
    if let Kind::Code { language, text } = &block.kind {
        let is_field = |line: &&str| {
            language == "indented"
                && ["- run:", "- check:"].iter().any(|label| line.trim().to_lowercase().starts_with(label))
        };
        return text.lines().filter(is_field).collect();
    }
    let (mut rest, mut offered) = (block.phrase(), Vec::new());
    while let Some((before, code, after)) = rest.around_code() {
        let lead =
            before.text.split(" (").next().unwrap_or_default().trim_end_matches([' ', '-', '–', '—', '=']);
        let label = lead.rsplit(' ').next().unwrap_or_default();
        let is_label = before.text.ends_with(':') || label == lead && after.detached().is_empty();
        let is_command = match vocabulary::field_named(label) {
            Some(Field::Run) => command::is_command(code, command::Claim::Run),
            Some(Field::Check) => command::is_command(code, command::Claim::Check),
            _ => false,
        };
        offered.extend((is_label && is_command).then_some(code));
        rest = after;
    }
    offered
}

fn wording(step: &Step) -> Vec<String> {
    let first_word = step.title.split(' ').next().unwrap_or_default();
    let text = step.detail.split_once(first_word).map_or(step.detail.as_str(), |(_, rest)| rest);
    text.split_whitespace().map(str::to_owned).collect()
}

/// "High" is "high"; a sentence stays as it is.
fn level(value: &str) -> String {
    if value.contains(' ') { value.to_owned() } else { value.to_lowercase() }
}

fn unnumbered(phrase: Phrase<'_>) -> Phrase<'_> {
    phrase.after(vocabulary::numbering(phrase.text).map_or(0, |numbering| numbering.length))
}

/// One line, of a length that fits a list.
pub(super) fn shortened(title: &str) -> String {
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    match title.char_indices().nth(TITLE_LIMIT).and_then(|(end, _)| title.get(..end)) {
        Some(start) => format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words)),
        None => title,
    }
}
