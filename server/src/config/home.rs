//! Paths as people write them, with `~` for the home folder.

use std::path::{Path, PathBuf};

/// Any other path stays as it is, `~bob` too, so that the caller can join it to its own base.
pub fn expand_home(path: &Path, home: Option<&Path>) -> PathBuf {
    match (path.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_first_name_of_tilde_is_the_home_folder() {
        let expanded = |path| expand_home(Path::new(path), Some(Path::new("/home/al")));
        assert_eq!(expanded("~/code"), Path::new("/home/al/code"));
        assert_eq!(expanded("~"), Path::new("/home/al"));
        for other in ["~bob/code", "code/~", "/~"] {
            assert_eq!(expanded(other), Path::new(other));
        }
    }
}
