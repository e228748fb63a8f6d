//! The kinds of repair, and the record of one change.

use crate::json::Value;

/// What [`Registry::repair`](crate::Registry::repair) may change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RepairKind {
    /// Blanks, a chat-template token, a known prefix, a dropped server, case and separators.
    Name,
    /// JSON or a Python literal inside a string, a quoted number, boolean or `null`, and an integer
    /// for a string.
    Type,
    /// A key in the wrong case or separator style. One of `ignore_keys` that the schema forbids.
    Key,
    /// An enum value made of words, in the wrong case or separator style. `true` for a listed `"True"`.
    Enum,
    /// Leaves out an optional key sent as `null`, as `""`, or as `"null"` where no string is taken.
    DropEmpty,
    /// A Markdown fence, a raw line break or tab in a string, a trailing comma, a Python literal.
    Syntax,
    /// A wrapper too many or too few, a dotted path, a key one object too high or too low, one item
    /// for an array, and `null` or `[]` for no arguments.
    Shape,
    /// Leaves out an optional key sent as `null`.
    DropNull,
    /// Leaves out an undeclared key, unless it looks like a declared one or belongs elsewhere.
    DropUnknown,
}

impl RepairKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Name,
        Self::Syntax,
        Self::Type,
        Self::Key,
        Self::Enum,
        Self::Shape,
        Self::DropNull,
        Self::DropEmpty,
        Self::DropUnknown,
    ];

    /// The kinds that drop nothing, since dropping a filter can widen an action.
    pub const DEFAULT: &[Self] =
        &[Self::Name, Self::Syntax, Self::Type, Self::Key, Self::Enum, Self::Shape];

    /// The kind's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Syntax => "syntax",
            Self::Type => "type",
            Self::Key => "key",
            Self::Enum => "enum",
            Self::Shape => "shape",
            Self::DropNull => "drop_null",
            Self::DropEmpty => "drop_empty",
            Self::DropUnknown => "drop_unknown",
        }
    }
}

/// One change that a repair made.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What was changed.
    pub kind: RepairKind,
    /// A JSON Pointer to where the change was made; `None` for the name.
    pub path: Option<String>,
    /// The change in words, without the value.
    pub message: String,
}

impl Change {
    /// A change to the arguments as a whole.
    pub(crate) fn of_whole(kind: RepairKind, message: &str) -> Self {
        Self { kind, path: Some(String::new()), message: message.into() }
    }

    /// `{"kind", "path", "message"}`.
    pub fn to_value(&self) -> Value<'_> {
        Value::object([
            ("kind", self.kind.as_str().into()),
            ("path", self.path.as_deref().into()),
            ("message", self.message.as_str().into()),
        ])
    }
}
