//! A session as `session show` prints it: JSON for scripts, and lines for people.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::{
    Action, Check, Comment, Goal, Mode, PlanStatus, Question, QuestionKind, Run, RunReport, RunStatus,
    RunTerms, Session, State, StepStatus, Todo,
};
use crate::change::FileVerdict;
use crate::text::list;
use crate::{QuestionId, RevisionNumber, Roster, SessionName, StepNumber, UserName};

#[derive(Debug, Serialize)]
pub struct SessionView<'a> {
    name: &'a SessionName,
    workspace: &'a str,
    folder: &'a Path,
    branch: Option<&'a str>,
    mode: Mode,
    state: State,
    review_only: bool,
    archived: bool,
    present: Vec<UserName>,
    tokens: u64,
    agent: String,
    goal: Option<&'a Goal>,
    todos: &'a [Todo],
    plan: Option<PlanView<'a>>,
    runs: Vec<RunView<'a>>,
    questions: Vec<QuestionView>,
}

#[derive(Debug, Serialize)]
struct PlanView<'a> {
    revision: RevisionNumber,
    hash: &'a str,
    title: &'a str,
    status: PlanStatus,
    authors: &'a [UserName],
    approvals: Vec<UserName>,
    requested: &'a [UserName],
    comments: Vec<&'a Comment>,
}

#[derive(Debug, Serialize)]
pub struct RunView<'a> {
    revision: RevisionNumber,
    status: RunStatus,
    approvers: &'a [UserName],
    #[serde(flatten)]
    terms: RunTerms,
    steps: Vec<StepView<'a>>,
    checks: &'a [Check],
    summary: Option<&'a RunReport>,
}

#[derive(Debug, Serialize)]
struct StepView<'a> {
    number: StepNumber,
    title: &'a str,
    status: StepStatus,
    revised: bool,
    files: &'a [FileVerdict],
    reason: Option<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct QuestionView {
    id: QuestionId,
    kind: QuestionKind,
    text: String,
    actions: &'static [Action],
    options: Vec<String>,
}

impl Session {
    /// While a plan waits to run, its approvals are those of people who may still review.
    pub fn view(&self, present: Vec<UserName>, roster: &Roster) -> SessionView<'_> {
        let waits = self.review.pending().is_some() || self.held_run().is_some();
        let plan = self.review.latest().map(|latest| PlanView {
            revision: latest.number,
            hash: &latest.hash,
            title: &latest.title,
            status: latest.status,
            authors: &latest.authors,
            approvals: latest.approvers().into_iter().filter(|name| !waits || roster.counts(name)).collect(),
            requested: &latest.requested,
            comments: self.review.open_comments().collect(),
        });
        SessionView {
            name: &self.name,
            workspace: &self.workspace.name,
            folder: self.folder(),
            branch: self.worktree.as_ref().map(|worktree| worktree.branch.as_str()),
            mode: self.mode,
            state: self.state(),
            review_only: self.review_only,
            archived: self.archived,
            present,
            tokens: self.tokens,
            agent: self.agent_name(),
            goal: self.goal.as_ref(),
            todos: &self.todos.items,
            plan,
            runs: self.runs.iter().map(|run| self.run_view(run)).collect(),
            questions: self.questions.open.iter().map(|question| question.view()).collect(),
        }
    }

    pub fn run_view<'a>(&self, run: &'a Run) -> RunView<'a> {
        let steps = run.steps.iter().map(|step| StepView {
            number: step.number,
            title: &step.title,
            status: run.step_status(step, &self.questions.open),
            revised: step.revised,
            files: &step.verdicts,
            reason: step.failure.as_deref(),
        });
        RunView {
            revision: run.revision,
            status: self.run_status(run),
            approvers: &run.approvers,
            terms: run.terms,
            steps: steps.collect(),
            checks: &run.checks,
            summary: run.report.as_ref(),
        }
    }
}

impl Question {
    pub fn view(&self) -> QuestionView {
        let Self { id, kind, options, .. } = self;
        QuestionView {
            id: *id,
            kind: *kind,
            text: self.full_text(),
            actions: kind.actions(),
            options: options.clone(),
        }
    }
}

impl fmt::Display for SessionView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {} · {} mode · {}", self.name, self.workspace, self.mode, self.state)?;
        if !self.present.is_empty() {
            write!(f, "\nHere: {}", list(&self.present))?;
        }
        if let Some(PlanView { revision, title, status, approvals, .. }) = &self.plan {
            write!(f, "\nPlan: {title} · revision {revision} · {status}")?;
            if !approvals.is_empty() {
                write!(f, " · signed by {}", list(approvals))?;
            }
        }
        self.runs.last().into_iter().try_for_each(|run| write!(f, "\n{run}"))?;
        self.questions.iter().try_for_each(|question| write!(f, "\n{question}"))
    }
}

impl fmt::Display for RunView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run of revision {}: {}", self.revision, self.status)?;
        for StepView { number, title, status, files, .. } in &self.steps {
            write!(f, "\n  {number}. {title} · {status}")?;
            files.iter().try_for_each(|file| write!(f, "\n     {} · {}", file.path, file.verdict))?;
        }
        let lines = self.summary.map(RunReport::lines).unwrap_or_default();
        lines.iter().try_for_each(|(heading, line)| write!(f, "\n  {heading}: {line}"))
    }
}

impl fmt::Display for QuestionView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actions: Vec<String> = self.actions.iter().map(Action::to_string).collect();
        write!(f, "Question {} ({}): {}\nAnswers: {}", self.id, self.kind, self.text, actions.join(", "))
    }
}
