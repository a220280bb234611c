//! What the server says of itself: when it starts, and on the console for as long as it is true.

use countersign_store::ADD_A_MODEL;
use countersign_store::text::list;

use super::{Hub, host_name};

/// What was found out at the start.
pub struct Beginning {
    pub host_key: String,
    /// A model that a local Ollama has, when none is configured.
    pub ollama: Option<String>,
    pub first_admin: Option<FirstAdmin>,
}

pub enum FirstAdmin {
    /// Who, and with which keys.
    Enrolled(String),
    /// The invitation's login name.
    Invited(String),
}

impl Hub {
    /// Each with its label. A fact may have several lines.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let Some(beginning) = self.beginning.get() else { return Vec::new() };
        let settings = self.settings();
        let workspaces = settings
            .sites
            .iter()
            .map(|site| format!("{} ({})", site.workspace.name, site.workspace.path.display()));
        let unconfined = "none works here, so plan mode has no shell and every command asks";
        let facts = [
            ("Admin", self.admin_fact(beginning)),
            ("Connect", Some(self.ssh_line(None))),
            ("Host key", Some(beginning.host_key.clone())),
            ("Teammates", Some(self.teammates_fact())),
            ("Workspace", Some(list(workspaces))),
            ("Model", Some(self.model_fact(beginning))),
            ("Sandbox", (!self.sandbox.confines()).then(|| unconfined.to_owned())),
        ];
        facts.into_iter().filter_map(|(label, fact)| Some((label, fact?))).collect()
    }

    fn admin_fact(&self, beginning: &Beginning) -> Option<String> {
        match beginning.first_admin.as_ref()? {
            FirstAdmin::Enrolled(who) => Some(format!("enrolled {who}")),
            FirstAdmin::Invited(login) => self.roster().admins().next().is_none().then(|| {
                format!(
                    "nobody yet, as there is no ~/.ssh/id_*.pub. Make a key, then use this invitation, which works once:\nssh-keygen -t ed25519\n{}",
                    self.ssh_line(Some(login))
                )
            }),
        }
    }

    fn model_fact(&self, beginning: &Beginning) -> String {
        let file = self.sources.named.display();
        match (&self.settings().model, &beginning.ollama) {
            (Some(model), _) => model.name().to_owned(),
            (None, Some(name)) => format!(
                "none; to use the local Ollama, put this in {file}:\n[model]\nprovider = \"ollama\"\nname = {name:?}"
            ),
            (None, None) => format!("none, so people write the plans; {ADD_A_MODEL}, {file}"),
        }
    }

    fn teammates_fact(&self) -> String {
        let invite = format!("{} user invite NAME --role member", self.ssh_line(None));
        let (ip, port) = (self.address.ip(), self.address.port());
        if !ip.is_loopback() || self.settings().config.public_address.is_some() {
            return invite;
        }
        format!(
            "{invite}\nFrom another machine: ssh -J {} -p {port} {ip}, or restart with --listen 0.0.0.0:{port}",
            host_name()
        )
    }
}
