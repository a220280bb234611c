//! The commands that shape a session's agent: its model, its goal, its to-dos and its saved prompts.

use clap::{Subcommand, ValueEnum};
use serde::Serialize;

use super::Text;
use crate::session::GoalStatus;
use crate::word::display_as_word;
use crate::{Refusal, Role, SessionName};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum AgentCommand {
    /// List the agents: plan, build, and the workspace's own
    Agents { session: SessionName },
    /// Switch to an agent
    Agent {
        session: SessionName,
        name: Option<String>,
        /// The one after the current one
        #[arg(long, conflicts_with = "name")]
        next: bool,
    },
    /// List the models, or choose one for this session
    Model {
        session: SessionName,
        /// A configured model, or `default`
        name: Option<String>,
    },
    /// Show or set how hard the model thinks
    Effort {
        session: SessionName,
        #[arg(value_parser = ["low", "medium", "high", "max", "default"], ignore_case = true)]
        level: Option<String>,
    },
    /// Shorten the conversation; TEXT says what to keep
    #[command(mut_arg("words", |text| text.required(false)))]
    Compact {
        session: SessionName,
        #[command(flatten)]
        text: Text,
    },
    /// Show the tokens that each person has spent, in one session or in all
    Usage { session: Option<SessionName> },
    /// Set the goal, or: show, budget, pause, resume, complete, drop, continue, draft
    #[command(mut_arg("words", |text| text.required(false)), after_help = GOAL_VERBS)]
    Goal {
        session: SessionName,
        #[command(flatten)]
        text: Text,
    },
    /// Show or change the to-do list that people and the agent share
    #[command(mut_arg("words", |text| text.required(false).help("What to add, or the numbers of to-dos")))]
    Todo {
        session: SessionName,
        #[arg(default_value = "list")]
        verb: TodoVerb,
        #[command(flatten)]
        text: Text,
    },
    /// Show, save and send the prompts kept for review, to-dos and the goal
    #[command(mut_arg("words", |text| text.required(false)))]
    Shelf {
        session: SessionName,
        #[arg(requires = "shelf")]
        verb: Option<ShelfVerb>,
        shelf: Option<Shelf>,
        #[command(flatten)]
        text: Text,
        /// The shelf that all of the workspace's sessions share
        #[arg(long)]
        workspace: bool,
    },
}

const GOAL_VERBS: &str = "\
Verbs:
  show           The goal, its status and what it has spent
  budget TOKENS  Stop the agent after so many, such as 200k; `none` lifts it
  pause, resume  Set it aside, and take it up again
  complete, drop Finish it
  continue       Set the agent to work on it
  draft TEXT     Have the model turn rough intent into a goal
  set TEXT       For a goal that starts with one of these words";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GoalVerb {
    Show,
    Set(Text),
    Budget(Option<u64>),
    Move(GoalStatus),
    Continue,
    Draft(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TodoVerb {
    #[value(alias = "show")]
    List,
    /// One to-do for each line of TEXT
    Add,
    Start,
    Done,
    Reopen,
    Remove,
    /// Remove the finished ones
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ShelfVerb {
    /// Print the prompt
    Show,
    /// Save TEXT as the prompt
    Set,
    /// Send it to the agent, followed by any TEXT
    Use,
    /// Empty the shelf
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Shelf {
    Review,
    #[value(alias = "todos")]
    Todo,
    Goal,
}

display_as_word!(Shelf);

impl GoalVerb {
    /// A verb that takes nothing counts only by itself: "complete the migration" is a goal.
    pub fn read(text: &Text) -> Result<Self, Refusal> {
        let line = text.to_string();
        let (verb, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        Ok(match (verb.to_lowercase().as_str(), rest.trim()) {
            ("" | "show" | "budget", "") => Self::Show,
            ("pause", "") => Self::Move(GoalStatus::Paused),
            ("resume", "") => Self::Move(GoalStatus::Active),
            ("complete", "") => Self::Move(GoalStatus::Complete),
            ("drop", "") => Self::Move(GoalStatus::Dropped),
            ("continue", "") => Self::Continue,
            ("budget", "none" | "off") => Self::Budget(None),
            ("budget", amount) => Self::Budget(Some(tokens(amount)?)),
            ("draft", intent) => Self::Draft(intent.to_owned().into()),
            ("set", objective) if !objective.starts_with("up ") => Self::Set(objective.to_owned().into()),
            _ => Self::Set(text.clone()),
        })
    }
}

fn tokens(amount: &str) -> Result<u64, Refusal> {
    let amount = amount.to_lowercase().replace([',', '_'], "");
    let amount = amount.trim_end_matches("tokens").trim_end();
    let scaled = |suffix, scale| Some((amount.strip_suffix(suffix)?, scale));
    let (digits, scale) = scaled('k', 1000).or(scaled('m', 1_000_000)).unwrap_or((amount, 1));
    let tokens = digits.parse::<u64>().ok().and_then(|number| number.checked_mul(scale));
    let usage = || Refusal::usage("a budget is a whole number of tokens, such as 50000 or 200k, or `none`");
    tokens.filter(|tokens| *tokens > 0).ok_or_else(usage)
}

impl AgentCommand {
    /// Anyone may look.
    pub(super) fn role(&self) -> Role {
        let looks = match self {
            Self::Agents { .. } | Self::Usage { .. } => true,
            Self::Agent { name, next, .. } => name.is_none() && !next,
            Self::Model { name: choice, .. } | Self::Effort { level: choice, .. } => choice.is_none(),
            Self::Compact { .. } => false,
            Self::Goal { text, .. } => GoalVerb::read(text) == Ok(GoalVerb::Show),
            Self::Todo { verb, .. } => *verb == TodoVerb::List,
            Self::Shelf { verb, .. } => matches!(verb, None | Some(ShelfVerb::Show)),
        };
        if looks { Role::Viewer } else { Role::Member }
    }
}
