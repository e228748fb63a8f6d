//! Keeps each `$ref` leading to the same subschema when a rewrite moves that subschema.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::json::Value;
use crate::schema::subschemas::{Holding, holding};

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
    /// By the next step of a pointer, slash included.
    pub(super) inside: HashMap<String, Box<Moves>>,
}

/// Whether the pointers inside a subschema start from it, and not from the root.
pub(super) fn is_resource(schema: &Value<'_>) -> bool {
    schema.get("$id").and_then(Value::as_str).is_some_and(|id| !id.starts_with('#'))
}

impl Moves {
    /// Rewrites the references in `schema`, for pointers that start where these moves were made.
    pub(super) fn follow(&self, schema: &mut Value<'_>) {
        let visit = |inner: &mut Value<'_>| {
            if !is_resource(inner) {
                self.follow(inner);
            }
        };
        let Value::Object(members) = schema else {
            return;
        };
        for (keyword, value) in members {
            match (holding(keyword, value), value) {
                (Some(Holding::One), inner) => visit(inner),
                (Some(_), Value::Array(items)) => items.iter_mut().for_each(visit),
                (Some(_), Value::Object(inner)) => {
                    inner.iter_mut().for_each(|(_, inner)| visit(inner))
                }
                (_, Value::String(reference))
                    if keyword == "$ref" && reference.starts_with("#/") =>
                {
                    *reference = self.reference(&reference[2..]).into();
                }
                _ => {}
            }
        }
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
                here = moves.inside.get(&["/", &key].concat()).map(Box::as_ref);
            }
            reference.extend(["/", step]);
        }
        reference
    }
}
