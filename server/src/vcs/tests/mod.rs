//! A project in a temporary folder, and the real git program.

mod commit;
mod discount;
mod repository;
mod rollback;
mod snapshots;
mod trail;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use countersign_store::change::{FileChange, SnapshotId};
use tempfile::TempDir;

use super::Snapshots;

const ODD_NAMES: [&str; 8] = ["a b", "line\nbreak", "-dash", ":(glob)*", ":!x", "q\"uo\\te", "é\t", " lead"];

struct Project {
    home: TempDir,
    folder: PathBuf,
    snapshots: Arc<Snapshots>,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        let folder = home.path().join("work");
        fs::create_dir(&folder).unwrap();
        let snapshots = Snapshots::open(home.path().join("store"), folder.clone()).into();
        let project = Self { home, folder, snapshots };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::with(files);
        project.git("init -q -b main");
        project.git("add -f .");
        project.git("commit -q --allow-empty -m first");
        project
    }

    /// As after a restart, with `below` as the workspace.
    fn reopen(&mut self, below: &str) {
        self.snapshots = Snapshots::open(self.home.path().join("store"), self.folder.join(below)).into();
    }

    fn git(&self, line: &str) -> String {
        git(&self.folder, line)
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path))).unwrap();
    }

    fn chmod(&self, path: &str, bits: u32) {
        fs::set_permissions(self.path(path), Permissions::from_mode(bits)).unwrap();
    }

    fn snapshot(&self, promises: &[String]) -> SnapshotId {
        self.snapshots.record(None, promises.to_vec()).unwrap().0
    }

    /// As a file tool would.
    fn edit(&self, path: &str, text: &str) {
        self.snapshots.edit(&strings(&[path]), || self.write(path, text)).unwrap();
    }

    fn changes(&self, work: impl FnOnce()) -> Vec<FileChange> {
        let before = self.snapshot(&[]);
        work();
        self.snapshots.changes(&before, &self.snapshot(&[]), &[]).unwrap()
    }
}

fn git(folder: &Path, line: &str) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let output = git.args(["-c", "user.name=Pat", "-c", "user.email=pat@example.com"]).args(line.split(' '));
    let output = output.output().unwrap();
    assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn summary(changes: &[FileChange]) -> Vec<String> {
    changes.iter().map(|change| format!("{:?} {}", change.kind(), change.path)).collect()
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}
