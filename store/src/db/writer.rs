//! The one thread that writes. Whatever queued up during a disk sync shares the next one.

use std::io;
use std::ops::Deref;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::{Error, Reader};

/// The most writes that share a transaction.
const GROUP: usize = 256;

/// A write under way. It reads its own changes.
pub struct Writer<'a>(pub(super) Reader<'a>);

impl<'a> Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.0
    }
}

/// Does its SQL, and gives back how to answer once the commit's fate is known.
type Job = Box<dyn FnOnce(&Connection) -> Answer + Send>;
type Answer = Box<dyn FnOnce(&rusqlite::Result<()>)>;

pub(super) struct Queue {
    jobs: Option<mpsc::Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl Queue {
    pub(super) fn start(connection: Connection) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let thread = thread::Builder::new().name("store".to_owned()).spawn(move || {
            let mut failing = false;
            while let Ok(first) = queue.recv() {
                let committed =
                    commit_group(&connection, [first].into_iter().chain(queue.try_iter().take(GROUP)));
                // Sessions try again every second, so only a change is worth a line.
                match (std::mem::replace(&mut failing, committed.is_err()), committed) {
                    (false, Err(error)) => tracing::error!("{}", Error::NotSaved(error.to_string())),
                    (true, Ok(())) => tracing::info!("the database can be written again"),
                    (true, Err(_)) | (false, Ok(())) => {}
                }
            }
        })?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread) })
    }

    pub(super) async fn submit<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Writer<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (answer, answered) = oneshot::channel();
        let job: Job = Box::new(move |connection| {
            let written = in_savepoint(connection, write);
            Box::new(move |committed| {
                let failure = committed.as_ref().err().map(|error| Error::NotSaved(error.to_string()));
                _ = answer.send(written.and_then(|value| failure.map_or(Ok(value), Err)));
            })
        });
        if let Some(jobs) = &self.jobs {
            _ = jobs.send(job);
        }
        answered.await.map_err(|_| Error::NotSaved("the writer has stopped".to_owned()))?
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.jobs = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn commit_group(connection: &Connection, jobs: impl Iterator<Item = Job>) -> rusqlite::Result<()> {
    let begun = connection.execute_batch("BEGIN IMMEDIATE");
    let answers: Vec<Answer> = jobs.map(|job| job(connection)).collect();
    let committed = begun.and_then(|()| connection.execute_batch("COMMIT"));
    if !connection.is_autocommit() {
        _ = connection.execute_batch("ROLLBACK");
    }
    answers.into_iter().for_each(|answer| answer(&committed));
    committed
}

/// One write's failure leaves the others in its group alone.
fn in_savepoint<T>(
    connection: &Connection,
    write: impl FnOnce(&Writer<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    // A full disk ends the whole transaction; a savepoint outside one would commit by itself.
    if connection.is_autocommit() {
        return Err(Error::NotSaved("the transaction was rolled back".to_owned()));
    }
    connection.prepare_cached("SAVEPOINT job")?.execute([])?;
    let written = write(&Writer(Reader(connection)));
    if written.is_ok() {
        connection.prepare_cached("RELEASE job")?.execute([])?;
    } else {
        _ = connection.execute_batch("ROLLBACK TO job; RELEASE job");
    }
    written
}
