//! Where this machine keeps programs, which commands may read, and credentials, which they may not.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::environment::Environment;

/// `resolv.conf` is here because it is often a link into `/run`.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /usr /etc /etc/resolv.conf /opt /sys /snap /nix/store \
    /gnu/store /home/linuxbrew/.linuxbrew /var/lib/dpkg /var/lib/gems /var/lib/ca-certificates \
    /var/cache/fontconfig";

/// Root owns these, and so reads them even without capabilities.
const SYSTEM_CREDENTIALS: &str = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/security/opasswd \
    /etc/ssh /etc/ssl/private /etc/pki/tls/private /etc/letsencrypt /etc/krb5.keytab /etc/kubernetes \
    /etc/rancher /etc/docker /etc/wireguard /etc/NetworkManager /etc/apt/auth.conf /etc/apt/auth.conf.d \
    /etc/credstore /etc/countersign";

const IN_HOME: &str = "bin .local/bin .local/lib .local/pipx .local/share/pipx .local/share/uv/python \
    .local/share/uv/tools .local/share/mise .local/share/fnm .local/share/pnpm/global .local/share/gem \
    .local/share/virtualenvs .virtualenvs .pyenv .conda/envs miniconda3 miniforge3 anaconda3 .rustup \
    .cargo/bin .cargo/config.toml .nvm .volta .fnm .nodenv .npm-global .bun/bin .deno/bin go/bin sdk .goenv \
    .rbenv .rvm .asdf .tool-versions .config/mise/config.toml .sdkman .jdks .ghcup .opam .nix-profile \
    .config/git/ignore";

const HOME_CREDENTIALS: &str = ".ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .npmrc .pypirc \
    .pgpass .vault-token .password-store .terraform.d .config/gh .config/gcloud .config/git/credentials \
    .config/pip .config/rclone .local/share/keyrings .gem/credentials .local/share/gem/credentials \
    .m2/settings.xml .gradle/gradle.properties .cargo/credentials .cargo/credentials.toml";

const IN_CARGO_HOME: &str = "config.toml registry git";

const BESIDE_BIN: &str = "lib lib64 libexec include pyvenv.cfg";

pub struct Toolchains {
    /// `HOME`, then the folders that `PATH` treats as one, as under `sudo` or a service manager.
    pub homes: Vec<PathBuf>,
    /// Programs in those homes, which tools expect to find below `~`.
    pub personal: Vec<PathBuf>,
    pub shared: BTreeSet<PathBuf>,
    pub credentials: Vec<PathBuf>,
}

impl Toolchains {
    pub fn of(server: &Environment) -> Self {
        let search_path = server.search_path();
        let mut homes = Vec::from_iter(server.path("HOME"));
        for home in search_path.iter().filter_map(|folder| home_above(folder)) {
            if !homes.contains(&home) {
                homes.push(home);
            }
        }
        let shared = (each_in(Path::new("/"), SYSTEM))
            .chain(search_path.iter().flat_map(|folder| beside_bin(folder)))
            .chain(server.cargo_home().iter().flat_map(|cargo| each_in(cargo, IN_CARGO_HOME)))
            .chain(server.locations())
            .chain(search_path.iter().cloned())
            .filter(|path| !homes.contains(path) && path.parent().is_some())
            .collect();
        let credentials = each_in(Path::new("/"), SYSTEM_CREDENTIALS)
            .chain(homes.iter().flat_map(|home| each_in(home, HOME_CREDENTIALS)))
            .chain(
                server.cargo_home().iter().flat_map(|cargo| each_in(cargo, "credentials credentials.toml")),
            )
            .collect();
        let personal = homes.iter().flat_map(|home| each_in(home, IN_HOME)).collect();
        Self { homes, personal, shared, credentials }
    }
}

/// What the programs in a `bin` folder load from beside it.
pub fn beside_bin(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder
        .parent()
        .filter(|_| folder.ends_with("bin"))
        .into_iter()
        .flat_map(|prefix| each_in(prefix, BESIDE_BIN))
}

/// `/home/alice` for `/home/alice/.cargo/bin`.
fn home_above(folder: &Path) -> Option<PathBuf> {
    let is_dotted = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
    folder.components().position(is_dotted).map(|depth| folder.components().take(depth).collect())
}

fn each_in(folder: &Path, names: &'static str) -> impl Iterator<Item = PathBuf> {
    names.split_whitespace().map(|name| folder.join(name)).filter(|path| path.exists())
}
