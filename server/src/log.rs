//! The server's log: to standard error or a rotating file, and its latest lines to every console.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Mutex;

use countersign_store::Refusal;
use countersign_tui::console::LogLine;
use tracing::{Level, Metadata};
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::fmt::writer::{BoxMakeWriter, MakeWriter};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

use crate::lock;

const DAYS_KEPT: usize = 14;
const LINES_KEPT: usize = 500;
const LINE_LIMIT: usize = 2000;

static LATEST: Mutex<VecDeque<LogLine>> = Mutex::new(VecDeque::new());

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
    let latest = fmt::layer().with_target(false).with_ansi(false).without_time().with_level(false);
    let latest = latest.with_writer(Latest(Level::INFO));
    if folder.is_some() || json {
        // A panic ends one connection, and must not scribble over the console or between lines of JSON.
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    }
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

/// Oldest first.
pub fn latest() -> Vec<LogLine> {
    lock(&LATEST).iter().cloned().collect()
}

/// Takes each event as one write, and knows its level.
struct Latest(Level);

impl MakeWriter<'_> for Latest {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Self {
        Self(*event.level())
    }
}

impl io::Write for Latest {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line.get(..LINE_LIMIT).unwrap_or(line)).trim().into();
        let mut lines = lock(&LATEST);
        if lines.len() == LINES_KEPT {
            lines.pop_front();
        }
        lines.push_back(LogLine { at: jiff::Timestamp::now(), level: self.0.as_str(), text });
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
