//! One setting, changed in the file's text. Everything else in the file stays as it was.

use std::fmt;

use countersign_store::Refusal;
use toml_edit::{DocumentMut, Item, Key, Table, TableLike, Value};

use super::listing::is_private;
use super::{Config, in_plain_words};

#[derive(Clone)]
pub struct Change {
    tables: Vec<Key>,
    name: Key,
    /// As it was typed. None takes the setting out.
    value: Option<String>,
}

impl Change {
    pub fn new(key: &str, value: Option<String>) -> Result<Self, Refusal> {
        let mut tables = Key::parse(key).unwrap_or_default();
        let name = tables
            .pop()
            .ok_or_else(|| Refusal::usage("a key looks like review.approvals; `settings` lists them"))?;
        Ok(Self { tables, name, value })
    }

    /// The file's new text, and what it means.
    pub(super) fn apply(&self, text: &str) -> Result<(String, Config), String> {
        let Some(typed) = self.value.as_deref() else { return self.write(text, None) };
        // The shell has taken the quotes, so `4.5` may be a name, `[a, b]` a list, and `a` a list of one.
        let listed = typed.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let list = || listed.unwrap_or(typed).split(',').map(str::trim).collect::<Value>();
        let likeliest =
            typed.parse().unwrap_or_else(|_| if listed.is_some() { list() } else { typed.into() });
        self.write(text, Some(likeliest)).or_else(|problem| {
            [typed.into(), list()]
                .into_iter()
                .find_map(|value| self.write(text, Some(value)).ok())
                .ok_or(problem)
        })
    }

    fn write(&self, text: &str, value: Option<Value>) -> Result<(String, Config), String> {
        let mut file: DocumentMut =
            text.parse().map_err(|_| Config::parse(text).err().unwrap_or_default())?;
        let mut table: &mut dyn TableLike = file.as_table_mut();
        for key in &self.tables {
            let mut new = Table::new();
            new.set_implicit(true);
            let inner = table.entry(key).or_insert(Item::Table(new)).as_table_like_mut();
            table = inner.ok_or_else(|| format!("{key} has no settings under it"))?;
        }
        match (table.get_mut(&self.name), value) {
            (Some(Item::Value(old)), Some(mut new)) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (_, Some(new)) => _ = table.insert(&self.name, Item::Value(new)),
            (Some(_), None) => _ = table.remove(&self.name),
            (None, None) => return Err("the file does not set it".to_owned()),
        }
        let changed = file.to_string();
        // A line number helps only with a fault that the file had already.
        let config = Config::from_toml(&changed)
            .map_err(|error| Config::parse(text).err().unwrap_or_else(|| in_plain_words(&error)))?;
        Ok((changed, config))
    }

    pub(super) fn key(&self) -> String {
        self.tables.iter().chain([&self.name]).map(Key::get).collect::<Vec<_>>().join(".")
    }
}

/// Worded to follow a name, with no value that could be a secret.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key();
        match &self.value {
            Some(value) if is_private(&key) || value.contains('{') => write!(f, "changed {key}"),
            Some(value) => write!(f, "set {key} to {value}"),
            None => write!(f, "unset {key}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str, key: &str, value: &str) -> Result<String, String> {
        Change::new(key, Some(value.to_owned())).unwrap().apply(text).map(|(text, _)| text)
    }

    #[test]
    fn comments_stay_where_they_were() {
        let text = "# Ours\n[review]\n# Why\napprovals = 1   # people\n";
        assert_eq!(set(text, "review.approvals", "2").unwrap(), text.replace('1', "2"));
    }

    #[test]
    fn a_value_needs_no_quotes() {
        assert_eq!(set("", "permissions.mode", "ask").unwrap(), "[permissions]\nmode = \"ask\"\n");
        assert_eq!(set("", "sandbox.env", "[A, B]").unwrap(), "[sandbox]\nenv = [\"A\", \"B\"]\n");
        assert_eq!(set("", "sandbox.env", "A").unwrap(), "[sandbox]\nenv = [\"A\"]\n");
        assert!(set("[model]\nprovider = 'openai'\n", "model.name", "4.5").unwrap().contains("\"4.5\""));
    }

    #[test]
    fn what_the_server_would_not_read_is_refused() {
        assert!(set("", "review.aprovals", "2").unwrap_err().contains("unknown field"));
        let zero = set("", "review.approvals", "0").unwrap_err();
        assert_eq!(zero, "the value must be a whole number, 1 or more");
        assert_eq!(set("", "review.required", "yes").unwrap_err(), "the value must be true or false");
        assert!(set("\nlisen = 1\n", "review.approvals", "2").unwrap_err().starts_with("line 2"));
        assert!(set("listen = 'a:1'\n", "listen.port", "2").is_err());
    }
}
