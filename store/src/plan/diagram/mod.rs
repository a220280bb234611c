//! Mermaid diagrams: which are accepted, and how they are drawn.

mod admit;
mod draw;
mod engine;
mod er;
mod gantt;
mod svg;
#[cfg(test)]
mod tests;
mod vet;

use serde::{Deserialize, Serialize};

pub(super) use self::admit::Candidate;
pub use self::draw::{Drawing, Tint};
use super::{Badge, Lines};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagram {
    /// Unique in its plan, and safe as a file name.
    pub id: String,
    pub title: String,
    pub explanation: String,
    /// The title of the section that it belongs to.
    pub section: Option<String>,
    pub purpose: Purpose,
    pub kind: DiagramKind,
    pub source: String,
    /// A syntax error. The diagram stays, and is shown as its source.
    pub error: Option<String>,
    pub status: Badge,
    /// Its fence in the text; None for one that came beside the text.
    pub lines: Option<Lines>,
    #[serde(skip)]
    drawn: draw::Drawn,
}

impl Diagram {
    /// All that a reviewer sees of it, which is what the plan's hash covers.
    pub(super) fn content(&self) -> [&str; 6] {
        let section = self.section.as_deref().unwrap_or_default();
        [&self.id, &self.title, &self.explanation, section, self.purpose.name(), &self.source]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    pub id: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DiagramKind {
    Flowchart,
    Sequence,
    State,
    Er,
    Class,
    Gantt,
    Mindmap,
    Timeline,
    Journey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Overview,
    Flow,
    Components,
    Architecture,
    Sequence,
    Data,
    State,
    Other,
}

impl Purpose {
    pub const ALL: [Self; 8] = [
        Self::Overview,
        Self::Flow,
        Self::Components,
        Self::Architecture,
        Self::Sequence,
        Self::Data,
        Self::State,
        Self::Other,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "overview",
            Self::Flow => "flow",
            Self::Components => "components",
            Self::Architecture => "architecture",
            Self::Sequence => "sequence",
            Self::Data => "data",
            Self::State => "state",
            Self::Other => "other",
        }
    }
}

/// The classes that a node may take with `:::`, each of which has a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeClass {
    Input,
    Process,
    Data,
    System,
    External,
    Decision,
    Risk,
}

impl NodeClass {
    pub const ALL: [Self; 7] =
        [Self::Input, Self::Process, Self::Data, Self::System, Self::External, Self::Decision, Self::Risk];

    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Process => "process",
            Self::Data => "data",
            Self::System => "system",
            Self::External => "external",
            Self::Decision => "decision",
            Self::Risk => "risk",
        }
    }
}
