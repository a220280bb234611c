//! What happens in a turn of the agent.

use serde::{Deserialize, Serialize};

use crate::Seq;
use crate::chat::{Call, CallId, Output, Reply};
use crate::session::ThreadId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnEvent {
    Prompted {
        text: String,
    },
    /// A question about the plan. The turn that answers it can neither write nor revise.
    Discussed {
        text: String,
    },
    /// A person's own `!command`.
    Commanded {
        call: Call,
    },
    /// What the model is told of the workspace before anything else.
    Briefed {
        thread: ThreadId,
        text: String,
    },
    /// The request carried the log up to `heard`; what was said later follows the reply. It is no count of
    /// messages, since another release may tell the model more, or less, of the same events.
    Replied {
        thread: ThreadId,
        heard: Seq,
        reply: Reply,
    },
    CallEnded {
        thread: ThreadId,
        call: CallId,
        tool: String,
        label: String,
        output: Output,
    },
    /// The turn ended with something other than a reply.
    TurnEnded {
        thread: ThreadId,
        cause: Cause,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    PlanHandedOver,
    Stopped,
    Restart,
    Failed(String),
}
