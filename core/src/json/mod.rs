//! Strict JSON: the sources it is read from, and the value it is read into.
//!
//! Most programs need only [`Value`]. A binding implements [`Source`] so that its language's own
//! objects are checked in place.

mod decimal;
mod escapes;
mod number;
mod raw;
mod read;
mod scanner;
mod source;
mod text;
mod tree;
mod value;
mod write;

pub use number::Number;
pub(crate) use raw::{Raw, RawMembers};
pub use read::Limits;
pub(crate) use read::{Unreadable, longest_text, position, read};
pub use scanner::Scanner;
pub use source::{Fault, Foreign, Kind, Source, Syntax};
pub use text::Text;
pub(crate) use text::{Scratch, head};
pub use tree::Tree;
pub use value::{Member, Value};
pub use write::write_string;
