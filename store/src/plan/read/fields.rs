//! The `Files`, `Run`, `Check`, `After`, `Agent` and `Risk` lines under a step or a phase.

use super::block::{Block, Kind, Node};
use super::command::{self, Claim};
use super::phrase::{Phrase, SEPARATORS};
use super::vocabulary::{self, Field, has_word, is_one_of, key};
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
                            .is_none_or(|(_, value)| field == Field::Files && names_file(value))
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
            _ if is_nothing => {}
            Field::Agent => {
                self.agent =
                    value.text.split([' ', ',']).next().map(|name| name.trim_matches(['@', '.']).to_owned())
            }
            Field::Files => {
                let listed = below.iter().filter(|block| {
                    block.is_item() && below.first().is_some_and(|first| block.indent < first.indent + 2)
                });
                let fenced = below.iter().filter_map(|block| match &block.kind {
                    Kind::Code { language, text }
                        if value.is_empty() && matches!(language.as_str(), "" | "text") =>
                    {
                        Some(text)
                    }
                    _ => None,
                });
                let listed = listed.map(|block| block.phrase()).filter(|item| {
                    value.is_empty()
                        || item
                            .around_code()
                            .is_some_and(|(before, code, _)| before.is_empty() && is_path(code))
                });
                let mut found: Vec<&str> = [value].into_iter().chain(listed).flat_map(paths).collect();
                found
                    .extend(fenced.flat_map(|text| text.lines().map(str::trim).filter(|line| is_path(line))));
                if found.is_empty() {
                    warn("no path was found under Files; put each one in backticks");
                }
                if found
                    .iter()
                    .any(|path| path.starts_with(['/', '~']) || path.split('/').any(|part| part == ".."))
                {
                    warn("a promised path should start at the workspace and stay inside it");
                }
                self.files.extend(found.into_iter().map(str::to_owned));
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

fn names_file(value: Phrase<'_>) -> bool {
    value.around_code().is_some_and(|(_, code, _)| is_path(code) && !command::is_command(code, Claim::Check))
}

fn is_path(word: &str) -> bool {
    let is_named = word.ends_with("file") && word.starts_with(char::is_uppercase)
        || matches!(word, "README" | "LICENSE");
    !word.contains(' ')
        && !word.contains("()")
        && (word.trim_end_matches('.').contains(['/', '.', '*']) || is_named)
}

/// The paths in a list such as "`a.py` (add `helper`), b.py - new".
fn paths(mut rest: Phrase<'_>) -> Vec<&str> {
    let mut found = Vec::new();
    let (mut brackets, mut in_remark) = (0_usize, false);
    loop {
        let (prose, code, after) = rest.around_code().unwrap_or((rest, "", Phrase::default()));
        let alone = found.is_empty() && code.is_empty() && !prose.text.contains(' ');
        for word in prose.text.split_whitespace() {
            brackets += word.matches('(').count();
            let name = word.trim_end_matches([',', ';', '.', ':']).trim_matches('"');
            in_remark |= !found.is_empty()
                && SEPARATORS
                    .iter()
                    .any(|separator| *separator != "→" && *separator != " -> " && separator.trim() == word);
            in_remark |= has_word(word, "not except see") && !is_path(name);
            let is_plain =
                brackets == 0 || word.contains('/') && !word.starts_with('(') && word.contains('(');
            if is_plain
                && !in_remark
                && (is_path(name) && !matches!(name, "e.g" | "i.e" | "/" | "and/or")
                    || alone && !name.is_empty())
            {
                found.extend(split_commas(name));
            }
            brackets = brackets.saturating_sub(word.matches(')').count());
        }
        if code.is_empty() {
            return found.into_iter().map(without_position).filter(|path| !path.is_empty()).collect();
        }
        let is_listed = is_one_of(&key(prose.text), "|and|y") && !prose.text.ends_with([':', '-', '—']);
        in_remark &= !(prose.text.ends_with([',', ';']) && is_path(code));
        if brackets == 0 && !in_remark && (is_listed || is_path(code)) {
            found.extend(split_commas(code));
        }
        rest = after;
    }
}

/// Commas part paths, except inside a glob's braces.
fn split_commas(paths: &str) -> impl Iterator<Item = &str> {
    let has_braces = paths.contains('{');
    paths.split(move |character| character == ',' && !has_braces).map(str::trim)
}

/// `src/app.py:12-30` promises `src/app.py`.
fn without_position(path: &str) -> &str {
    let is_position = |rest: &str| {
        rest.trim_start_matches('L').starts_with(|first: char| first.is_ascii_digit())
            || rest.starts_with(':')
    };
    path.split_once([':', '#']).filter(|(_, rest)| is_position(rest)).map_or(path, |(path, _)| path)
}
