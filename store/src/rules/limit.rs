//! How much people may write: in one message, and in messages that pile up.

use crate::Refusal;
use crate::text::MESSAGE_LIMIT;

const PILE_COUNT: usize = 1000;
const PILE_BYTES: usize = 8 * 1024 * 1024;

/// What a person wrote, if it is within the limit.
pub(super) fn words(text: &str) -> Result<String, Refusal> {
    if text.len() > MESSAGE_LIMIT {
        return Err(Refusal::failed(
            "the text is over the limit of 1 MiB; put it in a file in the workspace",
        ));
    }
    Ok(text.trim_start_matches('\n').trim_end().to_owned())
}

/// The same, where there must be some.
pub fn some_words(text: &str) -> Result<String, Refusal> {
    Some(words(text)?).filter(|text| !text.is_empty()).ok_or_else(|| Refusal::failed("the text is empty"))
}

/// `sizes` are those of the whole pile, with what would join it.
pub(super) fn need_room(sizes: impl Iterator<Item = usize>, pile: &str, advice: &str) -> Result<(), Refusal> {
    let (count, bytes) = sizes.fold((0, 0), |(count, bytes), size| (count + 1, bytes + size));
    if count > PILE_COUNT || bytes > PILE_BYTES {
        return Err(Refusal::failed(format!("{pile} have a limit of 1,000, and of 8 MiB; {advice}")));
    }
    Ok(())
}
