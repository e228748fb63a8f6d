//! What can be told of subschemas by their keywords alone, with no regard to values.

use std::mem::discriminant;

use super::{Comparison, Goal, Located};
use crate::json::Value;
use crate::schema::pattern::Pattern;
use crate::schema::{Applicator, Deferred, Kinds, Node, Subschema};

impl<'s> Comparison<'s> {
    /// Whether two subschemas have the same keywords at every depth, wherever their references lead.
    pub(super) fn is_same(&self, old: Located<'s>, new: Located<'s>) -> bool {
        if old.subschema.is_leaf() || new.subschema.is_leaf() {
            return self.spend(1) && old.subschema == new.subschema;
        }
        self.remember(Goal::IsSame(old, new), || {
            let (left, right) = (old.node(), new.node());
            let same = |left, right| self.is_same(old.at(left), new.at(right));
            let same_applicator = |left, right| self.is_same_applicator((old, left), (new, right));
            left.types == right.types
                && self.has_same_scalar_keywords(left, right)
                && self.has_same_container_keywords(left, right, same)
                && pairwise(&left.applicators, &right.applicators, same_applicator)
                && pairwise(&left.deferred, &right.deferred, |left, right| {
                    self.is_same_deferred(left, right, same)
                })
        })
    }

    pub(super) fn is_same_applicator(
        &self,
        (old, left): (Located<'s>, &Applicator),
        (new, right): (Located<'s>, &Applicator),
    ) -> bool {
        let is_exclusive = |one: &_| matches!(one, Applicator::Union(union) if union.exclusive);
        self.spend(1)
            && discriminant(left) == discriminant(right)
            && is_exclusive(left) == is_exclusive(right)
            && pairwise(left.subschemas(), right.subschemas(), |&left, &right| {
                self.is_same(old.at(left), new.at(right))
            })
    }

    pub(super) fn is_same_pattern(&self, left: &Pattern, right: &Pattern) -> bool {
        self.spend(left.source().len() / 128) && left.source() == right.source()
    }

    fn has_same_scalar_keywords(&self, left: &Node, right: &Node) -> bool {
        let same_value =
            |left: &Value<'_>, right| self.spend(left.weight() / 8) && left.same(right);
        pairwise(left.choices.as_slice(), right.choices.as_slice(), |left, right| {
            let is_kept =
                |text: &str| self.spend(1 + text.len() / 32) && right.strings.get(text).is_some();
            left.strings.len() == right.strings.len()
                && left.strings.iter().all(|(text, ())| is_kept(text))
                && pairwise(&left.others, &right.others, same_value)
        }) && pairwise(left.string.as_slice(), right.string.as_slice(), |left, right| {
            left.length == right.length
                && self.asserted_format(left) == self.asserted_format(right)
                && pairwise(left.pattern.as_slice(), right.pattern.as_slice(), |left, right| {
                    self.is_same_pattern(left, right)
                })
        }) && pairwise(left.number.as_slice(), right.number.as_slice(), |left, right| {
            left.multiple_of == right.multiple_of
                && pairwise(&left.bounds, &right.bounds, |left, right| {
                    (left.side, left.exclusive) == (right.side, right.exclusive)
                        && left.limit.compare(&right.limit).is_eq()
                })
        })
    }

    fn has_same_container_keywords(
        &self,
        left: &Node,
        right: &Node,
        same: impl Fn(Subschema, Subschema) -> bool,
    ) -> bool {
        let outline = |Node { object, array, .. }: &Node| {
            let flags = [object.has_additional, object.has_properties, object.describes_members];
            let other_flags = [object.is_open, array.has_items, array.unique];
            (object.keys.len(), object.size, array.length, flags, other_flags)
        };
        outline(left) == outline(right)
            && left.object.keys.iter().all(|(key, left)| {
                self.spend(key.len() / 32)
                    && right.object.keys.get(key).is_some_and(|right| {
                        (left.required, left.declared) == (right.required, right.declared)
                            && same(left.subschema, right.subschema)
                    })
            })
            && pairwise(&left.object.patterns, &right.object.patterns, |left, right| {
                self.is_same_pattern(&left.0, &right.0) && same(left.1, right.1)
            })
            && same(left.object.additional, right.object.additional)
            && same(left.object.names, right.object.names)
            && same(left.array.items, right.array.items)
            && pairwise(&left.array.prefix, &right.array.prefix, |&left, &right| same(left, right))
    }

    fn is_same_deferred(
        &self,
        left: &Deferred,
        right: &Deferred,
        same: impl Fn(Subschema, Subschema) -> bool,
    ) -> bool {
        use Deferred::*;
        match (left, right) {
            (Contains(left, own), Contains(right, other)) => own == other && same(*left, *right),
            (DependentKeys(own, left), DependentKeys(other, right)) => {
                self.spend(1 + left.len()) && own == other && left == right
            }
            (DependentSchema(own, left), DependentSchema(other, right)) => {
                own == other && same(*left, *right)
            }
            (UnevaluatedProperties(left), UnevaluatedProperties(right))
            | (UnevaluatedItems(left), UnevaluatedItems(right)) => same(*left, *right),
            _ => false,
        }
    }

    /// Whether the walk can tell by itself if a value fits `schema`. Where it cannot, the rule for
    /// undeclared keys takes the subschema to apply.
    pub(super) fn walk_decides(&self, schema: Located<'s>) -> bool {
        let node = schema.node();
        let (object, array) = (&node.object, &node.array);
        let properties = || object.keys.iter().map(|(_, property)| property.subschema);
        let patterns = || object.patterns.iter().map(|&(_, subschema)| subschema);
        let inner = || {
            let single = [object.additional, object.names, array.items].into_iter();
            let listed = properties().chain(patterns()).chain(array.prefix.iter().copied());
            single.chain(listed).chain(node.in_place())
        };
        let may_overlap = object.patterns.len() + usize::from(!object.keys.is_empty()) > 1;
        schema.subschema.is_leaf()
            || node.needs_judge == Kinds::NONE
                && !may_overlap
                && !array.unique
                && schema.at(object.names).node().applicators.is_empty()
                && self.remember(Goal::WalkDecides(schema), || {
                    inner().all(|inner| self.spend(1) && self.walk_decides(schema.at(inner)))
                })
    }
}

/// Whether two lists have the same length, and `same` holds for each pair.
fn pairwise<'l, T>(left: &'l [T], right: &'l [T], same: impl Fn(&'l T, &'l T) -> bool) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
}
