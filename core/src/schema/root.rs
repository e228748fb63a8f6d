//! Tells a schema from things that only pass for one. To JSON Schema, an example value or a bare
//! map of properties is a schema that accepts everything.

use jsonschema::Draft;

use super::Unusable;
use crate::json::Value;
use crate::refusal::quoted;

/// What a schema describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Arguments,
    Result,
}

const ABOUT_OBJECTS: [&str; 21] = [
    "type",
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
    "$ref",
    "$schema",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "enum",
    "const",
];

pub(crate) fn check_root(schema: &Value<'_>, role: Role) -> Result<(), Unusable> {
    if !matches!(schema, Value::Object(_) | Value::Bool(_)) {
        return Err(Unusable::new("a schema must be an object"));
    }
    let rules_out_objects = schema.get("type").is_some_and(|types| {
        let is_object = |name: &Value<'_>| name.as_str() == Some("object");
        !is_object(types) && !types.items().iter().any(is_object)
    });
    if role == Role::Arguments && rules_out_objects {
        return Err(Unusable::new(
            "arguments are an object, so the root's `type` must be \"object\"",
        )
        .under("type"));
    }
    let is_remark = |key: &str, value: &Value<'_>| {
        key.starts_with('$')
            || key.starts_with("x-")
            || matches!((key, value), ("title" | "description", Value::String(_)))
    };
    let is_keyword = |key: &str| match role {
        _ if ABOUT_OBJECTS.contains(&key) => true,
        Role::Arguments => false,
        Role::Result => {
            Draft::default().is_known_keyword(key) && !matches!(key, "title" | "description")
        }
    };
    let members = schema.members();
    if members.iter().any(|(key, _)| is_keyword(key)) {
        return Ok(());
    }
    match members.iter().find(|(key, value)| !is_remark(key, value)) {
        None => Ok(()),
        Some((key, _)) => Err(Unusable::new(format!(
            "the root has {} and no keyword such as `type` or `properties`, so this is an example or a bare map of properties, not a schema",
            quoted(key)
        ))),
    }
}
