use proptest::prelude::*;

use super::*;
use crate::terminal::Row;
use crate::theme;

const DOCUMENT: &str = r#"# Export

Stream **all** rows with `csv`, see [the docs](https://example.com "title").
<!-- a comment --> ![alt](a.png)
[unused]: https://example.org

1. A step whose text is long enough to wrap
   - [x] done
> quoted words that are long enough to wrap

| Name | Rows | Note |
|---|--:|---|
| a | 1000 | long enough that it has to be wrapped |
| b | 2 | x | extra |

---
```rust title
fn main() {}
```
"#;

fn shown(text: &str, width: usize) -> String {
    render(text, width)
        .iter()
        .map(|each| format!("{:02} {}", each.source, each.line).trim_end().to_owned() + "\n")
        .collect()
}

#[test]
fn everything_is_shown_beside_its_source_line() {
    insta::assert_snapshot!(shown(DOCUMENT, 36));
}

#[test]
fn a_table_too_wide_for_columns_becomes_records() {
    assert!(
        shown("Name | Meaning\n-|-\nalpha | first", 11)
            .ends_with("03 • Name:\n03     alpha\n03   Meaning:\n03     first\n")
    );
}

#[test]
fn plain_text_gets_its_code_back_from_its_source() {
    let line = restyled("Use csv here.", "1. **csv** - Use `csv`\n   here.");
    assert_eq!((line.to_string(), line.spans[1].style), ("Use csv here.".into(), theme::CODE));
}

#[test]
fn code_in_a_known_language_is_coloured() {
    let line = Highlighter::new("json").line("[true]");
    assert!(line.iter().any(|span| span.content == "true" && span.style != theme::PLAIN));
}

#[test]
fn a_stream_leaves_its_earlier_rows_alone() {
    for (start, token) in [("", "word "), ("", "- item\n"), ("```\n", "code\n"), ("a|b\n-|-\n", "1|2\n")] {
        let mut stream = Stream::new(40, 0);
        stream.push(&format!("{start}{}", token.repeat(1000)));
        let before = stream.rows().to_vec();
        stream.push(token);
        assert!(before[..before.len() - 1].iter().zip(stream.rows()).all(|(old, new)| old.is(new)));
    }
}

#[test]
fn a_huge_paragraph_wraps_as_one() {
    let text = "some words of a paragraph ".repeat(200);
    let lines: Vec<String> = render(&text, 30).iter().map(|each| each.line.to_string()).collect();
    let whole = crate::text::wrap(&text.as_str().into(), 30, &Line::default());
    assert_eq!(lines, whole.iter().map(Line::to_string).collect::<Vec<_>>());
}

proptest! {
    #[test]
    fn a_stream_ends_as_the_whole_text_would(
        tokens in prop::collection::vec("[-*_`~>#|\\[\\]()\\\\<\r\t a漢\n]{1,4}|\n```\n|\na\\|b\n-\\|-\n|\\[a\\]\\(b\\)|(漢 a){120}", 0..25),
        width in 0..50_usize,
    ) {
        let mut stream = Stream::new(width, 0);
        tokens.iter().for_each(|token| stream.push(token));
        let whole: Vec<Row> = render(&tokens.concat(), width).iter().map(|each| Row::new(&each.line, width)).collect();
        prop_assert_eq!(stream.rows(), whole);
    }
}

#[test]
fn the_marks_in_paths_and_sums_are_shown() {
    let shown =
        |text| inline::spans(text, theme::PLAIN).iter().map(|span| span.content.as_ref()).collect::<String>();
    for text in ["pkg/__init__.py", "see __init__.py", "src/**/*.rs or lib/**/*.py", "**/a and **/b", "2*3*4"]
    {
        assert_eq!(shown(text), text);
    }
    assert_eq!(shown("**All** of *src/*, **a**/b."), "All of src/, a/b.");
}
