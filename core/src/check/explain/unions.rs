//! Finds the branch of a union that the caller meant, so that only its problems are reported.

use std::cmp::Reverse;

use smallvec::smallvec;

use super::{Expected, Explainer, PathStep, Problem, Search, Subschemas};
use crate::budget::Budget;
use crate::check::rules::Selector;
use crate::json::Value;
use crate::schema::{Kinds, Object, Subschema, Union};
use crate::sort::Arrange;
use crate::text::same_but_for_style;

impl<'s, 'v> Explainer<'s, 'v, '_> {
    pub(super) fn union(
        &mut self,
        owner: Subschema,
        union: &'s Union,
        value: &'v Value<'v>,
    ) -> Search {
        self.budget.spend(union.branches.len() + value.members().len())?;
        let takes_kind = |&subschema: &Subschema| {
            self.shape.possible(subschema).meets(Kinds::of_kind(value.kind()))
        };
        let branches: Subschemas = union.branches.iter().copied().filter(takes_kind).collect();
        if branches.is_empty() {
            return self.report(value, Problem::Type(smallvec![owner]));
        }
        let selector = union.selector(value.kind());
        if let Selector::Type(branch) = selector {
            return self.visit(branch, value);
        }
        if let Selector::Tag(key, tagged) = selector
            && let Some(index) = value.members().iter().position(|(name, _)| name == key)
        {
            let (key, tag) = &value.members()[index];
            if let Some(branch) = tag.as_str().and_then(|tag| tagged.get(tag)) {
                return self.visit(*branch, value);
            }
            let problem = Problem::Choice("enum", self.subschemas_for(key, &branches));
            return self
                .within(PathStep::key(index, key, Subschema::leaf(Kinds::STRING)), |this| {
                    this.report(tag, problem)
                });
        }

        let (mut holding, mut unsure) = (Subschemas::new(), false);
        for &branch in &branches {
            let tally = self.tally(branch, value)?;
            holding.extend(tally.surely_holds().then_some(branch));
            unsure |= tally.problems == 0 && tally.unsure;
        }
        match union.holds(holding.len(), unsure) {
            Some(true) => {}
            Some(false) if holding.is_empty() => self.nearest_branch(union, branches, value)?,
            Some(false) => self.report(value, Problem::Ambiguous(holding))?,
            None => self.doubt(),
        }
        Ok(())
    }

    /// Reports on a value that fits none of `branches`.
    fn nearest_branch(
        &mut self,
        union: &'s Union,
        branches: Subschemas,
        value: &'v Value<'v>,
    ) -> Search {
        let keyword = if union.exclusive { "oneOf" } else { "anyOf" };
        if self.trial.is_some() {
            return self.report(value, Problem::Type(branches));
        }
        if Expected::of(self.shape, &branches).is_only_choices() {
            return self.report(value, Problem::Choice("enum", branches));
        }
        let mut ranked = Vec::new();
        for &branch in &branches {
            let (clashes, hits) = self.key_fit(branch, value)?;
            ranked.push(((clashes, Reverse(hits), self.tally(branch, value)?.problems), branch));
        }
        ranked.arrange_by_key(|(rank, _)| *rank);
        let ((clashes, hits, _), best) = ranked[0];
        let is_tie = ranked[1].0 == ranked[0].0;
        // Nothing that the caller sent points to a branch: say what the choice is.
        if (ranked[1].0.0, ranked[1].0.1) == (clashes, hits) && matches!(value, Value::Object(_)) {
            let required = |subschema| {
                self.object_of(subschema)
                    .into_iter()
                    .flat_map(|object| object.keys.iter())
                    .filter(|(_, p)| p.required)
            };
            if let (Some((key, _)), Some(object)) = (&union.tag, self.object_of(best))
                && required(best).any(|(required, _)| required == &**key)
            {
                let subschemas = self.subschemas_for(key, &branches);
                return self
                    .report(value, Problem::Missing { key, subschemas, object, because: None });
            }
            self.budget.spend(branches.len() * value.members().len() * Budget::STEP)?;
            if branches
                .iter()
                .all(|&branch| required(branch).any(|(key, _)| value.get(key).is_none()))
            {
                return self.report(value, Problem::NoKeySet(keyword, branches));
            }
        }
        let was_guess = self.is_guess;
        self.is_guess |= is_tie;
        let result = self.value(best, value);
        self.is_guess = was_guess;
        result
    }

    /// How many of the value's members break a constant of the branch, and how many it declares.
    fn key_fit(&mut self, branch: Subschema, value: &'v Value<'v>) -> Search<(usize, usize)> {
        let (mut clashes, mut hits) = (0, 0);
        let Some(object) = self.object_of(branch) else {
            return Ok((clashes, hits));
        };
        for (key, member) in value.members() {
            let Some(property) = object.keys.get(key) else {
                self.budget.spend(object.keys.len() * (Budget::STEP + key.len()))?;
                hits += usize::from(
                    object.keys.iter().any(|(declared, _)| same_but_for_style(declared, key)),
                );
                continue;
            };
            hits += 1;
            let choices =
                self.shape.node(property.subschema).and_then(|node| node.choices.as_ref());
            if choices.is_some_and(|choices| choices.strings.len() + choices.others.len() == 1) {
                clashes += self.tally(property.subschema, member)?.problems.min(1);
            }
        }
        Ok((clashes, hits))
    }

    fn object_of(&self, subschema: Subschema) -> Option<&'s Object> {
        self.shape.node(subschema).map(|node| &node.object)
    }

    /// What each branch asks of one key.
    fn subschemas_for(&self, key: &str, branches: &[Subschema]) -> Subschemas {
        let properties =
            branches.iter().filter_map(|&branch| self.object_of(branch)?.keys.get(key));
        properties.map(|property| property.subschema).collect()
    }
}
