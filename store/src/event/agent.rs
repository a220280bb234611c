//! What people choose for a session's agent, and what it keeps in mind.

use serde::{Deserialize, Serialize};

use crate::Effort;
use crate::chat::Usage;
use crate::session::{GoalStatus, ThreadId, Todos};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AgentEvent {
    /// With none, the configuration chooses again.
    ModelChosen {
        model: Option<String>,
    },
    EffortChosen {
        effort: Option<Effort>,
    },
    /// One of the workspace's own agents, or none.
    AgentChosen {
        agent: Option<String>,
    },
    /// A request in build mode read as several steps.
    PlannedFirst {
        request: String,
        reason: String,
    },
    CompactionAsked {
        thread: ThreadId,
        focus: String,
    },
    /// `summary` takes the place of the history. `room` is the bytes that the conversation should now fit.
    Compacted {
        thread: ThreadId,
        summary: String,
        room: usize,
        usage: Usage,
    },
    GoalSet {
        objective: String,
    },
    GoalDraftAsked {
        intent: String,
    },
    GoalBudgeted {
        tokens: Option<u64>,
    },
    GoalMoved {
        status: GoalStatus,
    },
    /// `change` says in words what is new about `todos`.
    TodosChanged {
        change: String,
        todos: Todos,
    },
}

impl AgentEvent {
    pub(super) fn narrate(&self, by_a_person: bool) -> Option<String> {
        let who = if by_a_person { "" } else { "The agent " };
        Some(match self {
            Self::ModelChosen { model: Some(model) } => format!("chose the model {model}"),
            Self::ModelChosen { model: None } => "went back to the default model".to_owned(),
            Self::EffortChosen { effort: Some(effort) } => format!("set the effort to {effort}"),
            Self::EffortChosen { effort: None } => "went back to the default effort".to_owned(),
            Self::AgentChosen { agent } => format!("switched to the agent {}", agent.as_ref()?),
            Self::PlannedFirst { reason, .. } => {
                format!("Planning first, as this {reason}. Sent again in build mode, it is built directly.")
            }
            Self::CompactionAsked { .. } => return None,
            Self::Compacted { summary, .. } if summary.is_empty() => return None,
            Self::Compacted { thread: ThreadId::Step(step), .. } => {
                format!("Compacted the conversation of step {step}")
            }
            Self::Compacted { .. } => "Compacted the conversation".to_owned(),
            Self::GoalSet { objective } => format!("{who}set the goal: {objective}"),
            Self::GoalDraftAsked { intent } => format!("asked for a goal to be drafted: {intent}"),
            Self::GoalBudgeted { tokens: Some(tokens) } => {
                format!("gave the goal a budget of {tokens} tokens")
            }
            Self::GoalBudgeted { tokens: None } => "lifted the goal's budget".to_owned(),
            Self::GoalMoved { status } => match status {
                GoalStatus::Active => format!("{who}resumed the goal"),
                GoalStatus::Paused if by_a_person => "paused the goal".to_owned(),
                GoalStatus::Paused => "The goal is paused until someone resumes it".to_owned(),
                GoalStatus::OutOfBudget => "The goal's budget is spent".to_owned(),
                GoalStatus::Complete => format!("{who}completed the goal"),
                GoalStatus::Dropped => format!("{who}dropped the goal"),
            },
            Self::TodosChanged { change, .. } => format!("{who}{change}"),
        })
    }
}
