//! The rules for an object's members: which subschemas one falls under, `required` and
//! `propertyNames`.

use crate::budget::{Budget, Exhausted};
use crate::json::Text;
use crate::schema::{Kinds, Object, Property, Shape, Subschema};

impl Object {
    /// Visits each subschema that `properties` or `patternProperties` gives for `key`. If there is
    /// none, the member falls under `self.additional`. `property` is the key's entry in `self.keys`.
    #[inline]
    pub(in crate::check) fn for_each_subschema(
        &self,
        key: &str,
        property: Option<&Property>,
        budget: &Budget,
        mut visit: impl FnMut(Subschema),
    ) -> Result<(), Exhausted> {
        if let Some(property) = property.filter(|property| property.declared) {
            visit(property.subschema);
        }
        for (pattern, subschema) in &self.patterns {
            if pattern.is_match(key, budget)? {
                visit(*subschema);
            }
        }
        Ok(())
    }

    /// Whether `key` fits `propertyNames`. `None` if that takes more than the keywords for strings.
    #[inline]
    pub(in crate::check) fn allows_name(
        &self,
        key: Text<'_>,
        shape: &Shape,
        budget: &Budget,
    ) -> Result<Option<bool>, Exhausted> {
        let mut holds = shape.possible(self.names).meets(Kinds::STRING);
        let Some(node) = shape.node(self.names).filter(|_| holds) else { return Ok(Some(holds)) };
        node.check_string(key, budget, |_| holds = false)?;
        let is_decided = node.applicators.is_empty() && !node.needs_judge.meets(Kinds::STRING);
        Ok((is_decided || !holds).then_some(holds))
    }
}

/// Which of the first 64 keys of [`Object::keys`] an object holds, one bit each.
#[derive(Clone, Copy, Default)]
pub(in crate::check) struct SeenKeys(u64);

impl SeenKeys {
    pub(in crate::check) const BITS: usize = u64::BITS as usize;

    #[inline(always)]
    pub(in crate::check) fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    #[inline(always)]
    pub(in crate::check) fn insert(&mut self, index: usize) {
        self.0 |= 1 << index;
    }

    /// `required`, for an object that also holds `later` required keys which have no bit.
    #[inline(always)]
    pub(in crate::check) fn has_all_required(self, object: &Object, later: usize) -> bool {
        self.0 & object.required_mask == object.required_mask
            && later == object.required_beyond_mask
    }

    /// The required keys that are missing. `holds` is asked about those that have no bit.
    pub(in crate::check) fn missing(
        self,
        object: &Object,
        holds: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (&str, &Property)> {
        let suspects = if self.has_all_required(object, 0) { 0 } else { object.keys.len() };
        let keys = object.keys.iter().take(suspects).enumerate();
        keys.filter_map(move |(index, (key, property))| {
            let is_held = || if index < Self::BITS { self.has(index) } else { holds(key) };
            (property.required && !is_held()).then_some((key, property))
        })
    }
}
