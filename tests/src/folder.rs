//! A folder that a test reads, edits and runs git in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{Mode, OFlags};

#[derive(Clone)]
pub struct Folder {
    pub path: PathBuf,
}

impl Folder {
    pub fn join(&self, path: impl AsRef<Path>) -> Self {
        Self { path: self.path.join(path) }
    }

    pub fn has(&self, file: &str) -> bool {
        self.path.join(file).exists()
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        let Ok(bytes) = fs::read(self.path.join(file)) else { panic!("there is no file {file}") };
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(file);
        fs::create_dir_all(path.with_file_name("")).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Whether any process has this named pipe open, which shows from outside a sandbox that it is alive.
    pub fn is_held(&self, pipe: &str) -> bool {
        let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        rustix::fs::open(self.path.join(pipe), flags, Mode::empty()).is_ok()
    }

    /// Runs git as somebody called Pat, and gives what it printed.
    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let git = Command::new("git")
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .args(["-c", "user.name=Pat", "-c", "user.email=pat@example.com"])
            .args(shlex::split(line).unwrap())
            .current_dir(&self.path)
            .output()
            .expect("the tests need git");
        assert!(git.status.success(), "git {line}: {}", String::from_utf8_lossy(&git.stderr));
        String::from_utf8_lossy(&git.stdout).trim_end().to_owned()
    }

    /// Makes this a repository on `main`, with one commit of `README.md`.
    pub fn with_repository(self) -> Self {
        self.write("README.md", "# Shop\n");
        self.git("init --quiet --initial-branch main --template=");
        self.commit("Open the shop");
        self
    }

    pub fn commit(&self, message: &str) {
        self.git("add --all");
        self.git(&format!("commit --quiet --message '{message}'"));
    }
}
