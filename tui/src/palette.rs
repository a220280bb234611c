//! Each person's colour: the same on every screen, and nobody else's in a team of up to eight.

use countersign_store::{Roster, UserName};
use ratatui_core::style::{Color, Style};
use ratatui_core::text::Span;

use crate::theme;

/// Never red, which means trouble. The last three are orange, violet and pink that suit light and dark.
const COLOURS: [Color; 8] = [
    Color::Cyan,
    Color::Green,
    Color::Magenta,
    Color::Yellow,
    Color::LightBlue,
    Color::Indexed(166),
    Color::Indexed(98),
    Color::Indexed(168),
];
/// So many of them are the terminal's own, and are given out first.
const NATIVE: usize = 5;

/// Who holds each colour. Names are kept as numbers, since every frame compares palettes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Palette([Option<usize>; COLOURS.len()]);

impl Palette {
    /// A name has a colour of its own choosing, and gives way only to someone earlier in the roster.
    pub fn of(roster: &Roster) -> Self {
        let mut holders = [None; COLOURS.len()];
        for number in roster.people.iter().map(|person| number(person.name.as_str())) {
            let mut choices = (number % NATIVE..NATIVE).chain(0..COLOURS.len());
            if let Some(free) = choices.find(|&colour| holders[colour].is_none()) {
                holders[free] = Some(number);
            }
        }
        Self(holders)
    }

    pub(crate) fn style(&self, name: &str) -> Style {
        let number = number(name);
        let held = self.0.iter().position(|holder| *holder == Some(number));
        theme::STRONG.fg(COLOURS[held.unwrap_or(number % COLOURS.len())])
    }

    pub(crate) fn name(&self, name: &UserName) -> Span<'static> {
        Span::styled(name.to_string(), self.style(name.as_str()))
    }
}

fn number(name: &str) -> usize {
    name.bytes().fold(0, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.to_ascii_lowercase().into()))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use countersign_store::{Person, Role};
    use proptest::prelude::*;

    use super::*;

    fn palette(names: &[String]) -> Palette {
        let person = |name: &String| Person {
            name: name.parse().unwrap(),
            role: Role::Member,
            email: None,
            keys: Vec::new(),
        };
        Palette::of(&Roster { people: names.iter().map(person).collect() })
    }

    proptest! {
        #[test]
        fn eight_people_differ_and_a_later_one_changes_nobody(names in prop::collection::hash_set("[a-z]{1,8}", 9)) {
            let names = Vec::from_iter(names);
            let (eight, nine) = (palette(&names[..8]), palette(&names));
            prop_assert_eq!(names[..8].iter().map(|name| eight.style(name)).collect::<HashSet<_>>().len(), 8);
            for name in &names[..8] {
                prop_assert_eq!(eight.style(name), nine.style(&name.to_uppercase()));
            }
        }
    }
}
