//! Real commands under every mix of layers that this machine can imitate.

mod confinement;
mod lifetime;
mod work;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use countersign_store::permission::Access::{self, Read, Write};
use tempfile::TempDir;

use super::environment::Environment;
use super::layers::{Abi, Layers};
use super::{Exit, Finished, Job, Place, Sandbox, SandboxError};

pub const SECRET: &str = "hunter2";
const PATIENCE: Duration = Duration::from_secs(60);

/// A home folder with a workspace, another one, the server's files, a key and a toolchain.
pub struct Machine {
    pub home: TempDir,
    pub sandbox: Sandbox,
    pub place: Place,
}

impl Machine {
    /// As this kernel is and as older ones are, with bubblewrap if it works here, and without.
    pub fn each() -> impl Iterator<Item = Self> {
        let newest = Layers::probe().landlock.ok();
        let versions = newest.into_iter().flat_map(|newest| [newest, Abi(2).min(newest), Abi(6).min(newest)]);
        let mixes = versions.flat_map(|abi| [(abi, false), (abi, true)]);
        mixes.filter_map(|(abi, bubblewrap)| {
            let machine = Self::with(Ok(abi), bubblewrap);
            println!("{abi:?}, bubblewrap: {bubblewrap}");
            (machine.has_bubblewrap() == bubblewrap).then_some(machine)
        })
    }

    fn with(landlock: Result<Abi, &'static str>, bubblewrap: bool) -> Self {
        let home = TempDir::new().unwrap();
        let at = |path: &str| home.path().join(path);
        for path in
            ["data/state", "config.toml", "other/notes", ".ssh/id", ".cargo/credentials.toml", "diary"]
        {
            put(&at(path), SECRET);
        }
        for path in
            ["project/greet.txt", "project/.git/config", "project/.git/hooks/pre-push", ".cargo/bin/tool"]
        {
            put(&at(path), "hello\n");
        }
        let place = Place {
            folder: at("project"),
            scratch: at("data/scratch/1"),
            cache: at("data/cache/project"),
            hidden: vec![at("data"), at("config.toml"), at("other")],
            secret_env: vec!["MODEL_KEY".into()],
            ..Place::default()
        };
        let mut inherited = Environment::default();
        inherited.set("PATH", "/usr/local/bin:/usr/bin:/bin");
        inherited.set("HOME", home.path());
        inherited.set("MODEL_KEY", SECRET);
        inherited.set("DATABASE_URL", "postgres://test");
        let layers = Layers { landlock, ..Layers::probe() };
        if !bubblewrap {
            layers.bubblewrap.set(Err("turned off".into())).unwrap();
        }
        Self { sandbox: Sandbox::with(layers, inherited), place, home }
    }

    fn has_bubblewrap(&self) -> bool {
        self.sandbox.layers.bubblewrap().is_ok()
    }

    fn at(&self, path: &str) -> PathBuf {
        self.home.path().join(path)
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    async fn run(&self, access: Access, command: &str) -> Finished {
        self.sandbox.run(&self.place, job(access, command), |_| {}).await.unwrap()
    }

    async fn allows(&self, access: Access, command: &str) -> String {
        let finished = self.run(access, command).await;
        assert!(finished.succeeded(), "{access:?} `{command}`: {}", finished.report());
        finished.output
    }

    async fn refuses(&self, access: Access, command: &str) -> String {
        let finished = self.run(access, command).await;
        assert!(matches!(finished.exit, Exit::Code(1..=126 | 128)), "{access:?} `{command}`: {finished:?}");
        assert!(!finished.output.contains(SECRET), "{access:?} `{command}`: {finished:?}");
        finished.report()
    }
}

fn job(access: Access, command: &str) -> Job {
    Job { command: command.into(), access, timeout: PATIENCE }
}

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Perl is wherever git is, and reaches the calls that bash cannot.
pub fn perl(script: &str) -> String {
    format!("perl -MSocket -e '{script}; exit 0' || exit 1")
}

async fn until(condition: impl Fn() -> bool) {
    let polling = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.unwrap();
}

#[tokio::test]
async fn without_confinement_only_writing_commands_run() {
    let machine = Machine::with(Err("the kernel is too old"), false);
    assert!(!machine.sandbox.confines());
    let refusal = machine.sandbox.run(&machine.place, job(Read, "true"), |_| {}).await.unwrap_err();
    assert!(refusal.to_string().ends_with("the kernel is too old"), "{refusal}");
    assert_eq!(machine.allows(Write, "cat greet.txt; echo $MODEL_KEY").await, "hello\n\n");
}

#[tokio::test]
async fn a_command_that_cannot_start_says_why() {
    let machine = Machine::with(Err("none"), false);
    let run = async |command: &str| machine.sandbox.run(&machine.place, job(Write, command), |_| {}).await;
    assert!(run(&"#".repeat(super::COMMAND_LIMIT)).await.unwrap().succeeded());
    assert!(matches!(run(&"#".repeat(super::COMMAND_LIMIT + 1)).await, Err(SandboxError::TooLong)));
    assert!(matches!(run("echo \0").await, Err(SandboxError::Nul)));
    fs::remove_dir_all(&machine.place.folder).unwrap();
    let refusal = run("true").await.unwrap_err().to_string();
    assert!(refusal.contains("project is gone"), "{refusal}");
}
