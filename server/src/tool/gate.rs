//! The terms that a call runs under, and the rules that refuse it or make it ask.

use countersign_store::Refusal;
use countersign_store::change::ChangeKind;
use countersign_store::chat::Output;
use countersign_store::permission::{Access, Allowance, PermissionMode, Petition, Preview};
use countersign_store::plan::Promise;
use countersign_store::risk::{self, Risk};

use super::WebSettings;
use super::target::Target;
use crate::sandbox::{Link, Place};

/// What holds at the moment of one call.
#[derive(Clone, Debug)]
pub struct Terms {
    pub place: Place,
    pub access: Access,
    pub permissions: PermissionMode,
    pub allowances: Vec<Allowance>,
    /// The files of a run's step, if it lists any. Writing elsewhere is a deviation.
    pub promised: Option<Vec<String>>,
    /// The approved plan's exact commands, which never ask.
    pub signed: Vec<String>,
    /// A person has just allowed this very call. Mode and path rules still hold.
    pub permitted: bool,
    pub web: WebSettings,
    /// Names the conversation: each remembers what it has read, and the deviations that it is allowed.
    pub reader: String,
}

/// Why a call went no further.
#[derive(Debug)]
pub(super) enum Stop {
    Failed(String),
    Refused(String),
    Asks(Petition),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Failed(refusal.message)
    }
}

pub(super) type Tried<T = Output> = Result<T, Stop>;

impl Terms {
    pub(super) fn need_write_access(&self, to: &str) -> Tried<()> {
        match self.access {
            Access::Write => Ok(()),
            Access::Read => Err(Stop::Refused(format!(
                "You cannot {to}: in plan mode nothing may change. Put it in the plan instead."
            ))),
        }
    }

    /// The mode and path stages of a write. The scratch folder is open in both modes.
    pub(super) fn writable(&self, path: &str, link: Link) -> Tried<Target> {
        let target = Target::find(&self.place, path, link);
        if !target.as_ref().is_ok_and(Target::is_scratch) {
            self.need_write_access(&format!("change {path}"))?;
        }
        let target = target?;
        if target.is_in_git() {
            return Err(Stop::Refused(format!("{target} is git's own; file tools never change it.")));
        }
        Ok(target)
    }

    pub(super) fn need_leave(&self, grant: Allowance, text: String, preview: String) -> Tried<()> {
        if self.allows(&grant) {
            return Ok(());
        }
        Err(Stop::Asks(Petition {
            text,
            preview: Preview::Text(preview),
            deviation: false,
            grants: vec![grant],
        }))
    }

    /// What a person must be asked before these changes, if anything.
    pub(super) fn plea(&self, wish: &str, changes: &[(&Target, ChangeKind)]) -> Option<Plea> {
        let (doubts, grants): (Vec<Doubt>, _) =
            changes.iter().flat_map(|&(target, kind)| self.doubts(target, kind)).unzip();
        let gravest = doubts.into_iter().max()?;
        Some(Plea {
            text: format!("{wish}: {}", gravest.reason()),
            deviation: gravest == Doubt::Unplanned,
            grants,
        })
    }

    pub(super) fn allows(&self, grant: &Allowance) -> bool {
        self.permitted || self.permissions == PermissionMode::Full || self.allowances.contains(grant)
    }

    /// Each doubt has a grant of its own: leave to edit a file is no leave to delete it, or to break a plan.
    fn doubts(&self, target: &Target, kind: ChangeKind) -> impl Iterator<Item = (Doubt, Allowance)> {
        let path = target.to_string();
        let breaks = |promised: &Vec<String>| !promised.iter().any(|file| Promise::new(file).matches(&path));
        let unplanned = self.promised.as_ref().is_some_and(breaks).then(|| {
            (Doubt::Unplanned, Allowance::Deviation { step: self.reader.clone(), path: path.clone() })
        });
        let risky = if kind == ChangeKind::Deleted {
            Some((Doubt::HighRisk, Allowance::Delete(path)))
        } else if target.is_secret() || risk::of(&path, false) == Risk::High {
            Some((Doubt::HighRisk, Allowance::Write(path)))
        } else {
            (self.permissions == PermissionMode::Ask).then_some((Doubt::EveryWrite, Allowance::Write(path)))
        };
        unplanned.into_iter().chain(risky).filter(|(_, grant)| !target.is_scratch() && !self.allows(grant))
    }
}

/// A petition that lacks its preview, which is costly and made only when someone will see it.
pub(super) struct Plea {
    text: String,
    deviation: bool,
    grants: Vec<Allowance>,
}

impl Plea {
    pub(super) fn showing(self, preview: Preview) -> Stop {
        Stop::Asks(Petition { text: self.text, preview, deviation: self.deviation, grants: self.grants })
    }
}

/// Why a write asks, from the mildest reason to the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    EveryWrite,
    HighRisk,
    Unplanned,
}

impl Doubt {
    fn reason(self) -> &'static str {
        match self {
            Self::EveryWrite => "every write asks on this server",
            Self::HighRisk => "a high-risk change",
            Self::Unplanned => "not among the files that this step promised",
        }
    }
}
