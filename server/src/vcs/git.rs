//! The one place that builds and runs git commands.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, thread};

use countersign_store::text;

use super::{Error, Result, program};

/// These outrank every configuration file, so that no file can make git start a program.
const SETTINGS: [(&str, &str); 19] = [
    ("core.alternateRefsCommand", "true"),
    ("core.askPass", ""),
    ("core.fsmonitor", "false"),
    ("core.fsync", "committed,pack-metadata"),
    ("core.hooksPath", "/dev/null"),
    ("core.quotePath", "false"),
    ("core.safecrlf", "false"),
    ("core.splitIndex", "false"),
    ("core.sshCommand", "ssh -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=30"),
    ("credential.helper", ""),
    ("gc.auto", "0"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "60"),
    ("log.showSignature", "false"),
    ("maintenance.auto", "false"),
    ("merge.autoStash", "false"),
    ("merge.verifySignatures", "false"),
    ("safe.directory", "*"),
    ("submodule.recurse", "false"),
];

pub(super) struct Git {
    name: &'static str,
    command: Command,
    settings: Vec<(OsString, OsString)>,
}

impl Git {
    /// `line` is a subcommand and its fixed options. The repository is named, never searched for.
    pub fn new(git_folder: &Path, line: &'static str) -> Self {
        let mut command = program::git();
        command.env("GIT_DIR", git_folder).env("LC_ALL", "C").env("GIT_ALLOW_PROTOCOL", "");
        command
            .env("GIT_LITERAL_PATHSPECS", "1")
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_NO_LAZY_FETCH", "1");
        command.args(["--no-optional-locks", "--no-replace-objects"]).args(line.split(' '));
        let name = line.split(' ').next().unwrap_or(line);
        Self { name, command, settings: Vec::new() }.set(SETTINGS)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn inherit(mut self, names: &[&str]) -> Self {
        self.command.envs(names.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        self
    }

    pub fn set<S: Into<OsString>>(mut self, settings: impl IntoIterator<Item = (S, S)>) -> Self {
        self.settings.extend(settings.into_iter().map(|(key, value)| (key.into(), value.into())));
        self
    }

    pub fn work_tree(mut self, root: &Path) -> Self {
        self.command.current_dir(root);
        self.env("GIT_WORK_TREE", root)
    }

    pub fn index(self, file: &Path) -> Self {
        self.env("GIT_INDEX_FILE", file)
    }

    pub fn into_command(mut self) -> Command {
        self.command.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (number, (key, value)) in self.settings.iter().enumerate() {
            self.command.env(format!("GIT_CONFIG_KEY_{number}"), key);
            self.command.env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        self.command
    }

    pub fn run(self) -> Result<Vec<u8>> {
        self.feed(&[])
    }

    pub fn line(self) -> Result<String> {
        Ok(line(&self.run()?))
    }

    pub fn feed(self, input: &[u8]) -> Result<Vec<u8>> {
        self.stream(|stdin| stdin.write_all(input), read_all)
    }

    pub fn feed_paths(self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<u8>> {
        let input: String = paths.into_iter().map(|path| format!("{}\0", path.as_ref())).collect();
        self.feed(input.as_bytes())
    }

    /// Writes and reads at once, so that neither side waits on a full pipe.
    pub fn stream<T>(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let name = self.name;
        let (stdin, to_git) = io::pipe()?;
        let (from_git, stdout) = io::pipe()?;
        let spawned = self.into_command().stdin(stdin).stdout(stdout).stderr(Stdio::piped()).spawn();
        let child = spawned.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::GitMissing,
            _ => error.into(),
        })?;
        let (mut written, mut ended) = (Ok(()), Err(io::ErrorKind::Interrupted.into()));
        let answer = thread::scope(|scope| {
            scope.spawn(|| {
                let mut input = BufWriter::with_capacity(1 << 16, to_git);
                written = write(&mut input).and_then(|()| input.flush());
            });
            scope.spawn(|| ended = child.wait_with_output());
            let mut output = BufReader::new(from_git);
            let answer = read(&mut output);
            io::copy(&mut output, &mut io::sink()).and(answer)
        });
        let ended = ended?;
        if !ended.status.success() {
            let said = if ended.status.code().is_some() {
                complaint(&ended.stderr)
            } else {
                ended.status.to_string()
            };
            return Err(Error::Git { command: name, said });
        }
        Ok(written.and(answer)?)
    }
}

/// Some commands say "no" by failing without a word.
pub(super) fn optional<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(Error::Git { said, .. }) if said.is_empty() => Ok(None),
        answer => answer.map(Some),
    }
}

pub(super) fn read_all(output: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    output.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end().to_owned()
}

/// The records of `-z` output. One that is not UTF-8 names no file that we capture.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &str> {
    output.split(|byte| *byte == 0).filter_map(|record| str::from_utf8(record).ok()).filter(|r| !r.is_empty())
}

fn complaint(stderr: &[u8]) -> String {
    let said = String::from_utf8_lossy(stderr);
    let words: Vec<&str> =
        said.split_whitespace().filter(|word| !["fatal:", "error:"].contains(word)).collect();
    text::start_and_end(&words.join(" "), 400).replace('\n', " ")
}
