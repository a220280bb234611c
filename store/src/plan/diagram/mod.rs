//! Mermaid diagrams: which are accepted, and how they are drawn.

use std::ops::Range;

use serde::{Deserialize, Serialize};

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

/// A diagram in a terminal's cells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawing {
    /// Plain and harmless text, never wrapped.
    pub rows: Vec<String>,
    /// In reading order, and never overlapping.
    pub tints: Vec<Tint>,
}

/// Cells of one row that belong to a node with a class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tint {
    pub row: usize,
    pub columns: Range<usize>,
    /// The same cells, as a range of the row's string.
    pub bytes: Range<usize>,
    pub class: NodeClass,
}

impl Diagram {
    pub fn draw(&self) -> Result<Drawing, String> {
        let text = mermaid_text::render(&self.source).map_err(|error| error.to_string())?;
        Ok(Drawing {
            rows: crate::text::harmless(&text).lines().map(str::to_owned).collect(),
            tints: Vec::new(),
        })
    }
}
