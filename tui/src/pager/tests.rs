use proptest::prelude::*;

use super::*;
use crate::stage::{Stage, any_key, any_size};

fn paging(format: Format) -> Stage {
    let mut stage = Stage::new("vic");
    let text = (1..=300).map(|line| format!("item {line} {}far\n", "語 ".repeat(line % 50))).collect();
    stage.open(|_| Pager::new("Items", text, format));
    stage
}

#[test]
fn a_search_steps_through_its_matches_and_goes_round() {
    let mut stage = paging(Format::Plain);
    stage
        .press("/ITEM 29\r")
        .shows("1 of 11")
        .shows("item 29 ")
        .press("N")
        .shows("11 of 11")
        .shows("item 299");
    stage.press("n").shows("1 of 11").press("\x1b").shows("esc close").press("\x1b").shows("closed");
}

#[test]
fn a_resize_stays_on_the_same_match() {
    let mut stage = Stage::new("vic");
    let passage =
        |number: usize| format!("{}{}needle {number}\n", "hay ".repeat(20), "\n".repeat(number * 4));
    stage.open(|_| Pager::new("Items", (1..=6).map(passage).collect(), Format::Plain));
    stage.size = Size::new(100, 24);
    stage.press("/needle\r").press("NNN").shows("4 of 6");
    for size in [Size::new(50, 16), Size::new(50, 5), Size::new(20, 30), Size::new(100, 24)] {
        stage.size = size;
        stage.shows("4 of 6").shows("needle 4").press("n").shows("5 of 6").press("N");
    }
}

#[test]
fn a_phrase_is_found_and_marked_across_a_wrap_whatever_its_case() {
    let mut viewport = Viewport::default();
    viewport.replace(["tea", " 9 + │ at the CAFÉ", "   + │ next door"].map(Line::raw).into(), 0);
    viewport.resize(40, 3);
    "/café next".chars().for_each(|letter| _ = viewport.input(&Input::Key(Key::Char(letter))));
    let spans = viewport.shown().flat_map(|(_, line)| line);
    let marked: Vec<_> = spans.filter(|span| span.style == theme::FOUND).map(|span| span.content).collect();
    assert_eq!((viewport.cursor(), marked), (1, vec!["CAFÉ".into(), "next".into()]));
}

#[test]
fn code_is_numbered_and_scrolls_sideways() {
    let mut stage = paging(Format::Code("txt".into()));
    stage.press("G").shows(" 300  item 300").shows("…").press(&"l".repeat(20)).lacks("item").lacks("…");
}

#[test]
fn a_file_is_coloured_by_its_name_wherever_it_is_opened() {
    let (mut pager, size) = (Pager::file("config/app.json", "true\n".repeat(1000)), Size::new(40, 6));
    pager.input(Input::Key(Key::End), size, &mut Effects::default());
    let frame = pager.draw(size);
    assert_eq!(frame.rows[4].to_line().spans.last().unwrap().style.fg, theme::WARN.fg);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(8))]

    #[test]
    fn no_size_or_key_breaks_the_screen(steps in prop::collection::vec((any_key(), any_size()), 1..20)) {
        let mut stage = paging(Format::Code("txt".into()));
        for (key, size) in steps {
            stage.size = size;
            let shown = stage.press(&key).shown();
            prop_assert!(shown == "closed" || shown.lines().all(|row| crate::text::width(row) <= size.width));
        }
    }
}
