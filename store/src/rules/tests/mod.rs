//! A team around one session. Alice and Bob are members; Rita and Ravi are reviewers.

mod agent;
mod approval;
mod fixture;
mod ledger;
mod limits;
mod property;
mod review;
mod run;
mod second_person;
mod server;
mod turn;

use std::num::NonZeroUsize;
use std::sync::Arc;

use jiff::Timestamp;

use self::server::Server;
use super::{Answered, Choices, Decision, Situation, Submission, Verdict};
use crate::event::Entry;
use crate::permission::PermissionMode;
use crate::plan::{Draft, Plan, Settings};
use crate::session::{
    Action, Footprint, Mode, PlanStatus, QuestionKind, RunStatus, Session, State, StepStatus, ThreadId,
    Workspace,
};
use crate::{Actor, Caps, Person, Policy, Refusal, RefusalKind, ReviewRules, RevisionNumber, Role, Roster};

const COUNT: &str = "# Count\n## Steps\n1. **Mark**\n   - Run: `touch count`\n";
const EDIT: &str = "# Edit\n## Steps\n1. **Greet**\n   - Files: `greet.txt`\n";
const CHECKED: &str =
    "# Checked\n## Steps\n1. **Mark**\n   - Run: `touch count`\n## Verification\n- `touch report`\n";
const PHASES: &str = "# Phases\n## Steps\n### One\n1. **Mark**\n   - Run: `touch count`\n\
                      ### Two\n2. **Greet**\n   - Files: `greet.txt`\n";

pub(crate) struct Team {
    pub(crate) session: Session,
    pub(crate) log: Vec<Entry>,
    policy: Policy,
    roster: Roster,
    now: Timestamp,
    server: Server,
}

fn actor(name: &str) -> Actor {
    let role = if name.starts_with('r') { Role::Reviewer } else { Role::Member };
    Actor { name: name.parse().unwrap(), role, key: None }
}

fn submission(text: &str) -> Submission {
    let plan = Plan::read(Draft { text: text.to_owned(), ..Draft::default() }, None, &Settings::default());
    Submission { plan: Arc::new(plan.unwrap()), footprint: Footprint::default(), coauthors: Vec::new() }
}

fn hold() -> Choices {
    Choices { hold: true, ..Choices::default() }
}

fn note(text: &str) -> Choices {
    Choices { note: Some(text.to_owned()), ..Choices::default() }
}

fn refused<T: std::fmt::Debug>(result: Result<T, Refusal>) -> RefusalKind {
    result.unwrap_err().kind
}

impl Team {
    pub(crate) fn new() -> Self {
        let people = ["alice", "bob", "rita", "ravi"].map(actor);
        let people =
            people.map(|Actor { name, role, .. }| Person { name, role, email: None, keys: Vec::new() });
        let (roster, now) = (Roster { people: people.into() }, Timestamp::UNIX_EPOCH);
        let policy = Policy {
            review: ReviewRules::default(),
            permissions: PermissionMode::Edits,
            parallel_steps: NonZeroUsize::new(4).unwrap(),
            has_model: true,
            plans_unasked: true,
            caps: Caps::default(),
        };
        let place = (Workspace { name: "shop".to_owned(), path: "/shop".into() }, None);
        let situation = Situation { policy, roster: &roster, now };
        let first =
            situation.create(&actor("alice"), "demo".parse().unwrap(), place, Mode::Plan, false).unwrap();
        let session = Session::begin(&first).unwrap();
        Self { session, log: vec![first], policy, roster, now, server: Server::default() }
    }

    fn under(approvals: u32, author_may_approve: bool) -> Self {
        let mut team = Self::new();
        team.policy.review.approvals = approvals.try_into().unwrap();
        team.policy.review.author_may_approve = author_may_approve;
        team
    }

    fn building() -> Self {
        let mut team = Self::new();
        team.mode("alice", Mode::Build).unwrap();
        team
    }

    fn decide<T>(&mut self, rule: impl FnOnce(&mut Decision<'_>) -> T) -> T {
        let situation = Situation { policy: self.policy, roster: &self.roster, now: self.now };
        let mut decision = Decision::new(&self.session, situation);
        let result = rule(&mut decision);
        let (session, entries) = decision.finish();
        self.session = session;
        self.log.extend(entries);
        self.server.follow(&self.session);
        result
    }

    pub(crate) fn by<T>(&mut self, name: &str, rule: impl FnOnce(&mut Decision<'_>, &Actor) -> T) -> T {
        self.decide(|decision| rule(decision, &actor(name)))
    }

    fn ask(&mut self, name: &str, text: &str) {
        self.by(name, |rules, me| rules.prompt(me, text)).unwrap();
    }

    fn mode(&mut self, name: &str, mode: Mode) -> Result<(), Refusal> {
        self.by(name, |rules, me| rules.set_mode(me, mode))
    }

    fn submit(&mut self, name: &str, plan: &str) -> u32 {
        self.by(name, |rules, me| rules.submit(me, submission(plan), None)).unwrap().0
    }

    /// Alice asks, and the agent hands over `plan`.
    fn draft(&mut self, plan: &str) {
        self.model(&[("exit_plan", plan)]);
        self.ask("alice", "plan it");
        self.settle();
    }

    fn latest(&self) -> RevisionNumber {
        self.session.review.latest().map(|latest| latest.number).unwrap_or_default()
    }

    fn approve(&mut self, name: &str) -> Result<Verdict, Refusal> {
        self.approve_with(name, Choices::default())
    }

    fn approve_with(&mut self, name: &str, choices: Choices) -> Result<Verdict, Refusal> {
        let latest = self.latest();
        Ok(self.by(name, |rules, me| rules.approve(me, latest, choices))?.outcome)
    }

    fn context(&mut self, name: &str, text: &str) -> Result<(), Refusal> {
        let latest = self.latest();
        self.by(name, |rules, me| rules.add_context(me, latest, text))
    }

    fn skip(&mut self, name: &str) -> Result<(), Refusal> {
        let latest = self.latest();
        self.by(name, |rules, me| rules.skip(me, latest))
    }

    /// Alice submits `plan`, Rita approves it, and it runs as far as it can.
    pub(crate) fn run(&mut self, plan: &str) {
        self.submit("alice", plan);
        self.approve("rita").unwrap();
        self.settle();
    }

    /// Answers the latest question.
    fn answer(&mut self, name: &str, action: Action, text: &str) -> Result<Answered, Refusal> {
        let id = self.session.questions.last;
        self.by(name, |rules, me| rules.answer(me, id, action, text))
    }

    fn questions(&self) -> Vec<QuestionKind> {
        self.session.questions.open.iter().map(|question| question.kind).collect()
    }

    fn plan_status(&self) -> PlanStatus {
        self.session.review.latest().unwrap().status
    }

    fn runs(&self) -> Vec<RunStatus> {
        self.session.runs.iter().map(|run| self.session.run_status(run)).collect()
    }

    fn steps(&self) -> Vec<StepStatus> {
        let run = self.session.run().unwrap();
        run.steps.iter().map(|step| run.step_status(step, &self.session.questions.open)).collect()
    }

    fn comments(&self) -> Vec<&str> {
        self.session.review.open_comments().map(|comment| comment.text.as_str()).collect()
    }
}
