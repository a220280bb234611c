//! Whether a later line of a paragraph continues the one above it.

use super::block::{Block, Kind, Marker};
use super::vocabulary;

/// A field, a bold label or an item that Markdown missed is its own block, even with no blank line above it.
pub fn stands_alone(line: &mut Block, previous: &Block) -> bool {
    let (phrase, above) = (line.phrase(), previous.phrase());
    let number = vocabulary::numbering(phrase.text).filter(|_| line.indent <= previous.indent);
    let item = match number {
        _ if line.kind == Kind::Quoted => return false,
        Some(number) if number.noun.is_some() => return true,
        Some(number)
            if phrase.text.get(number.number.len()..).is_some_and(|rest| rest.starts_with(['.', ')'])) =>
        {
            Some((Marker::Number(number.number.to_owned()), number.length))
        }
        _ => ["- ", "* ", "• "]
            .iter()
            .find(|bullet| phrase.text.starts_with(**bullet))
            .map(|bullet| (Marker::Bullet, bullet.len())),
    };
    if let Some((marker, length)) = item {
        line.make_item(marker, length);
        return true;
    }
    let above_is_bold = above.bold_start().is_some_and(|(_, rest)| rest.is_empty());
    let mid_sentence = || {
        phrase.text.starts_with(char::is_lowercase)
            && above.text.ends_with(char::is_alphabetic)
            && !above_is_bold
            && previous.field().is_none()
    };
    let has_label = phrase.labelled().is_some_and(|(label, _)| label.text.split(' ').count() <= 3);
    has_label && !mid_sentence() || above_is_bold && previous.kind == Kind::Text
}
