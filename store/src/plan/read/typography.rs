//! What a browser, a chat or a word processor leaves in a command or a path.

use crate::plan::{Plan, Warning};
use crate::text::{is_odd_space, plain_spaces};

impl Plan {
    /// What runs is what a reviewer sees, but a file's name or a quoted string may have meant its odd space.
    pub(super) fn warn_of_odd_spaces(&mut self) {
        let signed = [self.commands(), self.files()].concat().join("\n");
        let is_signed = |part: &&str| part.contains(is_odd_space) && signed.contains(&plain_spaces(part));
        for (line, number) in self.text.lines().zip(1..) {
            let mut code =
                line.split('`').skip(1).step_by(2).chain(line.split(['|', ',', ':', '$'])).map(str::trim);
            if let Some(space) =
                code.find(is_signed).and_then(|part| part.chars().find(|it| is_odd_space(*it)))
            {
                let name = format!("a no-break or other special space (U+{:04X})", u32::from(space));
                self.warnings
                    .push(Warning::at(number, format!("{name} in a command or path is read as a plain one")));
            }
        }
    }

    /// These run as written, since they may be meant.
    pub(super) fn warn_of_lookalikes(&mut self) {
        let commands = self.commands().join("\n");
        let found = commands.lines().filter_map(|command| {
            let (mark, meant) = lookalike(command)?;
            let (_, line) = self.text.lines().zip(1..).find(|(line, _)| line.contains(command))?;
            Some(Warning::at(line, format!("the shell will not read {mark} as {meant}; retype it")))
        });
        self.warnings.extend(found.collect::<Vec<_>>());
    }
}

/// The first mark outside real quotes that stands in for one of the shell's, and which.
fn lookalike(command: &str) -> Option<(&str, &'static str)> {
    const ENTITIES: [(&str, &str); 4] = [("&gt;", ">"), ("&lt;", "<"), ("&amp;", "&"), ("&quot;", "a quote")];
    let mut quote = None;
    for (before, (at, mark)) in [' '].into_iter().chain(command.chars()).zip(command.char_indices()) {
        let (rest, written) = (command.get(at..)?, command.get(at..at + mark.len_utf8())?);
        match (quote, before, mark) {
            (None, _, '"' | '\'') => quote = Some(mark),
            (Some(open), ..) if open == mark => quote = None,
            (None, ' ' | '=', '“' | '”' | '„' | '‘' | '’') => return Some((written, "a quote")),
            (None, ' ', '–' | '—' | '−') => return Some((written, "- or --")),
            (None, ..) if let Some(entity) = ENTITIES.iter().find(|(name, _)| rest.starts_with(name)) => {
                return Some(*entity);
            }
            _ => {}
        }
    }
    None
}
