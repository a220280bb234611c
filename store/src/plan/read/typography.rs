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

    /// These run as written, since they may be meant; the shell takes them for letters.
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

/// The first mark outside real quotes that stands where a quote or an option's dashes would, and which.
fn lookalike(command: &str) -> Option<(char, &'static str)> {
    let mut quote = None;
    let before = [' '].into_iter().chain(command.chars());
    for (before, mark) in before.zip(command.chars()) {
        match (quote, before, mark) {
            (None, _, '"' | '\'') => quote = Some(mark),
            (Some(open), ..) if open == mark => quote = None,
            (None, ' ' | '=', '“' | '”' | '„' | '‘' | '’') => return Some((mark, "a quote")),
            (None, ' ', '–' | '—' | '−') => return Some((mark, "- or --")),
            _ => {}
        }
    }
    None
}
