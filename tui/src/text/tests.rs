use super::*;

#[test]
fn wrapped_lines_hang_under_the_first() {
    let lines = wrap(&"• one two three 漢字漢字漢字".into(), 10, &"  ".into());
    assert_eq!(
        lines.iter().map(Line::to_string).collect::<Vec<_>>(),
        ["• one two", "  three", "  漢字漢字", "  漢字"]
    );
}

#[test]
fn lines_are_cut_justified_and_slid() {
    assert_eq!(truncate(&"漢字漢字".into(), 6).to_string(), "漢字…");
    assert_eq!(justify(&"left".into(), &"right".into(), 12).to_string(), "left   right");
    assert_eq!(slice(&"漢字漢字".into(), 1, 4).to_string(), " 字");
}

#[test]
fn an_ellipsis_never_gets_a_row_to_itself() {
    let shown = |text: &str| wrap_within(&text.into(), 7, 2).iter().map(Line::to_string).collect::<Vec<_>>();
    assert_eq!(shown("one two three four"), ["one two", "three …"]);
    assert_eq!(shown("one two three"), ["one two", "three"]);
}

#[test]
fn a_match_is_marked_across_spans() {
    let line = Line::from(vec![Span::raw("CAF"), Span::styled("É au lait", theme::STRONG)]);
    assert_eq!(highlight(&line, std::iter::once(0..5)).spans[0], Span::styled("CAFÉ", theme::FOUND));
}

proptest::proptest! {
    #[test]
    fn any_width_is_kept_to_and_wrapping_loses_nothing(text in "[ab 漢\té\u{301}\x1b]{0,40}", columns in 0..12_usize) {
        let line = Line::raw(text);
        for fitted in [truncate(&line, columns), justify(&line, &line, columns), slice(&line, 3, columns)] {
            assert!(line_width(&fitted) <= columns);
        }
        let wrapped: String = wrap(&line, columns, &"  ".into()).iter().map(Line::to_string).collect();
        assert_eq!(wrapped.replace(' ', ""), Flat::new(&line).text.replace(' ', ""));
    }
}
