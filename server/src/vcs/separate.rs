//! Telling the agent's hunks from a person's, in HEAD, in the index and on disk.

use countersign_store::change::{FileChange, Version};

use super::disk::Found;
use super::error::some_paths;
use super::stage::{Entries, Merge, Stage};
use super::{Error, Result};

pub(super) struct Candidate<'a> {
    /// The agent's changes to one file, in order. A person edited it between any two.
    pub stretches: &'a [FileChange],
    pub last: &'a FileChange,
    /// From the repository's root.
    pub path: String,
    pub now: Found<Version>,
}

/// What to put in the commit and in the user's index, which differ by what a person has staged.
#[derive(Default)]
pub(super) struct Edits<'a> {
    pub paths: Vec<String>,
    pub commit: Vec<(&'a str, Option<Version>)>,
    pub index: Vec<(&'a str, Option<Version>)>,
}

/// Carries each change over to HEAD and to the index, or refuses them all.
pub(super) fn separate<'a>(
    stage: &Stage,
    candidates: &'a [Candidate],
    head: &Entries,
    staged: &Entries,
) -> Result<Edits<'a>> {
    let add = |name: &str, side: &dyn Fn(&'a Candidate) -> Option<&'a Version>| {
        let files: Vec<_> =
            candidates.iter().filter_map(|one| Some((one.path.as_str(), side(one)?))).collect();
        stage.add(name, &files)
    };
    let mut rounds = Vec::new();
    for round in 0..candidates.iter().map(|one| one.stretches.len()).max().unwrap_or_default() {
        let before = add(&format!("before-{round}"), &|one| one.stretches.get(round)?.before.as_ref())?;
        let after = add(&format!("after-{round}"), &|one| one.stretches.get(round)?.after.as_ref())?;
        rounds.push((before, after));
    }
    let edited = add("now", &|one| match &one.now {
        Found::File(now) => Some(now).filter(|now| one.last.after.as_ref() != Some(now)),
        Found::Nothing | Found::Opaque => None,
    })?;

    let (mut edits, mut tangled) = (Edits::default(), Vec::new());
    for Candidate { stretches, last, path, now } in candidates {
        let stored = rounds.iter().take(stretches.len());
        let stretches: Vec<_> = stored.map(|(before, after)| (before.get(path), after.get(path))).collect();
        let Merge::Clean(for_commit) = stage.replay(&stretches, head.get(path))? else {
            tangled.push(&last.path);
            continue;
        };
        if for_commit.as_ref() == head.get(path) {
            continue;
        }
        let is_still_there = match now {
            Found::File(_) => {
                let now = edited.get(path).or(stretches.last().and_then(|(_, after)| *after));
                stage.merge(head.get(path), for_commit.as_ref(), now)? == Merge::Clean(now.cloned())
            }
            Found::Nothing => for_commit.is_none(),
            Found::Opaque => false,
        };
        match stage.replay(&stretches, staged.get(path))? {
            Merge::Clean(for_index) if is_still_there => {
                edits.paths.push(last.path.clone());
                edits.commit.push((path, for_commit));
                edits.index.push((path, for_index));
            }
            Merge::Clean(_) | Merge::Tangled => tangled.push(&last.path),
        }
    }
    if tangled.is_empty() {
        return Ok(edits);
    }
    Err(Error::Conflict(format!(
        "the agent's changes to {} cannot be separated from a person's; commit those by hand, then try again",
        some_paths(&tangled)
    )))
}
