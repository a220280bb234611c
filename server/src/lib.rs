//! What acts in countersign: the SSH server, the sessions' tasks, the agent and its tools.

mod agent;
pub mod cli;
mod command;
mod config;
mod console;
mod doctor;
mod hub;
mod log;
mod model;
mod run;
mod sandbox;
mod session;
mod ssh;
mod tool;
mod vcs;
mod viewer;

use countersign_store::Refusal;

pub use self::sandbox::supervise_if_asked;

/// Runs file and git work off the threads that answer people.
async fn blocking<T, E>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Result<T, Refusal>
where
    T: Send + 'static,
    E: Into<Refusal> + Send + 'static,
{
    tokio::task::spawn_blocking(work).await.map_err(Refusal::failed)?.map_err(Into::into)
}

/// The server's locks guard single assignments, so one that a panic poisoned still holds good data.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The innermost error is the one that says what happened.
fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}
