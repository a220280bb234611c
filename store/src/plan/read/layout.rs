//! A plan's title, its sections, and which of them hold the steps.

use super::block::{Block, Kind, Marker, Node, outline};
use super::shape::{has_fields, noun};
use super::vocabulary::{self, Noun, STEPS, is_one_of};
use crate::plan::SectionKind;

pub struct Layout<'a> {
    pub title: Option<&'a Block>,
    /// What stands before the first section.
    pub preamble: Vec<Node<'a>>,
    pub sections: Vec<(SectionKind, Node<'a>)>,
    /// Runs of nodes to read as steps.
    pub work: Vec<Vec<Node<'a>>>,
}

/// Makes headings of the bold or plain lines that stand in for them.
pub fn promote_headings(blocks: &mut [Block]) {
    let has_sections = blocks.iter().filter(|block| block.is_heading()).count() > 1;
    let mut in_step = false;
    for block in blocks.iter_mut().filter(|block| block.indent == 0) {
        let phrase = block.phrase();
        let noun = vocabulary::numbering(phrase.text).and_then(|numbering| numbering.noun);
        let is_bold = phrase.bold_start().is_some_and(|(_, rest)| matches!(rest.text, "" | ":"));
        let is_lone_name =
            is_bold || phrase.text.len() < 40 && !phrase.text.ends_with('.') && !phrase.has_code();
        let is_known = || vocabulary::section(phrase.text) != SectionKind::Other;
        match (&block.kind, noun) {
            (Kind::Heading(_), _) => in_step = noun == Some(Noun::Step),
            (Kind::Text, Some(Noun::Phase)) if is_lone_name && !in_step => block.kind = Kind::Heading(7),
            (Kind::Text, None) if is_lone_name && !has_sections && !in_step && is_known() => {
                block.kind = Kind::Heading(2)
            }
            _ => {}
        }
    }
}

/// Makes items of paragraphs such as "**2. Manual** - describe it", unless they head a list of their own.
pub fn promote_items(blocks: &mut [Block]) {
    let mut heads_list = false;
    for block in blocks.iter_mut().rev() {
        let phrase = block.phrase();
        let numbering = vocabulary::numbering(phrase.text)
            .filter(|it| it.noun.is_none() && it.number.parse::<u32>().is_ok());
        let is_first_item = block.is_numbered() && block.indent == 0 && block.number() == Some("1");
        if let Some(numbering) = numbering
            && block.kind == Kind::Text
            && phrase.bold_start().is_some()
            && !heads_list
        {
            block.make_item(Marker::Number(numbering.number.to_owned()), numbering.length);
        }
        heads_list = is_first_item;
    }
}

impl<'a> Layout<'a> {
    pub fn new(blocks: &'a [Block]) -> Self {
        let title = title_index(blocks);
        let (before, after) = match title {
            Some(index) => {
                (blocks.get(..index).unwrap_or_default(), blocks.get(index + 1..).unwrap_or_default())
            }
            None => (&[][..], blocks),
        };
        let (headings, preamble): (Vec<_>, Vec<_>) =
            outline(before).into_iter().chain(outline(after)).partition(|node| node.head.is_heading());
        let sections = headings.into_iter().flat_map(with_inner_sections).collect();
        let mut layout =
            Self { title: title.and_then(|index| blocks.get(index)), preamble, sections, work: Vec::new() };
        layout.find_work();
        layout
    }

    /// Tries each way of marking steps, the surest first.
    fn find_work(&mut self) {
        let is_named = |rank: usize| {
            move |node: Node<'_>| {
                let names = STEPS.get(rank).copied().unwrap_or_default();
                noun(node).is_none() && is_one_of(&vocabulary::section_key(node.head.phrase().text), names)
            }
        };
        let is_open = |kind: SectionKind| matches!(kind, SectionKind::Steps | SectionKind::Other);
        let has_list = |node: Node<'_>| {
            node.body.iter().any(|block| block.is_item() || block.is_heading() || is_counted(block))
        };
        let has_count = |node: Node<'_>| node.children().iter().any(|child| is_counted(child.head));
        let is_step = |node: Node<'_>| {
            node.children().iter().any(|child| !child.head.is_heading() && child.head.defines_step())
        };
        let holds_steps =
            |node: Node<'_>| node.children().into_iter().any(|child| has_fields(child) || is_step(child));
        let is_numbered = |node: Node<'_>| node.head.number().is_some();
        let numbers_steps = self.sections.iter().any(|(_, node)| is_numbered(*node) && is_step(*node));
        let is_marked = |node: Node<'_>| if numbers_steps { is_numbered(node) } else { holds_steps(node) };
        let tests: [&dyn Fn(Node<'_>) -> bool; 4] = [
            &|node| is_named(0)(node) && has_list(node) || noun(node).is_some(),
            &|node| is_named(1)(node) && has_list(node),
            &is_marked,
            &|node| is_named(2)(node) && has_count(node),
        ];
        let test = tests
            .into_iter()
            .find(|test| self.sections.iter().any(|(kind, node)| is_open(*kind) && test(*node)));
        for (kind, node) in self.sections.iter_mut().filter(|(kind, _)| is_open(*kind)) {
            let is_work = test.is_some_and(|test| test(*node));
            let is_container = noun(*node).is_none() && (*kind == SectionKind::Steps || !numbers_steps);
            *kind = if is_work { SectionKind::Steps } else { SectionKind::Other };
            self.work.extend(is_work.then(|| if is_container { node.children() } else { vec![*node] }));
        }
        let is_list = |node: &Node<'_>| is_counted(node.head) || has_fields(*node);
        let title_says_so =
            self.title.is_some_and(|title| vocabulary::section(title.phrase().text) == SectionKind::Steps);
        if self.work.is_empty() && (title_says_so || self.preamble.iter().any(is_list)) {
            self.work.push(self.preamble.clone());
        }
    }
}

fn is_counted(block: &Block) -> bool {
    match block.kind {
        Kind::Item(Marker::Number(_) | Marker::Checkbox) => true,
        Kind::Heading(_) | Kind::Item(Marker::Bullet) | Kind::Text => {
            vocabulary::numbering(block.phrase().text)
                .is_some_and(|numbering| numbering.noun.is_some() || block.is_heading())
        }
        Kind::Quoted | Kind::Code { .. } => false,
    }
}

fn title_index(blocks: &[Block]) -> Option<usize> {
    let index = blocks.iter().position(Block::is_heading)?;
    let nodes = outline(blocks.get(index..)?);
    let first = nodes.first().filter(|first| noun(**first).is_none())?;
    let kind = |block: &Block| vocabulary::section(block.phrase().text);
    let is_top = first.head.kind == Kind::Heading(1);
    let is_title = match kind(first.head) {
        SectionKind::Other => is_top || index == 0,
        _ => {
            nodes.len() == 1
                && (is_top
                    || first.body.iter().any(|block| block.is_heading() && kind(block) == SectionKind::Steps))
        }
    };
    is_title.then_some(index)
}

/// A section, and then those of its subsections that have a meaning of their own.
fn with_inner_sections(section: Node<'_>) -> Vec<(SectionKind, Node<'_>)> {
    let kind_of = |node: Node<'_>| vocabulary::section(node.head.phrase().text);
    let outer = kind_of(section);
    let is_own = |node: &Node<'_>| match (outer, kind_of(*node)) {
        _ if !node.head.is_heading() || noun(section).is_some() => false,
        (_, SectionKind::Other) | (SectionKind::Rollback, _) => false,
        (SectionKind::Steps, SectionKind::Steps) => {
            is_one_of(&vocabulary::key(node.head.phrase().text), STEPS[0])
        }
        (SectionKind::Steps, inner) => {
            let is_work = inner == SectionKind::Verification
                && !vocabulary::has_word(node.head.phrase().text, "verification verificacion");
            !is_work && !node.body.iter().any(|block| block.is_numbered() || block.defines_step())
        }
        (SectionKind::Other, _) => true,
        (_, inner) => inner != outer && !matches!(inner, SectionKind::Steps | SectionKind::Verification),
    };
    let children = section.children();
    // Only trailing subsections are split off the steps, so that no phase after one is lost.
    let kept = match outer {
        SectionKind::Steps if children.iter().any(|node| is_own(node) && kind_of(*node) == outer) => {
            children.iter().take_while(|node| !node.head.is_heading()).count()
        }
        SectionKind::Steps => children.len() - children.iter().rev().take_while(|node| is_own(node)).count(),
        _ => children.iter().take_while(|node| !is_own(node)).count(),
    };
    let (own, inner) = children.split_at(kept);
    let body = section.body.get(..own.iter().map(|node| node.body.len() + 1).sum()).unwrap_or_default();
    let inner = inner.iter().map(|node| (kind_of(*node), *node));
    [(outer, Node { head: section.head, body })].into_iter().chain(inner).collect()
}
