//! Enums that people type and read as single words.

/// Displays an enum as the word that JSON has for it, so that each is spelled once.
macro_rules! display_as_word {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )+};
}

pub(crate) use display_as_word;
