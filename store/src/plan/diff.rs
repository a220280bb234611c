//! What changed between two texts, and where commented lines went.

use std::collections::BTreeMap;
use std::time::Duration;

use similar::{Algorithm, ChangeTag, DiffOp, TextDiff};

use super::Lines;

/// After this long a diff is still right, only coarser.
const PATIENCE: Duration = Duration::from_millis(250);

fn by_line<'old, 'new>(old: &'old str, new: &'new str) -> TextDiff<'old, 'new, str> {
    TextDiff::configure().algorithm(Algorithm::Patience).timeout(PATIENCE).diff_lines(old, new)
}

/// Empty when the texts are the same.
pub fn unified_diff(old: &str, new: &str, old_name: &str, new_name: &str) -> String {
    by_line(old, new).unified_diff().header(old_name, new_name).to_string()
}

/// Lines added, and lines removed.
pub fn line_counts(old: &str, new: &str) -> (usize, usize) {
    let diff = by_line(old, new);
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
    (count(ChangeTag::Insert), count(ChangeTag::Delete))
}

/// Finds where lines of `old` survive in `new`, even if they were moved, indented or renumbered.
/// The texts are compared once, however many comments there are to place.
pub fn carry(old: &str, new: &str) -> impl Fn(Lines) -> Option<Lines> {
    let (old, new): (Vec<_>, Vec<_>) =
        (old.lines().map(wording).collect(), new.lines().map(wording).collect());
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).timeout(PATIENCE).diff_slices(&old, &new);
    let kept = diff.ops().iter().flat_map(|change| match *change {
        DiffOp::Equal { old_index, new_index, len } => (old_index..old_index + len).zip(new_index..),
        _ => (0..0).zip(0..),
    });
    let kept: BTreeMap<usize, usize> = kept.collect();
    move |lines| {
        let wanted = (*lines.start() as usize).checked_sub(1)?..old.len().min(*lines.end() as usize);
        let passage = old.get(wanted.clone()).filter(|passage| !passage.is_empty())?;
        let all_blank = passage.iter().all(|line| line.is_empty());
        let has_words = |index: usize| old.get(index).is_some_and(|line| !line.is_empty());
        let mut survivors =
            kept.range(wanted).filter(|(from, _)| all_blank || has_words(**from)).map(|(_, to)| *to);
        let (first, last) = match survivors.next() {
            Some(first) => (first, survivors.next_back().unwrap_or(first)),
            None if all_blank => return None,
            None => only_place(passage, &old).and_then(|_| only_place(passage, &new))?,
        };
        Some(u32::try_from(first + 1).ok()?..=u32::try_from(last + 1).ok()?)
    }
}

/// A line without its indentation and its list number.
fn wording(line: &str) -> &str {
    let line = line.trim();
    let rest = line.trim_start_matches(|character: char| character.is_ascii_digit());
    rest.strip_prefix(". ").or_else(|| rest.strip_prefix(") ")).unwrap_or(line)
}

fn only_place(passage: &[&str], lines: &[&str]) -> Option<(usize, usize)> {
    let mut places = lines.windows(passage.len()).enumerate().filter(|(_, window)| *window == passage);
    let (first, _) = places.next()?;
    places.next().is_none().then_some((first, first + passage.len() - 1))
}
