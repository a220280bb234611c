//! Writes docs/commands.md from the command tree, and fails while that page is out of date.

use clap::{Arg, Command, CommandFactory};

use super::Cli;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
const HEAD: &str = "# Commands

Give a command as `ssh -p 2222 HOST COMMAND`, as `countersign COMMAND` on the server's machine, or as `/COMMAND` in a
session, where SESSION and `--rev` are filled in. `serve`, `demo`, `backup`, `restore`, `doctor` and `completions` work
only on the server's machine.

Every command takes `--json`, and `--help` for what its options mean. A TEXT of `-` is standard input.
[Scripts](scripts.md) has the exit statuses, and [Security](security.md#who-gets-in) has what each role may do.

| Command | Does |
|---|---|
";

fn usage(argument: &Arg) -> String {
    let choices: Vec<String> =
        argument.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
    let name = argument.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default();
    let value = if (1..=4).contains(&choices.len()) { choices.join("\\|") } else { name };
    let words = match argument.get_long() {
        Some(long) if argument.get_action().takes_values() => format!("--{long} {value}"),
        Some(long) => format!("--{long}"),
        None => value,
    };
    if argument.is_required_set() { format!(" {words}") } else { format!(" [{words}]") }
}

fn rows(before: &str, command: &Command) -> String {
    let own = command.get_arguments().filter(|argument| !argument.is_global_set() && !argument.is_hide_set());
    let line = format!("{before}{}{}", command.get_name(), own.map(usage).collect::<String>());
    let about = command.get_about().map(ToString::to_string).unwrap_or_default().replace('|', "\\|");
    let row = if command.is_subcommand_required_set() {
        String::new()
    } else {
        format!("| `{line}` | {about} |\n")
    };
    command.get_subcommands().fold(row, |page, below| page + &rows(&format!("{line} "), below))
}

#[test]
fn the_reference_lists_every_command_as_it_is() {
    let page =
        Cli::command().get_subcommands().fold(HEAD.to_owned(), |page, command| page + &rows("", command));
    if std::env::var_os("INSTA_UPDATE").is_some_and(|update| update == "always") {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).unwrap() == page,
        "run `INSTA_UPDATE=always cargo test` to update the page"
    );
}
