//! What a step's `Files` entry stands for: a path, a folder, a glob, or a name with a `<placeholder>`.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

#[derive(Clone, Debug)]
pub struct Promise {
    path: String,
    folder: bool,
    /// What every match starts with, and some text that it has. A glob costs far more to compile and to try.
    start: String,
    pieces: Vec<String>,
    /// Compiled on first use: most promises are only ever compared as text.
    glob: OnceLock<Option<GlobMatcher>>,
}

impl Promise {
    pub fn new(written: &str) -> Self {
        let path = tidy(written.trim());
        let folder = path.is_empty() || written.trim().ends_with('/');
        let start =
            if is_pattern(&path) { path.split(['*', '?', '{', '<', '>', '[', '\\']).next() } else { None };
        let name_end = fixed_end(&path).rsplit(['/', '\\']).next().filter(|end| !end.contains('<'));
        let plain = path.split(['{', '<', '>', '[', '\\']).next().unwrap_or_default();
        let pieces = plain.split(['*', '?', '/']).chain(name_end).filter(|piece| !piece.is_empty());
        let (start, pieces) = (start.unwrap_or(&path).to_owned(), pieces.map(str::to_owned).collect());
        Self { path, folder, start, pieces, glob: OnceLock::new() }
    }

    /// As written, without `./` and a last slash.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// One plain path, with no wildcard, placeholder or last slash.
    pub fn is_literal(&self) -> bool {
        !self.folder && !self.is_pattern()
    }

    /// A name that the plan left open, such as `reports/<name>.py`.
    pub fn is_placeholder(&self) -> bool {
        self.path.contains(['<', '>'])
    }

    /// Whether `path`, or a folder that holds it, is what was promised. It has no `./` and no last slash.
    pub fn matches(&self, path: &str) -> bool {
        if !path.starts_with(&self.start) || !self.pieces.iter().all(|piece| path.contains(piece)) {
            return false;
        }
        let folders = path.match_indices('/').filter_map(|(end, _)| path.get(..end));
        let mut candidates = folders.chain([path]);
        let fits = |each: &str| self.glob().is_some_and(|glob| glob.is_match(each));
        self.path.is_empty() || candidates.any(|each| each == self.path || fits(each))
    }

    /// Whether one file could keep both promises. Between two patterns, doubt counts as yes.
    pub fn overlaps(&self, other: &Self) -> bool {
        if !self.start.starts_with(&other.start) && !other.start.starts_with(&self.start) {
            return false;
        }
        match (self.is_pattern(), other.is_pattern()) {
            (false, false) => self.matches(&other.path) || other.matches(&self.path),
            (false, true) => self.holds(other) || other.matches(&self.path),
            (true, false) => other.overlaps(self),
            (true, true) => {
                let (end, other_end) = (fixed_end(&self.path), fixed_end(&other.path));
                end.ends_with(other_end)
                    || other_end.ends_with(end)
                    || !end.contains('.')
                    || !other_end.contains('.')
            }
        }
    }

    /// Whether this plain path is a folder in which `pattern` may match.
    fn holds(&self, pattern: &Self) -> bool {
        let may_be_folder =
            self.folder || !self.path.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let goes_deeper = pattern.path.contains("**")
            || !pattern.path.contains('/')
            || pattern.path.matches('/').count() > self.path.matches('/').count();
        self.matches(&pattern.path) || may_be_folder && goes_deeper && self.path.starts_with(&pattern.start)
    }

    fn is_pattern(&self) -> bool {
        self.start.len() < self.path.len()
    }

    fn glob(&self) -> Option<&GlobMatcher> {
        let compile = || GlobBuilder::new(&as_glob(&self.path)).literal_separator(true).build().ok();
        self.glob.get_or_init(|| Some(self.is_pattern().then(compile)??.compile_matcher())).as_ref()
    }
}

fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '{', '<', '>']) || has_range(path)
}

fn fixed_end(path: &str) -> &str {
    path.rsplit(['*', '?', '}', '>', ']']).next().unwrap_or_default()
}

fn tidy(path: &str) -> String {
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// `[0-9]` is a wildcard; `[id]` and `[...slug]` are how web frameworks name files.
fn starts_range(text: &str) -> bool {
    let inside =
        text.strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(inside, _)| inside.as_bytes());
    inside.is_some_and(|inside| {
        !inside.is_empty() && inside.chunks(3).all(|range| matches!(range, [_, b'-', _]))
    })
}

fn has_range(path: &str) -> bool {
    path.match_indices('[').any(|(at, _)| path.get(at..).is_some_and(starts_range))
}

fn as_glob(path: &str) -> String {
    // As in .gitignore, a pattern with no folder matches in every folder.
    let mut glob = String::from(if path.starts_with(['*', '<']) && !path.contains('/') { "**/" } else { "" });
    let mut in_placeholder = false;
    for (at, character) in path.char_indices() {
        match character {
            '<' => in_placeholder = true,
            '>' => {
                in_placeholder = false;
                glob.push_str("?*");
            }
            _ if in_placeholder => {}
            '[' if !path.get(at..).is_some_and(starts_range) => glob.push_str("[[]"),
            _ => glob.push(character),
        }
    }
    glob + if in_placeholder { "*" } else { "" }
}
