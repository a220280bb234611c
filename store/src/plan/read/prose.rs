//! The parts of a plan that inform and never run: its summary, lists and questions.

use super::block::{Block, Kind, Node, content, outline};
use super::fields::NOTHING;
use super::phrase::Phrase;
use super::unnumbered;
use super::vocabulary::{is_one_of, key};
use crate::plan::{Choice, Question};

/// One entry for each item, paragraph or subsection.
pub fn entries(blocks: &[Block]) -> Vec<String> {
    let is_list = |node: &Node<'_>| node.head.is_heading() && node.body.first().is_some_and(Block::is_item);
    let nodes = outline(blocks)
        .into_iter()
        .flat_map(|node| if is_list(&node) { content(node.body) } else { vec![node] });
    let texts = nodes.filter(|node| !is_lead_in(*node) && facts(node.head).is_empty()).map(Node::text);
    texts.filter(|text| !is_one_of(&key(text), NOTHING)).collect()
}

fn is_lead_in(node: Node<'_>) -> bool {
    node.head.kind == Kind::Text && node.head.phrase().text.ends_with(':')
}

pub fn questions(blocks: &[Block]) -> Vec<Question> {
    let nodes = outline(blocks);
    // Options may stand unindented below their question, as a list of another kind.
    let is_option_of = |question: &Node<'_>, next: &Node<'_>| {
        let asks = |node: &Node<'_>| node.head.phrase().text.ends_with('?');
        let is_other_list =
            !question.head.is_item() || next.head.is_numbered() != question.head.is_numbered();
        asks(question) && question.body.is_empty() && next.head.is_item() && is_other_list && !asks(next)
    };
    let mut rest = nodes.iter().copied().peekable();
    let mut questions = Vec::new();
    while let Some(node) = rest.next() {
        let mut below = node.children();
        below.extend(std::iter::from_fn(|| rest.next_if(|next| is_option_of(&node, next))));
        let text = unnumbered(node.head.phrase()).text;
        if is_lead_in(node) || is_one_of(&key(text), NOTHING) {
            continue;
        }
        let lines = node.head.line()..=*below.last().unwrap_or(&node).lines().end();
        let listed = below.iter().flat_map(|each| match key(each.head.phrase().text).as_str() {
            "options" | "opciones" => each.children(),
            _ => vec![*each],
        });
        let options =
            listed.filter(|each| each.head.is_item()).map(|each| choice(each.head.phrase())).collect();
        questions.push(Question { text: text.to_owned(), options, lines });
    }
    questions
}

fn choice(phrase: Phrase<'_>) -> Choice {
    let is_lettered = phrase.text.starts_with(char::is_alphabetic);
    let (label, detail) = if is_lettered { unnumbered(phrase) } else { phrase }.named();
    Choice { label: label.text.to_owned(), detail: (!detail.is_empty()).then(|| detail.text.to_owned()) }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    Title,
    Summary,
    Confidence,
    Scope,
}

impl Fact {
    pub fn named(name: &str) -> Option<Self> {
        match key(name).as_str() {
            "title" | "name" | "titulo" => Some(Self::Title),
            "summary" | "overview" | "description" | "tl dr" | "resumen" => Some(Self::Summary),
            "confidence" | "confianza" => Some(Self::Confidence),
            "scope" | "size" | "alcance" => Some(Self::Scope),
            _ => None,
        }
    }
}

/// What a line such as "Confidence: high · Scope: small" states.
pub fn facts(block: &Block) -> Vec<(Fact, &str)> {
    let parts = block.phrase().text.split(['·', '•', '|', ';', ',']).filter_map(|part| part.split_once(':'));
    let facts =
        parts.filter_map(|(name, value)| Some((Fact::named(name)?, value.trim().trim_end_matches('.'))));
    facts
        .filter(|(fact, value)| matches!(fact, Fact::Confidence | Fact::Scope) && !value.is_empty())
        .collect()
}
