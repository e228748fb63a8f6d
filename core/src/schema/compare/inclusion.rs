//! Proves that values fit a subschema, as JSON Schema has it.

use super::cases::{Case, Context, Entry, Standing, Values};
use super::children::{Child, items, patterns_of, unnamed_keys};
use super::{Comparison, Goal, Located};
use crate::schema::{Applicator, CountRange, Deferred, Kinds, Subschema};

impl<'s> Comparison<'s> {
    /// Whether all of `values` fit `new`.
    pub(super) fn all_fit(&self, values: &Values<'s>, new: Located<'s>) -> bool {
        new.subschema.unchecked.contains(values.kinds)
            || values.entries.iter().any(|old| old.is_sure() && self.is_same(old.schema, new))
            || self.spend(8 * values.entries.len())
                && self.remember(Goal::AllFit(values.clone(), new), || {
                    let fits = |case: &Case<'s>| self.fits(case, new);
                    self.cases(values).all(|case| self.by_splitting(&case, &fits))
                })
    }

    /// Whether all the values in `case` fit `new`, without splitting the case.
    pub(super) fn fits(&self, case: &Case<'s>, new: Located<'s>) -> bool {
        if new.subschema.unchecked.contains(case.kind) {
            return self.spend(1);
        }
        if let Some(scalars) = &case.facts.scalars {
            return scalars.iter().all(|scalar| self.holds(new, case.kind, scalar) == Some(true));
        }
        let node = new.node();
        new.possible().meets(case.kind)
            && self.nested(|| {
                case.fitted.iter().any(|old| self.is_same(old.schema, new))
                    || self.passes_own_keywords(case, new)
                        && node.applicators.iter().all(|inner| self.passes(case, new, inner))
                        && node.deferred.iter().all(|inner| self.passes_deferred(case, new, inner))
            })
    }

    fn passes_own_keywords(&self, case: &Case<'s>, new: Located<'s>) -> bool {
        let node = new.node();
        if !self.spend(case.fitted.len()) || !self.is_among_choices(case, node) {
            return false;
        }
        match case.kind {
            Kinds::OBJECT => self.passes_object_keywords(case, new),
            Kinds::ARRAY => self.passes_array_keywords(case, new),
            Kinds::STRING => self.passes_string_keywords(case, node),
            _ => self.passes_number_keywords(case, node),
        }
    }

    fn passes(&self, case: &Case<'s>, new: Located<'s>, applicator: &Applicator) -> bool {
        let fits = |inner| self.fits(case, new.at(inner));
        let is_kept = |&(owner, old): &(Entry<'s>, _)| {
            self.is_same_applicator((owner.schema, old), (new, applicator))
        };
        match *applicator {
            Applicator::All(inner) => fits(inner),
            Applicator::Not(inner) => self.excludes(case, new.at(inner)),
            _ if case.unsplit.iter().any(is_kept) => true,
            Applicator::If([condition, then, otherwise]) => {
                (fits(then) || self.excludes(case, new.at(condition)))
                    && (fits(otherwise) || fits(condition))
            }
            Applicator::Union(ref union) if union.exclusive => {
                let mut left =
                    union.branches.iter().filter(|&&branch| !self.excludes(case, new.at(branch)));
                left.next().is_some_and(|&only| left.next().is_none() && fits(only))
            }
            Applicator::Union(ref union) => (union.branches.iter())
                .any(|&branch| !self.is_disjoint(case, new.at(branch)) && fits(branch)),
        }
    }

    fn passes_array_keywords(&self, case: &Case<'s>, new: Located<'s>) -> bool {
        let array = &new.node().array;
        let length = CountRange::common(case.nodes().map(|node| node.array.length));
        array.length.contains(length)
            && (!array.unique || length.max < 2 || case.nodes().any(|node| node.array.unique))
            && items(case, &[Entry::new(new, Standing::Certain)])
                .all(|item| self.child_fits(case, item, new))
    }

    fn passes_object_keywords(&self, case: &Case<'s>, new: Located<'s>) -> bool {
        let object = &new.node().object;
        let patterns = patterns_of(&[Entry::new(new, Standing::Certain)]);
        let fits = |child| self.child_fits(case, child, new);
        let own_keys_fit = || {
            let mut keys = object.keys.iter();
            keys.all(|(key, own)| (!own.required || case.requires(key)) && fits(Child::Key(key)))
        };
        let other_keys_fit = || {
            let named = case.facts.keys.iter().filter(|key| object.keys.get(key).is_none());
            named.map(|key| Child::Key(key)).chain(unnamed_keys(&patterns)).all(fits)
        };
        object.size.contains(CountRange::common(case.nodes().map(|node| node.object.size)))
            && own_keys_fit()
            && (!object.has_additional && patterns.is_empty() || other_keys_fit())
            && self.names_fit(case, new.at(object.names))
    }

    fn child_fits(&self, case: &Case<'s>, child: Child<'_>, new: Located<'s>) -> bool {
        let values = self.child_values(case, child);
        self.child_schemas(new, child).into_iter().all(|schema| self.all_fit(&values, schema))
            && self.spend(0)
    }

    /// `propertyNames`.
    fn names_fit(&self, case: &Case<'s>, new: Located<'s>) -> bool {
        let names = |old: &Entry<'s>| old.inner(old.schema.node().object.names, Standing::Certain);
        let entries = case.fitted.iter().map(names).collect();
        let fits = |key: &&str| {
            self.holds(new, Kinds::STRING, &(*key).into()) == Some(true) || self.lacks(case, key)
        };
        self.all_fit(&Values { kinds: Kinds::STRING, entries, context: Context::Plain }, new)
            || case.facts.has_only_keys && case.facts.keys.iter().all(fits)
    }

    fn passes_deferred(&self, case: &Case<'s>, new: Located<'s>, keyword: &Deferred) -> bool {
        let implies = |from, to| self.all_fit(&Values::fitting(from, Kinds::ALL), to);
        let mut old_keywords = case.deferred().take_while(|_| self.spend(1));
        match (keyword, case.kind) {
            (Deferred::Opaque, _) => false,
            (Deferred::DependentKeys(cause, keys), Kinds::OBJECT) => {
                let follows = |key: &str| {
                    case.deferred().any(|(_, old)| {
                        self.spend(1)
                            && matches!(old, Deferred::DependentKeys(own, keys) if own == cause
                                && keys.iter().any(|own| self.spend(1) && **own == *key))
                    })
                };
                self.lacks(case, cause) || keys.iter().all(|key| case.requires(key) || follows(key))
            }
            (Deferred::DependentSchema(cause, inner), Kinds::OBJECT) => {
                self.lacks(case, cause)
                    || self.fits(case, new.at(*inner))
                    || old_keywords.any(|(schema, old)| {
                        matches!(old, Deferred::DependentSchema(own, from)
                            if own == cause && implies(schema.at(*from), new.at(*inner)))
                    })
            }
            (&Deferred::Contains(inner, count), Kinds::ARRAY) => {
                old_keywords.any(|(schema, old)| {
                    // A wider subschema counts more items, which only `maxContains` minds.
                    matches!(*old, Deferred::Contains(from, own) if count.contains(own)
                    && implies(schema.at(from), new.at(inner))
                    && (count.max == u64::MAX || implies(new.at(inner), schema.at(from))))
                })
            }
            (&Deferred::UnevaluatedItems(inner), Kinds::ARRAY) => {
                let entry = [Entry::new(new, Standing::Certain)];
                self.unevaluated_fit(case, items(case, &entry), new, inner)
            }
            (&Deferred::UnevaluatedProperties(inner), Kinds::OBJECT) => {
                let named = case.facts.keys.iter().map(|key| Child::Key(key));
                self.unevaluated_fit(case, named.chain(unnamed_keys(&[])), new, inner)
            }
            _ => true,
        }
    }

    /// Whether each of `children` is evaluated by `new` or by what it surely applies, or fits `rest`.
    fn unevaluated_fit<'c>(
        &self,
        case: &Case<'s>,
        mut children: impl Iterator<Item = Child<'c>>,
        new: Located<'s>,
        rest: Subschema,
    ) -> bool {
        let Some(applied) = self.cases(&Values::fitting(new, case.kind)).next() else {
            return false;
        };
        let is_evaluated = |child| match child {
            // The last item stands for all later ones, which a longer tuple would not reach.
            Child::Item(index) => {
                index < new.node().array.prefix.len()
                    || applied.nodes().any(|node| node.array.has_items)
            }
            _ => self.child_entries(&applied.fitted, child).iter().any(Entry::is_sure),
        };
        children.all(|child| {
            is_evaluated(child) || self.all_fit(&self.child_values(case, child), new.at(rest))
        })
    }
}
