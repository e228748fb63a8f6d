//! Everything about names: finding the exact one, and saying what a wrong one was meant to be.

mod abbreviations;
mod decoration;
mod grammar;
mod index;
mod likeness;
mod lookalike;
mod perfect;

pub(crate) use decoration::{Undecorated, undecorated, without_values};
pub use grammar::MAX_NAME_BYTES;
pub(crate) use grammar::{breach_of_grammar, is_recommended};
pub(crate) use index::Index;
pub(crate) use likeness::{Likeness, Query};
pub(crate) use lookalike::{Imitation, appearances, is_honest};
pub(crate) use perfect::{Ends, PerfectHash};
