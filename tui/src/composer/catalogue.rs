//! Every slash command: the short forms, then whatever the command tree holds.

use std::sync::LazyLock;

use clap::{Arg, CommandFactory};
use countersign_store::Role;
use countersign_store::command::Invocation;

use super::words;

pub(super) static TREE: LazyLock<clap::Command> = LazyLock::new(|| {
    let mut tree = Invocation::command().disable_help_subcommand(true);
    tree.build();
    tree
});

pub(super) static CATALOGUE: LazyLock<Vec<Listed>> = LazyLock::new(|| {
    let short = |&(name, takes, about, role): &(&str, &str, &str, Role)| Listed {
        name: name.to_owned(),
        takes: takes.to_owned(),
        about: about.to_owned(),
        role,
    };
    let mut listed = SHORT_FORMS.iter().map(short).collect();
    TREE.get_subcommands().for_each(|command| list(command, "", &mut listed));
    listed
});

const SHORT_FORMS: [(&str, &str, &str, Role); 16] = [
    ("help", "", "List the keys and the commands", Role::Viewer),
    ("plan", "[REQUEST]", "Switch to plan mode, and ask for a plan", Role::Member),
    ("review", "", "Open the plan", Role::Viewer),
    ("execute", "[full|medium|status|validate|review|stop]", "Agree to the plan and run it", Role::Reviewer),
    ("changes", "", "Read the diff of each changed file", Role::Viewer),
    ("commit", "[-m TEXT]", "Commit the agent's changes", Role::Member),
    ("find", "[TEXT]", "Find words in this session's transcript", Role::Viewer),
    ("stop", "", "Stop the turn or the run", Role::Reviewer),
    ("mode", "[plan|build]", "Switch the mode", Role::Member),
    ("new", "[NAME]", "Create a session, and open it", Role::Member),
    ("sessions", "", "Go to the lobby", Role::Viewer),
    ("plan revise", "[TEXT]", "Send the plan back with your words and the open comments", Role::Reviewer),
    ("plan exit", "", "Leave plan mode, and choose what becomes of the plan", Role::Member),
    ("undo", "", "Roll back the last build turn or run; lists the files first", Role::Member),
    ("exit", "", "The same as /quit", Role::Viewer),
    ("quit", "", "Leave; the session goes on", Role::Viewer),
];

pub(super) struct Listed {
    pub name: String,
    takes: String,
    about: String,
    /// The least that may use it in its plainest form.
    pub role: Role,
}

impl Listed {
    pub fn describe(&self) -> String {
        if self.takes.is_empty() { self.about.clone() } else { format!("{} · {}", self.about, self.takes) }
    }
}

fn list(command: &clap::Command, parents: &str, listed: &mut Vec<Listed>) {
    let name = format!("{parents}{}", command.get_name());
    if !command.is_subcommand_required_set()
        && !command.is_hide_set()
        && listed.iter().all(|it| it.name != name)
    {
        let takes: Vec<&Arg> = words::typed_positionals(command).collect();
        listed.push(Listed {
            role: role(&name, &takes),
            takes: takes.into_iter().map(placeholder).collect::<Vec<_>>().join(" "),
            about: command.get_about().map(ToString::to_string).unwrap_or_default(),
            name: name.clone(),
        });
    }
    command.get_subcommands().for_each(|inner| list(inner, &format!("{name} "), listed));
}

fn placeholder(arg: &Arg) -> String {
    let name = arg.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default();
    if arg.is_required_set() { name } else { format!("[{name}]") }
}

/// A role belongs to a whole command, so one is made with a sample for each word that it needs.
fn role(name: &str, takes: &[&Arg]) -> Role {
    let sample =
        |arg: &&Arg| arg.get_possible_values().first().map_or("1".to_owned(), |it| it.get_name().to_owned());
    let samples: Vec<String> = takes.iter().filter(|arg| arg.is_required_set()).map(sample).collect();
    let read = words::read(&format!("{name} {}", samples.join(" ")), "any", Some(Default::default()));
    read.ok().and_then(|(invocation, _)| invocation.command).map_or(Role::Admin, |command| command.role())
}

/// The keys, and the commands that this role may use.
pub(crate) fn help(role: Role) -> String {
    let commands = CATALOGUE.iter().filter(|it| it.role <= role);
    let rows: String =
        commands.map(|it| format!("| `/{}` | {} |\n", it.name, it.describe().replace('|', "\\|"))).collect();
    format!("{}\n## Commands\n\n| Command | Does |\n|---|---|\n{rows}", include_str!("keys.md"))
}
