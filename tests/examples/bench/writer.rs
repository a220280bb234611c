//! Makes up prose, code, plans and source trees from a seed.

use std::ops::Range;

use countersign_tests::Folder;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const SYLLABLES: [&str; 16] =
    ["ba", "co", "den", "fi", "gal", "ho", "ju", "ker", "lo", "mi", "nor", "pa", "ré", "sil", "tu", "ven"];
const VOCABULARY: f64 = 50_000.0;

pub struct Writer(StdRng);

/// The lower its rank, the shorter and the more frequent a word is.
pub fn word(rank: usize) -> String {
    let digits = std::iter::successors(Some(rank), |rest| Some(rest / SYLLABLES.len()).filter(|it| *it > 0));
    digits.map(|digit| SYLLABLES[digit % SYLLABLES.len()]).collect()
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn pick(&mut self, range: Range<usize>) -> usize {
        self.0.random_range(range)
    }

    /// As frequent as in a real language, by Zipf's law.
    pub fn word(&mut self) -> String {
        word(VOCABULARY.powf(self.0.random()) as usize)
    }

    pub fn words(&mut self, count: Range<usize>) -> String {
        (0..self.pick(count)).map(|_| self.word()).collect::<Vec<_>>().join(" ")
    }

    pub fn sentence(&mut self) -> String {
        let marks = ["`", "**", "", ""][self.pick(0..4)];
        format!("{} {marks}{}{marks} {}.", self.words(2..9), self.word(), self.words(2..9))
    }

    /// Markdown of at least this many bytes.
    pub fn prose(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while text.len() < bytes {
            let (start, between) = [("", " "), ("", " "), ("- ", "\n- ")][self.pick(0..3)];
            let sentences: Vec<String> = (0..self.pick(1..6)).map(|_| self.sentence()).collect();
            text += &format!("{start}{}\n\n", sentences.join(between));
        }
        text
    }

    /// Something like Rust.
    pub fn code(&mut self, lines: usize) -> String {
        let line = |index| {
            let [a, b, c] = [(); 3].map(|()| self.word());
            match (index % 10, self.pick(0..3)) {
                (0, _) => format!("pub fn {a}({b}: &str) -> Option<{c}> {{\n"),
                (9, _) => "}\n".to_owned(),
                (_, 0) => format!("    let {a} = {b}.{c}({})?;\n", self.pick(0..1000)),
                (_, 1) => format!("    if {a}.is_empty() {{ return {b}(\"{c}\"); }}\n"),
                _ => format!("    // {}\n", self.words(3..10)),
            }
        };
        (0..lines).map(line).collect()
    }

    /// A plan of nearly this many characters, with its diagrams spread through it.
    pub fn plan(&mut self, characters: usize, diagrams: usize, nodes: usize) -> String {
        let mut plan = format!("# {}\n\n## Steps\n", self.words(3..6));
        for step in 1..=characters / 1000 {
            let (title, detail, file) = (self.words(1..4), self.sentence(), self.word());
            plan += &format!("{step}. **{title}** - {detail}\n   - Files: `src/{file}.rs`\n");
        }
        let share = (characters - plan.len()) / diagrams.max(1);
        for section in 0..diagrams {
            let code = self.code(nodes / 2);
            let start = format!("\n## Part {section}\n{}```rust\n{code}```\n", self.diagram(nodes));
            let prose = self.prose(share);
            plan.extend(start.chars().chain(prose.chars()).take(share - 1).chain(['\n']));
        }
        plan
    }

    /// A tree, and a shortcut for every fourth node.
    fn diagram(&mut self, nodes: usize) -> String {
        let mut diagram = "```mermaid\nflowchart TD\n".to_owned();
        for node in 1..nodes {
            let parent = self.pick(node.saturating_sub(4)..node);
            diagram += &format!("  n{parent} --> n{node}[{}]\n", self.words(1..3));
            if node % 4 == 0 {
                diagram += &format!("  n{} --> n{node}\n", self.pick(0..node));
            }
        }
        diagram + "```\n"
    }

    /// Commits this many source files, twenty to a folder, and gives their paths.
    pub fn repository(&mut self, project: &Folder, files: usize) -> Vec<String> {
        let path = |file| format!("{}/{}/{}.rs", word(file / 1000), word(file / 20), word(file));
        let paths: Vec<String> = (0..files).map(path).collect();
        for path in &paths {
            let lines = self.pick(10..100);
            project.write(path, self.code(lines));
        }
        project.git("config gc.auto 0");
        project.git("-c core.compression=0 -c core.bigFileThreshold=1 add --all");
        project.commit("Fill the shop");
        rustix::fs::sync();
        paths
    }
}
