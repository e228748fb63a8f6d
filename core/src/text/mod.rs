//! What names, keys and enum values share: how to show them safely, and how two spellings relate.

mod escape;
mod spelling;
mod unicode;

pub use escape::{escaped, escaped_up_to};
pub(crate) use escape::{hex, in_ascii, listed, push_quoted, push_shown_step, quoted, shown_step};
pub(crate) use spelling::{
    NearMisses, case_folded, edits, has_word, is_words, nearest, same_but_for_style,
    same_key_but_for_style, sole, style_digest, unstyled, words_of_key,
};
pub(crate) use unicode::{at_a_glance, code_and_name, is_invisible, skeleton};
