//! A plan as it arrives, from a person or from the `exit_plan` tool, and the settings it is read under.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::Plan;

const MOST_DIAGRAMS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// Used when the text has no title of its own.
    pub title: Option<String>,
    pub diagrams: Vec<DiagramDraft>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiagramDraft {
    pub id: String,
    pub title: String,
    pub explanation: String,
    pub section: Option<String>,
    /// The tool's `type`.
    pub purpose: Option<String>,
    pub mermaid: String,
}

impl Draft {
    pub fn from_arguments(arguments: &Value) -> Result<Self, String> {
        let arguments = unquoted(arguments);
        let text = text_at(&arguments, &["plan", "markdown", "content", "text"])
            .ok_or("`plan` is missing; pass the whole plan as one Markdown string")?;
        let diagrams = match arguments.get("diagrams").map(unquoted) {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::String(blank)) if blank.trim().is_empty() => Vec::new(),
            Some(Value::Object(blank)) if blank.is_empty() => Vec::new(),
            Some(Value::Array(diagrams)) => diagrams.iter().map(DiagramDraft::from_argument).collect(),
            Some(single) => vec![DiagramDraft::from_argument(&single)],
        };
        Ok(Self { text, title: text_at(&arguments, &["title"]), diagrams })
    }

    /// A person edits only the text, so the title and the diagrams that came beside it carry over.
    pub fn edited(text: impl Into<String>, previous: &Plan) -> Self {
        let separate = previous.diagrams.iter().filter(|diagram| diagram.lines.is_none());
        let diagrams = separate.map(|diagram| DiagramDraft {
            id: diagram.id.clone(),
            title: diagram.title.clone(),
            explanation: diagram.explanation.clone(),
            section: diagram.section.clone(),
            purpose: Some(diagram.purpose.name().to_owned()),
            mermaid: diagram.source.clone(),
        });
        Self { text: text.into(), title: Some(previous.title.clone()), diagrams: diagrams.collect() }
    }
}

impl DiagramDraft {
    fn from_argument(argument: &Value) -> Self {
        let argument = unquoted(argument);
        let text = |names: &[&str]| text_at(&argument, names);
        let source = text(&["mermaid", "source", "code", "diagram", "content"]);
        Self {
            id: text(&["id", "name"]).unwrap_or_default(),
            title: text(&["title"]).unwrap_or_default(),
            explanation: text(&["explanation", "description", "caption"]).unwrap_or_default(),
            section: text(&["section"]),
            purpose: text(&["type", "purpose"]),
            mermaid: source.or_else(|| argument.as_str().map(str::to_owned)).unwrap_or_default(),
        }
    }
}

/// Models sometimes send an array or an object as a string of JSON.
fn unquoted(value: &Value) -> Value {
    value.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| value.clone())
}

fn text_at(object: &Value, names: &[&str]) -> Option<String> {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Array(lines) => Some(lines.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join("\n")),
        Value::Null | Value::Bool(_) | Value::Object(_) => None,
    };
    names.iter().filter_map(|name| text(object.get(name)?)).find(|text| !text.trim().is_empty())
}

/// The `[plan]` table of the configuration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub diagrams: bool,
    #[serde(deserialize_with = "diagram_count")]
    pub max_diagrams: usize,
    /// In build mode, plan a request that reads as several steps.
    pub auto: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { diagrams: true, max_diagrams: 5, auto: true }
    }
}

fn diagram_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let count = usize::try_from(i64::deserialize(deserializer)?).ok().filter(|count| *count <= MOST_DIAGRAMS);
    count.ok_or_else(|| de::Error::custom(format!("max_diagrams must be from 0 to {MOST_DIAGRAMS}")))
}
