//! What a step's `Files` entry stands for: a path, a folder, a glob, or a name with a `<placeholder>`.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

const WILDCARDS: [char; 4] = ['*', '?', '{', '<'];

#[derive(Clone, Debug)]
pub struct Promise {
    path: String,
    folder: bool,
    /// Compiled on first use: most promises are only ever compared as text.
    glob: OnceLock<Option<GlobMatcher>>,
}

impl Promise {
    pub fn new(written: &str) -> Self {
        let path = tidy(written.trim());
        Self { folder: path.is_empty() || written.trim().ends_with('/'), path, glob: OnceLock::new() }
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

    /// Whether `path`, or a folder that holds it, is what was promised.
    pub fn matches(&self, path: &str) -> bool {
        let path = tidy(path);
        let folders = path.match_indices('/').filter_map(|(end, _)| path.get(..end));
        let mut candidates = folders.chain([path.as_str()]);
        // Compiling a glob costs far more than ruling it out by how it ends.
        let end =
            self.fixed_end().rsplit(['/', '\\']).next().filter(|end| !end.contains('<')).unwrap_or_default();
        let fits = |each: &str| each.ends_with(end) && self.glob().is_some_and(|glob| glob.is_match(each));
        self.path.is_empty() || candidates.any(|each| each == self.path || fits(each))
    }

    /// Whether one file could keep both promises. Between two patterns, doubt counts as yes.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (start, other_start) = (self.fixed_start(), other.fixed_start());
        if !start.starts_with(other_start) && !other_start.starts_with(start) {
            return false;
        }
        match (self.is_pattern(), other.is_pattern()) {
            (false, false) => self.matches(&other.path) || other.matches(&self.path),
            (false, true) => self.holds(other) || other.matches(&self.path),
            (true, false) => other.overlaps(self),
            (true, true) => {
                let (end, other_end) = (self.fixed_end(), other.fixed_end());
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
        self.matches(&pattern.path)
            || may_be_folder && goes_deeper && self.path.starts_with(pattern.fixed_start())
    }

    fn is_pattern(&self) -> bool {
        self.path.contains(WILDCARDS) || self.is_placeholder() || has_range(&self.path)
    }

    fn fixed_start(&self) -> &str {
        let end = self.path.find(|character| WILDCARDS.contains(&character) || character == '[');
        self.path.get(..end.filter(|_| self.is_pattern()).unwrap_or(self.path.len())).unwrap_or_default()
    }

    fn fixed_end(&self) -> &str {
        self.path.rsplit(['*', '?', '}', '>', ']']).next().unwrap_or_default()
    }

    fn glob(&self) -> Option<&GlobMatcher> {
        let compile = || GlobBuilder::new(&as_glob(&self.path)).literal_separator(true).build().ok();
        self.glob.get_or_init(|| Some(self.is_pattern().then(compile)??.compile_matcher())).as_ref()
    }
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
