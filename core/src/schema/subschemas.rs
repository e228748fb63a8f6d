//! Which keywords hold subschemas, for the passes that read a schema without compiling it.

use crate::json::Value;

/// How a keyword holds its subschemas.
pub(super) enum Holding {
    /// As the members of an object or the items of an array.
    Several,
    One,
}

pub(super) fn holding(keyword: &str, value: &Value<'_>) -> Option<Holding> {
    match (value, keyword) {
        (Value::Object(_), "properties" | "patternProperties" | "$defs" | "definitions")
        | (Value::Object(_), "dependentSchemas" | "dependencies")
        | (Value::Array(_), "anyOf" | "oneOf" | "allOf" | "prefixItems" | "items") => {
            Some(Holding::Several)
        }
        (Value::Object(_), "items" | "additionalProperties" | "additionalItems" | "contains")
        | (Value::Object(_), "propertyNames" | "not" | "if" | "then" | "else")
        | (Value::Object(_), "unevaluatedProperties" | "unevaluatedItems") => Some(Holding::One),
        // Where OpenAPI keeps the schemas that it refers to.
        (Value::Object(_), "components") => Some(Holding::One),
        (Value::Object(_), "schemas") => Some(Holding::Several),
        _ => None,
    }
}
