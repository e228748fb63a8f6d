//! Which subschemas a member of an object falls under.

use crate::budget::{Budget, Exhausted};
use crate::schema::{Object, Property, Rule};

impl Object {
    /// Visits each subschema that `properties` or `patternProperties` gives for `key`. If there is
    /// none, the member falls under `self.additional`. `property` is the key's entry in `self.keys`.
    #[inline]
    pub(in crate::check) fn for_each_subschema(
        &self,
        key: &str,
        property: Option<&Property>,
        budget: &Budget,
        mut visit: impl FnMut(Rule),
    ) -> Result<(), Exhausted> {
        if let Some(property) = property.filter(|property| property.declared) {
            visit(property.rule);
        }
        for (pattern, rule) in &self.patterns {
            if pattern.is_match(key, budget)? {
                visit(*rule);
            }
        }
        Ok(())
    }
}
