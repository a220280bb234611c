//! The server's side of one command: start its supervisor, read its output, hear how it ended.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::pin::pin;
use std::time::Duration;

use countersign_store::permission::Access;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::task::JoinHandle;

use super::output::Output;
use super::reach::Reach;
use super::supervisor::{self, Orders, Outcome};
use super::toolchains::Toolchains;
use super::{Exit, Finished, Job, Place, Sandbox, SandboxError, home};

/// How long killed processes may take to go. One that waits on a dead disk never does.
const GRACE: Duration = Duration::from_secs(5);

/// As much as a pipe holds.
const READ_SIZE: usize = 64 * 1024;

pub struct Running {
    /// Orders go out and the outcome comes back. When it closes, for whatever reason, the command dies.
    lifeline: UnixStream,
    orders: String,
    output: pipe::Receiver,
    access: Access,
    /// Keeps the git baseline until the supervisor has used it, even if this is dropped first.
    keeper: JoinHandle<()>,
}

impl Running {
    /// Blocks on the file system.
    pub fn start(sandbox: &Sandbox, place: &Place, job: Job) -> Result<Self, SandboxError> {
        if !place.folder.is_dir() {
            return Err(SandboxError::NoFolder(place.folder.clone()));
        }
        let (scratch, cache) = (home::private_folder(&place.scratch)?, home::private_folder(&place.cache)?);
        let place = &Place { scratch, cache, ..place.clone() };
        let toolchains = Toolchains::of(&sandbox.inherited);
        home::furnish(place, &toolchains)?;
        let reach = Reach::of(place, job.access, &toolchains);

        let bubblewrap = sandbox.layers.bubblewrap().ok();
        let git_is_safe = job.access == Access::Read || (bubblewrap.is_some() && reach.frozen_git.is_some());
        let baseline = (!git_is_safe).then(|| sandbox.baselines.of(&place.folder)).transpose()?;
        let mut command = match bubblewrap {
            Some(bubblewrap) => bubblewrap.supervisor(&reach),
            None => supervisor::command()?,
        };
        let orders = Orders {
            command: job.command,
            folder: place.folder.clone(),
            network: job.access == Access::Write,
            reach,
            landlock: sandbox.layers.landlock.ok(),
            in_bubblewrap: bubblewrap.is_some(),
            git: baseline.clone(),
        };
        let orders = serde_json::to_string(&orders).map_err(io::Error::from)? + "\n";

        let (lifeline, their_line) = std::os::unix::net::UnixStream::pair()?;
        let (output, their_output) = io::pipe()?;
        command.env_clear().envs(sandbox.inherited.for_command(place, job.access).0);
        command.stdin(OwnedFd::from(their_line)).stdout(their_output.try_clone()?).stderr(their_output);
        // In a group of its own, the supervisor survives a signal to the server's and can clean up.
        command.process_group(0);
        let mut supervisor = tokio::process::Command::from(command).spawn()?;
        let keeper = tokio::spawn(async move {
            _ = supervisor.wait().await;
            drop(baseline);
        });
        lifeline.set_nonblocking(true)?;
        let (lifeline, output) =
            (UnixStream::from_std(lifeline)?, pipe::Receiver::from_owned_fd(output.into())?);
        Ok(Self { lifeline, orders, output, access: job.access, keeper })
    }

    pub async fn finish(mut self, timeout: Duration, on_output: impl FnMut(&str)) -> io::Result<Finished> {
        let mut output = Output::new(on_output);
        let mut buffer = vec![0; READ_SIZE];
        let mut ending = pin!(hear_outcome(self.lifeline, self.orders, timeout));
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
        self.keeper.abort();
        _ = self.keeper.await;
        // What the pipe still holds is the last output: its end may never come.
        let length = rustix::io::read(&self.output, &mut buffer).unwrap_or(0);
        output.push(&buffer[..length]);
        let output = output.finish();
        match outcome {
            Some(Outcome { exit, put_back }) => Ok(Finished { exit, output, access: self.access, put_back }),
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
