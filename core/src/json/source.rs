//! What the engine needs from anything that holds JSON.

use std::borrow::Cow;

use super::{Number, Text};

/// The six kinds of JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are JSON's own")]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    /// The kind as a message names it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

/// Why a value cannot be read as strict JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The text breaks JSON's grammar.
    Syntax(Syntax),
    /// A string holds half of a surrogate pair.
    LoneSurrogate,
    /// The text ends inside a value.
    Truncated,
    /// Another value follows the first.
    MultipleValues,
    /// An object has one key twice.
    DuplicateKey,
    /// A host object has no JSON form.
    Foreign(Foreign),
    /// A number is past the range of a double, or has over 4,300 digits.
    HugeNumber,
    /// Past `max_bytes`.
    TooManyBytes,
    /// Past `max_values`.
    TooManyValues,
    /// Past `max_depth`.
    TooDeep,
}

/// The rule of JSON's grammar that a text breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "`json::error` words each one")]
#[non_exhaustive]
pub enum Syntax {
    NotUtf8,
    ByteOrderMark,
    CodeFence,
    SingleQuote,
    Comment,
    Backslash,
    ExpectedValue,
    ExpectedKey,
    ExpectedColon,
    ExpectedComma,
    TrailingComma,
    TrailingText,
    ControlCharacter,
    Escape,
    Number,
}

/// Why a host object has no JSON form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Foreign {
    /// NaN or an infinity.
    NotFinite,
    /// A key that is not a string.
    Key,
    /// A container that holds itself.
    Cycle,
    /// A set, a date, a function or the like.
    Type,
    /// A container that changed, or failed, while it was read.
    Unstable,
}

/// A cursor over one JSON value.
///
/// The engine asks for the [`kind`](Self::kind) of the value at the cursor and then calls the one
/// method that reads that kind. `'a` is how long the strings in the source outlive the cursor.
pub trait Source<'a> {
    /// A value's place, to come back to.
    type Mark;
    /// Progress through an object.
    type Members;
    /// Progress through an array.
    type Items;

    /// Whether the source is text, whose [`text`](Self::text) is never `None`.
    const IS_TEXT: bool = false;
    /// Whether no object can hold a key twice, which spares the engine from checking.
    const UNIQUE_KEYS: bool = false;
    /// Whether the cursor can move on to the next item or member without reading the current one.
    const SKIPS_UNREAD_VALUES: bool = false;

    /// The kind of the value at the cursor.
    fn kind(&mut self) -> Result<Kind, Fault>;
    /// Reads `null`.
    fn null(&mut self) -> Result<(), Fault> {
        Ok(())
    }
    /// Reads a boolean.
    fn boolean(&mut self) -> Result<bool, Fault>;
    /// Reads a number.
    fn number(&mut self) -> Result<Number, Fault>;
    /// Reads a string.
    fn string(&mut self) -> Result<Text<'_>, Fault>;
    /// Enters an array.
    fn array(&mut self) -> Result<Self::Items, Fault>;
    /// Moves to the next item, or leaves the array and returns `false`.
    fn next_item(&mut self, items: &mut Self::Items) -> Result<bool, Fault>;
    /// Enters an object.
    fn object(&mut self) -> Result<Self::Members, Fault>;
    /// Moves to the next member's value and returns its key, or leaves the object.
    fn next_key(&mut self, members: &mut Self::Members) -> Result<Option<Text<'_>>, Fault>;
    /// The cursor's place.
    fn mark(&self) -> Self::Mark;
    /// Puts the cursor back.
    fn rewind(&mut self, mark: &Self::Mark);

    /// Moves past a number whose value does not matter, if that is quicker than reading it and it
    /// is an integer or `fractions` are allowed. If not, stays put and returns `false`.
    fn skip_number(&mut self, _fractions: bool) -> bool {
        false
    }
    /// [`skip_number`](Self::skip_number) for an array's items: moves from one to a later one, and
    /// returns how many it has passed.
    fn skip_numbers(&mut self, _fractions: bool) -> usize {
        0
    }
    /// Moves past a string whose value does not matter, and returns its length in bytes or in UTF-16.
    #[inline(always)]
    fn skip_string(&mut self) -> Result<usize, Fault> {
        self.string().map(|text| text.raw().len())
    }
    /// [`number`](Self::number), to keep: with any digits that a double would lose.
    fn keep_number(&mut self) -> Result<Number, Fault> {
        self.number()
    }
    /// [`string`](Self::string), to keep.
    fn keep_string(&mut self) -> Result<Cow<'a, str>, Fault> {
        Ok(self.string()?.to_cow().into_owned().into())
    }
    /// [`next_key`](Self::next_key), to keep.
    fn keep_key(&mut self, members: &mut Self::Members) -> Result<Option<Cow<'a, str>>, Fault> {
        let key = self.next_key(members)?;
        Ok(key.map(|key| key.to_cow().into_owned().into()))
    }
    /// Checks that nothing follows the value.
    fn finish(&mut self) -> Result<(), Fault> {
        Ok(())
    }
    /// The text being read and the cursor's offset in it, if the source is text.
    fn text(&self) -> Option<(&[u8], usize)> {
        None
    }
    /// What tells the container at the cursor from all others, where containers can form a cycle.
    fn identity(&self) -> Option<usize> {
        None
    }
}
