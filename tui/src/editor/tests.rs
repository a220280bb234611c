use countersign_store::text::MESSAGE_LIMIT;
use proptest::prelude::*;

use super::*;
use crate::terminal::Key::{self, *};

fn editor(text: &str) -> Editor {
    let mut editor = Editor::new(MESSAGE_LIMIT);
    editor.insert(text);
    editor
}

#[test]
fn up_goes_by_wrapped_rows_and_reports_the_top() {
    let mut editor = editor("one two three");
    assert_eq!(editor.view(9, 5).rows.iter().map(Row::text).collect::<Vec<_>>(), ["one two ", "three"]);
    assert_eq!(
        [Down, Up, Up].map(|key| editor.press(key)),
        [Outcome::AtBottom, Outcome::Moved, Outcome::AtTop]
    );
    assert_eq!(editor.before_cursor(), "one t");
}

#[test]
fn kills_add_up_and_can_be_yanked_or_undone() {
    let mut editor = editor("one two 👩\u{200d}💻");
    for key in [Backspace, Ctrl('w'), Ctrl('w'), Ctrl('y'), Ctrl('y'), Ctrl('z')] {
        editor.press(key);
    }
    assert_eq!(editor.text(), "one two ");
}

#[test]
fn completion_replaces_the_word_at_the_cursor() {
    let mut editor = editor("see @sr");
    editor.press(Left);
    assert_eq!(editor.word(), "@sr");
    editor.replace_word("@src/");
    assert_eq!(editor.take(), "see @src/");
}

#[test]
fn a_full_editor_refuses_more_and_shows_its_end() {
    let mut editor = editor(&"abc\n".repeat(MESSAGE_LIMIT / 4));
    assert_eq!(editor.press(Char('x')), Outcome::TooLong);
    assert_eq!(editor.view(80, 5).cursor, Cursor { row: 4, column: 0 });
}

proptest! {
    #[test]
    fn edits_wrap_as_a_fresh_text_would(keys in prop::collection::vec(any_key(), 0..80), width in 0..9_usize) {
        let mut edited = editor("");
        for key in keys {
            edited.press(key);
            edited.view(width, 3);
        }
        prop_assert_eq!(&editor(edited.text()).view(width, 9999).rows.clone(), &edited.view(width, 9999).rows);
    }
}

fn any_key() -> impl Strategy<Value = Key> {
    let letters = "aaab  漢\u{301}\t".chars().map(Char).chain("kuwyz".chars().map(Ctrl));
    prop::sample::select(
        letters.chain([NewLine, Left, Up, Down, Backspace, Delete, WordLeft, PageDown]).collect::<Vec<_>>(),
    )
}

#[test]
fn undoing_a_typed_word_spares_the_paste_before_it() {
    let mut editor = editor("pasted");
    for key in [Char('a'), Char('b'), Ctrl('z')] {
        editor.press(key);
    }
    assert_eq!(editor.text(), "pasted");
}
