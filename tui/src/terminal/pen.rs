//! A style as a terminal knows it, and the shortest way from one to the next.

use std::io::Write;

use ratatui_core::style::{Color, Modifier, Style};

const MODIFIERS: [(Modifier, u8); 6] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
    (Modifier::CROSSED_OUT, 9),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Pen {
    ink: Color,
    paper: Color,
    modifiers: Modifier,
}

impl Pen {
    pub fn new(style: Style) -> Self {
        let (ink, paper) = (style.fg.unwrap_or_default(), style.bg.unwrap_or_default());
        Self { ink, paper, modifiers: style.add_modifier }
    }

    pub fn style(self) -> Style {
        Style::new().fg(self.ink).bg(self.paper).add_modifier(self.modifiers)
    }

    pub fn without_colour(self) -> Self {
        Self { modifiers: self.modifiers, ..Self::default() }
    }

    pub fn change_to(&mut self, next: Self, out: &mut Vec<u8>) {
        if *self == next {
            return;
        }
        let mut codes = Vec::new();
        if next == Self::default() || !next.modifiers.contains(self.modifiers) {
            codes.push(0);
            *self = Self::default();
        }
        let added = next.modifiers - self.modifiers;
        codes
            .extend(MODIFIERS.iter().filter(|(modifier, _)| added.contains(*modifier)).map(|(_, code)| code));
        for (old, new, base) in [(self.ink, next.ink, 30), (self.paper, next.paper, 40)] {
            if old != new {
                push_colour(new, base, &mut codes);
            }
        }
        for (index, code) in codes.iter().enumerate() {
            _ = write!(out, "{}{code}", if index == 0 { "\x1b[" } else { ";" });
        }
        out.extend(codes.first().map(|_| b'm'));
        *self = next;
    }
}

fn push_colour(colour: Color, base: u8, codes: &mut Vec<u8>) {
    let offset = match colour {
        Color::Indexed(index) => return codes.extend([base + 8, 5, index]),
        Color::Rgb(red, green, blue) => return codes.extend([base + 8, 2, red, green, blue]),
        Color::Black => 0,
        Color::Red => 1,
        Color::Green => 2,
        Color::Yellow => 3,
        Color::Blue => 4,
        Color::Magenta => 5,
        Color::Cyan => 6,
        Color::Gray => 7,
        Color::Reset => 9,
        Color::DarkGray => 60,
        Color::LightRed => 61,
        Color::LightGreen => 62,
        Color::LightYellow => 63,
        Color::LightBlue => 64,
        Color::LightMagenta => 65,
        Color::LightCyan => 66,
        Color::White => 67,
    };
    codes.push(base + offset);
}
