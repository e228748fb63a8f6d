//! The rules for `anyOf` and `oneOf`: which branch a value selects, and when the union holds.

use crate::json::Kind;
use crate::schema::{StringMap, Subschema, Union};

/// How a value selects a branch of a union, so that the others need not be tried.
pub(in crate::check) enum Selector<'s> {
    /// Only this branch takes values of its type.
    Type(Subschema),
    /// The object's member of this name holds a string that selects one of these branches.
    Tag(&'s str, &'s StringMap<Subschema>),
    /// The string itself selects one of these branches.
    String(&'s StringMap<Subschema>),
    /// Every branch has to be tried.
    None,
}

impl Union {
    #[inline(always)]
    pub(in crate::check) fn selector(&self, kind: Kind) -> Selector<'_> {
        match (kind, &self.tag, &self.strings) {
            (Kind::Object, Some((key, branches)), _) => Selector::Tag(key, branches),
            (Kind::String, _, Some(branches)) => Selector::String(branches),
            _ => self.only[kind as usize].map_or(Selector::None, Selector::Type),
        }
    }

    /// Whether the union holds, given how many branches surely do. `None` if that depends on a
    /// branch that is undecided.
    pub(in crate::check) fn holds(&self, held: usize, has_undecided: bool) -> Option<bool> {
        match held {
            1.. if !self.exclusive => Some(true),
            2.. => Some(false),
            _ => (!has_undecided).then_some(held == 1),
        }
    }
}
