//! A machine to run the program on: a home, a project and an environment that are the test's own.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpSocket;

use crate::patience::patiently;
use crate::{Folder, Output};

/// What `MODEL_KEY` holds in the program's environment.
pub const API_KEY: &str = "sk-test-0f1e2d3c4b5a69788796a5b4";

pub struct Machine {
    /// Holds all the others.
    pub root: Folder,
    pub home: Folder,
    /// The default data folder.
    pub data: Folder,
    /// A repository called `shop`, where the program starts.
    pub project: Folder,
    /// A port of our own that refuses connections, so that the program never looks for a real Ollama.
    no_ollama: TcpSocket,
    _scratch: TempDir,
}

impl Default for Machine {
    fn default() -> Self {
        let scratch = tempfile::Builder::new().prefix("countersign-test-").tempdir().unwrap();
        let root = Folder { path: scratch.path().canonicalize().unwrap() };
        let home = root.join("home");
        std::fs::create_dir(&home.path).unwrap();
        std::fs::create_dir(root.path.join("tmp")).unwrap();
        let (data, project) = (home.join(".local/share/countersign"), root.join("shop").with_repository());
        let no_ollama = TcpSocket::new_v4().unwrap();
        no_ollama.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self { root, home, data, project, no_ollama, _scratch: scratch }
    }
}

impl Machine {
    /// Saves the default configuration file.
    pub fn configure(&self, text: &str) {
        self.home.write(".config/countersign/config.toml", text);
    }

    /// `countersign` with these arguments, ready to start.
    pub fn program(&self, line: &str) -> Command {
        let mut program = Command::new(binary());
        program.args(shlex::split(line).unwrap()).current_dir(&self.project.path).stdin(Stdio::null());
        program.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        program.env("HOME", &self.home.path).env("TMPDIR", self.root.path.join("tmp"));
        program.env("USER", "alice").env("MODEL_KEY", API_KEY);
        program.env("OLLAMA_HOST", self.no_ollama.local_addr().unwrap().to_string());
        program
    }

    /// Runs `countersign` to its end.
    pub async fn run(&self, line: &str) -> Output {
        self.pipe(line, "").await
    }

    pub async fn pipe(&self, line: &str, input: &str) -> Output {
        let mut program = tokio::process::Command::from(self.program(line));
        program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = program.spawn().expect("build the countersign binary first");
        _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
        let command = format!("countersign {line}");
        let Some(Ok(ended)) = patiently(child.wait_with_output()).await else { panic!("`{command}` hangs") };
        Output::new(command, ended.status.code(), &ended.stdout, &ended.stderr)
    }
}

/// Cargo puts a test in `deps`, in the folder that has the program.
fn binary() -> PathBuf {
    let beside = || std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("countersign");
    std::env::var_os("COUNTERSIGN").map_or_else(beside, PathBuf::from)
}
