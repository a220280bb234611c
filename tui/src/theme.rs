//! The look: the terminal's own background and palette, so it suits light and dark themes alike.

use countersign_store::plan::NodeClass;
use countersign_store::risk::Risk;
use countersign_store::session::Mode;
use ratatui_core::style::Style;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const EMPHASIS: Style = Style::new().italic();
pub const STRUCK: Style = Style::new().crossed_out();
pub const MUTED: Style = Style::new().dim();
pub const SELECTED: Style = Style::new().reversed();
pub const FOUND: Style = Style::new().yellow().reversed();

pub const PLAN: Style = Style::new().magenta();
pub const BUILD: Style = Style::new().cyan();

pub const GOOD: Style = Style::new().green();
pub const WARN: Style = Style::new().yellow();
pub const BAD: Style = Style::new().red();

pub const ADDED: Style = GOOD;
pub const REMOVED: Style = BAD;
pub const ADDED_WORD: Style = ADDED.reversed();
pub const REMOVED_WORD: Style = REMOVED.reversed();

pub const TITLE: Style = STRONG.underlined();
pub const LINK: Style = Style::new().underlined();
pub const CODE: Style = Style::new().cyan();

/// Styles for code by TextMate scope. The first match wins.
pub const SYNTAX: [(&str, Style); 13] = [
    ("comment", MUTED.italic()),
    ("string", Style::new().green()),
    ("constant", Style::new().yellow()),
    ("keyword.operator", PLAIN),
    ("keyword", Style::new().magenta()),
    ("storage", Style::new().magenta()),
    ("entity.name", Style::new().blue().bold()),
    ("entity.other", CODE),
    ("support", CODE),
    ("variable.function", CODE),
    ("markup.inserted", ADDED),
    ("markup.deleted", REMOVED),
    ("markup.heading", STRONG),
];

pub fn accent(mode: Mode) -> Style {
    match mode {
        Mode::Plan => PLAN,
        Mode::Build => BUILD,
    }
}

/// The colour of a diagram's node, by its class.
pub fn node(class: NodeClass) -> Style {
    match class {
        NodeClass::Input => PLAIN.cyan(),
        NodeClass::Process => PLAIN.blue(),
        NodeClass::Data => PLAIN.magenta(),
        NodeClass::System => GOOD,
        NodeClass::External => MUTED,
        NodeClass::Decision => WARN,
        NodeClass::Risk => BAD,
    }
}

pub fn risk(risk: Risk) -> Style {
    match risk {
        Risk::Low => MUTED,
        Risk::Medium => WARN,
        Risk::High => BAD.bold(),
    }
}
