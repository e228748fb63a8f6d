//! The options that decide what a schema accepts.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Resources;

#[derive(Debug, Clone)]
pub(crate) struct SchemaOptions {
    /// Whether `format` is asserted.
    pub(crate) formats: bool,
    pub(crate) resources: Resources,
    pub(crate) key_policy: Arc<KeyPolicy>,
}

/// What becomes of a key that the schema does not declare. A tool ignores such a key, and so runs
/// without something that its caller asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Undeclared {
    /// Refused, unless the object is a map or its schema takes other keys. Those refuse only a
    /// declared key in another style, as `maxRows` is `max_rows`.
    #[default]
    Refuse,
    /// Refused only if it is nearly a declared key that is absent, as `dayz` is `days`.
    NearMiss,
    /// Accepted, as JSON Schema has it.
    Allow,
}

/// The options `undeclared` and `ignore_keys`.
#[derive(Debug)]
pub(crate) struct KeyPolicy {
    pub(crate) undeclared: Undeclared,
    pub(crate) ignore_keys: Vec<String>,
}

impl KeyPolicy {
    /// Whether the rule passes over this key at the root.
    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn ignores(&self, key: &str) -> bool {
        self.ignore_keys.iter().any(|ignored| ignored == key)
    }
}
