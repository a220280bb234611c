//! `read_skill`: instructions that a workspace keeps in `SKILL.md` folders, read when a task needs them.

use std::collections::BTreeMap;
use std::path::Path;

use countersign_store::chat::Output;
use countersign_store::text::list;
use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use super::read_file::public_text;
use crate::sandbox::Place;

/// Of two skills with one name, the one in the earlier folder counts.
const SKILL_FOLDERS: [&str; 3] = [".countersign/skills", ".claude/skills", ".agents/skills"];
const SKILL_LIMIT: usize = 100;
const FIELD_LIMIT: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skill {
    pub name: String,
    pub description: String,
}

#[derive(Deserialize)]
pub(super) struct Arguments {
    name: String,
}

struct Manual {
    folder: String,
    text: String,
}

/// In order of their names. Blocks.
pub fn skills(folder: &Path) -> Vec<Skill> {
    let manuals = manuals(&Place { folder: folder.to_owned(), ..Place::default() }).into_iter();
    manuals
        .map(|(name, manual)| Skill {
            name,
            description: field(&manual.text, "description").unwrap_or_default(),
        })
        .collect()
}

pub(super) fn run(Arguments { name }: Arguments, desk: &Desk) -> Tried {
    let manuals = manuals(&desk.terms.place);
    match manuals.get(&name) {
        Some(Manual { folder, text }) => {
            Ok(Output::done(format!("This skill's files are in {folder}/.\n\n{text}")))
        }
        None if manuals.is_empty() => Err(Stop::Failed("This workspace has no skills.".into())),
        None => Err(Stop::Failed(format!("There is no skill {name}, only {}.", list(manuals.keys())))),
    }
}

fn manuals(place: &Place) -> BTreeMap<String, Manual> {
    let mut manuals = BTreeMap::new();
    for parent in SKILL_FOLDERS {
        let entries = place.folder.join(parent).read_dir().into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable();
        for name in names.into_iter().take(SKILL_LIMIT) {
            let folder = format!("{parent}/{name}");
            if let Ok(text) = public_text(place, &format!("{folder}/SKILL.md")) {
                manuals.entry(field(&text, "name").unwrap_or(name)).or_insert(Manual { folder, text });
            }
        }
    }
    manuals
}

/// One value of the front matter, on one line. It may be quoted, or go on over indented lines.
fn field(text: &str, key: &str) -> Option<String> {
    let mut lines = text.trim_start().lines().map(str::trim_end);
    lines.next().filter(|line| *line == "---")?;
    let mut lines = lines.take_while(|line| *line != "---");
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let first = Some(first).filter(|first| !first.starts_with(['>', '|']));
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let value = first.into_iter().chain(rest).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some(unquoted.unwrap_or(&value).chars().take(FIELD_LIMIT).collect())
        .filter(|value: &String| !value.is_empty())
}
