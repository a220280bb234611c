//! The workspaces that a server offers: where each is, who may see it, and its review rules.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use countersign_store::session::Workspace;
use countersign_store::{Autonomy, Refusal, ReviewRules, UserName};
use serde::Deserialize;

use super::{Config, Sources, expand_home};
use crate::hub::Webhook;

/// One `[workspaces.NAME]` table.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Table {
    path: PathBuf,
    people: Option<Vec<UserName>>,
    webhook: Option<Webhook>,
    #[serde(default)]
    review: Overrides,
}

/// What is left out comes from `[review]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Overrides {
    approvals: Option<NonZeroU32>,
    author_may_approve: Option<bool>,
    required: Option<bool>,
    autonomy: Option<Autonomy>,
    expire_minutes: Option<NonZeroU32>,
}

/// A workspace on offer.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub workspace: Workspace,
    /// Everyone, if none are named.
    pub people: Option<Vec<UserName>>,
    pub review: ReviewRules,
    pub webhook: Option<Webhook>,
}

impl Overrides {
    fn over(self, rules: ReviewRules) -> ReviewRules {
        ReviewRules {
            approvals: self.approvals.unwrap_or(rules.approvals),
            author_may_approve: self.author_may_approve.unwrap_or(rules.author_may_approve),
            required: self.required.unwrap_or(rules.required),
            autonomy: self.autonomy.unwrap_or(rules.autonomy),
            expire_minutes: self.expire_minutes.or(rules.expire_minutes),
        }
    }
}

/// The default comes first: `--workspace`, else the current folder, unless the file lists only others.
pub(super) fn sites(config: &Config, sources: &Sources) -> Result<Vec<Site>, Refusal> {
    let mut sites = Vec::new();
    for (name, table) in &config.workspaces {
        let path = sources.file.with_file_name("").join(expand_home(&table.path, sources.home.as_deref()));
        let workspace = Workspace { name: name.clone(), path: folder(&path)? };
        sites.push(Site {
            workspace,
            people: table.people.clone(),
            review: table.review.over(config.review),
            webhook: table.webhook.clone(),
        });
    }
    let path = folder(sources.workspace.as_deref().unwrap_or(Path::new(".")))?;
    if let Some(index) = sites.iter().position(|site| site.workspace.path == path) {
        sites[..=index].rotate_right(1);
    } else if sources.workspace.is_some() || sites.is_empty() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        sites.insert(
            0,
            Site { workspace: Workspace { name, path }, people: None, review: config.review, webhook: None },
        );
    }
    for (index, site) in sites.iter().enumerate() {
        check(&site.workspace, &sites[..index], sources)?;
    }
    Ok(sites)
}

fn folder(path: &Path) -> Result<PathBuf, Refusal> {
    let found = path.join(".").canonicalize();
    found.map_err(|error| Refusal::failed(format!("cannot use {} as a workspace: {error}", path.display())))
}

/// The agent reads and writes all of a workspace, so nothing that it must not touch may lie in one.
fn check(Workspace { name, path }: &Workspace, others: &[Site], sources: &Sources) -> Result<(), Refusal> {
    let overlaps = |other: &Path| other.starts_with(path) || path.starts_with(other);
    let problem = if sources.home.as_ref().is_some_and(|home| home.starts_with(path)) {
        "is or contains the home folder; start in a project's folder, or name one with --workspace".to_owned()
    } else if overlaps(&sources.data) {
        format!("overlaps the data folder {}; choose another with --data", sources.data.display())
    } else if let Some(other) = others.iter().find(|other| overlaps(&other.workspace.path)) {
        format!("overlaps the workspace {}; workspaces must be apart", other.workspace.name)
    } else if others.iter().any(|other| other.workspace.name.eq_ignore_ascii_case(name)) {
        format!("has the same name as another, {name}; name it in [workspaces]")
    } else {
        return Ok(());
    };
    Err(Refusal::failed(format!("the workspace {} {problem}", path.display())))
}
