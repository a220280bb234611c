//! A commit's message, and whom it credits.

use countersign_store::session::{LedgerRow, Origin, Progress, Revision, Run, Session};
use countersign_store::text::{count, distinct, harmless};
use countersign_store::{Roster, UserName};

use crate::vcs::Identity;

/// Only the server may write these: in a person's message they would be a forgery.
const TRAILERS: [&str; 3] = ["plan-hash", "approved-by", "unplanned-changes"];

/// What goes into one commit, and where it came from.
pub(super) struct Contents<'a> {
    session: &'a Session,
    rows: &'a [LedgerRow],
    pub runs: Vec<&'a Run>,
}

impl<'a> Contents<'a> {
    pub(super) fn new(session: &'a Session, rows: &'a [LedgerRow]) -> Self {
        let has_a_part = |run: &&Run| rows.iter().any(|row| row.origins.contains(&Origin::Run(run.revision)));
        Self { session, rows, runs: session.runs.iter().map(AsRef::as_ref).filter(has_a_part).collect() }
    }

    /// The first plan's first author, or with no plan whoever commits.
    pub(super) fn author(&self, committer: &UserName, roster: &Roster) -> Identity {
        identity(self.authors().first().copied().unwrap_or(committer), roster)
    }

    pub(super) fn message(&self, given: Option<String>, roster: &Roster) -> String {
        let text = given.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| self.description());
        format!("{}\n\n{}", without_forgeries(text.trim()), self.trailers(roster))
    }

    fn description(&self) -> String {
        let titles: Vec<&str> = self.revisions().map(|revision| revision.title.as_str()).collect();
        let subject = [titles.join("; "), self.session.topic.clone()].into_iter().find(|it| !it.is_empty());
        let points = self.runs.iter().flat_map(|run| self.points(run));
        let body: String = points.map(|point| format!("\n- {point}")).collect();
        format!("{}\n{body}", subject.unwrap_or_else(|| format!("Change {}", count(self.rows.len(), "file"))))
    }

    /// The plan's goals, if it is at hand and all of it was done; else the steps that were.
    fn points(&self, run: &'a Run) -> Vec<&'a String> {
        let whole = run.report.as_ref().is_some_and(|report| report.remaining.is_empty());
        match self.session.review.current() {
            Some((latest, plan)) if latest.number == run.revision && whole && !plan.goals.is_empty() => {
                plan.goals.iter().collect()
            }
            _ => {
                run.steps.iter().filter(|it| it.progress == Progress::Complete).map(|it| &it.title).collect()
            }
        }
    }

    fn trailers(&self, roster: &Roster) -> String {
        let hashes = self.revisions().map(|revision| format!("Plan-Hash: {}\n", revision.hash));
        let approvers = distinct(self.runs.iter().flat_map(|run| &run.approvers));
        let approvals = approvers.iter().map(|name| format!("Approved-by: {name}\n"));
        let coauthors = self.authors().into_iter().skip(1).map(|name| identity(name, roster));
        let credits = coauthors.map(|Identity { name, email }| format!("Co-authored-by: {name} <{email}>\n"));
        let unplanned =
            self.rows.iter().flat_map(|row| &row.origins).any(|origin| !matches!(origin, Origin::Run(_)));
        hashes
            .chain(approvals)
            .chain(credits)
            .chain(unplanned.then(|| "Unplanned-changes: yes\n".to_owned()))
            .collect()
    }

    fn revisions(&self) -> impl Iterator<Item = &Revision> {
        self.runs.iter().filter_map(|run| self.session.review.revision(run.revision))
    }

    fn authors(&self) -> Vec<&UserName> {
        distinct(self.revisions().flat_map(|revision| &revision.authors))
    }
}

/// Quotes each line that would pass for one of our trailers, or that git would take for the start of a patch.
fn without_forgeries(text: &str) -> String {
    let poses = |line: &str| {
        let key = line.split(':').next().unwrap_or_default().trim().to_ascii_lowercase();
        line.starts_with("---") || TRAILERS.contains(&key.as_str())
    };
    harmless(text)
        .lines()
        .map(|line| if poses(line) { format!("> {line}") } else { line.to_owned() })
        .collect::<Vec<_>>()
        .join("\n")
}

fn identity(name: &UserName, roster: &Roster) -> Identity {
    let email = roster.person(name).and_then(|person| person.email.clone());
    Identity { name: name.to_string(), email: email.unwrap_or_else(|| format!("{name}@countersign.invalid")) }
}
