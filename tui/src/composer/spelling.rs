//! The command that a misspelt one was meant to be.

use strsim::{levenshtein, osa_distance};

use super::catalogue::CATALOGUE;
use super::words::first_word;

/// For a line whose first or second word is nearly that of a command.
pub(super) fn meant(line: &str) -> Option<String> {
    let (name, rest) = first_word(line);
    let names = || CATALOGUE.iter().map(|it| it.name.split_once(' ').unwrap_or((&it.name, "")));
    if names().all(|(group, _)| group != name) {
        return nearest(name, names().map(|(group, _)| group)).map(str::to_owned);
    }
    let (word, text) = first_word(rest);
    let verbs = names().filter(|(group, _)| *group == name).map(|(_, verb)| verb);
    let verb = nearest(word, verbs).filter(|verb| *verb != word)?;
    let is_sentence = text.trim_start().starts_with(|first: char| first != '-' && !first.is_ascii_digit());
    (!is_sentence || is_slip(word, verb)).then(|| format!("{name} {verb}"))
}

/// One mistake away, or two for a long name. The first letter is taken to be right: `improve` is no `approve`.
fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let initial = word.chars().next()?;
    let distances =
        names.filter(|name| name.starts_with(initial)).map(|name| (osa_distance(&word, name), name));
    distances.filter(|(distance, name)| *distance <= 1 + name.len() / 7).min().map(|(_, name)| name)
}

/// A letter dropped, or two swapped. Other mistakes make words that begin real requests: `edit`, `exports`.
fn is_slip(word: &str, verb: &str) -> bool {
    osa_distance(word, verb) == 1 && (word.len() < verb.len() || levenshtein(word, verb) == 2)
}
