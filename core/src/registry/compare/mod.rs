//! Telling whether, and how, a catalog has changed.

use sha2::{Digest, Sha256};

use super::Registry;
use crate::catalog::Tool;
use crate::json::Value;
use crate::text::hex;

/// How the callable tools of two registries differ, as sorted lists of real names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// Only in the newer one.
    pub added: Vec<String>,
    /// Only in the older one.
    pub removed: Vec<String>,
    /// In both, with different fingerprints.
    pub changed: Vec<String>,
}

impl Diff {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// `{"added", "removed", "changed"}`.
    pub fn to_value(&self) -> Value<'_> {
        let lists =
            [("added", &self.added), ("removed", &self.removed), ("changed", &self.changed)];
        Value::object(lists.map(|(key, names)| (key, names.iter().map(String::as_str).collect())))
    }
}

impl Registry {
    /// What has changed from this registry to `newer`.
    pub fn diff(&self, newer: &Self) -> Diff {
        let mut diff = Diff::default();
        for tool in self.tools() {
            match newer.by_real_name(tool.name()) {
                None => diff.removed.push(tool.name().into()),
                Some(other) if other != tool => diff.changed.push(tool.name().into()),
                Some(_) => {}
            }
        }
        let added = newer.tools().filter(|tool| self.by_real_name(tool.name()).is_none());
        diff.added = added.map(|tool| tool.name().into()).collect();
        diff
    }

    /// SHA-256, in hex, over the callable tools' fingerprints in the order of their real names.
    pub fn fingerprint(&self) -> String {
        let mut digest = Sha256::new();
        self.tools().for_each(|tool| digest.update(tool.definition.fingerprint()));
        hex(&digest.finalize())
    }

    fn by_real_name(&self, name: &str) -> Option<&Tool> {
        let rank = self.catalog.table.find(name.as_bytes())?.rank();
        Some(self.table.at(rank)).filter(|tool| self.offers(tool))
    }
}
