//! What happens in a session. The log of these is the session; all else is derived from it.
//!
//! Their JSON is the storage format and what `session log --json` prints. Each carries what a
//! transcript needs to show it, so that any page of the log reads on its own.

mod agent;
mod markdown;
mod narrate;
mod review;
mod run;
mod session;
mod turn;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::agent::AgentEvent;
pub use self::review::{Proposal, ReviewEvent};
pub use self::run::{LedgerEvent, RunEvent};
pub use self::session::{QuestionEvent, SessionEvent};
pub use self::turn::{Cause, TurnEvent};
use crate::{Seq, UserName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub seq: Seq,
    pub at: Timestamp,
    /// Nobody, for what the agent or the server did.
    pub by: Option<UserName>,
    #[serde(flatten)]
    pub event: Event,
}

impl Entry {
    /// Whether the audit trail keeps it, which outlives the session.
    pub(crate) fn is_decision(&self) -> bool {
        match &self.event {
            Event::Review(event) => {
                !matches!(event, ReviewEvent::Commented { .. } | ReviewEvent::CommentResolved { .. })
            }
            Event::Question(_) | Event::Run(_) | Event::Ledger(_) => self.by.is_some(),
            Event::Session(event) => {
                !matches!(event, SessionEvent::Said { .. } | SessionEvent::Notice { .. })
            }
            Event::Agent(event) => {
                matches!(event, AgentEvent::ModelChosen { .. } | AgentEvent::AgentChosen { .. })
            }
            Event::Turn(event) => matches!(event, TurnEvent::Commanded { .. }),
        }
    }
}

macro_rules! events {
    ($($area:ident($event:ident)),+) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(untagged)]
        pub enum Event {
            $($area($event)),+
        }

        $(impl From<$event> for Event {
            fn from(event: $event) -> Self {
                Self::$area(event)
            }
        })+
    };
}

events!(
    Turn(TurnEvent),
    Session(SessionEvent),
    Review(ReviewEvent),
    Question(QuestionEvent),
    Run(RunEvent),
    Ledger(LedgerEvent),
    Agent(AgentEvent)
);
