//! From a draft to a plan. What cannot be understood becomes a warning, never a guess.

mod block;
mod command;
mod fields;
mod layout;
mod markdown;
mod needs;
mod opening;
mod paths;
mod phrase;
mod prose;
mod shape;
mod source;
mod steps;
mod stray;
mod typography;
mod verification;
mod vocabulary;
mod wrapping;

use std::collections::{HashMap, VecDeque};

use sha2::{Digest, Sha256};

use self::block::{Block, Kind, Node};
use self::layout::Layout;
use self::phrase::Phrase;
use self::source::Source;
use self::steps::Steps;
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
        layout::promote_items(&mut blocks);
        let layout = Layout::new(&blocks);

        plan.read_steps(&layout)?;
        layout.sections.iter().for_each(|(kind, node)| plan.read_section(*kind, *node));
        plan.read_opening(&layout, &source, draft.title.as_deref());
        plan.warn_of_stray_commands(&blocks);
        plan.warn_of_odd_spaces();
        plan.warn_of_lookalikes();
        let beside = draft.diagrams.into_iter().map(|draft| Candidate { draft, lines: None });
        plan.admit_diagrams(beside.chain(plan.fences(&blocks)).collect(), previous, settings);
        plan.compare_steps(previous.map_or(&[], |previous| &previous.steps));
        plan.warnings.sort_by_key(|warning| warning.line);
        plan.warnings.dedup();
        plan.hash = plan.digest();
        Ok(plan)
    }

    fn read_steps(&mut self, layout: &Layout<'_>) -> Result<(), PlanError> {
        let mut found = Steps::new(&self.text);
        for nodes in &layout.work {
            found.read(nodes, None);
        }
        let found = found.finish()?;
        (self.phases, self.steps) = (found.phases, found.steps);
        self.warnings.extend(found.warnings);
        Ok(())
    }

    fn read_section(&mut self, kind: SectionKind, node: Node<'_>) {
        let title = node.head.phrase().text.trim_end_matches(':').to_owned();
        if self.steps.is_empty() && !node.body.is_empty() && vocabulary::key(&title) == "steps" {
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

fn wording(step: &Step) -> Vec<String> {
    let first_word = step.title.split(' ').next().unwrap_or_default();
    let text = step.detail.split_once(first_word).map_or(step.detail.as_str(), |(_, rest)| rest);
    text.split_whitespace().map(str::to_owned).collect()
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
