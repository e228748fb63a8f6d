//! What is wrong inside objects and arrays.

use std::cell::LazyCell;

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use super::{Counted, Explainer, PathStep, Problem, Search};
use crate::budget::Budget;
use crate::check::rules::SeenKeys;
use crate::json::{Text, Value};
use crate::schema::{
    Applicator, Array, CountRange, Deferred, Node, Object, Subschema, first_repeat,
};

impl<'v> PathStep<'v> {
    pub(in crate::check) fn key(index: usize, key: &'v str, subschema: Subschema) -> Self {
        Self { key: Some(key), ..Self::item(index, subschema) }
    }

    fn item(index: usize, subschema: Subschema) -> Self {
        Self { index, key: None, optional: false, subschema }
    }
}

impl<'s, 'v> Explainer<'s, 'v, '_> {
    pub(super) fn object(&mut self, object: &'s Object, value: &'v Value<'v>) -> Search {
        let members = value.members();
        self.budget.spend(object.keys.len() + Budget::STEP * members.len())?;
        let mut seen = SeenKeys::default();
        let indexes =
            members.iter().filter_map(|(key, _)| Some(object.keys.find(Text::new(key))?.0));
        indexes.filter(|&index| index < SeenKeys::BITS).for_each(|index| seen.insert(index));
        let sent = LazyCell::new(|| members.iter().map(|(key, _)| &**key).collect::<HashSet<_>>());
        for (key, property) in seen.missing(object, |key| sent.contains(key)) {
            let subschemas = smallvec![property.subschema];
            self.report(value, Problem::Missing { key, subschemas, object, because: None })?;
        }
        self.count(value, Counted::Properties, object.size, members.len())?;
        for (index, (key, member)) in members.iter().enumerate() {
            let property = object.keys.get(key);
            self.has_met_unknown_key |= property.is_none();
            let mut subschemas = super::Subschemas::new();
            object.for_each_subschema(key, property, self.budget, |subschema| {
                subschemas.push(subschema)
            })?;
            let step = PathStep {
                optional: !property.is_some_and(|property| property.required),
                ..PathStep::key(
                    index,
                    key,
                    subschemas.first().copied().unwrap_or(object.additional),
                )
            };
            self.within(step, |this| {
                if !this.allows_name(object, key)? {
                    this.report(member, Problem::Name(object.names))?;
                }
                match subschemas[..] {
                    [] if object.additional == Subschema::NEVER => {
                        let (keyword, objects) = ("additionalProperties", smallvec![object]);
                        this.report(member, Problem::Unknown { keyword, objects, siblings: value })
                    }
                    [] | [_] => this.value(step.subschema, member),
                    _ => subschemas.iter().try_for_each(|&subschema| this.visit(subschema, member)),
                }
            })?;
        }
        Ok(())
    }

    fn allows_name(&mut self, object: &Object, key: &str) -> Search<bool> {
        if let Some(is_allowed) = object.allows_name(Text::new(key), self.shape, self.budget)? {
            return Ok(is_allowed);
        }
        // Trials are remembered by a value's address, and this value is temporary, so it gets a
        // search of its own.
        let name = Value::from(key);
        let mut explainer = Explainer {
            path: SmallVec::new(),
            findings: Vec::new(),
            trial: None,
            verdicts: foldhash::HashMap::default(),
            ..*self
        };
        Ok(explainer.tally(object.names, &name)?.problems == 0)
    }

    pub(super) fn array(&mut self, array: &'s Array, value: &'v Value<'v>) -> Search {
        let items = value.items();
        // A closed tuple's extra items are one problem, not one each.
        let mut length = array.length;
        if array.items == Subschema::NEVER {
            length.max = length.max.min(array.prefix.len() as u64);
        }
        self.count(value, Counted::Items, length, items.len())?;
        if array.unique {
            self.budget.spend(value.weight())?;
            if let Some((index, earlier)) = first_repeat(items) {
                let step = PathStep::item(index, array.subschema(index));
                self.within(step, |this| this.report(&items[index], Problem::Repeat(earlier)))?;
            }
        }
        let checked =
            if array.items == Subschema::NEVER { array.prefix.len() } else { items.len() };
        for (index, item) in items.iter().enumerate().take(checked) {
            let subschema = array.subschema(index);
            self.within(PathStep::item(index, subschema), |this| this.value(subschema, item))?;
        }
        Ok(())
    }

    fn count(
        &mut self,
        value: &'v Value<'v>,
        counted: Counted,
        range: CountRange,
        count: usize,
    ) -> Search {
        match range.place(count) {
            std::cmp::Ordering::Equal => Ok(()),
            place => self.report(value, Problem::Count(counted, range, place)),
        }
    }

    /// The keywords that the walk leaves to the judge.
    pub(super) fn deferred(&mut self, node: &'s Node, value: &'v Value<'v>) -> Search {
        for deferred in &node.deferred {
            self.budget.spend(Budget::STEP + value.members().len())?;
            match (deferred, value) {
                (Deferred::Opaque, _) => self.doubt(),
                (Deferred::Contains(subschema, range), Value::Array(items)) => {
                    let (mut surely, mut perhaps) = (0, 0);
                    for item in items {
                        let holds = self.decide(*subschema, item)?;
                        surely += usize::from(holds == Some(true));
                        perhaps += usize::from(holds != Some(false));
                    }
                    let count = surely.max(range.min.min(perhaps as u64) as usize);
                    self.count(value, Counted::Matches(*subschema), *range, count)?;
                }
                (Deferred::DependentKeys(cause, keys), _) if value.get(cause).is_some() => {
                    self.budget.spend(keys.len() * (Budget::STEP + value.members().len()))?;
                    for key in keys.iter().filter(|key| value.get(key).is_none()) {
                        let object = &node.object;
                        let subschemas = smallvec![
                            object
                                .keys
                                .get(key)
                                .map_or(Subschema::ANY, |property| property.subschema)
                        ];
                        self.report(
                            value,
                            Problem::Missing { key, subschemas, object, because: Some(cause) },
                        )?;
                    }
                }
                (Deferred::DependentSchema(cause, subschema), _) if value.get(cause).is_some() => {
                    self.visit(*subschema, value)?;
                }
                (Deferred::UnevaluatedProperties(subschema), Value::Object(_)) => {
                    self.unevaluated_keys(node, *subschema, value)?
                }
                (Deferred::UnevaluatedItems(subschema), Value::Array(_)) => {
                    self.unevaluated_items(node, *subschema, value)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The node, and every node inside it that applies to the same value and may hold for it.
    /// `None` if one of them could evaluate anything. What none of them names is surely unevaluated.
    fn evaluators(
        &mut self,
        node: &'s Node,
        value: &'v Value<'v>,
    ) -> Search<Option<Vec<&'s Node>>> {
        self.doubt();
        let (mut nodes, mut seen, mut next) = (vec![node], HashSet::default(), 0);
        while let Some(&outer) = nodes.get(next) {
            let evaluates_any = |deferred: &Deferred| match deferred {
                Deferred::Opaque => true,
                Deferred::UnevaluatedProperties(_) => next > 0 && matches!(value, Value::Object(_)),
                Deferred::UnevaluatedItems(_) => next > 0 && matches!(value, Value::Array(_)),
                Deferred::Contains(..) => matches!(value, Value::Array(_)),
                Deferred::DependentKeys(..) | Deferred::DependentSchema(..) => false,
            };
            if outer.deferred.iter().any(evaluates_any) {
                return Ok(None);
            }
            // A subschema that fails evaluates nothing. But if the node's own applicators fail, that has
            // been reported, and its keys are not to be called unknown as well.
            let mut failing = HashSet::default();
            for applicator in &outer.applicators {
                let Applicator::Union(union) = applicator else { continue };
                let mut failed = Vec::new();
                for &branch in &union.branches {
                    failed.extend((self.tally(branch, value)?.problems > 0).then_some(branch.node));
                }
                if failed.len() < union.branches.len() {
                    failing.extend(failed);
                }
            }
            for subschema in outer.in_place().filter(|subschema| !failing.contains(&subschema.node))
            {
                self.budget.spend(Budget::STEP)?;
                nodes.extend(self.shape.node(subschema).filter(|_| seen.insert(subschema.node)));
            }
            next += 1;
        }
        Ok(Some(nodes))
    }

    fn unevaluated_keys(
        &mut self,
        node: &'s Node,
        subschema: Subschema,
        value: &'v Value<'v>,
    ) -> Search {
        let nodes = self.evaluators(node, value)?;
        let Some(nodes) =
            nodes.filter(|nodes| nodes.iter().all(|node| !node.object.has_additional))
        else {
            return Ok(());
        };
        for (index, (key, member)) in value.members().iter().enumerate() {
            let mut is_named = false;
            for object in nodes.iter().map(|node| &node.object) {
                self.budget.spend(Budget::STEP + key.len())?;
                let property = object.keys.get(key);
                object.for_each_subschema(key, property, self.budget, |_| is_named = true)?;
            }
            self.within(PathStep::key(index, key, subschema), |this| match subschema {
                _ if is_named => Ok(()),
                Subschema::NEVER => {
                    let keyword = "unevaluatedProperties";
                    let objects = nodes.iter().map(|node| &node.object).collect();
                    this.report(member, Problem::Unknown { keyword, objects, siblings: value })
                }
                _ => this.value(subschema, member),
            })?;
        }
        Ok(())
    }

    fn unevaluated_items(
        &mut self,
        node: &'s Node,
        subschema: Subschema,
        value: &'v Value<'v>,
    ) -> Search {
        let nodes = self.evaluators(node, value)?;
        let Some(nodes) = nodes.filter(|nodes| nodes.iter().all(|node| !node.array.has_items))
        else {
            return Ok(());
        };
        let evaluated = nodes.iter().map(|node| node.array.prefix.len()).max().unwrap_or(0);
        for (index, item) in value.items().iter().enumerate().skip(evaluated) {
            self.within(PathStep::item(index, subschema), |this| this.value(subschema, item))?;
        }
        Ok(())
    }
}
