//! The commands in a refusal's advice, as they are typed on a session's screen.

use clap::CommandFactory;

use super::Invocation;
use crate::{Refusal, SessionName};

impl Refusal {
    /// There, `run stop NAME` is typed `/run stop`.
    #[must_use]
    pub fn on_screen_of(self, session: &SessionName) -> Self {
        let tree = Invocation::command();
        let parts = self.message.split('`').enumerate().map(|(index, part)| {
            let quoted = index % 2 == 1;
            quoted.then(|| slash_form(&tree, part, session)).flatten().unwrap_or_else(|| part.to_owned())
        });
        Self::new(self.kind, parts.collect::<Vec<_>>().join("`"))
    }
}

fn slash_form(mut command: &clap::Command, line: &str, session: &SessionName) -> Option<String> {
    let (mut words, mut depth) = (line.split(' ').collect::<Vec<_>>(), 0);
    while let Some(inner) = words.get(depth).and_then(|word| command.find_subcommand(word)) {
        (command, depth) = (inner, depth + 1);
    }
    let takes_session = command.get_positionals().next()?.get_id() == "session";
    (takes_session && words.get(depth)?.eq_ignore_ascii_case(session.as_str())).then(|| {
        words.remove(depth);
        format!("/{}", words.join(" "))
    })
}
