//! Names of sessions and people. They keep the case they were given, and compare without it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

const LIMIT: usize = 64;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a name is up to {LIMIT} letters, digits, '.', '_' or '-', and starts with a letter or digit")]
pub struct BadName;

fn check(name: &str) -> Result<Arc<str>, BadName> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphanumeric());
    (starts_well && name.len() <= LIMIT && name.bytes().all(allowed)).then(|| name.into()).ok_or(BadName)
}

macro_rules! name {
    ($name:ident) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = BadName;

            fn from_str(name: &str) -> Result<Self, BadName> {
                check(name).map(Self)
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.0.eq_ignore_ascii_case(&other.0)
            }
        }

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.bytes().for_each(|byte| state.write_u8(byte.to_ascii_lowercase()));
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

name!(SessionName);
name!(UserName);

impl UserName {
    /// Whoever is at the server's own terminal. No person may take this name.
    pub fn console() -> Self {
        Self("console".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_does_not_matter_but_is_kept() {
        let name: SessionName = "CSV-export".parse().unwrap();
        assert_eq!(name, "csv-EXPORT".parse().unwrap());
        assert_eq!(name.to_string(), "CSV-export");
    }

    #[test]
    fn a_name_is_never_a_path_or_an_option() {
        for name in ["", "..", "-x", "a/b", "a b", "é", &"a".repeat(65)] {
            assert_eq!(name.parse::<SessionName>(), Err(BadName), "{name}");
        }
    }
}
