//! Keeps each `$ref` leading to the same subschema when a rewrite moves that subschema.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::json::{Value, unescape_step};
use crate::schema::subschemas::{Location, for_each_subschema};

/// The keywords that stay outside when a schema is wrapped.
pub(super) const UNWRAPPED: [&str; 8] =
    ["$schema", "$id", "$anchor", "$defs", "definitions", "title", "description", "default"];

/// What has moved at one place in a schema, and below it.
#[derive(Default)]
pub(super) struct Moves {
    /// Each keyword's old name and its new one.
    pub(super) renamed: Vec<(String, &'static str)>,
    /// The steps to the branch that the keywords have become, if they have.
    pub(super) wrapping: String,
    /// By the exact keyword, key or index that leads there.
    inside: HashMap<String, Moves>,
}

/// Whether the pointers inside a subschema start from it, and not from the root.
pub(super) fn is_resource(schema: &Value<'_>) -> bool {
    schema.get("$id").and_then(Value::as_str).is_some_and(|id| !id.starts_with('#'))
}

impl Moves {
    /// Records what has moved in the subschema at `location`.
    pub(super) fn insert(&mut self, location: Location<'_>, inner: Self) {
        let steps = location.steps();
        *steps.fold(self, |outer, step| outer.inside.entry(step.into()).or_default()) = inner;
    }

    /// Rewrites the references in `schema`, for pointers that start where these moves were made.
    pub(super) fn follow(&self, schema: &mut Value<'_>) {
        if let Some(Value::String(reference)) = schema.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix("#/")
        {
            *reference = self.reference(pointer).into();
        }
        for_each_subschema(schema, |_, inner| {
            if !is_resource(inner) {
                self.follow(inner);
            }
        });
    }

    fn reference(&self, pointer: &str) -> String {
        let (mut here, mut reference) = (Some(self), String::from("#"));
        for mut step in pointer.split('/') {
            if let Some(moves) = here {
                let mut key = percent_decode_str(step).decode_utf8_lossy();
                if let Some(&(_, new)) = moves.renamed.iter().find(|(old, _)| *old == key) {
                    (step, key) = (new, new.into());
                }
                if !UNWRAPPED.contains(&&*key) {
                    reference.push_str(&moves.wrapping);
                }
                here = moves.inside.get(&*unescape_step(&key));
            }
            reference.extend(["/", step]);
        }
        reference
    }
}
