//! The server's side of one command: start its supervisor, read its output, hear how it ended.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use countersign_store::permission::Access;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::task::JoinHandle;
use tokio_util::task::task_tracker::{TaskTracker, TaskTrackerToken};

use super::output::Output;
use super::reach::Reach;
use super::supervisor::{self, Orders, Outcome};
use super::toolchains::Toolchains;
use super::{Exit, Finished, Job, Place, Sandbox, SandboxError, home, repository};

/// How long killed processes may take to go. One that waits on a dead disk never does.
const GRACE: Duration = Duration::from_secs(5);

/// As much as a pipe holds.
const READ_SIZE: usize = 64 * 1024;

impl Sandbox {
    /// A command whose future is dropped goes on writing for a moment. This waits that out.
    pub async fn outlast_stopped(&self) {
        self.dying.close();
        _ = tokio::time::timeout(GRACE, self.dying.wait()).await;
    }

    /// All but what to run. Blocks on the file system.
    pub(super) fn confined_orders(&self, place: &Place, access: Access) -> io::Result<Orders> {
        let (scratch, cache) = (home::private_folder(&place.scratch)?, home::private_folder(&place.cache)?);
        let place = &Place { scratch, cache, ..place.clone() };
        let toolchains = Toolchains::of(&self.inherited);
        home::furnish(place, &toolchains)?;
        Ok(Orders {
            environment: self.inherited.for_command(place, access),
            folder: place.folder.clone(),
            network: access == Access::Write,
            reach: Reach::of(place, access, &toolchains),
            landlock: self.layers.landlock.ok(),
            in_bubblewrap: self.layers.bubblewrap().is_ok(),
            ..Orders::default()
        })
    }
}

/// A supervisor that waits for its orders.
pub struct Supervised {
    /// Orders go out and the outcome comes back. When it closes, for whatever reason, the command dies.
    pub lifeline: UnixStream,
    pub orders: String,
    /// Keeps the git baseline until the supervisor has used it, even if this is dropped first.
    keeper: JoinHandle<()>,
    token: Arc<OnceLock<TaskTrackerToken>>,
}

/// Once this is dropped, the command counts as dying for as long as the keeper holds the token.
struct Wanted {
    dying: TaskTracker,
    token: Arc<OnceLock<TaskTrackerToken>>,
}

impl Drop for Wanted {
    fn drop(&mut self) {
        _ = self.token.set(self.dying.token());
    }
}

impl Supervised {
    pub fn start(sandbox: &Sandbox, orders: &Orders, output: OwnedFd, errors: OwnedFd) -> io::Result<Self> {
        let mut command = match sandbox.layers.bubblewrap().ok().filter(|_| orders.in_bubblewrap) {
            Some(bubblewrap) => bubblewrap.supervisor(&orders.reach),
            None => supervisor::command()?,
        };
        let (lifeline, their_line) = socket_pair()?;
        command.stdin(their_line).stdout(output).stderr(errors);
        // In a group of its own, the supervisor survives a signal to the server's and can clean up.
        command.process_group(0);
        let mut supervisor = tokio::process::Command::from(command).spawn()?;
        let token = Arc::new(OnceLock::new());
        let kept = (orders.git.clone(), token.clone());
        let keeper = tokio::spawn(async move {
            _ = supervisor.wait().await;
            drop(kept);
        });
        Ok(Self { lifeline, orders: serde_json::to_string(orders)? + "\n", keeper, token })
    }
}

/// Our end, and a child's, which blocks.
pub fn socket_pair() -> io::Result<(UnixStream, OwnedFd)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((UnixStream::from_std(ours)?, theirs.into()))
}

pub struct Running {
    supervised: Supervised,
    _wanted: Wanted,
    output: pipe::Receiver,
    access: Access,
    closed_repository: Option<String>,
}

impl Running {
    /// Blocks on the file system.
    pub fn start(sandbox: &Sandbox, place: &Place, job: Job) -> Result<Self, SandboxError> {
        if !place.folder.is_dir() {
            return Err(SandboxError::NoFolder(place.folder.clone()));
        }
        let orders = sandbox.confined_orders(place, job.access)?;
        let git_is_safe =
            job.access == Access::Read || (orders.in_bubblewrap && orders.reach.frozen_git.is_some());
        let orders = Orders {
            program: "bash".into(),
            arguments: vec!["-c".into(), "--".into(), job.command],
            git: (!git_is_safe).then(|| sandbox.baselines.of(&place.folder)).transpose()?,
            ..orders
        };
        let (output, theirs) = io::pipe()?;
        let supervised = Supervised::start(sandbox, &orders, theirs.try_clone()?.into(), theirs.into())?;
        Ok(Self {
            _wanted: Wanted { dying: sandbox.dying.clone(), token: supervised.token.clone() },
            supervised,
            output: pipe::Receiver::from_owned_fd(output.into())?,
            access: job.access,
            closed_repository: repository::why_closed(place, &orders.reach).filter(|_| sandbox.confines()),
        })
    }

    pub async fn finish(mut self, timeout: Duration, on_output: impl FnMut(&str)) -> io::Result<Finished> {
        let mut output = Output::new(on_output);
        let mut buffer = vec![0; READ_SIZE];
        let Supervised { lifeline, orders, keeper, .. } = self.supervised;
        let mut ending = pin!(hear_outcome(lifeline, orders, timeout));
        let outcome = loop {
            tokio::select! {
                outcome = &mut ending => break outcome,
                read = self.output.read(&mut buffer) => match read? {
                    0 => break ending.await,
                    length => output.push(&buffer[..length]),
                },
            }
        };
        // The next command must take a baseline of its own.
        keeper.abort();
        _ = keeper.await;
        // What the pipe still holds is the last output: its end may never come.
        let length = rustix::io::read(&self.output, &mut buffer).unwrap_or(0);
        output.push(&buffer[..length]);
        let output = output.finish();
        match outcome {
            Some(Outcome { exit, put_back }) => Ok(Finished {
                exit,
                output,
                access: self.access,
                put_back,
                closed_repository: self.closed_repository,
            }),
            // A supervisor, or bubblewrap, that gives up says why on its last line.
            None => Err(io::Error::other(output.lines().last().unwrap_or("its supervisor was killed"))),
        }
    }
}

async fn hear_outcome(mut lifeline: UnixStream, orders: String, timeout: Duration) -> Option<Outcome> {
    lifeline.write_all(orders.as_bytes()).await.ok()?;
    let (heard, mut held) = lifeline.split();
    let mut heard = BufReader::new(heard).lines();
    let parse = |line: io::Result<Option<String>>| serde_json::from_str::<Outcome>(&line.ok()??).ok();
    if let Ok(line) = tokio::time::timeout(timeout, heard.next_line()).await {
        return parse(line);
    }
    _ = held.shutdown().await;
    let late = tokio::time::timeout(GRACE, heard.next_line()).await.ok().and_then(parse);
    Some(Outcome { exit: Exit::TimedOut, put_back: late.map(|outcome| outcome.put_back).unwrap_or_default() })
}
