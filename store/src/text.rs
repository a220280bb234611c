//! Text from outside: decoded, and made harmless for terminals, in this one place.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;
use std::hash::Hash;

/// The longest message, comment or paste, in bytes.
pub const MESSAGE_LIMIT: usize = 1024 * 1024;

/// Reads a file as people save it: UTF-8, or UTF-16 behind its byte order mark, with any line ends.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') { Err(NotText) } else { Ok(unix_lines(&text)) }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not UTF-8 text; save it as UTF-8 and try again")]
pub struct NotText;

pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A no-break space or the like, which text picks up in a browser or a chat. It looks like any other.
pub fn is_odd_space(character: char) -> bool {
    matches!(character, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

pub fn plain_spaces(text: &str) -> String {
    text.replace(is_odd_space, " ")
}

/// Spells out whatever could command a terminal or hide text from a reader. Tabs and line ends stay.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    let mut previous = ' ';
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        let next = rest.peek().copied().unwrap_or(' ');
        match character {
            '\r' if next == '\n' => {}
            _ if !is_hidden(character) || shapes(previous, character, next) => shown.push(character),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
            _ => _ = write!(shown, "<U+{:04X}>", u32::from(character)),
        }
        previous = character;
    }
    Cow::Owned(shown)
}

/// Control characters, and those that take no room or reorder their neighbours.
pub fn is_hidden(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}' | '\u{feff}' => {
            true
        }
        '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => true,
        '\u{fe00}'..='\u{fe0f}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}' => true,
        _ => character.is_control(),
    }
}

/// One joiner or selector is part of an emoji or a Persian word. Among ASCII, or in a row, it hides something.
fn shapes(previous: char, character: char, next: char) -> bool {
    let visible = |neighbour: char| !neighbour.is_ascii() && !is_hidden(neighbour);
    match character {
        '\u{200c}' | '\u{200d}' => (visible(previous) || previous == '\u{fe0f}') && visible(next),
        '\u{fe0e}' | '\u{fe0f}' => visible(previous) || next == '\u{20e3}',
        _ => false,
    }
}

/// Keeps the start and the end of a text that is over `limit` bytes, and says how much is left out.
pub fn start_and_end(text: &str, limit: usize) -> Cow<'_, str> {
    const NOTE_ROOM: usize = 48;
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let half = limit.saturating_sub(NOTE_ROOM) / 2;
    let (head, tail) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    Cow::Owned(format!("{}\n[… {} bytes left out …]\n{}", &text[..head], tail - head, &text[tail..]))
}

/// The start of a text's first line, in at most `length` characters, and "…" if there is more.
pub fn headline(text: &str, length: usize) -> String {
    let text = text.trim();
    let start: String = text.lines().next().unwrap_or_default().chars().take(length).collect();
    if start.len() < text.len() { start + "…" } else { start }
}

/// Whether `word` is one of the space-separated `words`, in any case.
pub fn among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|each| each.eq_ignore_ascii_case(word))
}

/// Lower case, as far as that keeps every letter at its offset.
pub fn fold_case(text: &str) -> String {
    let fold = |letter: char| letter.to_lowercase().next().filter(|low| low.len_utf8() == letter.len_utf8());
    text.chars().map(|letter| fold(letter).unwrap_or(letter)).collect()
}

/// "1 step", "3 steps".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "alice", "alice and bob", "alice, bob and rita".
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A [`list`] that names the first `most` and counts the rest: "alice, bob and 3 others".
pub fn some_of<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter().fuse();
    let mut named: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    let others = items.count();
    named.extend((others > 0).then(|| count(others, "other")));
    list(named)
}

/// Each item once, where it first came.
pub fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saved_form_is_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in ["é\n".as_bytes(), "\u{feff}é\r\n".as_bytes(), "é\r".as_bytes(), &utf16] {
            assert_eq!(decode(saved).unwrap(), "é\n");
        }
        assert_eq!(decode(b"caf\xe9"), Err(NotText));
    }

    #[test]
    fn escapes_and_hidden_characters_are_spelled_out() {
        assert_eq!(harmless("\x1b]52;c;x\x07\u{9b}2J"), "␛]52;c;x␇<U+009B>2J");
        assert_eq!(harmless("a\u{200d}b\u{202e}\r\n\t"), "a<U+200D>b<U+202E>\n\t");
    }

    #[test]
    fn emoji_and_joined_scripts_stay_whole() {
        for text in ["👩\u{200d}💻", "❤\u{fe0f}\u{200d}🔥", "1\u{fe0f}\u{20e3}", "می\u{200c}خواهم"]
        {
            assert_eq!(harmless(text), text);
        }
    }

    #[test]
    fn a_headline_shows_that_there_is_more() {
        assert_eq!([" abc\n", "abcd", "a\nb"].map(|text| headline(text, 3)), ["abc", "abc…", "a…"]);
    }

    #[test]
    fn a_long_list_names_its_first_items_and_counts_the_rest() {
        assert_eq!(some_of(1..=2, 2), "1 and 2");
        assert_eq!(some_of(1..=5, 2), "1, 2 and 3 others");
    }

    #[test]
    fn a_long_text_keeps_both_ends_within_the_limit() {
        let text = format!("start{}end", "é".repeat(1000));
        let cut = start_and_end(&text, 200);
        assert!(cut.len() <= 200 && cut.starts_with("start") && cut.ends_with("end"), "{cut}");
    }
}
