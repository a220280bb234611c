//! What a diagram may not hold: anything that acts, loads or links, and any type that cannot be drawn.

use super::DiagramKind;
use crate::text::among;

const SIZE_LIMIT: usize = 8 * 1024;

const HTML_TAGS: &str = "a animate audio b base big blockquote body button center code details div em embed font \
    foreignobject form frame h1 h2 h3 h4 h5 h6 head hr html i iframe image img input kbd li link marquee math meta \
    object ol p pre s script select set small source span strong style sub sup svg table td textarea th tr u ul use video";

const SECURITY_SETTINGS: [&str; 9] = [
    "secur",
    "htmllabels",
    "themecss",
    "dompurify",
    "startonload",
    "maxtextsize",
    "maxedges",
    "__proto__",
    "\\u",
];

/// The diagram's type, or why it is dropped.
pub fn vet(source: &str) -> Result<DiagramKind, String> {
    if source.len() > SIZE_LIMIT {
        return Err(format!("it has {} bytes and the limit is 8 KB; split it", source.len()));
    }
    let (settings, body) = settings_and_body(source);
    let kind = kind(&body)?;
    let (lower, settings) = (source.to_ascii_lowercase(), settings.to_ascii_lowercase());
    let faults = [
        (
            SECURITY_SETTINGS.iter().any(|name| settings.contains(name)),
            "a directive changes security settings",
        ),
        (
            statements(&body).any(|statement| is_interactive(statement, kind)),
            "click, link, callback and href are not allowed",
        ),
        (has_active_address(&lower), "javascript: and data: addresses are not allowed"),
        (loads_something(&lower) || settings.contains("url("), "url(), @import and images are not allowed"),
        (has_html(source), "HTML in labels is not allowed, except <br>"),
    ];
    faults.iter().find(|(found, _)| *found).map_or(Ok(kind), |(_, reason)| Err((*reason).to_owned()))
}

/// Front matter and `%%{…}%%` directives, and the rest without comments.
pub fn settings_and_body(source: &str) -> (String, String) {
    let front = source.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let (front, rest) = front.unwrap_or(("", source));
    let mut settings: String = front.lines().filter(|line| !line.starts_with("title:")).collect();
    let mut parts = rest.split("%%{");
    let mut body = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (directive, after) = part.split_once("}%%").unwrap_or((part, part));
        settings += directive;
        body += after;
    }
    let lines = body.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("%%"));
    (settings, lines.collect::<Vec<_>>().join("\n"))
}

fn kind(body: &str) -> Result<DiagramKind, String> {
    let keyword = body.split_whitespace().next().ok_or("it has no Mermaid source")?;
    Ok(
        match keyword
            .split([';', ':'])
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .trim_end_matches("-v2")
        {
            "flowchart" | "graph" => DiagramKind::Flowchart,
            "sequencediagram" => DiagramKind::Sequence,
            "statediagram" => DiagramKind::State,
            "erdiagram" => DiagramKind::Er,
            "classdiagram" => DiagramKind::Class,
            "gantt" => DiagramKind::Gantt,
            "mindmap" => DiagramKind::Mindmap,
            "timeline" => DiagramKind::Timeline,
            "journey" => DiagramKind::Journey,
            _ => {
                return Err(format!(
                    "the type \"{keyword:.32}\" is not supported; use flowchart, sequenceDiagram, stateDiagram, erDiagram, \
                 classDiagram, gantt, mindmap, timeline or journey"
                ));
            }
        },
    )
}

/// Lines, and their parts between semicolons outside labels.
fn statements(body: &str) -> impl Iterator<Item = &str> {
    body.lines().flat_map(|line| {
        let (mut quoted, mut depth) = (false, 0_usize);
        line.split(move |character| {
            match character {
                '"' => quoted = !quoted,
                '[' | '(' if !quoted => depth += 1,
                ']' | ')' if !quoted => depth = depth.saturating_sub(1),
                _ => {}
            }
            character == ';' && !quoted && depth == 0
        })
    })
}

/// These words also name nodes, members and tasks, so the shape of the statement decides.
fn is_interactive(statement: &str, kind: DiagramKind) -> bool {
    let mut words = statement.split_whitespace();
    let (Some(verb), Some(target), action) = (words.next(), words.next(), words.next().unwrap_or_default())
    else {
        return false;
    };
    let is_target =
        target.starts_with(|first: char| first.is_alphanumeric() || first == '_') && !target.contains("--");
    let has_address = action.starts_with('"') || among(action, "href call");
    let is_verb = |verbs| is_target && among(&verb.to_ascii_lowercase(), verbs);
    match kind {
        DiagramKind::Flowchart => {
            verb == "click" && is_target || is_verb("click link callback href") && has_address
        }
        DiagramKind::Class | DiagramKind::State | DiagramKind::Gantt | DiagramKind::Er => {
            is_verb("click link callback href") && has_address && (kind != DiagramKind::Er || verb == "click")
        }
        DiagramKind::Sequence => is_verb("link links properties details") && statement.contains(':'),
        DiagramKind::Mindmap | DiagramKind::Timeline | DiagramKind::Journey => false,
    }
}

/// What precedes and follows each `word` that is not the end of a longer one.
fn around<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let sides =
        text.match_indices(word).filter_map(|(at, _)| Some((text.get(..at)?, text.get(at + word.len()..)?)));
    sides.filter(|(before, _)| !before.ends_with(|last: char| last.is_alphanumeric() || last == '_'))
}

fn has_active_address(lower: &str) -> bool {
    let is_script = |(_, after): (&str, &str)| {
        let code = after.trim_start_matches(' ').split([' ', '\n']).next().unwrap_or_default();
        !after.starts_with([' ', '\n', ':']) || code.contains('(')
    };
    let is_data = |(_, after): (&str, &str)| {
        after.starts_with([',', ';'])
            || ["text/", "image/", "application/", "font/", "audio/", "video/"]
                .iter()
                .any(|media| after.starts_with(media))
    };
    around(lower, "javascript:").chain(around(lower, "vbscript:")).any(is_script)
        || around(lower, "data:").any(is_data)
}

fn loads_something(lower: &str) -> bool {
    let is_css = |(before, after): (&str, &str)| {
        let line = before.rsplit(['\n', ';']).next().unwrap_or_default();
        let address = after.split(')').next().unwrap_or_default();
        line.split_whitespace().next().is_some_and(|verb| among(verb, "style classdef linkstyle"))
            || address.contains(['/', '#', '.'])
    };
    let has_image = |shape: &str| {
        around(shape.split('}').next().unwrap_or_default(), "img")
            .any(|(_, after)| after.trim_start_matches([' ', '"']).starts_with(':'))
    };
    around(lower, "url(").any(is_css)
        || lower.split("@import").skip(1).any(|after| !after.starts_with(char::is_alphanumeric))
        || lower.split("@{").skip(1).any(has_image)
}

fn has_html(source: &str) -> bool {
    source.match_indices('<').filter_map(|(at, _)| Some((source.get(..at)?, source.get(at + 1..)?))).any(
        |(before, after)| {
            let tag = after.strip_prefix('/').unwrap_or(after);
            let (name, rest) =
                tag.split_at(tag.find(|each: char| !each.is_ascii_alphanumeric()).unwrap_or(tag.len()));
            let inside = rest
                .split_once('>')
                .map(|(inside, _)| inside)
                .filter(|inside| !inside.contains(['\n', '<']) && !inside.ends_with(['-', '=']));
            let has_attribute = rest.starts_with([' ', '/', '\t', '\n'])
                && inside.is_some_and(|inside| inside.contains('=') && !inside.contains([']', '}']));
            let is_bare = inside.is_some_and(|inside| matches!(inside.trim(), "" | "/"));
            let owner = before.rsplit(|each: char| !each.is_alphanumeric()).next().unwrap_or_default();
            let is_generic = owner.starts_with(char::is_uppercase)
                || !owner.is_empty() && name.starts_with(char::is_uppercase);
            let name = name.to_ascii_lowercase();
            let is_element = among(&name, HTML_TAGS) && is_bare && !is_generic && !before.ends_with('<');
            name.starts_with(char::is_alphabetic)
                && (has_attribute
                    || name != "br" && (after.starts_with('/') || is_element)
                    || name == "script")
        },
    )
}
