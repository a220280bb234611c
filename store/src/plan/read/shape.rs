//! Tells steps from phases, and both from the details under them.

use super::block::{Kind, Marker, Node};
use super::phrase::Phrase;
use super::vocabulary::{self, Field, Noun};

pub fn noun(node: Node<'_>) -> Option<Noun> {
    vocabulary::numbering(node.head.phrase().text)?.noun.filter(|_| node.head.kind != Kind::Quoted)
}

pub fn has_fields(node: Node<'_>) -> bool {
    node.head.is_item() && node.body.iter().any(|block| block.defines_step())
}

pub fn has_listed_steps(heading: Node<'_>) -> bool {
    heading.children().into_iter().any(|node| node.head.is_numbered() || has_fields(node))
}

/// Numbers outrank checkboxes, which outrank bullets: beside a higher rank, a lower one is a step's detail.
pub fn step_test(items: &[Node<'_>]) -> impl Fn(Node<'_>) -> bool + use<> {
    let is_field = |node: Node<'_>| {
        let is_meant = |(field, value): (Field, Phrase<'_>)| field != Field::Check || value.has_code();
        node.head.field().is_some_and(is_meant) && !has_fields(node)
    };
    let rank = move |node: Node<'_>| match &node.head.kind {
        Kind::Item(Marker::Number(_)) => 4,
        _ if noun(node) == Some(Noun::Step) => 4,
        Kind::Item(_) if is_field(node) => usize::from(matches!(node.head.field(), Some((Field::Run, _)))),
        Kind::Item(Marker::Checkbox) => 3,
        Kind::Item(Marker::Bullet) => 2,
        Kind::Heading(_) | Kind::Text | Kind::Quoted | Kind::Code { .. } => 0,
    };
    let best = items.iter().map(|node| rank(*node)).max().unwrap_or(0).max(1);
    move |node| rank(node) == best || has_fields(node) && node.head.field().is_none()
}

/// How many unindented blocks after the last step are still its own, rather than its phase's or section's.
pub fn own_of_last(step: Node<'_>, loose: &[Node<'_>], in_phase: bool) -> usize {
    let is_flat = loose.iter().any(|node| node.head.defines_step()) && step.body.is_empty();
    let style = loose.first().map(|node| &node.head.kind);
    let is_own = |node: &&Node<'_>| match node.head.field() {
        Some((Field::Check, _)) => !in_phase || is_flat && style == Some(&node.head.kind),
        Some(_) => true,
        None => node.head.kind != Kind::Text || step.head.kind == Kind::Text,
    };
    loose.iter().take_while(is_own).count()
}

/// A heading is a phase when steps stand under it. Otherwise it is a step itself.
pub fn is_phase(heading: Node<'_>) -> bool {
    let children = heading.children();
    let any = |test: fn(Node<'_>) -> bool| children.iter().any(|node| test(*node));
    if any(|node| {
        has_fields(node) && node.head.field().is_none() || node.head.is_numbered() && has_fields(node)
    }) || any(|node| node.head.is_heading() && noun(node) == Some(Noun::Step))
    {
        return true;
    }
    let mut opening = children.iter().take_while(|node| !node.head.is_numbered());
    if noun(heading) == Some(Noun::Step) || opening.any(|node| node.head.defines_step()) {
        return false;
    }
    let is_numbered = noun(heading).is_none() && vocabulary::numbering(heading.head.phrase().text).is_some();
    any(|node| node.head.is_numbered() || noun(node).is_some())
        || !is_numbered
            && any(|node| (node.head.is_item() || node.head.is_heading()) && node.head.field().is_none())
}
