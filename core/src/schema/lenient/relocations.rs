//! Keeps each `$ref` leading to the same subschema when a rewrite moves that subschema.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::json::{Value, unescape_step};
use crate::schema::subschemas::{Location, for_each_subschema};

/// The keywords that stay in place when `nullable` wraps a schema in an `anyOf`.
pub(super) const OUTSIDE_WRAPPER: [&str; 8] =
    ["$schema", "$id", "$anchor", "$defs", "definitions", "title", "description", "default"];

/// What has moved at one place in a schema, and below it.
#[derive(Default)]
pub(super) struct Relocations {
    /// Each keyword's old name and its new one.
    pub(super) renamed: Vec<(String, &'static str)>,
    /// If the schema was wrapped, the pointer from the wrapper to its keywords, such as `/anyOf/0`.
    pub(super) wrapper_path: String,
    /// By the exact keyword, key or index that leads there.
    children: HashMap<String, Relocations>,
}

/// Whether the pointers inside a subschema start from it, and not from the root.
pub(super) fn is_resource(schema: &Value<'_>) -> bool {
    schema.get("$id").and_then(Value::as_str).is_some_and(|id| !id.starts_with('#'))
}

impl Relocations {
    /// Records what has moved in the subschema at `location`.
    pub(super) fn insert(&mut self, location: Location<'_>, inner: Self) {
        let steps = location.steps();
        *steps.fold(self, |outer, step| outer.children.entry(step.into()).or_default()) = inner;
    }

    /// Rewrites the references in `schema`, for pointers that start where these relocations were recorded.
    pub(super) fn update_references(&self, schema: &mut Value<'_>) {
        if let Some(Value::String(reference)) = schema.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix("#/")
        {
            *reference = self.reference(pointer).into();
        }
        for_each_subschema(schema, |_, inner| {
            if !is_resource(inner) {
                self.update_references(inner);
            }
        });
    }

    fn reference(&self, pointer: &str) -> String {
        let (mut here, mut reference) = (Some(self), String::from("#"));
        for mut step in pointer.split('/') {
            if let Some(relocations) = here {
                let mut key = percent_decode_str(step).decode_utf8_lossy();
                if let Some(&(_, new)) = relocations.renamed.iter().find(|(old, _)| *old == key) {
                    (step, key) = (new, new.into());
                }
                if !OUTSIDE_WRAPPER.contains(&&*key) {
                    reference.push_str(&relocations.wrapper_path);
                }
                here = relocations.children.get(&*unescape_step(&key));
            }
            reference.extend(["/", step]);
        }
        reference
    }
}
