//! Everything about names: finding the exact one, and saying what a wrong one was meant to be.

mod decoration;
mod grammar;
mod index;
mod likeness;
mod lookalike;
mod perfect;
mod spelling;

pub(crate) use decoration::{Undecorated, undecorated, without_values};
pub(crate) use grammar::{MAX_NAME_BYTES, breach_of_grammar, is_recommended};
pub(crate) use index::Index;
pub(crate) use likeness::{Likeness, Query};
pub(crate) use lookalike::{
    Imitation, appearances, is_honest, is_invisible, looks_like_ascii, seems_ascii,
};
pub(crate) use perfect::{Ends, PerfectHash};
pub(crate) use spelling::{
    NearMisses, case_folded, is_words, nearest, same_but_for_style, same_key_but_for_style,
    style_digest, unstyled,
};
