//! `read_skill`: instructions that a workspace keeps in `SKILL.md` folders, read when a task needs them.

use std::collections::BTreeMap;
use std::path::Path;

use countersign_store::chat::Output;
use countersign_store::text::list;
use serde::Deserialize;

use super::gate::{Stop, Tried};
use super::read_file::public_text;
use super::{Desk, FrontMatter};
use crate::sandbox::Place;

/// Of two skills with one name, the one in the earlier folder counts.
const SKILL_FOLDERS: [&str; 3] = [".countersign/skills", ".claude/skills", ".agents/skills"];
const SKILL_LIMIT: usize = 100;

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

fn field(text: &str, key: &str) -> Option<String> {
    FrontMatter::read(text)?.text(key)
}
