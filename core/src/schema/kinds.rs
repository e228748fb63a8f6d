//! Sets of the types that JSON Schema tells apart.

use std::ops::{BitAnd, BitOr};

use crate::json::{Kind, Number, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const NULL: Self = Self(1);
    pub(crate) const BOOL: Self = Self(2);
    /// Written with neither fraction nor exponent: all that draft 4 calls an integer.
    pub(crate) const DIGITS: Self = Self(4);
    /// `1.0` or `1e2`.
    pub(crate) const WHOLE: Self = Self(8);
    pub(crate) const FRACTION: Self = Self(16);
    pub(crate) const STRING: Self = Self(32);
    pub(crate) const ARRAY: Self = Self(64);
    pub(crate) const OBJECT: Self = Self(128);
    pub(crate) const INTEGER: Self = Self(Self::DIGITS.0 | Self::WHOLE.0);
    pub(crate) const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);
    pub(crate) const ALL: Self = Self(u8::MAX);

    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "string" => Self::STRING,
            "integer" => Self::INTEGER,
            "number" => Self::NUMBER,
            "boolean" => Self::BOOL,
            "object" => Self::OBJECT,
            "array" => Self::ARRAY,
            "null" => Self::NULL,
            _ => return None,
        })
    }

    /// What the value of the keyword `type` allows. It is one name, or a list of them.
    pub(crate) fn allowed_by(types: &Value<'_>) -> Self {
        let names = types.items().iter().chain([types]).filter_map(Value::as_str);
        names.filter_map(Self::named).fold(Self::NONE, BitOr::bitor)
    }

    /// The narrowest type that has a name and holds `value`: `integer` for `1.0`, `number` for `1.5`.
    pub(crate) fn type_of(value: &Value<'_>) -> Self {
        if Self::INTEGER.contains(Self::of(value)) {
            Self::INTEGER
        } else {
            Self::of_kind(value.kind())
        }
    }

    /// Every type that a value of this kind may turn out to have.
    #[inline(always)]
    pub(crate) fn of_kind(kind: Kind) -> Self {
        match kind {
            Kind::Null => Self::NULL,
            Kind::Bool => Self::BOOL,
            Kind::Number => Self::NUMBER,
            Kind::String => Self::STRING,
            Kind::Array => Self::ARRAY,
            Kind::Object => Self::OBJECT,
        }
    }

    #[inline(always)]
    pub(crate) fn of_number(number: &Number) -> Self {
        match number {
            Number::Int(_) | Number::Big(_) => Self::DIGITS,
            _ if number.is_whole() => Self::WHOLE,
            _ => Self::FRACTION,
        }
    }

    pub(crate) fn of(value: &Value<'_>) -> Self {
        match value {
            Value::Number(number) => Self::of_number(number),
            _ => Self::of_kind(value.kind()),
        }
    }

    #[inline(always)]
    pub(crate) fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Each type in the set, as a set of its own.
    pub(super) fn each(self) -> impl Iterator<Item = Self> {
        (0..u8::BITS).map(|bit| Self(1 << bit)).filter(move |kind| self.meets(*kind))
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
