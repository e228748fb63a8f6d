//! Strict JSON: the sources it is read from, and the value it is read into.
//!
//! Most programs need only [`Value`]. A binding implements [`Source`] so that its language's own
//! objects are checked in place.

mod decimal;
mod error;
mod escapes;
mod number;
mod pointer;
mod raw;
mod read;
mod respell;
mod scanner;
mod source;
mod text;
mod tree;
mod value;
mod write;

pub use error::Error;
pub(crate) use error::{SEND_AGAIN, Wording};
pub use number::Number;
pub(crate) use pointer::{push_step, unescape_step};
pub(crate) use raw::RawMembers;
#[doc(hidden)]
pub use raw::{Host, Raw};
pub use read::Limits;
pub(crate) use read::{longest_text, position, read};
pub(crate) use respell::respell;
pub use scanner::Scanner;
pub use source::{Fault, Foreign, Kind, Source, Syntax};
#[doc(hidden)]
pub use text::Scratch;
pub use text::Text;
pub(crate) use text::head;
pub use tree::Tree;
pub use value::{Member, Value};
#[doc(hidden)]
pub use write::write_string;
