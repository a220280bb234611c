//! Commands that are written where nothing will run them.

use std::collections::HashSet;

use super::block::{Block, Kind};
use super::command;
use super::vocabulary::{self, Field};
use crate::plan::{Plan, Section, SectionKind, Warning};

impl Plan {
    /// A `Run` or `Check` that no step took must not pass for one that will run.
    pub(super) fn warn_of_stray_commands(&mut self, blocks: &[Block]) {
        let wrapper = blocks.iter().find(|block| holds_a_plan(block, blocks.len() == 1));
        if let Some(wrapper) = wrapper.filter(|_| self.steps.is_empty()) {
            let text = "the plan is inside a code block, so it has no steps; send only what the block holds";
            self.warnings.push(Warning::at(wrapper.line(), text));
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
}

/// As a chat gives it: in a fence, perhaps with a sentence before and after.
fn holds_a_plan(block: &Block, is_alone: bool) -> bool {
    let Kind::Code { language, text } = &block.kind else { return false };
    let heads_steps = |line: &str| {
        line.starts_with('#')
            && vocabulary::section(line.trim_start_matches(['#', ' '])) == SectionKind::Steps
    };
    language != "mermaid" && (is_alone || text.lines().any(heads_steps))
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
