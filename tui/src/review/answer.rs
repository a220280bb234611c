//! The answers that a reviewer can give, and when each is open to them.

use countersign_store::command::{Command, PlanCommand, RunCommand};
use countersign_store::session::{Lack, PlanStatus, Revision};
use countersign_store::text::count;
use countersign_store::{Autonomy, RevisionNumber, Role};

use crate::screen::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Decide(Decision),
    AddContext,
    Comment,
    Discuss,
    Edit,
    AskPeople,
}

/// An answer that is confirmed with Enter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Agree(Manner),
    Skip,
    Discard,
    Withdraw,
    StartRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manner {
    Plain,
    Noted,
    Fresh,
    Pausing,
    Held,
}

impl Answer {
    pub const AGREE: Self = Self::Decide(Decision::Agree(Manner::Plain));
    pub const SKIP: Self = Self::Decide(Decision::Skip);

    /// Those under "More…", each with what it does.
    pub const MORE: [(Self, &str, &str); 10] = [
        (Self::Decide(Decision::StartRun), "Start the run", "it was approved and held"),
        (Self::Decide(Decision::Agree(Manner::Noted)), "Agree with a note", "for the agent to keep in mind"),
        (
            Self::Decide(Decision::Agree(Manner::Fresh)),
            "Agree in a fresh context",
            "runs from the plan alone",
        ),
        (
            Self::Decide(Decision::Agree(Manner::Pausing)),
            "Agree and pause before each phase",
            "asks to go on",
        ),
        (Self::Decide(Decision::Agree(Manner::Held)), "Agree and hold", "someone starts it later"),
        (Self::Discuss, "Discuss with the agent", "the plan stays as it is"),
        (Self::Edit, "Edit the plan", "makes a new revision"),
        (Self::AskPeople, "Ask people to review", "by name"),
        (Self::Decide(Decision::Withdraw), "Withdraw my approval", "until the run starts"),
        (Self::Decide(Decision::Discard), "Discard the plan", "nothing runs"),
    ];

    /// Why this person cannot give it now. The server has the last word; this spares them a refusal.
    pub fn obstacle(self, revision: &Revision, scene: &Scene) -> Option<String> {
        let (me, session) = (scene.me, scene.session);
        if me.role < Role::Reviewer {
            return Some("You are a viewer: you can read this plan, but not answer it".into());
        }
        let (pending, signed) =
            (revision.status == PlanStatus::Pending, revision.approvers().contains(&me.name));
        let held = session.held_run().is_some();
        let open = match self {
            Self::Decide(Decision::Agree(manner)) if pending => return barred(manner, revision, scene),
            Self::Decide(Decision::Agree(_) | Decision::Skip) | Self::AskPeople => pending,
            Self::Decide(Decision::Discard) => {
                !matches!(revision.status, PlanStatus::Approved | PlanStatus::Discarded)
            }
            Self::Decide(Decision::Withdraw) => {
                (signed || revision.endorsed && revision.authors.contains(&me.name)) && (pending || held)
            }
            Self::Decide(Decision::StartRun) => held && (signed || me.role >= Role::Member),
            Self::AddContext => revision.undecided(),
            Self::Comment => true,
            Self::Discuss => return scene.facts.model.is_none().then(|| "No model is configured".into()),
            Self::Edit if me.role < Role::Member => {
                return Some("Editing needs the member role; comment or add context instead".into());
            }
            Self::Edit => session.active_run().is_none(),
        };
        (!open).then(|| format!("Not now: {}", revision.verdict()))
    }
}

pub(crate) fn obstacle_to_agreeing(revision: &Revision, scene: &Scene) -> Option<String> {
    Answer::AGREE.obstacle(revision, scene)
}

/// Why this person's approval of a pending revision would count for nothing.
fn barred(manner: Manner, revision: &Revision, scene: &Scene) -> Option<String> {
    let (me, rules) = (scene.me, scene.facts.rules);
    if rules.two_person() && me.is_console() {
        Some("The console is nobody, and cannot approve here; connect over ssh as yourself".into())
    } else if is_barred_author(revision, scene) {
        let may_endorse = manner == Manner::Plain && revision.may_be_endorsed(rules) && !revision.endorsed;
        (!may_endorse).then(|| "You are an author, so someone else must approve".into())
    } else if revision.approvers().contains(&me.name) {
        scene.facts.tally(revision).lack.map(|lack| match lack {
            Lack::Approvals(missing) => format!("You approved; it needs {}", count(missing, "more approval")),
            Lack::Endorsement => {
                "You approved; it came from your context, so an author must endorse it".into()
            }
        })
    } else {
        None
    }
}

fn is_barred_author(revision: &Revision, scene: &Scene) -> bool {
    !scene.facts.rules.author_may_approve && revision.authors.contains(&scene.me.name)
}

/// What this person's plain agreement would do.
pub(super) fn agreeing(revision: &Revision, scene: &Scene) -> &'static str {
    let with_mine = revision.approvers().into_iter().chain([scene.me.name.clone()]);
    let completes = revision.tally_of(with_mine, scene.facts.rules, &scene.facts.roster).lack.is_none();
    let held = revision.approvals.iter().any(|approval| approval.terms.hold);
    match () {
        () if is_barred_author(revision, scene) => "Endorse",
        () if completes && !held && !scene.session.review_only => "Agree and start",
        () => "Agree",
    }
}

impl Decision {
    /// What the person is asked before Enter, naming the revision.
    pub fn question(self, revision: &Revision, scene: &Scene) -> String {
        let name = format!("revision {} ({:.8})", revision.number, revision.hash);
        let verb = agreeing(revision, scene);
        match self {
            Self::Agree(Manner::Plain) => format!("{verb}: {name}?"),
            Self::Agree(Manner::Noted) => format!("{verb}, with your note: {name}?"),
            Self::Agree(Manner::Fresh) => format!("{verb}, in a fresh context: {name}?"),
            Self::Agree(Manner::Pausing) => format!("{verb}, pausing before each phase: {name}?"),
            Self::Agree(Manner::Held) => format!("Agree, and hold the run: {name}?"),
            Self::Skip => format!("Skip {name}? The review closes for everyone, and nothing runs."),
            Self::Discard => format!("Discard {name}? The review closes for everyone, and nothing runs."),
            Self::Withdraw => format!("Withdraw your approval of {name}?"),
            Self::StartRun => format!("Start the run of {name}?"),
        }
    }

    /// Whether it lets the plan run, so that what the plan permits must be shown first.
    pub fn permits(self) -> bool {
        matches!(self, Self::Agree(_) | Self::StartRun)
    }

    pub fn command(self, rev: RevisionNumber, note: Option<String>, scene: &Scene) -> Command {
        let session = scene.session.name.clone();
        Command::Plan(match self {
            Self::Agree(manner) => PlanCommand::Approve {
                session,
                rev,
                autonomy: (manner == Manner::Pausing).then_some(Autonomy::Medium),
                fresh: manner == Manner::Fresh,
                hold: manner == Manner::Held,
                note,
            },
            Self::Skip => PlanCommand::Skip { session, rev },
            Self::Discard => PlanCommand::Discard { session, rev: Some(rev) },
            Self::Withdraw => PlanCommand::Unapprove { session, rev },
            Self::StartRun => return Command::Run(RunCommand::Start { session }),
        })
    }
}
