//! The wire to a person's terminal: keys in, the fewest bytes out.

mod decoder;
mod frame;
mod key;
mod painter;
mod pen;
mod row;
pub mod signal;
#[cfg(test)]
mod tests;

pub use decoder::{Decoder, Input};
pub use frame::{Cursor, Frame, Size};
pub use key::Key;
pub use painter::{Colour, Painter};
pub use row::Row;
