//! What a token of a tape or of an outline is. `lib/tags.js` has the same numbers.

pub(crate) const STRING: usize = 0;
pub(crate) const OBJECT: usize = 1;
pub(crate) const ARRAY: usize = 2;
pub(crate) const END: usize = 3;
pub(crate) const NUMBER: usize = 4;
pub(crate) const LITERAL: usize = 6;

// Only on a tape.
pub(crate) const HELD: usize = 5;
pub(crate) const FAULT: usize = 7;

// Only in an outline.
pub(crate) const BIG_INTEGER: usize = 5;
pub(crate) const UNESCAPED: usize = 7;
