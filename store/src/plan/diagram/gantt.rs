//! A Gantt chart as bars of one width, whatever time it spans.

use jiff::Timestamp;
use merman::OperationControl;
use merman::model::SemanticDiagramModel as Model;
use unicode_width::UnicodeWidthStr;

use super::engine::parse;

const BAR: usize = 36;
const DAY: i64 = 24 * 60 * 60 * 1000;

pub fn draw(source: &str, control: &OperationControl) -> Result<String, String> {
    let Model::Gantt(chart) = parse(source, control)? else {
        return Err("this is not a Gantt chart".to_owned());
    };
    let first = chart.tasks.iter().map(|task| task.start_ms).min().unwrap_or(0);
    let last = chart.tasks.iter().map(|task| task.end_ms).max().unwrap_or(0);
    let span = last.saturating_sub(first).max(1);
    let cell = |at: i64| {
        let cell =
            (i128::from(at.saturating_sub(first)) * BAR as i128 + i128::from(span / 2)) / i128::from(span);
        usize::try_from(cell).unwrap_or(0).min(BAR)
    };
    let format = if span < DAY * 2 {
        "%H:%M"
    } else if span < DAY * 365 {
        "%b %-d"
    } else {
        "%b %Y"
    };
    let date = |at| {
        Timestamp::from_millisecond(at).map(|time| time.strftime(format).to_string()).unwrap_or_default()
    };
    let margin = chart.tasks.iter().map(|task| task.task.trim().width()).max().unwrap_or(0) + 4;

    let mut rows = Vec::from_iter(chart.title.as_ref().map(|title| format!("{title}\n")));
    rows.push(format!("{:margin$}{:half$}{:>half$}", "", date(first), date(last), half = BAR / 2));
    let mut section = "";
    for task in &chart.tasks {
        if task.section != section {
            section = &task.section;
            rows.push(section.to_owned());
        }
        let start = cell(task.start_ms).min(BAR - 1);
        let length = if task.milestone { 1 } else { cell(task.end_ms).saturating_sub(start).max(1) };
        let fill = if task.milestone {
            "◆"
        } else if task.done {
            "▒"
        } else {
            "█"
        };
        let bar = format!("{}{}{}", "·".repeat(start), fill.repeat(length), "·".repeat(BAR - start - length));
        let until = if task.milestone { String::new() } else { format!(" → {}", date(task.end_ms)) };
        let states = [(task.done, " · done"), (task.active, " · active"), (task.crit, " · critical")];
        let states: String = states.iter().filter(|(holds, _)| *holds).map(|(_, state)| *state).collect();
        let name = task.task.trim();
        let gap = " ".repeat(margin - 2 - name.width());
        rows.push(format!("  {name}{gap}{bar}  {}{until}{states}", date(task.start_ms)));
    }
    Ok(rows.join("\n"))
}
