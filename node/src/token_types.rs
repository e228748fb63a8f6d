//! The low three bits of a token. `lib/token-types.js` has the same numbers.

pub(crate) const STRING: usize = 0;
pub(crate) const OBJECT: usize = 1;
pub(crate) const ARRAY: usize = 2;
pub(crate) const END: usize = 3;
pub(crate) const NUMBER: usize = 4;
pub(crate) const LITERAL: usize = 6;

// Only in a recording.
pub(crate) const KNOWN_KEY: usize = 5;
pub(crate) const FAULT: usize = 7;
pub(crate) const INTEGER: i32 = NUMBER as i32;
pub(crate) const DOUBLE: i32 = INTEGER + 8;

// Only from the tokenizer.
pub(crate) const BIG_INTEGER: usize = 5;
pub(crate) const UNESCAPED: usize = 7;
