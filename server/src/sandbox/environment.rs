//! The variables that a command sees: a short list of the server's, and ours.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use countersign_store::permission::Access;
use serde::{Deserialize, Serialize};

use super::Place;

const PLAIN: &str = "PATH USER LOGNAME LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_MESSAGES TZ \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy \
    CC CXX PKG_CONFIG_PATH LD_LIBRARY_PATH RUSTUP_TOOLCHAIN PYENV_VERSION RBENV_VERSION GOTOOLCHAIN";

/// All that an unconfined program gets: none of these can make it load code from a workspace.
const UNCONFINED: &str = "HOME LANG LC_ALL LOGNAME TMPDIR TZ USER";

/// Passed on unless they carry a password.
const MIRRORS: &str = "PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_DEFAULT_INDEX UV_INDEX_URL GOPROXY GOSUMDB \
    GOPRIVATE NPM_CONFIG_REGISTRY npm_config_registry COREPACK_NPM_REGISTRY";

/// These name certificates and toolchains, which become readable.
const LOCATIONS: &str = "SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE \
    GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS PIP_CERT CARGO_HTTP_CAINFO RUSTUP_HOME PYENV_ROOT RBENV_ROOT NVM_DIR \
    VOLTA_HOME ASDF_DATA_DIR MISE_DATA_DIR GOROOT JAVA_HOME DOTNET_ROOT VIRTUAL_ENV CONDA_PREFIX";

/// Nobody watches, pages or types.
const UNATTENDED: [(&str, &str); 8] = [
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("PYTHONUNBUFFERED", "1"),
];

/// Where tools put what they make, below the scratch folder, while all else is read-only.
const BUILD_OUTPUT: [(&str, &str); 6] = [
    ("XDG_CACHE_HOME", "cache"),
    ("CARGO_TARGET_DIR", "target"),
    ("MYPY_CACHE_DIR", "cache/mypy"),
    ("RUFF_CACHE_DIR", "cache/ruff"),
    ("npm_config_cache", "cache/npm"),
    ("COVERAGE_FILE", "coverage"),
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Environment(pub BTreeMap<String, OsString>);

impl Environment {
    pub fn of_server() -> Self {
        Self(
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect(),
        )
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    pub fn search_path(&self) -> Vec<PathBuf> {
        let folders = self.get("PATH").into_iter().flat_map(std::env::split_paths);
        folders.filter(|folder| folder.is_absolute()).collect()
    }

    pub fn locations(&self) -> impl Iterator<Item = PathBuf> {
        LOCATIONS.split_whitespace().filter_map(|name| self.path(name))
    }

    /// What a command in `place` gets, out of the server's own environment.
    pub fn for_command(&self, place: &Place, access: Access) -> Self {
        let mut passed = Self::default();
        for (name, value) in UNATTENDED {
            passed.set(name, value);
        }
        passed.set("HOME", &place.cache);
        passed.set("TMPDIR", &place.scratch);
        // Java asks the system for the home folder.
        passed.set("GRADLE_USER_HOME", place.cache.join(".gradle"));
        passed.set("MAVEN_OPTS", format!("-Duser.home={}", place.cache.display()));
        if access == Access::Read {
            passed.divert_output(&place.scratch);
            if let Some(cargo) = self.crates_for_offline_use(&place.cache) {
                passed.set("CARGO_HOME", cargo);
            }
        }
        passed.0.extend(self.only(self.inherited(place)).0);
        passed
    }

    pub fn for_unconfined(&self) -> Self {
        self.only(UNCONFINED.split_whitespace())
    }

    fn only<'a>(&self, names: impl Iterator<Item = &'a str>) -> Self {
        Self(names.filter_map(|name| Some((name.into(), self.get(name)?.clone()))).collect())
    }

    fn inherited<'a>(&'a self, place: &'a Place) -> impl Iterator<Item = &'a str> {
        let has_password =
            |name: &str| self.get(name).is_some_and(|url| url.as_encoded_bytes().contains(&b'@'));
        (PLAIN.split_whitespace())
            .chain(LOCATIONS.split_whitespace())
            .chain(MIRRORS.split_whitespace().filter(move |name| !has_password(name)))
            .chain(place.settings.env.iter().map(String::as_str))
            .filter(|name| !place.secret_env.iter().any(|secret| secret == name))
    }

    fn divert_output(&mut self, scratch: &Path) {
        for (name, folder) in BUILD_OUTPUT {
            self.set(name, scratch.join(folder));
        }
        self.set("PYTHONDONTWRITEBYTECODE", "1");
        self.set("PYTEST_ADDOPTS", r#"-o "cache_dir=$TMPDIR/cache/pytest""#);
        self.set("CARGO_NET_OFFLINE", "true");
    }

    /// Until a workspace has fetched crates of its own, those on the machine are all there is to read.
    fn crates_for_offline_use(&self, cache: &Path) -> Option<PathBuf> {
        self.cargo_home().filter(|_| !cache.join(".cargo/registry/index").exists())
    }

    pub fn cargo_home(&self) -> Option<PathBuf> {
        self.path("CARGO_HOME")
            .or_else(|| Some(self.path("HOME")?.join(".cargo")))
            .filter(|home| home.exists())
    }

    fn get(&self, name: &str) -> Option<&OsString> {
        self.0.get(name)
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.insert(name.into(), value.into());
    }
}

/// Values stay out of logs.
impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
