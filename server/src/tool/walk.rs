//! The files that searches may see: not ignored, not secret, not git's and not the server's.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};

use globset::{GlobBuilder, GlobSet};
use ignore::{WalkBuilder, WalkState};
use tokio_util::sync::CancellationToken;

use super::gate::{Stop, Tried};
use super::target::{Target, is_git};
use super::text_file::SIZE_LIMIT_MIB;
use crate::sandbox::{Link, Place};

const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".git/info/exclude"];

pub(super) struct Walk<'a> {
    place: &'a Place,
    start: Target,
    pattern: Option<Pattern>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(place: &'a Place, path: Option<&str>, glob: Option<&str>) -> Tried<Self> {
        let start = Target::find(place, path.unwrap_or_default(), Link::Destination)?;
        if start.is_in_git() || start.metadata()?.is_file() && start.is_secret() {
            return Err(Stop::Refused(format!(
                "{start} may hold secrets and is not searched; read_file can ask."
            )));
        }
        let pattern =
            glob.filter(|glob| !glob.is_empty()).map(|glob| Pattern::new(glob, &start)).transpose()?;
        Ok(Self { place, start, pattern })
    }

    /// The files that pass a test, in order of their paths. Each thread makes a test of its own.
    pub(super) fn files<T>(
        &self,
        abandoned: &CancellationToken,
        make_test: impl Fn() -> T,
    ) -> Tried<Vec<Target>>
    where
        T: FnMut(&Path) -> bool + Send,
    {
        let (start, hidden) = (self.start.absolute(), self.start.hidden(self.place));
        let mut above = start.ancestors().take_while(|folder| folder.starts_with(self.start.root()));
        above.try_for_each(check_ignore_files).map_err(Stop::Failed)?;
        let mut walk = WalkBuilder::new(&start);
        // Ignore files count without a repository too, but then those above the workspace are not about it.
        let in_repository = self.start.root().ancestors().any(|folder| folder.join(".git").exists());
        walk.hidden(false).git_global(false).require_git(in_repository);
        walk.parents(in_repository || start != self.start.root());
        let problem = Arc::new(OnceLock::new());
        let met = problem.clone();
        walk.filter_entry(move |entry| {
            let is_safe = || check_ignore_files(entry.path()).map_err(|problem| met.set(problem)).is_ok();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_git(entry.file_name()) && !hidden.covers(entry.path()) && (!is_folder || is_safe())
        });

        let (sender, found) = mpsc::channel();
        walk.build_parallel().run(|| {
            let (sender, mut test) = (sender.clone(), make_test());
            Box::new(move |entry| {
                if let Ok(entry) = entry
                    && entry.file_type().is_some_and(|kind| kind.is_file())
                    && self.pattern.as_ref().is_none_or(|pattern| pattern.matches(entry.path()))
                    && test(entry.path())
                    && let Some(file) = self.start.descendant(entry.path()).filter(|file| !file.is_secret())
                {
                    _ = sender.send(file);
                }
                if abandoned.is_cancelled() { WalkState::Quit } else { WalkState::Continue }
            })
        });
        if let Some(problem) = problem.get() {
            return Err(Stop::Failed(problem.clone()));
        }
        let mut files: Vec<Target> = found.try_iter().collect();
        files.sort_by_cached_key(Target::to_string);
        Ok(files)
    }
}

/// The library reads these to their end, which a pipe or a link to `/dev/zero` never reaches.
fn check_ignore_files(folder: &Path) -> Result<(), String> {
    let is_unfit = |file: &PathBuf| {
        file.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir() || it.len() > SIZE_LIMIT_MIB << 20)
    };
    IGNORE_FILES.iter().map(|name| folder.join(name)).find(is_unfit).map_or(Ok(()), |file| {
        Err(format!("{} is not a plain file of at most {SIZE_LIMIT_MIB} MiB; delete it.", file.display()))
    })
}

/// A glob, as in `.gitignore`: without a `/` it matches a name at any depth, and `!` turns it round.
struct Pattern {
    glob: GlobSet,
    wanted: bool,
    /// Models write a glob from the folder they search, from the workspace, or from `/`.
    bases: [PathBuf; 3],
}

impl Pattern {
    fn new(text: &str, start: &Target) -> Tried<Self> {
        let (wanted, text) = text.strip_prefix('!').map_or((true, text), |rest| (false, rest));
        let anchored =
            if text.contains('/') { text.trim_start_matches("./").into() } else { format!("**/{text}") };
        let glob =
            GlobBuilder::new(&anchored).literal_separator(true).build().and_then(|glob| GlobSet::new([glob]));
        let glob = glob.map_err(|error| Stop::Failed(format!("Bad glob `{text}`: {}.", error.kind())))?;
        let bases = [start.absolute(), start.root().to_owned(), PathBuf::new()];
        Ok(Self { glob, wanted, bases })
    }

    fn matches(&self, path: &Path) -> bool {
        let mut forms = self.bases.iter().filter_map(|base| path.strip_prefix(base).ok());
        forms.any(|form| self.glob.is_match(form)) == self.wanted
    }
}
