//! From a command line to words, and the free text among them.

use std::convert::Infallible;
use std::error::Error;
use std::fmt;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgMatches, Args};

use crate::{BadName, Refusal};

/// Stands in for a character that must get past a parser unread. No command line can hold a NUL.
const SHIELD: char = '\0';

/// A command's free text: its remaining words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Args)]
pub struct Text {
    /// The words, or - for standard input
    #[arg(value_name = "TEXT", required = true, allow_negative_numbers = true, value_parser = text)]
    words: Vec<String>,
}

impl Text {
    pub fn is_standard_input(&self) -> bool {
        self.words == ["-"]
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { words: vec![text] }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words.join(" "))
    }
}

/// Splits as a shell would, with no expansion. `#` is text, as the person's own shell took any comment.
pub fn split(line: &str) -> Result<Vec<String>, Refusal> {
    if line.contains(SHIELD) {
        return Err(Refusal::usage("the command has a NUL character in it"));
    }
    let words = shlex::split(&line.replace('#', "\0")).ok_or_else(|| {
        Refusal::usage("the command has an unclosed quote; quote the text twice for ssh, or send it on standard input with -")
    })?;
    Ok(words.into_iter().map(|word| word.replace(SHIELD, "#")).collect())
}

/// A word that starts with `-` and has a space before any `=` is text, such as a list item, and no option.
pub fn parse_words(
    mut tree: clap::Command,
    words: impl IntoIterator<Item = String>,
) -> Result<ArgMatches, clap::Error> {
    let words = words.into_iter().map(|word| {
        let is_text = word.starts_with('-')
            && word.split('=').next().is_some_and(|name| name.contains(char::is_whitespace));
        if is_text { format!("{SHIELD}{word}") } else { word }
    });
    tree.try_get_matches_from_mut(words).map_err(|error| suggest_groups(&tree, error))
}

/// Someone who types `approve` wants `plan approve`, and not the command that is spelled most like it.
fn suggest_groups(tree: &clap::Command, mut error: clap::Error) -> clap::Error {
    let word = error.get(ContextKind::InvalidSubcommand).map(ToString::to_string).unwrap_or_default();
    let groups = tree.get_subcommands().filter(|group| group.get_name() != "help");
    let groups = groups.filter(|group| group.find_subcommand(&word).is_some());
    let meant: Vec<String> = groups.map(|group| format!("{} {word}", group.get_name())).collect();
    if !meant.is_empty() {
        error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(meant));
    }
    error
}

/// A name past its limit is bad input, like any other, and not wrong usage.
impl From<clap::Error> for Refusal {
    fn from(error: clap::Error) -> Self {
        match error.source().filter(|cause| cause.is::<BadName>()) {
            Some(bad_name) => Self::failed(bad_name),
            None if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
                Self::usage(format!("say which command\n\n{}", error.to_string().trim_end()))
            }
            None => {
                Self::usage(error.to_string().trim_start_matches("error: ").trim_end().replace(SHIELD, ""))
            }
        }
    }
}

pub(super) fn text(word: &str) -> Result<String, Infallible> {
    Ok(word.trim_start_matches(SHIELD).to_owned())
}

/// A command that always reads standard input takes the `-` that means so elsewhere.
pub(super) fn dash() -> Arg {
    Arg::new("dash").value_name("-").value_parser(["-"]).hide(true)
}
