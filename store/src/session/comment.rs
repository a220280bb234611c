//! Comments on a plan, and the lines that they stand on.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{CommentId, RevisionNumber, UserName};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    pub id: CommentId,
    /// The latest revision that it was carried to.
    pub revision: RevisionNumber,
    pub by: UserName,
    pub lines: Option<Lines>,
    /// Its lines as they were when it was written.
    pub quote: String,
    pub text: String,
    /// The comment that it replies to, which is never itself a reply.
    pub parent: Option<CommentId>,
    pub resolved: bool,
    /// It went out with context on this revision.
    pub sent: bool,
}

impl Comment {
    /// The comment that starts its thread.
    pub fn root(&self) -> CommentId {
        self.parent.unwrap_or(self.id)
    }
}

/// Quoted and attributed.
impl fmt::Display for Comment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.parent, self.lines) {
            (Some(parent), _) => write!(f, "{} replied to comment {parent}:", self.by)?,
            (None, Some(lines)) => write!(f, "Comment {} by {}, on {lines}:", self.id, self.by)?,
            (None, None) => write!(f, "Comment {} by {}:", self.id, self.by)?,
        }
        self.quote.lines().try_for_each(|line| write!(f, "\n> {line}"))?;
        write!(f, "\n{}", self.text)
    }
}

/// Lines of a plan's text, counted from 1, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn range(self) -> RangeInclusive<u32> {
        self.first..=self.last
    }

    /// These lines of `text`, if it has them all.
    pub fn of(self, text: &str) -> Option<String> {
        let numbered = (1..).zip(text.lines()).filter(|(number, _)| self.range().contains(number));
        let lines: Vec<&str> = numbered.map(|(_, line)| line).collect();
        (lines.len() == self.range().count()).then(|| lines.join("\n"))
    }
}

impl From<RangeInclusive<u32>> for Lines {
    fn from(range: RangeInclusive<u32>) -> Self {
        Self { first: *range.start(), last: *range.end() }
    }
}

impl FromStr for Lines {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.parse(), last.parse()) {
            (Ok(first @ 1..), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err("give a line such as 7, or lines such as 7-12"),
        }
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = self;
        if first == last { write!(f, "line {first}") } else { write!(f, "lines {first}-{last}") }
    }
}
