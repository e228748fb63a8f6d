//! Compares the keywords for strings, numbers and listed values.

use std::cmp::Ordering;

use super::cases::Case;
use super::{Comparison, Located};
use crate::json::{Number, Text, Value};
use crate::schema::{Applicator, Bound, CountRange, Kinds, Node, StringKeywords};

impl<'s> Comparison<'s> {
    /// Every value in a case of scalars, if they can be listed.
    pub(super) fn scalars(&self, case: &Case<'s>) -> Option<Vec<Value<'s>>> {
        match case.kind {
            Kinds::NULL => Some(self.admitted(case, [Value::Null].into_iter())),
            Kinds::BOOL => Some(self.admitted(case, [false.into(), true.into()].into_iter())),
            _ => case.nodes().find_map(|node| self.admitted_choices(case, node)),
        }
    }

    /// Those of the scalars that `node` lists which may be in `case`.
    pub(super) fn admitted_choices(
        &self,
        case: &Case<'s>,
        node: &'s Node,
    ) -> Option<Vec<Value<'s>>> {
        let choices = node.choices.as_ref()?;
        if case.kind == Kinds::STRING {
            return Some(self.admitted(case, choices.strings.iter().map(|(text, ())| text.into())));
        }
        // A listed `1` also stands for `1.0`.
        let kinds = if case.kind.meets(Kinds::INTEGER) { Kinds::INTEGER } else { case.kind };
        let others =
            choices.others.iter().filter(|one| self.spend(1) && Kinds::of(one).meets(kinds));
        Some(self.admitted(case, others.cloned()))
    }

    fn admitted(
        &self,
        case: &Case<'s>,
        scalars: impl Iterator<Item = Value<'s>>,
    ) -> Vec<Value<'s>> {
        let is_admitted = |scalar: &Value<'s>| {
            case.fitted.iter().all(|old| self.holds(old.schema, case.kind, scalar) != Some(false))
        };
        scalars.take_while(|_| self.spend(1)).filter(is_admitted).collect()
    }

    /// Whether a scalar that is written as `kind` fits `schema`. `None` if that cannot be told.
    pub(super) fn holds(
        &self,
        schema: Located<'s>,
        kind: Kinds,
        scalar: &Value<'_>,
    ) -> Option<bool> {
        let node = schema.node();
        self.spend(1 + scalar.as_str().map_or(0, str::len) / 32).then_some(())?;
        let mut holds = schema.possible().meets(kind);
        match scalar {
            Value::String(text) => {
                node.check_string(Text::new(text), self.budget, |_| holds = false).ok()?
            }
            Value::Number(number) => node.check_number(number, |_| holds = false).ok()?,
            _ => holds &= node.choices.as_ref().is_none_or(|choices| choices.has_other(scalar)),
        }
        let test = |inner| self.holds(schema.at(inner), kind, scalar);
        for applicator in &node.applicators {
            holds = holds
                && match *applicator {
                    Applicator::All(inner) => test(inner)?,
                    Applicator::Not(inner) => !test(inner)?,
                    Applicator::If([condition, then, otherwise]) => {
                        test(if test(condition)? { then } else { otherwise })?
                    }
                    Applicator::Union(ref union) => match (&union.strings, scalar.as_str()) {
                        (Some(by_string), Some(text)) => {
                            by_string.get(text).map_or(Some(false), |&branch| test(branch))?
                        }
                        _ => {
                            let held = union.branches.iter().map(|&one| test(one).map(usize::from));
                            let held = held.sum::<Option<usize>>()?;
                            held == 1 || held > 1 && !union.exclusive
                        }
                    },
                };
        }
        (!holds || !node.needs_judge.meets(kind)).then_some(holds)
    }

    /// `enum` and `const`, for a case that lists no scalars.
    pub(super) fn is_among_choices(&self, case: &Case<'s>, new: &Node) -> bool {
        let Some(new) = &new.choices else { return true };
        let is_kept = |old: &Value<'_>| {
            Kinds::of(old) != case.kind
                || self.spend(old.weight() * new.others.len() / 8) && new.has_other(old)
        };
        case.kind.meets(Kinds::OBJECT | Kinds::ARRAY)
            && (case.nodes().filter_map(|node| node.choices.as_ref()))
                .any(|old| self.spend(old.others.len()) && old.others.iter().all(is_kept))
    }

    pub(super) fn passes_string_keywords(&self, case: &Case<'s>, new: &Node) -> bool {
        let Some(new) = &new.string else { return true };
        let old = || case.nodes().filter_map(|node| node.string.as_deref());
        let mut old_patterns = old().filter_map(|old| old.pattern.as_ref());
        new.length.contains(CountRange::common(old().map(|old| old.length)))
            && (new.pattern.as_ref())
                .is_none_or(|new| old_patterns.any(|old| self.is_same_pattern(old, new)))
            && (self.asserted_format(new))
                .is_none_or(|name| old().any(|old| self.asserted_format(old) == Some(name)))
    }

    /// The name of the format, unless it is not asserted or its draft does not know it.
    pub(super) fn asserted_format<'k>(&self, keywords: &'k StringKeywords) -> Option<&'k str> {
        const IN_NO_FORMAT: &str = "\0({";
        let format = keywords.format.as_ref()?;
        let is_known = !format.accepts(IN_NO_FORMAT, self.budget).unwrap_or(false);
        keywords.format_name.as_deref().filter(|_| is_known)
    }

    pub(super) fn passes_number_keywords(&self, case: &Case<'s>, new: &Node) -> bool {
        let Some(new) = &new.number else { return true };
        let old = || case.nodes().filter_map(|node| node.number.as_deref());
        let old_bounds = || old().flat_map(|old| &old.bounds);
        let mut old_divisors = old().filter_map(|old| old.multiple_of.as_ref());
        let divides = |new: &serde_json::Number, old: &serde_json::Number| {
            new == old || new.as_u64().zip(old.as_u64()).is_some_and(|(new, old)| old % new == 0)
        };
        new.bounds.iter().all(|new| old_bounds().any(|old| is_within(old, new, case.kind)))
            && (new.multiple_of.as_ref())
                .is_none_or(|new| old_divisors.any(|old| divides(new, old)))
    }
}

/// Whether every number of this type that keeps to `old` keeps to `new`.
fn is_within(old: &Bound, new: &Bound, kind: Kinds) -> bool {
    // For integers, "above 0" is "at least 1".
    let nearest = match old.limit {
        Number::Int(limit) if old.exclusive && kind.meets(Kinds::INTEGER) => {
            limit.checked_add(old.side as i64).map(Number::Int)
        }
        _ => None,
    };
    let keeps_to = |limit: &Number, is_exclusive: bool| match limit.compare(&new.limit) {
        Ordering::Equal => is_exclusive || !new.exclusive,
        side => side == new.side,
    };
    old.side == new.side
        && (keeps_to(&old.limit, old.exclusive) || nearest.is_some_and(|n| keeps_to(&n, false)))
}
