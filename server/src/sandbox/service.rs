//! A program that the server talks to for as long as it needs it: an MCP server.
//!
//! It is confined like a command that may write, but its folder is its own: all sessions share it, so every
//! workspace is hidden from it. Confined or not, it is never started from files that the agent can edit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, io};

use countersign_store::permission::Access;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::pipe;

use super::launch::{self, Supervised};
use super::links::resolve_avoiding;
use super::reach::{canonical, is_within};
use super::supervisor::{Input, Orders};
use super::toolchains::beside_bin;
use super::{Place, Sandbox, SandboxError};
use crate::config::expand_home;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// False only if an admin says so.
    pub confined: bool,
}

pub struct Service {
    /// Its standard input and output.
    pub conversation: UnixStream,
    pub errors: pipe::Receiver,
    /// It ends, with all that it started, when this closes.
    pub lifeline: UnixStream,
}

impl Sandbox {
    pub async fn serve(&self, place: Place, program: Program) -> Result<Service, SandboxError> {
        let sandbox = self.clone();
        let starting = tokio::task::spawn_blocking(move || sandbox.start(place, &program));
        let (mut service, orders) = starting.await.map_err(io::Error::other)??;
        service.lifeline.write_all(orders.as_bytes()).await?;
        Ok(service)
    }

    fn start(&self, place: Place, program: &Program) -> Result<(Service, String), SandboxError> {
        let orders = self.orders_for(place, program)?;
        let (ours, theirs) = launch::socket_pair()?;
        let (errors, their_errors) = io::pipe()?;
        let Supervised { lifeline, orders, .. } =
            Supervised::start(self, &orders, theirs, their_errors.into())?;
        let errors = pipe::Receiver::from_owned_fd(errors.into())?;
        Ok((Service { conversation: ours, errors, lifeline }, orders))
    }

    fn orders_for(&self, mut place: Place, program: &Program) -> Result<Orders, SandboxError> {
        let hidden = Hidden(canonical(&place.hidden));
        let mut search_path = match program.env.get("PATH") {
            Some(given) => env::split_paths(given).collect(),
            None => self.inherited.search_path(),
        };
        search_path.retain(|folder| folder.is_absolute() && !hidden.holds(folder));
        let file = program.find(&search_path, self.inherited.path("HOME").as_deref())?;

        let mut named: Vec<PathBuf> = program.paths().chain([file.clone()]).collect();
        // An admin may set an unconfined program to work on a workspace.
        named.retain(|path| program.confined || !path.is_dir());
        let mut wanted = named.iter().chain(&place.settings.read).chain(&place.settings.write);
        if let Some(closed) = wanted.find(|path| hidden.holds(path)) {
            return Err(SandboxError::Hidden(closed.clone()));
        }

        let mut orders = if program.confined && self.confines() {
            place.settings.read.extend(named.into_iter().filter(|path| path.is_file()));
            // An installer often links to a program that lies in an environment of its own.
            let real = file.canonicalize()?;
            place
                .settings
                .read
                .extend([&file, &real].into_iter().filter_map(|it| it.parent()).flat_map(beside_bin));
            self.confined_orders(&place, Access::Write)?
        } else {
            Orders { folder: "/".into(), environment: self.inherited.for_unconfined(), ..Orders::default() }
        };
        program.env.iter().for_each(|(name, value)| orders.environment.set(name, value));
        orders.environment.set("PATH", env::join_paths(search_path).map_err(io::Error::other)?);
        Ok(Orders { program: file, arguments: program.args.clone(), input: Input::Conversation, ..orders })
    }
}

impl Program {
    /// An absolute command is the same from every folder.
    fn find(&self, search_path: &[PathBuf], home: Option<&Path>) -> Result<PathBuf, SandboxError> {
        let folders = search_path.iter().map(PathBuf::as_path).chain([Path::new("")]);
        let command = expand_home(Path::new(&self.command), home);
        let mut files = folders.map(|folder| folder.join(&command));
        let found = files.find(|file| file.is_absolute() && file.is_file());
        found.ok_or_else(|| SandboxError::NoProgram(self.command.clone()))
    }

    /// The absolute paths among its arguments and variables, `--option=PATH` included.
    fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let words =
            self.args.iter().chain(self.env.iter().filter(|(name, _)| *name != "PATH").map(|it| it.1));
        let values =
            words.flat_map(|word| [Some(word.as_str()), word.split_once('=').map(|(_, value)| value)]);
        values.flatten().map(PathBuf::from).filter(|path| path.is_absolute())
    }
}

struct Hidden(BTreeSet<PathBuf>);

impl Hidden {
    fn holds(&self, path: &Path) -> bool {
        path.is_absolute() && resolve_avoiding(path, |step| is_within(step, &self.0)).is_none()
    }
}
