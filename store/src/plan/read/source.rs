//! The text without what only wraps it: front matter, comments and lone tags. No line moves.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::vocabulary;
use crate::plan::{SectionKind, Warning};
use crate::text::{harmless, plain_spaces};

pub struct Source {
    pub markdown: String,
    pub front_matter: Vec<(String, String)>,
}

impl Source {
    pub fn new(text: &str, warnings: &mut Vec<Warning>) -> Self {
        warn_of_hidden_characters(text, warnings);
        let text = with_plain_marks(&trimmed(&plain_spaces(text)));
        let (front, body) =
            text.split_at_checked(front_matter_end(&text).unwrap_or(0)).unwrap_or(("", &text));
        let pairs = front
            .lines()
            .filter(|line| !line.starts_with([' ', '-']))
            .filter_map(|line| line.split_once(':'));
        let pairs = pairs.map(|(name, value)| {
            (name.to_owned(), value.trim_matches([' ', '"', '\'', '|', '>']).to_owned())
        });
        Self { markdown: unwrapped(&(line_ends(front) + body), warnings), front_matter: pairs.collect() }
    }
}

/// Finds the line of a byte.
pub struct LineStarts(Vec<usize>);

impl LineStarts {
    pub fn new(text: &str) -> Self {
        Self([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    pub fn line(&self, at: usize) -> u32 {
        u32::try_from(self.0.partition_point(|start| *start <= at)).unwrap_or(u32::MAX)
    }

    pub fn start(&self, at: usize) -> usize {
        self.0.get((self.line(at) as usize).saturating_sub(1)).copied().unwrap_or(0)
    }
}

fn warn_of_hidden_characters(text: &str, warnings: &mut Vec<Warning>) {
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| harmless(line) != *line) {
        let first = line.chars().zip(harmless(line).chars()).find(|(written, shown)| written != shown);
        let code = first.map_or(0, |(written, _)| u32::from(written));
        warnings.push(Warning::at(
            number,
            format!("a hidden character (U+{code:04X}), which the agent will read"),
        ));
    }
}

/// A plan from an indented here-document would otherwise be one code block, and a space that nobody sees
/// after a backslash would cut a command in two.
fn trimmed(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    text.split('\n')
        .map(|line| line.get(common..).unwrap_or_default().trim_end())
        .collect::<Vec<_>>()
        .join("\n")
}

/// Rewrites, outside fences, the list marks and headings that Markdown would miss.
fn with_plain_marks(text: &str) -> String {
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    let (mut rest, mut fenced) = (lines.as_mut_slice(), false);
    while let Some((line, below)) = rest.split_first_mut() {
        fenced ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        if !fenced {
            mend_list_mark(line);
            below.first_mut().into_iter().for_each(|underline| mend_heading(line, underline));
        }
        rest = below;
    }
    lines.join("\n")
}

/// Word's bullets come before a tab, the inner ones as `o` and `§`. A chat's numbers may be keycaps.
fn mend_list_mark(line: &mut String) {
    if let Some((mark, words)) = line.trim_start().split_once('\t')
        && matches!(mark, "o" | "§" | "·" | "\u{f0a7}" | "\u{f0b7}")
    {
        let margin = if matches!(mark, "·" | "\u{f0b7}") { "" } else { "   " };
        *line = format!("{margin}- {words}");
    } else if let Some((number, words)) = line.split_once("\u{fe0f}\u{20e3}")
        && number.parse::<u8>().is_ok()
    {
        *line = format!("{number}. {}", words.trim_start());
    }
}

/// Markdown reads an underlined "2. Steps" as a list item.
fn mend_heading(title: &mut String, underline: &mut String) {
    let is_all = |mark: char| underline.len() >= 3 && underline.chars().all(|each| each == mark);
    let is_numbered = title.starts_with(|first: char| first.is_ascii_digit());
    if is_numbered && (is_all('=') || is_all('-') && vocabulary::section(title) != SectionKind::Other) {
        title.insert_str(0, if is_all('=') { "# " } else { "## " });
        underline.clear();
    }
}

fn front_matter_end(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next().filter(|line| line.trim_end() == "---")?;
    let mut end = opening.len();
    for line in lines {
        end += line.len();
        let is_pair = line.split_once(':').is_some_and(|(name, _)| !name.contains([' ', '#', '*']));
        match line.trim_end() {
            "---" | "..." => return Some(end),
            other if is_pair || other.is_empty() || other.starts_with([' ', '-']) => {}
            _ => return None,
        }
    }
    None
}

fn line_ends(text: &str) -> String {
    text.matches('\n').collect()
}

/// Markdown ends a comment with its paragraph or list item, and lets a tag swallow the lines below it.
/// People mean neither, so both are cut out before the text is parsed.
fn unwrapped(text: &str, warnings: &mut Vec<Warning>) -> String {
    let lines = LineStarts::new(text);
    let events = Parser::new(text).into_offset_iter();
    for (_, definition) in
        events.reference_definitions().iter().filter(|(_, each)| matches!(&*each.dest, "#" | ""))
    {
        warnings.push(Warning::at(lines.line(definition.span.start), "a comment, which the agent will read"));
    }
    let is_code = |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<Range<usize>> =
        events.filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect();
    let in_code =
        |at| code.get(code.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at));

    let (mut kept, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices('<').filter(|(at, _)| !in_code(*at)) {
        let (Some(before), Some(rest)) = (text.get(done..at), text.get(at..)) else { continue };
        let starts_line = text.get(lines.start(at)..at).is_some_and(|start| start.trim().is_empty());
        let length = if rest.starts_with("<!--") {
            warnings.push(Warning::at(
                lines.line(at),
                "an HTML comment: it makes no steps, but the agent will read it",
            ));
            rest.find("-->").map(|end| end + "-->".len()).or(starts_line.then_some(rest.len()))
        } else {
            starts_line.then(|| wrapper_length(rest)).flatten()
        };
        let Some(cut) = length.and_then(|length| rest.get(..length)) else { continue };
        kept += before;
        kept += &line_ends(cut);
        done = at + cut.len();
    }
    kept + text.get(done..).unwrap_or_default()
}

fn wrapper_length(rest: &str) -> Option<usize> {
    let line = rest.lines().next()?.trim_end();
    let name = line.trim_start_matches(['<', '/']).split([' ', '>']).next()?;
    (line.ends_with('>') && crate::text::among(name, "proposed_plan plan details summary br"))
        .then_some(line.len())
}
