//! The rules of every provider's ordinary mode at once, for when the model is not known.

use super::dialect::Dialect;
use super::{NameRules, anthropic, gemini, openai};

pub(super) const NAMES: NameRules =
    NameRules { max_length: 64, punctuation: "_-", starts_like_identifier: true };

pub(super) const ORDINARY: Dialect = Dialect {
    title: "some provider",
    keys: anthropic::ORDINARY.keys,
    beside_reference: gemini::ORDINARY.beside_reference,
    recursion: gemini::ORDINARY.recursion,
    each: gemini::ORDINARY.each,
    ..openai::ORDINARY
};
