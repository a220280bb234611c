//! What a terminal is told apart from its picture.

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_store::text::harmless;

/// The alternate screen, bracketed paste, and no wrapping, so that a misjudged emoji spoils no other row.
pub const ENTER: &[u8] = b"\x1b[?1049h\x1b[?2004h\x1b[?7l";
/// Gives the terminal back as it was.
pub const LEAVE: &[u8] = b"\x1b[0m\x1b[r\x1b[?7h\x1b[?2004l\x1b[?25h\x1b[?1049l";
pub const BELL: &[u8] = b"\x07";

/// A desktop notification. The fixed start keeps the text from being read as one of OSC 9's numbered commands.
pub fn notify(text: &str) -> Vec<u8> {
    let text: String = harmless(text).replace(['\n', '\t'], " ").chars().take(200).collect();
    format!("\x1b]9;countersign: {text}\x07").into_bytes()
}

/// Puts text on the person's clipboard, as it is shown.
pub fn copy(text: &str) -> Vec<u8> {
    format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(harmless(text).as_bytes())).into_bytes()
}
