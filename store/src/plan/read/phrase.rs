//! A run of inline text that remembers which parts were code and which were bold.

use std::ops::Range;

/// What stands between a name and what is said about it.
pub const SEPARATORS: [&str; 9] = [" - ", " -- ", "—", " – ", ": ", "→", " -> ", " => ", " # "];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub code: bool,
    pub strong: bool,
}

/// Owns what a [`Phrase`] borrows: one style for each byte of text.
#[derive(Clone, Debug, Default)]
pub struct Words {
    text: String,
    styles: Vec<Style>,
}

impl Words {
    pub fn push(&mut self, text: &str, style: Style) {
        if style.code && self.styles.last().is_some_and(|last| last.code) {
            self.push(" ", Style::default());
        }
        self.text.push_str(text);
        self.styles.resize(self.text.len(), style);
    }

    pub fn append(&mut self, glue: &str, phrase: Phrase<'_>) {
        self.push(glue, Style::default());
        self.text.push_str(phrase.text);
        self.styles.extend(phrase.styles);
    }

    pub fn phrase(&self) -> Phrase<'_> {
        Phrase { text: &self.text, styles: &self.styles }.trim()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Phrase<'a> {
    pub text: &'a str,
    styles: &'a [Style],
}

impl<'a> Phrase<'a> {
    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    fn slice(self, range: Range<usize>) -> Self {
        let parts = self.text.get(range.clone()).zip(self.styles.get(range));
        parts.map(|(text, styles)| Self { text, styles }).unwrap_or_default()
    }

    pub fn before(self, end: usize) -> Self {
        self.slice(0..end).trim()
    }

    pub fn after(self, start: usize) -> Self {
        self.slice(start..self.text.len()).trim()
    }

    fn is_code(self, at: usize) -> bool {
        self.styles.get(at).is_some_and(|style| style.code)
    }

    fn trim(self) -> Self {
        let kept = |(at, character): &(usize, char)| self.is_code(*at) || !character.is_whitespace();
        let start = self.text.char_indices().find(kept).map_or(0, |(at, _)| at);
        let end = self.text.char_indices().rfind(kept).map_or(0, |(at, last)| at + last.len_utf8());
        self.slice(start..end)
    }

    /// Without the punctuation that joined it to what came before.
    pub fn detached(self) -> Self {
        let arrow = ["->", "=>"].iter().find(|arrow| self.text.starts_with(**arrow) && !self.is_code(0));
        let rest = self.after(arrow.map_or(0, |arrow| arrow.len()));
        let joins = |at, character| !rest.is_code(at) && " -–—:.,;→".contains(character);
        let start = rest.text.char_indices().find(|(at, character)| !joins(*at, *character));
        rest.after(start.map_or(rest.text.len(), |(at, _)| at))
    }

    /// Every place outside code where `needle` starts.
    pub fn places(self, needle: &'a str) -> impl Iterator<Item = usize> {
        self.text.match_indices(needle).map(|(at, _)| at).filter(move |at| !self.is_code(*at))
    }

    /// The two sides of the earliest of `separators`, outside code.
    pub fn split(self, separators: &[&'a str]) -> Option<(Self, Self)> {
        let (at, length) =
            separators.iter().filter_map(|each| Some((self.places(each).next()?, each.len()))).min()?;
        Some((self.before(at), self.after(at + length)))
    }

    /// What precedes the first code span, the span, and what follows.
    pub fn around_code(self) -> Option<(Self, &'a str, Self)> {
        let start = self.styles.iter().position(|style| style.code)?;
        let end = start + self.styles.iter().skip(start).take_while(|style| style.code).count();
        Some((self.before(start), self.slice(start..end).text, self.after(end)))
    }

    pub fn has_code(self) -> bool {
        self.around_code().is_some()
    }

    /// The bold words that it starts with, and the rest.
    pub fn bold_start(self) -> Option<(Self, Self)> {
        let end = self.styles.iter().take_while(|style| style.strong).count();
        (end > 0).then(|| (self.before(end), self.after(end)))
    }

    /// `Label: value`, or `**Label** value`.
    pub fn labelled(self) -> Option<(Self, Self)> {
        let plain = |(label, _): &(Self, Self)| !label.is_empty() && !label.has_code();
        let by_colon =
            self.split(&[":", "："]).filter(plain).filter(|(_, value)| !value.text.starts_with("//"));
        let by_weight = self.bold_start().filter(plain).map(|(label, value)| (label, value.detached()));
        match (by_colon, by_weight) {
            (Some(colon), Some(bold))
                if colon.0.text.len() > bold.0.text.len() && !bold.1.text.starts_with('(') =>
            {
                Some(bold)
            }
            (colon, bold) => colon.or(bold),
        }
    }

    /// A name, and what is said about it.
    pub fn named(self) -> (Self, Self) {
        let stands_alone = |(name, rest): &(Self, Self)| {
            name.text.ends_with([':', '.']) || !rest.text.starts_with(char::is_lowercase) && !rest.is_code(0)
        };
        let parts = self.bold_start().filter(stands_alone).or_else(|| self.split(&SEPARATORS));
        let (name, rest) = parts.filter(|(name, _)| !name.is_empty()).unwrap_or((self, Self::default()));
        (name.before(name.text.trim_end_matches([':', '.']).len()), rest.detached())
    }
}
