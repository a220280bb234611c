//! From a slash command as it is typed to a command of the tree. Free text is taken as it stands.

use clap::Arg;
use clap::error::ErrorKind;
use countersign_store::RevisionNumber;
use countersign_store::command::Invocation;

use super::catalogue::TREE;

const SESSION: &str = "session";
const FREE_TEXT: &str = "words";

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unread {
    /// Not a mistake: help was asked for.
    Help(String),
    Wrong(String),
}

/// The command, and its standard input. The session and `--rev` are filled in from the screen.
pub(super) fn read(
    line: &str,
    session: &str,
    revision: Option<RevisionNumber>,
) -> Result<(Invocation, Option<String>), Unread> {
    let (mut command, mut words, mut rest) = (&*TREE, Vec::new(), line);
    while let (word, after) = first_word(rest)
        && let Some(inner) = command.find_subcommand(word)
    {
        words.push(word.to_owned());
        (command, rest) = (inner, after);
    }
    if words.is_empty() {
        return Err(Unread::Wrong(format!("there is no command /{}; /help lists them", first_word(line).0)));
    }
    let usage = format!("/{} --help", words.join(" "));
    words.extend(takes_this_session(command).then(|| session.to_owned()));
    let (typed, input) = arguments(command, rest);
    let names_revision = typed.iter().take_while(|word| *word != "--").any(|word| word.starts_with("--rev"));
    let own_revision =
        command.get_arguments().find(|arg| arg.get_long() == Some("rev") && command.get_name() != "open");
    match (own_revision.filter(|_| !names_revision), revision) {
        (Some(_), Some(revision)) => words.push(format!("--rev={revision}")),
        (Some(_), None) if !rest.contains("--help") => {
            return Err(Unread::Wrong(
                "add --rev N, or if there is no plan yet, ask for one with /plan".to_owned(),
            ));
        }
        _ => {}
    }
    let invocation =
        Invocation::read(words.into_iter().chain(typed)).map_err(|error| unread(&error, &usage))?;
    Ok((invocation, input))
}

/// The positional arguments that a person types.
pub(super) fn typed_positionals(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    let filled_in = |arg: &Arg| arg.get_id() == SESSION && takes_this_session(command);
    command.get_positionals().filter(move |arg| !arg.is_hide_set() && !filled_in(arg))
}

fn takes_this_session(command: &clap::Command) -> bool {
    command.get_name() != "attach" && command.get_positionals().any(|arg| arg.get_id() == SESSION)
}

fn arguments(command: &clap::Command, mut rest: &str) -> (Vec<String>, Option<String>) {
    let (mut words, mut positionals) = (Vec::new(), typed_positionals(command));
    let reads_input = command.get_about().is_some_and(|about| about.to_string().contains("standard input"));
    while !rest.trim().is_empty() {
        let (word, after) = first_word(rest);
        if let Some(option) = option(command, word) {
            let (value, after) = value_of(option, word, after);
            words.push(value.map_or(word.to_owned(), |value| format!("{word}={value}")));
            rest = after;
            continue;
        }
        match positionals.next() {
            Some(arg) if arg.get_id() == FREE_TEXT => {
                words.extend(["--".to_owned(), rest.trim().to_owned()]);
                break;
            }
            None if reads_input => return (words, Some(rest.trim_start().to_owned())),
            _ => words.push(word.to_owned()),
        }
        rest = after;
    }
    (words, None)
}

fn option<'a>(command: &'a clap::Command, word: &str) -> Option<&'a Arg> {
    let name = word.split('=').next()?.strip_prefix('-')?;
    command.get_arguments().find(|arg| match name.strip_prefix('-') {
        Some(long) => arg.get_long() == Some(long),
        None => arg.get_short().is_some_and(|short| name.chars().eq([short])),
    })
}

/// An option that takes TEXT takes the rest of the line, unless the text is quoted.
fn value_of<'a>(option: &Arg, word: &str, after: &'a str) -> (Option<&'a str>, &'a str) {
    if word.contains('=') || !option.get_action().takes_values() {
        return (None, after);
    }
    let is_text = option.get_value_names().is_some_and(|names| names.iter().any(|name| name == "TEXT"));
    let (value, after) =
        if is_text && quoted(after).is_none() { (after.trim(), "") } else { first_word(after) };
    (Some(value), after)
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    quoted(text).unwrap_or_else(|| text.split_at(text.find(char::is_whitespace).unwrap_or(text.len())))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let split = |quote| text.trim_start().strip_prefix(quote)?.split_once(quote);
    split('"')
        .or_else(|| split('\''))
        .filter(|(_, after)| after.is_empty() || after.starts_with(char::is_whitespace))
}

fn unread(error: &clap::Error, usage: &str) -> Unread {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        return Unread::Help(error.to_string());
    }
    Unread::Wrong(format!("{}; see {usage}", problem(error)))
}

/// What is wrong with a command line, in one line and without the usage that follows.
pub(crate) fn problem(error: &clap::Error) -> String {
    let text = error.to_string().replace('\0', "");
    let first = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    first.split_whitespace().collect::<Vec<_>>().join(" ")
}
