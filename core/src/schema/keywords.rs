//! The keywords that test one scalar or one count. The walk and the explanation both call these.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::judge::Format;
use super::pattern::Pattern;
use super::{Kinds, Node, StringMap, Unjudged};
use crate::budget::{Budget, Exhausted};
use crate::json::{Number, Scratch, Text, Value};
use crate::sort::Arrange;

/// A keyword that a scalar breaks.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Violation<'s> {
    Choices(&'s Choices),
    Length(CountRange, Ordering),
    Pattern(&'s StringKeywords),
    Format(&'s str),
    Bound(&'s Bound),
    MultipleOf(&'s serde_json::Number),
}

/// The lengths or counts that are allowed, both ends included. They have 64 bits on every target,
/// so that a refusal quotes them alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct CountRange {
    pub(crate) min: u64,
    pub(crate) max: u64,
}

impl CountRange {
    pub(crate) const ANY: Self = Self { min: 0, max: u64::MAX };

    /// The counts that all of `ranges` allow.
    pub(super) fn common(ranges: impl Iterator<Item = Self>) -> Self {
        ranges.fold(Self::ANY, |all, one| Self {
            min: all.min.max(one.min),
            max: all.max.min(one.max),
        })
    }

    /// Whether it allows every count that `other` does.
    pub(super) fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// Whether `count` is too low, allowed or too high.
    #[inline(always)]
    pub(crate) fn place(self, count: usize) -> Ordering {
        match count as u64 {
            count if count < self.min => Ordering::Less,
            count if count > self.max => Ordering::Greater,
            _ => Ordering::Equal,
        }
    }
}

/// `enum` or `const`.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Choices {
    pub(crate) strings: StringMap<()>,
    /// The other members: numbers first and in order, to be searched.
    pub(crate) others: Vec<Value<'static>>,
    numbers: usize,
    pub(crate) kinds: Kinds,
    pub(crate) keyword: &'static str,
}

impl Choices {
    pub(super) fn new(keyword: &'static str, members: &[Value<'_>]) -> Self {
        let bytes = members.iter().filter_map(Value::as_str).map(str::len).sum();
        let mut choices = Self {
            strings: StringMap::with_capacity(members.len(), bytes),
            others: Vec::new(),
            numbers: 0,
            kinds: Kinds::NONE,
            keyword,
        };
        for member in members {
            choices.kinds = choices.kinds | Kinds::type_of(member);
            choices.numbers += usize::from(matches!(member, Value::Number(_)));
            match member {
                Value::String(text) => _ = choices.strings.insert(text, ()),
                _ => choices.others.push(member.clone().into_owned()),
            }
        }
        choices.others.arrange_by(|left, right| match (left, right) {
            (Value::Number(left), Value::Number(right)) => left.compare(right),
            _ => matches!(right, Value::Number(_)).cmp(&matches!(left, Value::Number(_))),
        });
        choices
    }

    #[inline(always)]
    pub(crate) fn has_string(&self, text: Text<'_>) -> bool {
        if text.is_escaped() {
            return self.strings.find(text.unescaped(&mut Scratch::new())).is_some();
        }
        self.strings.find(text).is_some()
    }

    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn has_number(&self, number: &Number) -> bool {
        let search = self.others[..self.numbers].binary_search_by(|member| match member {
            Value::Number(member) => member.compare(number),
            _ => Ordering::Greater,
        });
        search.is_ok()
    }

    /// Whether `null`, a boolean, an array or an object is a member.
    pub(crate) fn has_other(&self, value: &Value<'_>) -> bool {
        self.others[self.numbers..].iter().any(|member| member.same(value))
    }
}

#[derive(Debug)]
pub(crate) struct StringKeywords {
    pub(crate) length: CountRange,
    pub(crate) pattern: Option<Arc<Pattern>>,
    pub(crate) format: Option<Format>,
    /// That of `format`, or of one that is not asserted and stands beside the pattern.
    pub(crate) format_name: Option<Box<str>>,
}

impl Default for StringKeywords {
    fn default() -> Self {
        Self { length: CountRange::ANY, pattern: None, format: None, format_name: None }
    }
}

#[derive(Debug, Default)]
pub(crate) struct NumberKeywords {
    pub(crate) bounds: SmallVec<[Bound; 2]>,
    pub(crate) multiple_of: Option<serde_json::Number>,
}

/// `minimum`, `maximum` or an exclusive one.
#[derive(Debug)]
pub(crate) struct Bound {
    pub(crate) limit: Number,
    /// The side of the limit on which numbers are allowed.
    pub(crate) side: Ordering,
    pub(crate) exclusive: bool,
}

impl Node {
    /// Reports each keyword, `type` aside, that a string breaks.
    #[inline]
    pub(crate) fn check_string<'s>(
        &'s self,
        text: Text<'_>,
        budget: &Budget,
        mut report: impl FnMut(Violation<'s>),
    ) -> Result<(), Exhausted> {
        let mut scratch = Scratch::new();
        if let Some(choices) = &self.choices
            && !choices.has_string(text)
        {
            report(Violation::Choices(choices));
        }
        let Some(keywords) = &self.string else {
            return Ok(());
        };
        let (fewest, most) = text.length_range();
        if (fewest as u64) < keywords.length.min || most as u64 > keywords.length.max {
            budget.spend(most / 8)?;
            let place = keywords.length.place(text.length());
            if place.is_ne() {
                report(Violation::Length(keywords.length, place));
            }
        }
        if let Some(pattern) = &keywords.pattern
            && !pattern.is_match(text.to_str(&mut scratch), budget)?
        {
            report(Violation::Pattern(keywords));
        }
        if let Some(format) = &keywords.format
            && !format.accepts(text.to_str(&mut scratch), budget)?
        {
            report(Violation::Format(keywords.format_name.as_deref().unwrap_or_default()));
        }
        Ok(())
    }

    /// Reports each keyword, `type` aside, that a number breaks.
    #[inline(always)]
    pub(crate) fn check_number<'s>(
        &'s self,
        number: &Number,
        mut report: impl FnMut(Violation<'s>),
    ) -> Result<(), Unjudged> {
        if let Some(choices) = &self.choices
            && !choices.has_number(number)
        {
            report(Violation::Choices(choices));
        }
        let Some(keywords) = &self.number else {
            return Ok(());
        };
        for bound in &keywords.bounds {
            let side = number.compare(&bound.limit);
            // The tool may read the number as a double, which must keep to the bound too.
            let rounds_onto_limit =
                || matches!(number, Number::Precise(_)) && number.to_f64() == bound.limit.to_f64();
            if side == bound.side.reverse()
                || bound.exclusive && (side.is_eq() || rounds_onto_limit())
            {
                report(Violation::Bound(bound));
            }
        }
        if let Some(divisor) = &keywords.multiple_of {
            let number = number.to_exact_serde().ok_or(Unjudged::Rounded)?;
            if !jsonschema_value::numeric_check::satisfies_multiple_of(divisor, &number) {
                report(Violation::MultipleOf(divisor));
            }
        }
        Ok(())
    }
}

/// `uniqueItems`: the places of the first item that repeats an earlier one, and of that one.
pub(crate) fn first_repeat(items: &[Value<'_>]) -> Option<(usize, usize)> {
    let mut seen = foldhash::HashMap::default();
    (items.iter().enumerate()).find_map(|(at, item)| Some((at, seen.insert(item.canonical(), at)?)))
}
