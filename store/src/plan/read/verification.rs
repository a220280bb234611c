//! The Verification section: commands that run last, and things for a person to check.

use super::block::{Block, Kind};
use super::command::{self, Claim};
use super::phrase::{Phrase, SEPARATORS};
use super::vocabulary::{Field, field_named, has_word, is_one_of, key};
use crate::plan::{Verification, Warning};

const BY_HAND: &str = "manual manually manualmente optional optionally opcional not never don avoid skip if";
const OUTCOME: &str = "expected expect output outputs print prints show shows return like see returns contains says result response esperado salida";

const UNREAD: &str = "this is not read as a command and will not run; write - Label: `command`";
const HELD_BACK: &str =
    "the text above may not mean this as a check, so it will not run; list it under Verification";

pub fn read(blocks: &[Block], warnings: &mut Vec<Warning>) -> Vec<Verification> {
    let mut entries: Vec<Verification> = Vec::new();
    // The labels above the current block, outermost first.
    let mut above: Vec<&Block> = Vec::new();
    let mut is_postscript = false;
    for block in blocks {
        // What a chat adds below a rule is about the plan, not part of it.
        is_postscript = !block.is_heading()
            && (is_postscript || block.set_off && block.kind == Kind::Text && !entries.is_empty());
        while above.last().is_some_and(|label| !introduces(label, block)) {
            above.pop();
        }
        let parent = above.last().filter(|parent| !parent.is_heading()).map(|parent| label(parent.phrase()));
        let is_outcome =
            above.last().is_some_and(|parent| !parent.is_heading() && announces_outcome(parent.phrase()));
        let by_hand = above.iter().rev().take(8).any(|label| {
            has_word(label.phrase().text.split('`').next().unwrap_or_default(), "manual manually manualmente")
        });
        match block.field() {
            Some((Field::Expected, value)) => expect(&mut entries, value.text),
            _ if block.is_heading() => {}
            _ if is_outcome => match &block.kind {
                Kind::Code { text, .. } => expect(&mut entries, text.trim()),
                _ => expect(&mut entries, block.phrase().text),
            },
            _ => {
                let in_doubt = is_postscript || above.iter().rev().take(8).any(|label| holds_back(label));
                let found = if by_hand || in_doubt { Vec::new() } else { commands(block, parent) };
                if found.is_empty() {
                    if looks_like_command(block) && !by_hand {
                        warnings.push(Warning::at(block.line(), if in_doubt { HELD_BACK } else { UNREAD }));
                    }
                    let label = block.phrase().text.trim_end_matches(':').to_owned();
                    entries.extend((!label.is_empty()).then_some(Verification {
                        label,
                        command: None,
                        expected: None,
                    }));
                } else {
                    entries.pop_if(|last| last.command.is_none() && Some(last.label.as_str()) == parent);
                    entries.extend(found);
                }
            }
        }
        above.push(block);
    }
    entries
}

fn introduces(label: &Block, block: &Block) -> bool {
    let is_lead_in = label.phrase().text.ends_with(':')
        || label.phrase().bold_start().is_some_and(|(_, rest)| rest.is_empty());
    match (&label.kind, &block.kind) {
        (Kind::Heading(level), Kind::Heading(other)) => other > level,
        (Kind::Heading(_), _) => true,
        (_, Kind::Heading(_)) | (Kind::Code { .. } | Kind::Quoted, _) => false,
        (_, Kind::Code { .. }) if block.indent >= label.indent => is_lead_in || block.indent > label.indent,
        (Kind::Text, Kind::Item(_)) => is_lead_in && block.indent >= label.indent,
        _ => block.indent >= label.indent + 2,
    }
}

/// "Do not run these:", "Next steps (optional)".
fn holds_back(label: &Block) -> bool {
    let words = label.phrase().text;
    let is_doubtful = has_word(words, "optional optionally opcional later not never don avoid skip");
    // An item with commands below it names what they check: "It does not crash:".
    is_doubtful && (!label.is_item() || has_word(words, "run")) || key(words) == "next steps"
}

fn announces_outcome(phrase: Phrase<'_>) -> bool {
    let lead_in = phrase.text.strip_suffix(':').unwrap_or_default();
    lead_in.rsplit(' ').take(2).any(|word| has_word(word, OUTCOME))
}

fn label(phrase: Phrase<'_>) -> &str {
    phrase.text.trim_end_matches(':')
}

fn expect(entries: &mut [Verification], outcome: &str) {
    if let Some(last) = entries.last_mut().filter(|_| !outcome.is_empty()) {
        last.expected.get_or_insert_with(|| outcome.to_owned());
    }
}

fn commands(block: &Block, parent: Option<&str>) -> Vec<Verification> {
    let (label, commands, remark) = match &block.kind {
        Kind::Code { .. } if parent.is_some_and(|parent| has_word(parent, "not never don avoid")) => {
            return Vec::new();
        }
        Kind::Code { .. } => (parent, Vec::from_iter(command::in_fence(block, Claim::Mention)), ""),
        Kind::Item(_) | Kind::Text => match in_line(block.phrase()) {
            Some((label, found)) => (label.or(parent), found.each, found.remark),
            None => return Vec::new(),
        },
        Kind::Heading(_) | Kind::Quoted => return Vec::new(),
    };
    let remark = remark.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(remark);
    let entry = |command: String| Verification {
        label: label
            .unwrap_or_else(|| command.lines().find(|line| !line.starts_with('#')).unwrap_or_default())
            .to_owned(),
        expected: (!remark.is_empty()).then(|| remark.to_owned()),
        command: Some(command),
    };
    commands.into_iter().map(entry).collect()
}

/// "Label: `command` - outcome", where the label, a "run" before the command, and the outcome are optional.
fn in_line(phrase: Phrase<'_>) -> Option<(Option<&str>, command::Commands<'_>)> {
    let (before, code, _) = phrase.around_code()?;
    let value = phrase.after(before.text.len());
    let (rest, last_word) = before.text.rsplit_once(' ').unwrap_or(("", before.text));
    let says_run = is_one_of(&key(last_word), "run|execute|ejecutar|ejecuta");
    let lead = if says_run && !last_word.ends_with(':') { rest } else { before.text };
    let label = match SEPARATORS.iter().find_map(|separator| lead.strip_suffix(separator.trim_end())) {
        Some(label) => label.trim(),
        None if lead.is_empty() || before.bold_start().is_some_and(|(bold, _)| bold.text == lead) => lead,
        None => return None,
    };
    if has_word(label, BY_HAND) {
        return None;
    }
    let is_declared = field_named(label) == Some(Field::Run);
    let names_outcome = has_word(label, OUTCOME);
    let claim = if is_declared
        || says_run
        || code.contains(' ') && !names_outcome && (!label.is_empty() || code.contains(" -"))
    {
        Claim::Check
    } else {
        Claim::Mention
    };
    let label = Some(label).filter(|label| !label.is_empty() && !is_declared);
    Some((label, command::in_spans(value, claim)?))
}

fn looks_like_command(block: &Block) -> bool {
    let mut rest = block.phrase();
    if let Kind::Code { language, text } = &block.kind {
        return language != "mermaid"
            && (command::is_command(text.trim_start_matches("$ "), Claim::Mention)
                || language.contains("sh"));
    }
    let bare = rest.labelled().map_or(rest, |(_, value)| value).text;
    if !rest.has_code() {
        return command::is_command(bare, Claim::Mention) && !has_word(bare, "the that a is it");
    }
    while let Some((before, code, after)) = rest.around_code() {
        let is_offered = before.is_empty() && code.contains(' ')
            || before.text.ends_with(':') && !has_word(before.text, OUTCOME);
        if command::is_command(code, if is_offered { Claim::Check } else { Claim::Mention }) {
            return true;
        }
        rest = after;
    }
    false
}
