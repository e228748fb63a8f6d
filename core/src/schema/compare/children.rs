//! Steps from an array or an object to its items and members.

use super::cases::{Case, Context, Entry, Standing, Values};
use super::{Comparison, Located};
use crate::schema::pattern::Pattern;
use crate::schema::{Deferred, Kinds, Node, Subschema};

/// One item or member, or a class of members that all subschemas treat alike.
#[derive(Clone, Copy)]
pub(super) enum Child<'c> {
    /// The item at this index. The first index past every tuple stands for all later ones.
    Item(usize),
    Key(&'c str),
    /// The keys that no subschema names, and that match this pattern.
    Matching(&'c Pattern),
    /// The keys that no subschema names, and that match none of these patterns.
    Unmatched(&'c [&'c Pattern]),
}

/// Every class of keys that no subschema names.
pub(super) fn unnamed_keys<'c>(patterns: &'c [&'c Pattern]) -> impl Iterator<Item = Child<'c>> {
    patterns.iter().map(|pattern| Child::Matching(pattern)).chain([Child::Unmatched(patterns)])
}

/// The patterns under the `patternProperties` of `entries`.
pub(super) fn patterns_of<'s>(entries: &[Entry<'s>]) -> Vec<&'s Pattern> {
    let patterns = entries.iter().flat_map(|entry| &entry.schema.node().object.patterns);
    patterns.map(|(pattern, _)| &**pattern).collect()
}

/// Every class of items that the arrays in `case` have, as it and `new` tell them apart.
pub(super) fn items(case: &Case<'_>, new: &[Entry<'_>]) -> impl Iterator<Item = Child<'static>> {
    let tuple = |entry: &Entry<'_>| entry.schema.node().array.prefix.len();
    let longest_tuple = case.facts.applicable.iter().map(tuple).chain(new.iter().map(tuple)).max();
    let most = case.nodes().map(|node| node.array.length.max).min().unwrap_or(u64::MAX);
    (0..=longest_tuple.unwrap_or(0))
        .take_while(move |&index| (index as u64) < most)
        .map(Child::Item)
}

impl<'s> Comparison<'s> {
    /// The values that `child` may have in `case`. They have no type if it cannot be there.
    pub(super) fn child_values(&self, case: &Case<'s>, child: Child<'_>) -> Values<'s> {
        let context = if case.context == Context::Plain { Context::Plain } else { Context::Nested };
        let facts = &case.facts;
        if facts.has_only_keys
            && !matches!(child, Child::Key(key) if facts.keys.binary_search(&key).is_ok())
        {
            return Values { kinds: Kinds::NONE, entries: Vec::new(), context };
        }
        // A case whose facts are not worked out yet has only the subschemas that it fits.
        let parents = if facts.applicable.is_empty() { &case.fitted } else { &facts.applicable };
        let mut entries = self.child_entries(parents, child);
        // A rival that says nothing of the child may count as a branch that takes a map there.
        let own = entries.iter().filter(|entry| entry.standing != Standing::Rival);
        if !facts.is_closed || own.count() > 1 {
            let mut rivals = parents.iter().filter(|parent| parent.standing == Standing::Rival);
            let is_silent = |rival: &&Entry<'s>| {
                let mut is_silent = true;
                self.visit(rival.schema.node(), child, |_, is_sure| is_silent &= !is_sure);
                is_silent
            };
            let silent = rivals.find(is_silent);
            entries.extend(silent.map(|rival| rival.inner(Subschema::ANY, Standing::Rival)));
        }
        let sure = entries.iter().filter(|entry| entry.is_sure());
        let kinds = sure.fold(Kinds::ALL, |kinds, entry| kinds & entry.schema.possible());
        Values { kinds, entries, context }
    }

    /// Whether no object in `case` has `key`.
    pub(super) fn lacks(&self, case: &Case<'s>, key: &str) -> bool {
        self.child_values(case, Child::Key(key)).kinds == Kinds::NONE
    }

    /// The subschemas that `parents` give for `child`.
    pub(super) fn child_entries(&self, parents: &[Entry<'s>], child: Child<'_>) -> Vec<Entry<'s>> {
        let mut entries = Vec::new();
        for parent in parents {
            self.visit(parent.schema.node(), child, |subschema, is_sure| {
                let standing = if is_sure { Standing::Certain } else { Standing::Incidental };
                let entry = parent.inner(subschema, standing);
                if self.spend(4 + entries.len() / 4) && !entries.contains(&entry) {
                    entries.push(entry);
                }
            });
        }
        entries
    }

    /// The subschemas that `child` surely falls under in `schema`, by its own keywords.
    pub(super) fn child_schemas(&self, schema: Located<'s>, child: Child<'_>) -> Vec<Located<'s>> {
        let entries = self.child_entries(&[Entry::new(schema, Standing::Certain)], child);
        entries.iter().filter(|entry| entry.is_sure()).map(|entry| entry.schema).collect()
    }

    /// Visits each subschema of `node` that `child` may fall under, and says whether it surely does.
    fn visit(&self, node: &Node, child: Child<'_>, mut visit: impl FnMut(Subschema, bool)) {
        let (object, array) = (&node.object, &node.array);
        let key_bytes = if let Child::Key(key) = child { key.len() } else { 0 };
        if !self.spend(1 + key_bytes / 32 + node.deferred.len()) {
            return;
        }
        // Whether some subschema surely takes the child, and whether some other may.
        let (mut is_taken, mut may_be_taken) = (false, false);
        let mut take = |subschema, applies: Option<bool>| {
            if applies != Some(false) {
                visit(subschema, applies.is_some());
                *if applies.is_some() { &mut is_taken } else { &mut may_be_taken } = true;
            }
        };
        match child {
            Child::Item(index) => {
                take(array.subschema(index), Some(array.has_items || index < array.prefix.len()));
            }
            Child::Key(key) => {
                let property = object.keys.get(key);
                property.inspect(|property| take(property.subschema, Some(property.declared)));
            }
            Child::Matching(_) | Child::Unmatched(_) => {}
        }
        for (pattern, subschema) in &object.patterns {
            let is_own = |other: &Pattern| self.spend(1) && self.is_same_pattern(pattern, other);
            let applies = match child {
                Child::Item(_) => Some(false),
                Child::Key(key) => pattern.is_match(key, self.budget).ok(),
                Child::Matching(other) => is_own(other).then_some(true),
                Child::Unmatched(others) => {
                    others.iter().any(|other| is_own(other)).then_some(false)
                }
            };
            take(*subschema, applies);
        }
        let is_item = matches!(child, Child::Item(_));
        if !is_item && !is_taken && object.has_additional {
            visit(object.additional, !may_be_taken);
        }
        for keyword in &node.deferred {
            match *keyword {
                Deferred::Contains(inner, _) if is_item => visit(inner, false),
                Deferred::UnevaluatedItems(inner) if is_item && !is_taken => visit(inner, false),
                Deferred::UnevaluatedProperties(inner) if !is_item && !is_taken => {
                    visit(inner, false)
                }
                _ => {}
            }
        }
    }
}
