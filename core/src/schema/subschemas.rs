//! Finds the subschemas of a schema, for the passes that read it without compiling it: the lenient
//! readings, the update of references after them, the lint, and the conversion to dialects.
//!
//! The functions here go down one level. A pass recurses by calling them again from `visit`.

use std::borrow::Cow;

use crate::json::Value;
use crate::text::shown_step;

/// Where a subschema is in its parent, such as `not`, `properties/city` or `anyOf/0`.
#[derive(Clone, Copy)]
pub(crate) struct Location<'k> {
    keyword: &'k str,
    within: Within<'k>,
}

/// Where a subschema is in the value of its keyword.
#[derive(Clone, Copy)]
enum Within<'k> {
    WholeValue,
    Key(&'k str),
    Index(usize),
}

impl<'k> Location<'k> {
    pub(crate) fn keyword(self) -> &'k str {
        self.keyword
    }

    /// The exact steps from the parent, unescaped: the keyword, then the key or the index if any.
    pub(super) fn steps(self) -> impl DoubleEndedIterator<Item = Cow<'k, str>> {
        let second = match self.within {
            Within::WholeValue => None,
            Within::Key(key) => Some(key.into()),
            Within::Index(index) => Some(index.to_string().into()),
        };
        std::iter::once(self.keyword.into()).chain(second)
    }

    /// The steps as a JSON Pointer for a message, in which a long key is cut short.
    pub(crate) fn shown(self) -> String {
        self.steps().map(|step| shown_step(&step)).collect()
    }
}

/// Calls `visit` with each subschema directly under `schema`, in the order of the document.
pub(crate) fn for_each_subschema<'a>(
    schema: &mut Value<'a>,
    mut visit: impl FnMut(Location<'_>, &mut Value<'a>),
) {
    if let Value::Object(members) = schema {
        for (keyword, value) in members {
            for_each_under(keyword, value, &mut visit);
        }
    }
}

/// Calls `visit` with each subschema in the value of one keyword. Returns false if the keyword does
/// not take subschemas, or not in a value of this type.
#[inline]
pub(super) fn for_each_under<'a>(
    keyword: &str,
    value: &mut Value<'a>,
    mut visit: impl FnMut(Location<'_>, &mut Value<'a>),
) -> bool {
    let mut visit =
        |within: Within<'_>, schema: &mut _| visit(Location { keyword, within }, schema);
    match value {
        Value::Object(members) if takes_map(keyword) => {
            members.iter_mut().for_each(|(key, schema)| visit(Within::Key(key), schema));
        }
        Value::Array(schemas) if takes_list(keyword) => {
            for (index, schema) in schemas.iter_mut().enumerate() {
                visit(Within::Index(index), schema);
            }
        }
        Value::Object(_) if takes_one(keyword) => visit(Within::WholeValue, value),
        _ => return false,
    }
    true
}

// OpenAPI keeps the schemas that it refers to under `components/schemas`, so those two keys count
// as keywords.
fn takes_map(keyword: &str) -> bool {
    matches!(keyword, "properties" | "patternProperties" | "$defs" | "definitions")
        || matches!(keyword, "dependentSchemas" | "dependencies" | "schemas")
}

fn takes_list(keyword: &str) -> bool {
    matches!(keyword, "anyOf" | "oneOf" | "allOf" | "prefixItems" | "items")
}

fn takes_one(keyword: &str) -> bool {
    matches!(keyword, "items" | "additionalProperties" | "additionalItems" | "contains")
        || matches!(keyword, "propertyNames" | "not" | "if" | "then" | "else")
        || matches!(keyword, "unevaluatedProperties" | "unevaluatedItems" | "components")
}
