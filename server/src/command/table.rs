//! Lists as people read them in a terminal.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// Rows in aligned columns, or `empty` if there are none.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>, empty: &str) -> String {
    let rows: Vec<[String; N]> =
        rows.into_iter().map(|row| row.map(|cell| cell.replace('\n', " "))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let (mut line, mut gap) = (String::new(), 0);
        for (cell, width) in row.iter().zip(widths) {
            line = line + &" ".repeat(gap) + cell;
            gap = width + 2 - cell.chars().count();
        }
        line.trim_end().to_owned()
    };
    if rows.is_empty() { empty.to_owned() } else { rows.iter().map(line).collect::<Vec<_>>().join("\n") }
}

/// A time as tables show it, in the server's zone.
pub(super) fn moment(at: Timestamp) -> String {
    TimeZone::system().to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}
