//! How much harm a wrong change to a file can do, judged by its path.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::among;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Low,
    Medium,
    High,
}

impl fmt::Display for Risk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        })
    }
}

/// Deletions, secrets and whatever runs with authority are high; prose and tests are low.
pub fn of(path: &str, deleted: bool) -> Risk {
    let file = File::new(&path.to_lowercase());
    if deleted || file.is_secret() || file.runs_with_authority() {
        Risk::High
    } else if file.is_prose() || file.is_test() {
        Risk::Low
    } else if file.is_migration() || file.is_auth() {
        Risk::High
    } else {
        Risk::Medium
    }
}

/// Whether the file usually holds a key, a token or a password.
pub fn looks_secret(path: &str) -> bool {
    File::new(&path.to_lowercase()).is_secret()
}

struct File {
    folders: Vec<String>,
    name: String,
}

impl File {
    fn new(path: &str) -> Self {
        let mut folders: Vec<String> = path.split('/').map(str::to_owned).collect();
        Self { name: folders.pop().unwrap_or_default(), folders }
    }

    fn is_named(&self, names: &str) -> bool {
        among(&self.name, names)
    }

    fn ends_in(&self, extensions: &str) -> bool {
        self.name.rsplit_once('.').is_some_and(|(_, extension)| among(extension, extensions))
    }

    fn is_under(&self, folders: &str) -> bool {
        self.folders.iter().any(|folder| among(folder, folders))
    }

    fn name_has(&self, words: &str) -> bool {
        has_word(&self.name, words)
    }

    fn is_secret(&self) -> bool {
        let is_env = self.name.starts_with(".env.") || self.ends_in("env envrc");
        let is_key = self.ends_in("pem key p8 p12 pfx jks keystore ppk kdbx tfstate tfvars")
            || self.name.starts_with("id_") && self.name_has("rsa dsa ecdsa ed25519")
            || self.name.starts_with("ssh_host_");
        let is_data =
            !self.name.contains('.') || self.ends_in("json yml yaml toml ini xml txt csv enc properties");
        let is_credentials = self
            .is_named(".netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dockercfg kubeconfig")
            || is_data
                && (self.name_has("credentials secret secrets") || self.name.starts_with("service-account"))
            || self.is_under(".ssh .aws .gnupg .kube .docker");
        let is_public = self.name_has("example sample template dist") || self.ends_in("pub");
        (is_env || is_key || is_credentials) && !is_public
    }

    fn runs_with_authority(&self) -> bool {
        let is_script = self.ends_in("sh bash zsh fish ksh ps1 bat cmd bashrc zshrc profile");
        let is_container = self.name_has("dockerfile containerfile") && !self.is_prose()
            || self.name_has("compose") && self.ends_in("yml yaml");
        let is_ci = self.is_under(".circleci .buildkite .woodpecker .husky .githooks .git")
            || self.is_under(".github .gitea .forgejo") && self.is_under("workflows actions")
            || self.is_under(".gitlab") && self.ends_in("yml yaml")
            || self.is_named(
                ".gitlab-ci.yml .travis.yml .drone.yml .woodpecker.yml jenkinsfile azure-pipelines.yml \
                 bitbucket-pipelines.yml appveyor.yml cloudbuild.yaml .pre-commit-config.yaml codeowners",
            );
        let is_lockfile = self.ends_in("lock lockb lockfile")
            || self.is_named(
                "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum packages.lock.json \
                 package.resolved .terraform.lock.hcl",
            );
        is_script || is_container || is_ci || is_lockfile
    }

    fn is_prose(&self) -> bool {
        let is_build_input =
            self.name_has("requirements constraints cmakelists") || self.is_under("requirements");
        self.ends_in("md mdx markdown rst adoc")
            || self.ends_in("txt") && !is_build_input
            || self.is_named("readme license licence changelog notice authors copying")
    }

    fn is_test(&self) -> bool {
        self.is_under("test tests __tests__ spec e2e testdata") || self.name_has("test tests spec conftest")
    }

    fn is_migration(&self) -> bool {
        self.is_under("migrations migration migrate alembic")
            || self.ends_in("sql") && self.name_has("migration")
    }

    fn is_auth(&self) -> bool {
        const WORDS: &str = "auth authn authz oauth oauth2 oidc saml sso jwt login password passwords rbac acl \
                             permission permissions credentials";
        let says_auth = |part: &String| {
            has_word(part, WORDS)
                || ["authentic", "authoriz", "authoris"].iter().any(|stem| part.contains(stem))
                || part.starts_with("auth") && !part.starts_with("author")
        };
        self.folders.iter().chain([&self.name]).any(says_auth)
    }
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(|character: char| !character.is_alphanumeric()).any(|word| among(word, words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_its_risk() {
        let high = "deploy.sh .env.local tls/site.key Dockerfile.dev .github/workflows/ci.yml Cargo.lock go.sum \
                    db/migrations/*.sql src/auth/mod.rs AuthService.java tests/run.sh docker-compose.yml";
        let medium = "src/main.rs src/author.rs requirements.txt .env.example src/keyboard.ts contest.py";
        let low = "README.md greet.txt docs/auth.md tests/test_auth.py src/app.spec.ts pkg/a_test.go";
        for (paths, risk) in [(high, Risk::High), (medium, Risk::Medium), (low, Risk::Low)] {
            for path in paths.split_whitespace() {
                assert_eq!(of(path, false), risk, "{path}");
            }
        }
        assert_eq!(of("README.md", true), Risk::High);
    }

    #[test]
    fn secrets_are_told_from_their_examples_and_from_code() {
        for path in
            [".env", "api/.env.production", "id_ed25519", "a.pem", "config/secrets.yml", ".aws/config"]
        {
            assert!(looks_secret(path), "{path}");
        }
        for path in [".env.example", "id_ed25519.pub", "src/secrets.rs", "src/env.rs", "environment.yml"] {
            assert!(!looks_secret(path), "{path}");
        }
    }
}
