//! `doctor`: whether this machine can run a server, and how to fix what stands in the way.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use countersign_store::chat::Message;
use countersign_store::text::{count, list};
use countersign_store::{ADD_A_MODEL, Refusal};
use rustix::fs::{Access, access};
use serde::Serialize;

use crate::config::{Config, Settings, Sources};
use crate::hub::Hub;
use crate::model::{Model, Request};
use crate::sandbox::Sandbox;
use crate::{ssh, vcs};

const MODEL_PATIENCE: Duration = Duration::from_secs(30);
/// Snapshots need `repack --geometric`.
const OLDEST_GIT: (u32, u32) = (2, 32);

#[derive(Serialize)]
#[serde(transparent)]
pub struct Report(Vec<Finding>);

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    status: Status,
    /// What was found, and the fix if it needs one.
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// The server works, with less.
    Warning,
    Problem,
}

impl Finding {
    fn of(check: &'static str, found: Result<String, Refusal>) -> Self {
        match found {
            Ok(detail) => Self { check, status: Status::Ok, detail },
            Err(problem) => Self { check, status: Status::Problem, detail: problem.message },
        }
    }

    fn warning(check: &'static str, detail: String) -> Self {
        Self { check, status: Status::Warning, detail }
    }
}

pub async fn examine_running(hub: &Hub) -> Report {
    let port = Finding::of("port", Ok(format!("the server is listening on {}", hub.address)));
    let mut report = examine(&hub.sources, Config::read(&hub.sources.named), port).await;
    report.0.extend(hub.awaits_restart().map(|notice| Finding::warning("restart", notice)));
    report.0.extend(hub.mcp.faults(true).into_iter().map(|fault| Finding::warning("mcp", fault)));
    report
}

pub async fn examine_stopped(
    sources: &Sources,
    config: Result<Option<Config>, Refusal>,
    listen: Option<String>,
) -> Report {
    let configured = || config.as_ref().ok()?.as_ref()?.listen.clone();
    let address = listen.or_else(configured).unwrap_or_else(|| ssh::DEFAULT_ADDRESS.to_owned());
    let port = Finding::of("port", ssh::bind(&address).await.map(|_| format!("{address} is free")));
    examine(sources, config, port).await
}

async fn examine(sources: &Sources, config: Result<Option<Config>, Refusal>, port: Finding) -> Report {
    let file = sources.named.display();
    let read = config.as_ref().map_err(Clone::clone).map(|config| match config {
        Some(_) => file.to_string(),
        None => format!("there is no {file}, so the defaults apply"),
    });
    let mut findings = vec![Finding::of("config", read), Finding::of("data", writable(&sources.data)), port];
    match config.map(|config| Settings::new(config.unwrap_or_default(), sources)) {
        Ok(Ok(settings)) => {
            let folders: Vec<_> = settings.folders().collect();
            vcs::choose_git(&folders);
            let paths = list(folders.iter().map(|folder| folder.display()));
            findings.extend([Finding::of("workspace", Ok(paths)), model(settings.model.as_ref()).await]);
        }
        Ok(Err(problem)) => findings.push(Finding::of("workspace", Err(problem))),
        Err(_) => {}
    }
    let layers = tokio::task::spawn_blocking(|| Sandbox::new().layers()).await.unwrap_or_default();
    findings.extend(layers.into_iter().map(|layer| match layer.problem {
        None => Finding::of("sandbox", Ok(layer.name.to_owned())),
        Some(problem) => Finding::warning("sandbox", format!("without {}, {problem}", layer.name)),
    }));
    findings.push(Finding::of("git", git().await));
    Report(findings)
}

fn writable(data: &Path) -> Result<String, Refusal> {
    let nearest = data.ancestors().find(|folder| folder.exists()).unwrap_or(data);
    if nearest.is_dir() && access(nearest, Access::WRITE_OK | Access::EXEC_OK).is_ok() {
        return Ok(data.display().to_string());
    }
    let nearest = nearest.display();
    Err(Refusal::failed(format!(
        "{nearest} is not a folder that this user can write; choose another with --data"
    )))
}

/// Only a real request shows that the address, the key and the name are all right.
async fn model(model: Option<&Model>) -> Finding {
    let Some(model) = model else {
        return Finding::warning("model", format!("none, so people write the plans; {ADD_A_MODEL}"));
    };
    let messages = [Arc::new(Message::User("Reply with the word: ready".to_owned()))];
    let request = Request {
        system: "This is a test of the connection.",
        tools: &[],
        messages: &messages,
        effort: None,
    };
    let found = match tokio::time::timeout(MODEL_PATIENCE, model.answer(request, |_| ())).await {
        Ok(answer) => answer.map(|_| format!("{} answers", model.name())).map_err(Refusal::failed),
        Err(_) => Err(Refusal::failed(format!(
            "{} gave no answer in {MODEL_PATIENCE:?}; check base_url and the provider's status",
            model.name()
        ))),
    };
    Finding::of("model", found)
}

async fn git() -> Result<String, Refusal> {
    let (major, minor) = OLDEST_GIT;
    let fix = |what: &str| {
        Refusal::failed(format!("{what}; install git {major}.{minor} or later, on the server's PATH"))
    };
    let output = tokio::process::Command::from(vcs::git()).arg("--version").output().await;
    let output = output.map_err(|_| fix("there is no git, which checkpoints and commits need"))?;
    let version = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    let mut numbers = version.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
    if numbers.next().zip(numbers.next()) >= Some(OLDEST_GIT) {
        Ok(version)
    } else {
        Err(fix(&format!("{version} is too old")))
    }
}

impl Report {
    pub fn verdict(&self) -> Result<(), Refusal> {
        match self.0.iter().filter(|finding| finding.status == Status::Problem).count() {
            0 => Ok(()),
            problems => Err(Refusal::failed(format!("found {}; see the report", count(problems, "problem")))),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|Finding { check, status, detail }| {
            let status = match status {
                Status::Ok => "ok",
                Status::Warning => "warning",
                Status::Problem => "PROBLEM",
            };
            writeln!(f, "{status:8} {check:10} {detail}")
        })
    }
}
