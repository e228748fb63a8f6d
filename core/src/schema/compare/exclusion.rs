//! Proves that no value in a case fits a subschema, which `not`, `oneOf` and `if` need.

use super::cases::{Case, Values};
use super::children::Child;
use super::{Comparison, Located};
use crate::schema::{Applicator, Kinds};

impl<'s> Comparison<'s> {
    /// Whether no value in `case` fits `schema`.
    pub(super) fn excludes(&self, case: &Case<'s>, schema: Located<'s>) -> bool {
        let implies = |&failed| self.all_fit(&Values::fitting(schema, case.kind), failed);
        self.is_disjoint(case, schema)
            || case.failed.iter().any(|&failed| self.is_same(failed, schema))
            || case.failed.iter().any(implies)
    }

    /// [`excludes`](Self::excludes), for a reason that the walk sees too: a type, a listed value, a
    /// required key or a tag.
    pub(super) fn is_disjoint(&self, case: &Case<'s>, schema: Located<'s>) -> bool {
        if !self.spend(2) {
            return false;
        }
        if !schema.possible().meets(case.kind) {
            return true;
        }
        if let Some(scalars) = &case.facts.scalars {
            return scalars.iter().all(|one| self.holds(schema, case.kind, one) == Some(false));
        }
        let by_applicator = |applicator: &Applicator| {
            matches!(applicator, Applicator::All(_) | Applicator::Union(_))
                && applicator.subschemas().iter().all(|&one| self.is_disjoint(case, schema.at(one)))
        };
        let by_own_keywords = match case.kind {
            Kinds::OBJECT => self.differs_in_a_key(case, schema),
            Kinds::ARRAY => false,
            _ => self.admitted_choices(case, schema.node()).is_some_and(|left| left.is_empty()),
        };
        by_own_keywords || schema.node().applicators.iter().any(by_applicator)
    }

    /// Whether one side requires a key for which the two have no value in common.
    fn differs_in_a_key(&self, case: &Case<'s>, schema: Located<'s>) -> bool {
        let object = &schema.node().object;
        let differs = |key| {
            let values = self.child_values(case, Child::Key(key));
            // The walk leaves a member to the judge if a pattern gives it a second subschema.
            let members = self.child_schemas(schema, Child::Key(key));
            values.kinds == Kinds::NONE
                || matches!(members[..], [member] if self.differs_as_tag(values, member))
        };
        let mut keys = object.keys.iter().take_while(|_| self.spend(case.fitted.len()));
        if keys.any(|(key, own)| (own.required || case.requires(key)) && differs(key)) {
            return true;
        }
        let all_keys = case.nodes().flat_map(|node| node.object.keys.iter());
        object.has_additional
            && (all_keys.take_while(|_| self.spend(1)))
                .any(|(key, old)| old.required && object.keys.get(key).is_none() && differs(key))
    }

    /// Whether `values` and `schema` share no type but scalars, and none of those.
    fn differs_as_tag(&self, mut values: Values<'s>, schema: Located<'s>) -> bool {
        values.kinds = values.kinds & schema.possible();
        let differs = |case: &Case<'s>| self.is_disjoint(case, schema);
        values.kinds == Kinds::NONE
            || !values.kinds.meets(Kinds::OBJECT | Kinds::ARRAY)
                && !schema.subschema.is_leaf()
                && self.cases(&values).all(|case| self.by_splitting(&case, &differs))
    }
}
