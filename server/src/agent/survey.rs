//! A workspace's files in a few kilobytes: the kind of project, counts by type, the tree, and CSV columns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use countersign_store::text::{among, count, list};

use crate::sandbox::Place;
use crate::tool;

const TYPES_NAMED: usize = 10;
const TREE_LIMIT: usize = 4096;
const NAMES_IN_A_FOLDER: usize = 24;
const TABLES_NAMED: usize = 10;
const HEADER_LIMIT: usize = 400;

const KINDS: [(&str, &str); 14] = [
    ("Rust", "Cargo.toml"),
    ("Go", "go.mod"),
    ("Node", "package.json"),
    ("Python", "pyproject.toml setup.py requirements.txt"),
    ("Ruby", "Gemfile"),
    ("PHP", "composer.json"),
    ("Elixir", "mix.exs"),
    ("Swift", "Package.swift"),
    ("Maven", "pom.xml"),
    ("Gradle", "build.gradle build.gradle.kts"),
    ("CMake", "CMakeLists.txt"),
    ("Make", "Makefile"),
    ("Terraform", "main.tf"),
    ("Docker", "Dockerfile compose.yaml docker-compose.yml"),
];

/// Blocks.
pub(super) fn survey(place: &Place) -> String {
    let files = tool::list_files(place, usize::MAX);
    if files.is_empty() {
        return "There are no files yet.".to_owned();
    }
    let mut parts = vec![format!("Kind: {}\n{}", kind(&files), types(&files)), tree(&files)];
    let tables = files.iter().filter(|path| among(extension(path), "csv tsv")).take(TABLES_NAMED);
    let headers: String =
        tables.filter_map(|path| Some(format!("\n{path:.200}: {}", header(place, path)?))).collect();
    parts.extend((!headers.is_empty()).then(|| format!("Columns:{headers}")));
    parts.join("\n\n")
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn extension(path: &str) -> &str {
    split(path).1.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, extension)| extension)
}

/// By the build files near the top, or else by what most files are.
fn kind(files: &[String]) -> String {
    let top: Vec<&String> = files.iter().take_while(|path| path.matches('/').count() < 2).collect();
    let marked = |(kind, markers): (&str, &str)| {
        top.iter().find(|path| among(split(path).1, markers)).map(|path| format!("{kind} ({path})"))
    };
    let kinds: Vec<String> = KINDS.into_iter().filter_map(marked).collect();
    let mostly = |types| files.iter().filter(|path| among(extension(path), types)).count() * 2 >= files.len();
    if !kinds.is_empty() {
        list(kinds)
    } else if mostly("csv tsv json jsonl parquet xlsx") {
        "data".to_owned()
    } else if mostly("md txt rst adoc pdf docx") {
        "documents".to_owned()
    } else {
        "no build file found".to_owned()
    }
}

fn types(files: &[String]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    files.iter().for_each(|path| *counts.entry(extension(path)).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().filter(|(extension, _)| !extension.is_empty()).collect();
    counts.sort_by_key(|(_, number)| Reverse(*number));
    let named =
        counts.iter().take(TYPES_NAMED).map(|(extension, number)| format!(", {number} .{extension:.16}"));
    count(files.len(), "file") + &named.collect::<String>()
}

#[derive(Default)]
struct Folder<'a> {
    /// With the number of files under each.
    folders: BTreeMap<&'a str, usize>,
    files: Vec<&'a str>,
}

/// A line for each folder, the least deep first, for as long as there is room.
fn tree(files: &[String]) -> String {
    let mut folders = BTreeMap::<(usize, &str), Folder<'_>>::new();
    for path in files {
        let ((mut parent, name), mut depth) = (split(path), path.matches('/').count());
        folders.entry((depth, parent)).or_default().files.push(name);
        while let Some(above) = depth.checked_sub(1) {
            let (grandparent, name) = split(parent);
            *folders.entry((above, grandparent)).or_default().folders.entry(name).or_default() += 1;
            (parent, depth) = (grandparent, above);
        }
    }
    let mut tree = "Tree, with the number of files under each folder:".to_owned();
    for ((depth, path), Folder { folders, files }) in &folders {
        let names = folders.iter().map(|(name, files)| format!("{name:.60}/ ({files})"));
        let names = names.chain(files.iter().map(|name| format!("{name:.60}")));
        let shown = if *depth == 0 { 2 * NAMES_IN_A_FOLDER } else { NAMES_IN_A_FOLDER };
        let mut line = names.take(shown).collect::<Vec<_>>().join(", ");
        if let more @ 1.. = (folders.len() + files.len()).saturating_sub(shown) {
            line += &format!(" and {more} more");
        }
        if *depth > 0 && tree.len() + path.len() + line.len() > TREE_LIMIT {
            return tree + "\n…";
        }
        tree += &format!("\n{}/: {line}", if path.is_empty() { "." } else { path });
    }
    tree
}

/// The first line that is not blank, a comment, or Excel's note of the separator.
fn header(place: &Place, path: &str) -> Option<String> {
    let start = tool::show_start(place, path)?;
    let skipped = |line: &&str| line.is_empty() || line.starts_with("# ") || line.starts_with("sep=");
    start.lines().map(str::trim).find(|line| !skipped(line)).map(|line| format!("{line:.HEADER_LIMIT$}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_told_by_its_kind_types_tree_and_columns() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("data/old")).unwrap();
        let files =
            [("go.mod", ""), (".env", ""), ("data/old/a.csv", "\u{feff}sep=;\r\nid;total\r\n1;2\r\n")];
        files.iter().for_each(|(path, text)| std::fs::write(folder.path().join(path), text).unwrap());
        assert_eq!(
            survey(&Place { folder: folder.path().to_owned(), ..Place::default() }),
            "Kind: Go (go.mod)\n2 files, 1 .csv, 1 .mod\n\nTree, with the number of files under each folder:\n\
             ./: data/ (1), go.mod\ndata/: old/ (1)\ndata/old/: a.csv\n\nColumns:\ndata/old/a.csv: id;total"
        );
    }

    #[test]
    fn a_huge_tree_is_bounded_and_keeps_its_top() {
        let files: Vec<String> =
            (0..50_000).map(|n| format!("app{}/part{}/{n}.rs", n % 5, n % 999)).collect();
        let tree = tree(&files);
        assert!(tree.len() < TREE_LIMIT + 10 && tree.contains("app4/ (10000)"), "{tree}");
    }
}
