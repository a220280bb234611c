//! The lobby and the session, as a person drives them.
