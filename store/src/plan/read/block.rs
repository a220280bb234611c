//! A plan's blocks as a flat list, and the outline that headings and indentation give them.
//!
//! Nesting follows the indentation that people see, which is more forgiving than Markdown's own rule.

use super::phrase::{Phrase, Words};
use super::vocabulary::{self, Field};
use crate::plan::Lines;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Heading(usize),
    Item(Marker),
    Text,
    /// A quotation or raw HTML: shown, and never taken as a step or a field.
    Quoted,
    Code {
        language: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Marker {
    Bullet,
    Checkbox,
    Number(String),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    pub indent: usize,
    pub words: Words,
    pub lines: Lines,
    /// It comes straight after a horizontal rule.
    pub set_off: bool,
}

impl Block {
    pub fn phrase(&self) -> Phrase<'_> {
        self.words.phrase()
    }

    pub fn line(&self) -> u32 {
        *self.lines.start()
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item(_))
    }

    pub fn is_numbered(&self) -> bool {
        matches!(self.kind, Kind::Item(Marker::Number(_)))
    }

    /// The number written in its words, or else its list's.
    pub fn number(&self) -> Option<&str> {
        match (vocabulary::numbering(self.phrase().text), &self.kind) {
            (Some(numbering), _) => Some(numbering.number),
            (None, Kind::Item(Marker::Number(number))) => Some(number),
            (None, _) => None,
        }
    }

    /// Makes it an item, whose marker was the first `length` bytes of its words.
    pub fn make_item(&mut self, marker: Marker, length: usize) {
        let mut words = Words::default();
        words.append("", self.phrase().after(length));
        (self.kind, self.words) = (Kind::Item(marker), words);
    }

    pub fn field(&self) -> Option<(Field, Phrase<'_>)> {
        match self.kind {
            Kind::Item(_) | Kind::Text => vocabulary::field(self.phrase()),
            Kind::Heading(_) => vocabulary::field_named(self.phrase().text)
                .filter(|_| vocabulary::numbering(self.phrase().text).is_none())
                .map(|field| (field, Phrase::default())),
            Kind::Quoted | Kind::Code { .. } => None,
        }
    }

    /// Whether this is a field that only a step can have.
    pub fn defines_step(&self) -> bool {
        matches!(self.field(), Some((Field::Files | Field::Run, _)))
    }

    fn holds(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Heading(level), Kind::Heading(other)) => other > level,
            (Kind::Heading(_), _) => true,
            (Kind::Item(_), _) => !other.is_heading() && other.indent >= self.indent + 2,
            (Kind::Text | Kind::Quoted | Kind::Code { .. }, _) => false,
        }
    }
}

/// A block, and everything under it.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub head: &'a Block,
    pub body: &'a [Block],
}

impl<'a> Node<'a> {
    pub fn children(self) -> Vec<Self> {
        outline(self.body)
    }

    pub fn blocks(self) -> impl Iterator<Item = &'a Block> {
        [self.head].into_iter().chain(self.body)
    }

    pub fn lines(self) -> Lines {
        self.head.line()..=*self.body.last().unwrap_or(self.head).lines.end()
    }

    /// All its words on one line.
    pub fn text(self) -> String {
        let mut text = String::new();
        for part in self.blocks().map(|block| block.phrase().text).filter(|part| !part.is_empty()) {
            text += if text.is_empty() {
                ""
            } else if text.ends_with(['.', ':', '?']) {
                " "
            } else {
                "; "
            };
            text += part;
        }
        text
    }
}

pub fn outline(mut blocks: &[Block]) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    while let Some((head, rest)) = blocks.split_first() {
        let (body, rest) = rest.split_at(rest.iter().take_while(|block| head.holds(block)).count());
        nodes.push(Node { head, body });
        blocks = rest;
    }
    nodes
}

/// The paragraphs, items and code under any subheadings, without the subheadings.
pub fn content(blocks: &[Block]) -> Vec<Node<'_>> {
    blocks.split(Block::is_heading).flat_map(outline).collect()
}
