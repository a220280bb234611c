//! `edit_file`: replaces exact text, whatever the line ends, and keeps every other byte.

use countersign_store::text::unix_lines;
use serde::Deserialize;

use super::Desk;
use super::gate::{Stop, Tried};
use super::text_file::{SIZE_LIMIT_MIB, line_ends, with_line_ends_of};
use crate::sandbox::Link;

#[derive(Deserialize)]
pub(super) struct Arguments {
    path: String,
    old: String,
    new: String,
    all: Option<bool>,
}

pub(super) fn run(Arguments { path, old, new, all }: Arguments, desk: &Desk) -> Tried {
    let target = desk.terms.writable(&path, Link::Destination)?;
    desk.rewrite(&target, |text| {
        replace(
            text.ok_or_else(|| target.missing())?,
            &unix_lines(&old),
            &unix_lines(&new),
            all == Some(true),
        )
        .map_err(|problem| Stop::Failed(format!("{target} is unchanged: {problem}")))
    })
}

fn replace(saved: &str, old: &str, new: &str, all: bool) -> Result<String, String> {
    let plain = unix_lines(saved);
    let starts = find(&plain, old, all)?;
    if starts.len().saturating_mul(new.len()) as u64 > SIZE_LIMIT_MIB << 20 {
        return Err(format!("it would grow past the limit of {SIZE_LIMIT_MIB} MiB."));
    }
    let ends: Vec<&str> = line_ends(saved).collect();
    let breaks: Vec<usize> = plain.match_indices('\n').map(|(at, _)| at).collect();
    let long_breaks: Vec<usize> =
        breaks.iter().zip(&ends).filter(|(_, end)| end.len() == 2).map(|(&at, _)| at).collect();
    let in_saved = |offset: usize| offset + long_breaks.partition_point(|&at| at < offset);

    let (mut text, mut copied) = (String::with_capacity(saved.len()), 0);
    for start in starts {
        let (from, to) = (in_saved(start), in_saved(start + old.len()));
        let last_line = breaks.partition_point(|&at| at < start + old.len());
        let usual = ends.get(last_line).or(ends.last()).unwrap_or(&"\n");
        text.push_str(&saved[copied..from]);
        text.push_str(&with_line_ends_of(&saved[from..to], new, usual));
        copied = to;
    }
    Ok(text + &saved[copied..])
}

/// Where `old` starts, or what the model should do instead.
fn find(text: &str, old: &str, all: bool) -> Result<Vec<usize>, String> {
    let Some(first_character) = old.chars().next() else {
        return Err("`old` is empty. Quote the text to replace, or use write_file.".into());
    };
    let first = text.find(old).ok_or_else(|| near_miss(text, old))?;
    if all {
        return Ok(text.match_indices(old).map(|(at, _)| at).collect());
    }
    // A second match may overlap the first.
    let after = first + first_character.len_utf8();
    let line_of = |offset: usize| text[..offset].matches('\n').count() + 1;
    match text[after..].find(old) {
        None => Ok(vec![first]),
        Some(gap) => Err(format!(
            "`old` is there more than once, first at lines {} and {}. Quote more around it, or set `all`.",
            line_of(first),
            line_of(after + gap)
        )),
    }
}

fn near_miss(text: &str, old: &str) -> String {
    let squeeze = |line: &str| line.split_whitespace().collect::<String>();
    let opening = old.lines().map(squeeze).find(|line| !line.is_empty()).unwrap_or_default();
    let hint = match text.lines().position(|line| squeeze(line) == opening) {
        Some(index) if !opening.is_empty() => format!(" Its first line resembles line {}.", index + 1),
        _ => String::new(),
    };
    format!("`old` is not in it.{hint} Read the file and copy the text exactly, with its spaces and tabs.")
}
