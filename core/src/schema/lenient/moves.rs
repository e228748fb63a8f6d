//! Keeps each `$ref` leading to the same subschema when a rewrite moves that subschema.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::json::Value;

/// The keywords that stay outside when a schema is wrapped.
pub(super) const UNWRAPPED: [&str; 8] =
    ["$schema", "$id", "$anchor", "$defs", "definitions", "title", "description", "default"];

/// What has moved at one place in a schema, and below it.
#[derive(Default)]
pub(super) struct Moves {
    /// Each keyword's old name and its new one.
    pub(super) renamed: Vec<(String, &'static str)>,
    /// Whether the keywords have become the first branch of an `anyOf`.
    pub(super) is_wrapped: bool,
    /// By the next step of a pointer, slash included.
    pub(super) inside: HashMap<String, Box<Moves>>,
}

/// Whether the pointers inside a subschema start from it, and not from the root.
pub(super) fn is_resource(schema: &Value<'_>) -> bool {
    schema.get("$id").and_then(Value::as_str).is_some_and(|id| !id.starts_with('#'))
}

impl Moves {
    /// Rewrites the references in `value`, for pointers that start where these moves were made.
    pub(super) fn follow(&self, value: &mut Value<'_>) {
        if let Some(Value::String(reference)) = value.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix("#/")
        {
            *reference = self.reference(pointer).into();
        }
        let visit = |inner: &mut Value<'_>| {
            if !is_resource(inner) {
                self.follow(inner);
            }
        };
        match value {
            Value::Array(items) => items.iter_mut().for_each(visit),
            Value::Object(members) => members.iter_mut().map(|(_, member)| member).for_each(visit),
            _ => {}
        }
    }

    fn reference(&self, pointer: &str) -> String {
        let (mut here, mut reference) = (Some(self), String::from("#"));
        for mut step in pointer.split('/') {
            if let Some(moves) = here {
                step =
                    moves.renamed.iter().find(|(old, _)| old == step).map_or(step, |&(_, new)| new);
                if moves.is_wrapped && !UNWRAPPED.contains(&step) {
                    reference.push_str("/anyOf/0");
                }
                let key = ["/", &percent_decode_str(step).decode_utf8_lossy()].concat();
                here = moves.inside.get(&key).map(Box::as_ref);
            }
            reference.extend(["/", step]);
        }
        reference
    }
}
