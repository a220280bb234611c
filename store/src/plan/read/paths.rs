//! The paths that a `Files` field promises, without the words around them.

use super::block::{Block, Kind};
use super::command::{self, Claim};
use super::phrase::{Phrase, SEPARATORS};
use super::vocabulary::{has_word, is_one_of, key};

/// The paths in a field's value, and in the list or fence below it.
pub fn promised<'a>(value: Phrase<'a>, below: &[&'a Block]) -> Vec<String> {
    let listed = below.iter().filter(|block| {
        block.is_item() && below.first().is_some_and(|first| block.indent < first.indent + 2)
    });
    let fenced = below.iter().filter_map(|block| match &block.kind {
        Kind::Code { language, text } if value.is_empty() && matches!(language.as_str(), "" | "text") => {
            Some(text)
        }
        _ => None,
    });
    let listed = listed.map(|block| block.phrase()).filter(|item| {
        value.is_empty()
            || item.around_code().is_some_and(|(before, code, _)| before.is_empty() && is_path(code))
    });
    let mut found: Vec<&str> = [value].into_iter().chain(listed).flat_map(paths).collect();
    found.extend(fenced.flat_map(|text| text.lines().map(str::trim).filter(|line| is_path(line))));
    found.into_iter().map(with_slashes).collect()
}

/// A path typed on Windows has backslashes. Beside slashes or before a bracket, they are a glob's escapes.
fn with_slashes(path: &str) -> String {
    if path.contains('/') || path.contains("\\[") { path.to_owned() } else { path.replace('\\', "/") }
}

pub fn is_outside_workspace(path: &str) -> bool {
    let has_drive = path.get(1..3) == Some(":/");
    has_drive || path.starts_with(['/', '~']) || path.split('/').any(|part| part == "..")
}

pub fn names_file(value: Phrase<'_>) -> bool {
    value.around_code().is_some_and(|(_, code, _)| is_path(code) && !command::is_command(code, Claim::Check))
}

fn is_path(word: &str) -> bool {
    let is_named = word.ends_with("file") && word.starts_with(char::is_uppercase)
        || matches!(word, "README" | "LICENSE");
    !word.contains(' ')
        && !word.contains("()")
        && (word.trim_end_matches('.').contains(['/', '\\', '.', '*']) || is_named)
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
