//! Works out what is known of the values in a case, such as which keys they may have.
//!
//! This follows `check::rules::applicable`, which gathers the subschemas that declare keys for one
//! given value.

use super::cases::{Case, Context, Entry, Standing};
use super::{Comparison, Located};
use crate::json::Value;
use crate::schema::{Applicator, Deferred, Kinds, Subschema, Undeclared};
use crate::sort::Arrange;

/// What follows from the subschemas of a case.
#[derive(Clone, Default)]
pub(super) struct Facts<'s> {
    /// Every scalar in the case, if they can be listed.
    pub(super) scalars: Option<Vec<Value<'s>>>,
    /// Every subschema that may apply to an array or an object.
    pub(super) applicable: Vec<Entry<'s>>,
    /// The keys that those declare, and those that the rule passes over, sorted.
    pub(super) keys: Vec<&'s str>,
    /// Whether the rule surely takes the object for neither a map nor open.
    pub(super) is_closed: bool,
    /// Whether the object has no keys but `keys`.
    pub(super) has_only_keys: bool,
}

impl<'s> Comparison<'s> {
    pub(super) fn with_facts(&self, mut case: Case<'s>) -> Case<'s> {
        if !case.kind.meets(Kinds::OBJECT | Kinds::ARRAY) {
            case.facts.scalars = self.scalars(&case);
            return case;
        }
        let mut applicable = case.fitted.clone();
        for &entry in &case.doubtful {
            self.flatten(entry, case.kind, &mut applicable);
        }
        for &(owner, applicator) in &case.unsplit {
            let owner = Entry { standing: Standing::Incidental, ..owner };
            self.flatten_applicator(owner, applicator, case.kind, &mut applicable);
        }
        case.facts.applicable = applicable;
        if case.kind == Kinds::OBJECT {
            self.note_keys(&mut case);
        }
        case
    }

    fn note_keys(&self, case: &mut Case<'s>) {
        let nodes = || case.facts.applicable.iter().map(|entry| entry.schema.node());
        let is_root = case.context == Context::Root;
        let policy = self.old_policy.filter(|_| case.context != Context::Plain);
        let is_open = nodes().any(|node| node.object.is_open);
        let is_closed = policy.is_some() && !is_open && self.is_described(case, is_root);
        let forbids_others = !is_open
            && case.deferred().any(|(_, keyword)| {
                matches!(keyword, Deferred::UnevaluatedProperties(Subschema::NEVER))
            });
        let mut keys = self.declared_keys(&case.facts.applicable);
        if let Some(policy) = policy.filter(|_| is_root && !forbids_others) {
            keys.extend(policy.ignore_keys.iter().map(String::as_str));
        }
        keys.arrange();
        keys.dedup();
        let refuses = policy.is_some_and(|policy| policy.undeclared == Undeclared::Refuse);
        case.facts.has_only_keys = forbids_others || is_closed && refuses;
        (case.facts.keys, case.facts.is_closed) = (keys, is_closed);
    }

    /// Whether the subschemas surely say what the object holds. A branch does so only if its rivals do.
    fn is_described(&self, case: &Case<'s>, is_root: bool) -> bool {
        let describing =
            case.fitted.iter().filter(|entry| entry.schema.node().object.is_described(is_root));
        let mut rivals = case.doubtful.iter().filter(|entry| entry.standing == Standing::Rival);
        match describing.map(|entry| entry.standing).min() {
            Some(Standing::Certain) => true,
            Some(Standing::Chosen) => rivals.all(|rival| self.describes(rival.schema, is_root)),
            _ => false,
        }
    }

    /// Whether a subschema says what an object holds, whichever branches the object takes.
    fn describes(&self, schema: Located<'s>, is_root: bool) -> bool {
        let describes_in = |applicator: &Applicator| {
            let inner = schema.branches_taking(applicator.subschemas(), Kinds::OBJECT);
            matches!(applicator, Applicator::All(_) | Applicator::Union(_))
                && !inner.is_empty()
                && inner.into_iter().all(|inner| self.describes(inner, is_root))
        };
        let node = schema.node();
        self.spend(1 + node.in_place().count())
            && (node.object.is_described(is_root) || node.applicators.iter().any(describes_in))
    }

    /// Adds `entry` to `found`, with every subschema in it that may declare keys of the same value.
    fn flatten(&self, entry: Entry<'s>, kind: Kinds, found: &mut Vec<Entry<'s>>) {
        if !self.spend(1 + found.len() / 4) || found.contains(&entry) {
            return;
        }
        found.push(entry);
        let node = entry.schema.node();
        self.spend(node.in_place().count());
        for applicator in &node.applicators {
            self.flatten_applicator(entry, applicator, kind, found);
        }
        for dependent in node.dependent_schemas() {
            self.flatten(entry.inner(dependent, entry.standing), kind, found);
        }
    }

    fn flatten_applicator(
        &self,
        owner: Entry<'s>,
        applicator: &Applicator,
        kind: Kinds,
        found: &mut Vec<Entry<'s>>,
    ) {
        for &inner in applicator.subschemas() {
            match applicator {
                Applicator::Not(_) => {}
                Applicator::Union(_) if !owner.schema.at(inner).possible().meets(kind) => {}
                _ => self.flatten(owner.inner(inner, owner.standing), kind, found),
            }
        }
    }

    /// The keys that some of `entries` declare, sorted.
    pub(super) fn declared_keys<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e Entry<'s>>,
    ) -> Vec<&'s str>
    where
        's: 'e,
    {
        let keys = entries.into_iter().flat_map(|entry| entry.schema.node().declared_keys());
        self.sorted(keys)
    }

    /// The keys that `properties` or `required` names in some of `entries`, sorted. The rule looks
    /// for twins and near misses of these, but not of a key that only a dependency declares.
    pub(super) fn property_keys(&self, entries: &[Entry<'s>]) -> Vec<&'s str> {
        let keys = entries.iter().flat_map(|entry| entry.schema.node().object.keys.iter());
        self.sorted(keys.map(|(key, _)| key))
    }

    fn sorted(&self, keys: impl Iterator<Item = &'s str>) -> Vec<&'s str> {
        let mut keys: Vec<_> = keys.take_while(|key| self.spend(4 + key.len() / 8)).collect();
        keys.arrange();
        keys.dedup();
        keys
    }
}
