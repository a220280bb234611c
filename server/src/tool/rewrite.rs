//! The way from a file's old text to its new one, shared by the tools that write.

use std::sync::{Mutex, MutexGuard};

use countersign_store::change::ChangeKind;
use countersign_store::chat::{Output, TOOL_OUTPUT_LIMIT};
use countersign_store::permission::Preview;
use countersign_store::plan::unified_diff;
use countersign_store::text::{start_and_end, unix_lines};

use super::Desk;
use super::gate::{Stop, Tried};
use super::target::Target;
use super::text_file::{TextFile, save};

impl Desk {
    /// Held from reading a file to replacing it. It is the whole process's, since sessions share folders.
    pub(super) fn take_the_pen(&self) -> Tried<MutexGuard<'static, ()>> {
        static PEN: Mutex<()> = Mutex::new(());
        let pen = crate::lock(&PEN);
        if self.abandoned.is_cancelled() {
            Err(Stop::Failed("The call was stopped.".into()))
        } else {
            Ok(pen)
        }
    }

    /// Every write goes through here, so that it counts as the agent's and can be rolled back.
    pub(super) fn change(&self, targets: &[&Target], write: impl FnOnce() -> Tried<()>) -> Tried<()> {
        let paths: Vec<_> = targets.iter().filter(|it| !it.is_scratch()).map(|it| it.to_string()).collect();
        self.snapshots.edit(&paths, write).map_err(|error| {
            Stop::Failed(format!("Nothing changed, as the file could not be saved first: {error}"))
        })?
    }

    /// `compose` gets the file if there is one, and gives its new text.
    pub(super) fn rewrite(
        &self,
        target: &Target,
        compose: impl FnOnce(Option<&str>) -> Tried<String>,
    ) -> Tried {
        let reader = &self.terms.reader;
        let pen = self.take_the_pen()?;
        let file = TextFile::load_if_any(target)?;
        let was_read = file.as_ref().map_or(Ok(true), |file| self.seen.check(reader, target, file))?;
        let old = file.as_ref().map(|file| file.text.as_str());
        let new = compose(old)?;
        if old == Some(&new) {
            let ends = if new.contains('\r') {
                " Its CR line ends are kept; a command can convert them."
            } else {
                ""
            };
            return Ok(Output::done(format!("{target} already has this content.{ends}")));
        }
        let (bytes, kind, wish, deed) = match &file {
            Some(file) => (file.encode(&new)?, ChangeKind::Modified, "Change", "Changed"),
            None => (new.clone().into_bytes(), ChangeKind::Created, "Create", "Created"),
        };
        let diff = || diff(target, old.unwrap_or_default(), &new);
        if let Some(plea) = self.terms.plea(&format!("{wish} {target}"), &[(target, kind)]) {
            drop(pen);
            // The answer is to this diff, so it must not apply to a file that changes or appears meanwhile.
            self.seen.note(reader, target, file.as_ref());
            return Err(plea.showing(Preview::Diff(diff())));
        }
        self.change(&[target], || save(target, &bytes, file.as_ref().map(|file| &file.metadata)))?;
        if was_read && let Ok(saved) = TextFile::load(target) {
            self.seen.note(reader, target, Some(&saved));
        }
        drop(pen);
        Ok(changed(format!("{deed} {target}."), &diff()))
    }
}

pub(super) fn changed(text: String, diff: &str) -> Output {
    Output { diff: Some(start_and_end(diff, TOOL_OUTPUT_LIMIT).into_owned()), ..Output::done(text) }
}

/// Everyone in the session sees a diff, so that of a secret file has none of the lines that were in it.
pub(super) fn diff(target: &Target, old: &str, new: &str) -> String {
    let diff =
        unified_diff(&unix_lines(old), &unix_lines(new), &format!("a/{target}"), &format!("b/{target}"));
    if !target.is_secret() {
        return diff;
    }
    let lines = diff.split_inclusive('\n').enumerate();
    lines.filter(|(index, line)| *index == 0 || line.starts_with(['+', '@'])).map(|(_, line)| line).collect()
}
