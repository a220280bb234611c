//! The server's log: to standard error or a rotating file, and its latest lines to every console.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use countersign_store::Refusal;
use tokio::sync::watch;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

const DAYS_KEPT: usize = 14;
const LINES_KEPT: usize = 500;
const LINE_LIMIT: usize = 2000;

/// Oldest first. Each is a time, a level and a message.
pub static LATEST: LazyLock<watch::Sender<VecDeque<Arc<str>>>> = LazyLock::new(watch::Sender::default);

/// With a folder, the log goes to a file a day in it.
pub fn start(folder: Option<&Path>, json: bool) -> Result<(), Refusal> {
    let filter =
        EnvFilter::try_from_env("COUNTERSIGN_LOG").unwrap_or_else(|_| "warn,countersign=info".into());
    let writer = match folder {
        Some(folder) => BoxMakeWriter::new(daily(folder)?),
        None => BoxMakeWriter::new(io::stderr),
    };
    let log = fmt::layer().with_target(false).with_writer(writer);
    let coloured = folder.is_none() && io::stderr().is_terminal();
    let log = if json { log.json().flatten_event(true).boxed() } else { log.with_ansi(coloured).boxed() };
    let latest = fmt::layer().with_target(false).with_ansi(false).with_writer(|| Latest);
    tracing_subscriber::registry().with(log).with(latest).with(filter).try_init().map_err(Refusal::failed)
}

fn daily(folder: &Path) -> Result<RollingFileAppender, Refusal> {
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
    let failed = |error: &dyn std::fmt::Display| {
        Refusal::failed(format!("cannot keep a log in {}: {error}", folder.display()))
    };
    std::fs::create_dir_all(folder).map_err(|error| failed(&error))?;
    files.filename_suffix("log").build(folder).map_err(|error| failed(&error))
}

/// Each event arrives as one write.
struct Latest;

impl io::Write for Latest {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        LATEST.send_modify(|lines| {
            if lines.len() == LINES_KEPT {
                lines.pop_front();
            }
            lines
                .push_back(String::from_utf8_lossy(line.get(..LINE_LIMIT).unwrap_or(line)).trim_end().into());
        });
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
