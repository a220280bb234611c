//! Calls into the Mermaid libraries, which no diagram may hang or crash.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use merman::model::SemanticDiagramModel as Model;
use merman::{OperationControl, SemanticParser};

use super::{Diagram, DiagramKind, NodeClass};
use crate::text::harmless;

const PATIENCE: Duration = Duration::from_secs(5);
/// Parsers and layouts recurse as deep as a diagram nests.
const STACK: usize = 32 * 1024 * 1024;

/// Runs `work` on a thread of its own, so that a panic or a long layout is only an error.
pub fn guarded<T: Send + 'static>(
    work: impl FnOnce(OperationControl) -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let (sender, receiver) = mpsc::channel();
    let job = move || _ = sender.send(work(OperationControl::new().with_deadline(PATIENCE)));
    thread::Builder::new().name("diagram".to_owned()).stack_size(STACK).spawn(job).map_err(describe)?;
    receiver.recv_timeout(PATIENCE).map_err(|error| match error {
        RecvTimeoutError::Timeout => "this diagram takes too long to lay out; make it smaller".to_owned(),
        RecvTimeoutError::Disconnected => "this diagram could not be laid out; make it simpler".to_owned(),
    })?
}

/// A library's error as one short line.
pub fn describe(error: impl ToString) -> String {
    let line = harmless(&error.to_string()).split_whitespace().collect::<Vec<_>>().join(" ");
    let why = line.strip_prefix("Diagram parse error").and_then(|rest| rest.split_once("): "));
    format!("{:.240}", why.map_or(line.as_str(), |(_, why)| why))
}

pub fn parse(source: &str, control: &OperationControl) -> Result<Model, String> {
    let parsed = SemanticParser::new().parse_diagram_controlled_sync(source, control);
    Ok(parsed.map_err(describe)?.map_err(describe)?.model)
}

/// How many nodes the source has, or its syntax error.
pub fn count_nodes(source: &str) -> Result<usize, String> {
    let source = source.to_owned();
    guarded(move |control| {
        Ok(match parse(&source, &control)? {
            Model::Flowchart(model) => model.nodes.len(),
            Model::Sequence(model) => model.actors.len(),
            Model::State(model) => model.nodes.len(),
            Model::Er(model) => model.entities.len(),
            Model::Class(model) => model.classes.len(),
            Model::Gantt(model) => model.tasks.len(),
            Model::Mindmap(model) => model.nodes.len(),
            Model::Timeline(model) => model.tasks.len(),
            Model::Journey(model) => model.tasks.len(),
            _ => return Err("this is not a diagram that can be drawn".to_owned()),
        })
    })
}

impl Diagram {
    /// The source, with a style for each node class where the type has classes.
    pub(super) fn styled(&self, style: impl Fn(NodeClass) -> String) -> Result<String, String> {
        let has_classes = matches!(
            self.kind,
            DiagramKind::Flowchart | DiagramKind::State | DiagramKind::Class | DiagramKind::Er
        );
        let used =
            NodeClass::ALL.into_iter().filter(|class| has_classes && self.source.contains(class.name()));
        let definitions: String =
            used.map(|class| format!("classDef {} {}\n", class.name(), style(class))).collect();
        let source = if self.kind == DiagramKind::Class {
            self.source.clone()
        } else {
            literal_brackets(&self.source)
        };
        self.error.clone().map_or_else(|| Ok(format!("{source}\n{definitions}")), Err)
    }
}

/// Mermaid would take the `<String>` of `Vec<String>` for a tag, and leave it out.
fn literal_brackets(source: &str) -> String {
    let mut parts = source.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_name = |(inside, _): &(&str, &str)| {
            inside.starts_with(char::is_alphabetic)
                && inside.chars().all(|each| each.is_alphanumeric() || " ,_".contains(each))
                && !inside.trim().eq_ignore_ascii_case("br")
        };
        text += &match part.split_once('>').filter(is_name).filter(|_| !text.ends_with('<')) {
            Some((inside, rest)) => format!("#60;{inside}#62;{rest}"),
            None => format!("<{part}"),
        };
    }
    text
}
