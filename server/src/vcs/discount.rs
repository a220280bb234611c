//! Taking what people did with git, such as a pull, a commit or a stash, out of a command's changes.

use countersign_store::change::FileChange;
use countersign_store::plan::Promise;

use super::position::{Move, Position};
use super::repository::Repository;
use super::stage::Stage;
use super::{Result, Snapshots};

impl Snapshots {
    /// A file that was clean, and has changed since git rewrote it, keeps that later change alone. Any other
    /// that git handled is left out whole, since no rollback could tell a person's part of it.
    /// A promised file that was only committed stays, or its step would fail.
    pub(super) fn discount(
        &self,
        changes: &[FileChange],
        [from, to]: [&Position; 2],
        promises: &[String],
    ) -> Result<Vec<FileChange>> {
        let repository = Repository::around(&self.folder)?;
        let (moves, merged) = (repository.at.moves(from, to), repository.merged(from, to)?);
        let promises: Vec<Promise> = promises.iter().map(|promise| Promise::new(promise)).collect();
        let mut moved = repository.moved(moves.iter().filter(|it| it.is_commit))?;
        moved.retain(|path| !promises.iter().any(|promise| promise.matches(path)));
        moved.extend(repository.moved(moves.iter().filter(|it| !it.is_commit))?);

        let unmerged = changes.iter().filter(|change| !merged.contains(&change.path)).cloned();
        let (mut handled, mut own): (Vec<_>, Vec<_>) = unmerged.partition(|it| moved.contains(&it.path));
        if !handled.is_empty() {
            let dirty = repository.uncommitted()?;
            handled.retain(|change| dirty.contains_key(&change.path));
        }
        own.extend(self.since_the_moves(&repository, handled, &moves)?);
        own.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(own)
    }

    fn since_the_moves(
        &self,
        repository: &Repository,
        changes: Vec<FileChange>,
        moves: &[Move],
    ) -> Result<Vec<FileChange>> {
        let Some((first, last)) = moves.first().zip(moves.last()).filter(|_| !changes.is_empty()) else {
            return Ok(Vec::new());
        };
        let paths: Vec<String> =
            changes.iter().map(|it| format!("{}{}", repository.at.prefix, it.path)).collect();
        let versions = |commit| Stage::new(repository, &self.objects, Some(commit))?.check_out(&paths);
        let ends = versions(&first.old)?.into_iter().zip(versions(&last.new)?);
        let rebased = changes.into_iter().zip(ends).filter_map(|(change, (old, new))| {
            let (was_clean, before) = (old.known()? == change.before, new.known()?);
            (was_clean && before != change.after).then_some(FileChange { before, ..change })
        });
        Ok(rebased.collect())
    }
}
