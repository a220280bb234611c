use std::time::{Duration, Instant};

use countersign_store::text::MESSAGE_LIMIT;
use proptest::prelude::*;
use ratatui_core::text::{Line, Span};

use super::*;
use crate::theme;

fn paint(painter: &mut Painter, frame: Frame) -> String {
    let mut out = Vec::new();
    painter.paint(frame, &mut out);
    String::from_utf8(out).unwrap()
}

fn transcript(lines: &[&str]) -> Frame {
    let rows = lines.iter().map(|&line| Row::new(&line.into(), 80)).collect();
    Frame { rows, cursor: Some(Cursor { row: 5, column: 2 }), scrolls: Some(0..lines.len()) }
}

#[test]
fn a_token_costs_itself_and_two_cursor_moves() {
    let mut painter = Painter::new(Size::new(0, 0), Colour::On);
    paint(&mut painter, transcript(&["漢字 one"]));
    assert_eq!(paint(&mut painter, transcript(&["漢字 one two"])), "\x1b[1;9H two\x1b[6;3H");
    assert_eq!(paint(&mut painter, transcript(&["漢字 one two"])), "");
}

#[test]
fn a_transcript_that_moves_is_scrolled() {
    let mut painter = Painter::new(Size::new(0, 0), Colour::On);
    let (first, second) = ("a".repeat(30), "b".repeat(30));
    paint(&mut painter, transcript(&["old", &first, &second]));
    assert!(!paint(&mut painter, transcript(&[&first, &second, "new"])).contains(['a', 'b']));
    assert!(!paint(&mut painter, transcript(&["old", &first, &second])).contains(['a', 'b']));
}

#[test]
fn no_control_byte_gets_into_a_row_or_a_notification() {
    assert_eq!(Row::new(&Span::raw("a\tb\x1b[2J\n\u{9b}").into(), 80).text(), "a   b␛[2J <U+009B>");
    assert_eq!(signal::notify("\x07\n"), "\x1b]9;countersign: ␇ \x07".as_bytes());
}

fn decode(bytes: &[u8]) -> Vec<Input> {
    Decoder::default().feed(bytes, Instant::now())
}

#[test]
fn the_usual_keys_are_known() {
    let keys =
        [Key::NewLine, Key::NewLine, Key::BackTab, Key::WordLeft, Key::Home, Key::Alt(']'), Key::Char('é')];
    assert_eq!(decode("\n\x1b\r\x1b[Z\x1b[1;5D\x1b[1~\x1b]é".as_bytes()), keys.map(Input::Key));
}

#[test]
fn a_lone_escape_waits_for_a_pause() {
    let (mut decoder, now) = (Decoder::default(), Instant::now());
    assert_eq!((decoder.feed(b"\x1b", now), decoder.flush(now)), (vec![], None));
    assert_eq!(decoder.flush(decoder.deadline().unwrap()), Some(Input::Key(Key::Esc)));
    assert_eq!(decoder.deadline(), None);
}

#[test]
fn a_sequence_split_across_packets_is_one_key() {
    for (start, pause, rest) in [("\x1b", 20, "[A"), ("\x1b[", 900, "A")] {
        let (mut decoder, now) = (Decoder::default(), Instant::now());
        let later = now + Duration::from_millis(pause);
        assert_eq!((decoder.feed(start.as_bytes(), now), decoder.flush(later)), (vec![], None));
        assert_eq!(decoder.feed(rest.as_bytes(), later), [Input::Key(Key::Up)]);
    }
}

#[test]
fn the_end_of_an_unbracketed_paste_sends_nothing_when_it_comes_apart() {
    let (mut decoder, now) = (Decoder::default(), Instant::now());
    decoder.feed(b"a\rb", now);
    assert_eq!(decoder.feed(b"c\r", now + Duration::from_millis(5)), [Input::Paste("c\n".into())]);
    assert_eq!(decoder.feed(b"\r", now + Duration::from_secs(1)), [Input::Key(Key::Enter)]);
}

#[test]
fn without_colour_only_emphasis_is_sent() {
    let row = Row::new(&Line::styled("found", theme::FOUND), 80);
    let frame = Frame { rows: vec![row], ..Frame::default() };
    assert!(paint(&mut Painter::new(Size::new(0, 0), Colour::Off), frame).contains("H\x1b[7mfound"));
}

#[test]
fn enter_sends_only_at_the_end_of_a_single_line() {
    assert_eq!(decode(b"a\r"), [Key::Char('a'), Key::Enter].map(Input::Key));
    assert_eq!(decode(b"a\r\nb\r"), [Input::Paste("a\nb\n".into())]);
}

#[test]
fn a_paste_over_the_limit_is_dropped_whole() {
    let paste = |length| decode(format!("\x1b[200~{}\x1b[201~\r", "a".repeat(length)).as_bytes());
    assert_eq!(paste(MESSAGE_LIMIT + 1), [Input::PasteTooLong, Input::Key(Key::Enter)]);
    assert!(matches!(paste(MESSAGE_LIMIT)[0], Input::Paste(_)));
}

fn any_row() -> impl Strategy<Value = Row> {
    let style = prop::sample::select(vec![theme::PLAIN, theme::STRONG, theme::FOUND, theme::GOOD]);
    let span = ("(a|b| |漢|e\u{301}|🙂){0,8}", style).prop_map(|(text, style)| Span::styled(text, style));
    prop::collection::vec(span, 0..4).prop_map(|spans| Row::new(&Line::from(spans), 80))
}

fn cells(terminal: &vt100::Parser) -> Vec<String> {
    let (height, width) = terminal.screen().size();
    let (height, width) = (height.get(), width.get());
    let cell = |index| terminal.screen().cell(index / width, index % width).unwrap();
    let look = |cell: &vt100::Cell| {
        format!("{:?}", (cell.contents().trim(), cell.fgcolor(), cell.bold(), cell.inverse()))
    };
    (0..height * width).map(cell).filter(|cell| !cell.is_wide_continuation()).map(look).collect()
}

proptest! {
    #[test]
    fn any_frames_end_as_the_last_one(
        rows in prop::collection::vec(any_row(), 14),
        views in prop::collection::vec((0..6_usize, 0..8_usize, any_row()), 1..6),
        width in 2..30_u16,
    ) {
        let start = || (Painter::new(Size::new(width.into(), 8), Colour::On), vt100::Parser::new(8.try_into().unwrap(), width.try_into().unwrap(), 0));
        let (mut painter, mut terminal) = start();
        for (top, changed, row) in views {
            let mut frame = Frame { rows: rows[top..].to_vec(), cursor: None, scrolls: Some(1..7) };
            frame.rows[changed] = row;
            let (mut fresh_painter, mut fresh) = start();
            fresh.process(paint(&mut fresh_painter, frame.clone()).as_bytes());
            terminal.process(paint(&mut painter, frame.clone()).as_bytes());
            prop_assert_eq!(cells(&terminal), cells(&fresh));
            frame.fit(painter.size());
            for (shown, row) in terminal.screen().rows(0, width).zip(&frame.rows) {
                prop_assert_eq!(shown.trim_end(), row.text().trim_end());
            }
        }
    }

    #[test]
    fn any_bytes_mean_the_same_however_they_are_split(pieces in prop::collection::vec(any_piece(), 0..30)) {
        let bytes: Vec<u8> = pieces.concat().into_iter().filter(|&byte| byte != b'\r').collect();
        let (mut decoder, now) = (Decoder::default(), Instant::now());
        let split: Vec<Input> = bytes.iter().flat_map(|&byte| decoder.feed(&[byte], now)).collect();
        let whole = decode(&bytes);
        prop_assume!(!split.contains(&Input::Key(Key::Enter)));
        prop_assert_eq!(split, whole);
    }
}

fn any_piece() -> impl Strategy<Value = Vec<u8>> {
    let sequence = "\x1b|\x1b\\[[0-9;:?<>M]{0,6}[A-Z~u]|\x1b\\[20[01]~|漢".prop_map(String::into_bytes);
    prop_oneof![sequence, prop::collection::vec(any::<u8>(), 1..4)]
}
