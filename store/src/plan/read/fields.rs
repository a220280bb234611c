//! The `Files`, `Run`, `Check`, `After`, `Agent` and `Risk` lines under a step or a phase.

use super::block::{Block, Kind, Node};
use super::command::{self, Claim};
use super::paths;
use super::phrase::Phrase;
use super::vocabulary::{self, Field, is_one_of, key};
use crate::plan::Warning;
use crate::risk::Risk;

pub const NOTHING: &str = "|none|nothing|n a|na|no files|ninguno|ninguna|nada";

#[derive(Default)]
pub struct Fields {
    pub files: Vec<String>,
    pub checks: Vec<String>,
    /// Each `(after …)` or `After:`, as written.
    pub after: Vec<String>,
    pub agent: Option<String>,
    pub risk: Option<Risk>,
    /// Paragraphs that are no field.
    pub prose: Vec<String>,
    /// A numbered list or a block of code that is no field.
    pub has_instructions: bool,
    runs: Vec<String>,
    /// One `Run` could not be read, or prose stands between two: running the rest alone would be wrong.
    runs_in_doubt: bool,
}

impl Fields {
    pub fn read(&mut self, nodes: &[Node<'_>], warnings: &mut Vec<Warning>) {
        let mut rest = nodes.iter().copied().peekable();
        let mut prose_since_run = false;
        while let Some(node) = rest.next() {
            let Some((field, value)) = node.head.field() else {
                prose_since_run = !self.runs.is_empty();
                self.remark(node, warnings);
                continue;
            };
            let mut below: Vec<&Block> = node.body.iter().collect();
            if value.is_empty() && below.is_empty() {
                below.extend(
                    rest.next_if(|next| matches!(next.head.kind, Kind::Code { .. })).map(|next| next.head),
                );
            }
            if value.is_empty() && below.is_empty() && node.head.kind == Kind::Text {
                let listed = |next: &Node<'_>| {
                    next.head.is_item()
                        && next
                            .head
                            .field()
                            .is_none_or(|(_, value)| field == Field::Files && paths::names_file(value))
                };
                below.extend(std::iter::from_fn(|| rest.next_if(listed)).flat_map(Node::blocks));
            }
            if field == Field::Run && prose_since_run {
                self.runs_in_doubt = true;
                warnings.push(Warning::at(
                    node.head.line(),
                    "Run lines are mixed with instructions, so the agent does this step",
                ));
            }
            self.take(field, value, &below, node.head.line(), warnings);
        }
    }

    fn remark(&mut self, node: Node<'_>, warnings: &mut Vec<Warning>) {
        let own = node.head.phrase();
        let is_code = matches!(&node.head.kind, Kind::Code { language, .. } if language != "mermaid");
        self.has_instructions |= is_code || node.head.is_numbered();
        if !own.is_empty() && !node.head.is_heading() {
            self.prose.push(own.text.to_owned());
        }
        for block in node.body {
            if let Some((Field::Files, value)) = block.field() {
                self.take(Field::Files, value, &[], block.line(), warnings);
            }
        }
    }

    pub fn take(
        &mut self,
        field: Field,
        value: Phrase<'_>,
        below: &[&Block],
        line: u32,
        warnings: &mut Vec<Warning>,
    ) {
        let is_nothing = below.is_empty() && !value.has_code() && is_one_of(&key(value.text), NOTHING);
        let mut warn = |text: &str| warnings.push(Warning::at(line, text));
        match field {
            Field::Needs => {
                let parts = [value].into_iter().chain(below.iter().map(|block| block.phrase()));
                self.after.push(parts.map(|part| part.text).collect::<Vec<_>>().join(", "));
            }
            Field::Risk => match vocabulary::risk(value.text) {
                None => warn("this risk is not low, medium or high, so the step's files decide it"),
                stated => self.risk = stated,
            },
            Field::Goal => self.prose.push(value.text.to_owned()),
            Field::Expected => {}
            Field::Run if is_nothing && value.is_empty() => {
                warn("no command was found under Run; put it in backticks")
            }
            _ if is_nothing => {}
            Field::Agent => {
                self.agent =
                    value.text.split([' ', ',']).next().map(|name| name.trim_matches(['@', '.']).to_owned())
            }
            Field::Files => {
                let found = paths::promised(value, below);
                if found.is_empty() {
                    warn("no path was found under Files; put each one in backticks");
                }
                if found.iter().any(|path| paths::is_outside_workspace(path)) {
                    warn("a promised path should start at the workspace and stay inside it");
                }
                self.files.extend(found);
            }
            Field::Run => match commands(value, below, Claim::Run) {
                (commands, true) => self.runs.extend(commands),
                (_, false) => {
                    self.runs_in_doubt = true;
                    warn("this Run is not just a command in backticks, so the agent does this step");
                }
            },
            Field::Check => {
                let (commands, complete) = commands(value, below, Claim::Check);
                self.checks.extend(commands);
                if !complete {
                    warn("part or all of this Check is not a command in backticks, and will not run");
                }
            }
        }
    }

    pub fn run(&self) -> Option<String> {
        command::in_turn(self.runs.clone()).filter(|_| !self.runs_in_doubt)
    }
}

/// The commands in a field's value, or else below it, and whether that is all the field says.
fn commands(value: Phrase<'_>, below: &[&Block], claim: Claim) -> (Vec<String>, bool) {
    let value = match value.around_code() {
        Some((before, ..)) if is_one_of(&key(before.text), "run|ejecutar|ejecuta") => {
            value.after(before.text.len())
        }
        _ => value,
    };
    let spans = |phrase: Phrase<'_>| command::in_spans(phrase, claim).map(|found| found.each);
    let parts: Vec<Option<Vec<String>>> = if value.is_empty() {
        let is_outcome = |block: &Block| matches!(block.field(), Some((Field::Expected, _)));
        let read = |block: &&Block| match block.kind {
            Kind::Code { .. } => command::in_fence(block, claim).map(|command| vec![command]),
            Kind::Item(_) | Kind::Text => spans(block.phrase()),
            Kind::Heading(_) | Kind::Quoted => None,
        };
        below.iter().take_while(|block| !is_outcome(block)).map(read).collect()
    } else {
        vec![spans(value)]
    };
    let complete = !parts.is_empty() && parts.iter().all(Option::is_some);
    (parts.into_iter().flatten().flatten().collect(), complete)
}
