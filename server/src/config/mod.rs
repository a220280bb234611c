//! The configuration file, and the settings that come of it.

mod change;
mod file;
mod home;
mod listing;
mod models;
mod settings;
mod watch;
mod workspace;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::Path;

use countersign_store::permission::PermissionMode;
use countersign_store::{Refusal, ReviewRules, plan, text};
use serde::{Deserialize, Deserializer, Serialize, de};

pub use self::change::Change;
pub use self::file::ConfigFile;
pub use self::home::expand_home;
pub use self::listing::listing;
pub use self::models::DEFAULT;
pub use self::settings::{Settings, Sources};
pub use self::watch::watch;
pub use self::workspace::Site;
use crate::hub::Webhook;
use crate::{model, sandbox, ssh, tool};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "address_with_port")]
    pub listen: Option<String>,
    pub public_address: Option<String>,
    pub model: Option<model::Settings>,
    pub models: BTreeMap<String, model::Settings>,
    pub agent: models::Agent,
    pub review: ReviewRules,
    pub permissions: Permissions,
    pub sandbox: sandbox::Settings,
    pub plan: plan::Settings,
    pub run: Runs,
    pub web: tool::WebSettings,
    pub mcp: BTreeMap<String, tool::mcp::Settings>,
    webhook: Option<Webhook>,
    workspaces: BTreeMap<String, workspace::Table>,
    pub connections: Access,
    /// The file as it was written, for `settings` to list.
    #[serde(skip)]
    written: toml::Table,
}

/// The `[connections]` table.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Access {
    pub per_person: NonZeroUsize,
    pub certificate_authorities: Vec<ssh::Authority>,
}

impl Default for Access {
    fn default() -> Self {
        Self { per_person: const { NonZeroUsize::new(2000).unwrap() }, certificate_authorities: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    pub mode: PermissionMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runs {
    pub parallel_steps: NonZeroUsize,
    /// How long each of a plan's own commands may take.
    pub command_minutes: std::num::NonZeroU32,
}

impl Default for Runs {
    fn default() -> Self {
        Self {
            parallel_steps: const { NonZeroUsize::new(8).unwrap() },
            command_minutes: const { std::num::NonZeroU32::new(30).unwrap() },
        }
    }
}

impl Config {
    /// The defaults, but for the model.
    pub fn with_model_of(other: Self) -> Self {
        Self { model: other.model, models: other.models, ..Self::default() }
    }

    /// Nothing, if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Refusal> {
        let named = |problem| Refusal::failed(format!("{}: {problem}", path.display()));
        Self::text(path)?.map(|text| Self::parse(&text).map_err(named)).transpose()
    }

    fn text(path: &Path) -> Result<Option<String>, Refusal> {
        let failed =
            |problem: &dyn std::fmt::Display| Refusal::failed(format!("{}: {problem}", path.display()));
        match std::fs::read(path) {
            Ok(bytes) => text::decode(&bytes).map(Some).map_err(|error| failed(&error)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(failed(&error)),
        }
    }

    /// An error names the line and does not quote it, as it could hold a pasted key.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::from_toml(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            if text.lines().nth(line - 1).is_some_and(|line| line.contains(text::is_odd_space)) {
                return format!(
                    "line {line} has a no-break space, as text from a web page can; type it again"
                );
            }
            format!("line {line}: {}", in_plain_words(&error))
        })
    }

    fn from_toml(text: &str) -> Result<Self, toml::de::Error> {
        toml::from_str(text).and_then(|config| Ok(Self { written: text.parse()?, ..config }))
    }
}

/// Checked now, since a mistake would otherwise show only as a server that does not come back.
fn address_with_port<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let address = String::deserialize(deserializer)?;
    match address.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(Some(address)),
        _ => Err(de::Error::custom("listen must be a host and a port, such as 127.0.0.1:2222")),
    }
}

/// The parser names Rust's types.
fn in_plain_words(error: &toml::de::Error) -> String {
    let message = error.message().trim();
    let wanted = match message.rsplit_once(", expected ").map_or("", |(_, wanted)| wanted) {
        "a nonzero u32" | "a nonzero u64" | "a nonzero usize" => "a whole number, 1 or more",
        "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        _ => return message.replace('\n', "; "),
    };
    format!("the value must be {wanted}")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It is written with every setting behind `#`, and every explanation behind `# `.
    #[test]
    fn the_example_is_the_defaults_and_each_of_its_settings_is_real() {
        let example =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../config.example.toml")).unwrap();
        assert_eq!(
            Config { written: toml::Table::new(), ..Config::parse(&example).unwrap() },
            Config::default()
        );
        let lines = example
            .lines()
            .map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line));
        let all = Config::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert!(all.model.is_some() && all.webhook.is_some() && !all.workspaces.is_empty());
    }

    #[test]
    fn a_misspelt_key_is_reported_with_its_line() {
        let problem = Config::parse("[review]\n\naprovals = 2\n").unwrap_err();
        assert!(problem.starts_with("line 3: unknown field `aprovals`"), "{problem}");
    }

    #[test]
    fn a_no_break_space_is_named_as_the_cause() {
        let problem = Config::parse("[review]\napprovals\u{a0}= 2\n").unwrap_err();
        assert!(problem.starts_with("line 2 has a no-break space"), "{problem}");
    }

    #[test]
    fn an_address_without_a_port_is_refused() {
        assert!(Config::parse("listen = 'nonsense'").unwrap_err().contains("a host and a port"));
    }

    #[test]
    fn no_approvals_at_all_is_refused() {
        assert!(Config::parse("[review]\napprovals = 0\n").unwrap_err().starts_with("line 2"));
    }
}
