//! Tells a schema from things that only pass for one. To JSON Schema, an example value or a bare
//! map of properties is a schema that accepts everything.

use jsonschema::Draft;

use super::lenient::names_type;
use super::{Kinds, Unusable};
use crate::json::{Member, Value};
use crate::text::quoted;

/// What a schema describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Arguments,
    Result,
}

impl Role {
    /// The schema's key in MCP.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Arguments => "inputSchema",
            Self::Result => "outputSchema",
        }
    }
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

/// Refuses a root that is no schema, or that no arguments could fit.
pub(crate) fn check_root(schema: &Value<'_>, role: Role) -> Result<(), Unusable> {
    if !matches!(schema, Value::Object(_) | Value::Bool(_)) {
        return Err(Unusable::new("a schema must be an object"));
    }
    let rules_out_objects =
        schema.get("type").is_some_and(|types| !Kinds::allowed_by(types).meets(Kinds::OBJECT));
    if role == Role::Arguments && rules_out_objects {
        return Err(Unusable::new(
            "arguments are an object, so the root's `type` must be \"object\"",
        )
        .under("type"));
    }
    let is_remark = |key: &str, value: &Value<'_>| {
        key.starts_with('$') && Draft::default().is_known_keyword(key)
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
    let looks_like_property = |(key, value): &&Member<'_>| {
        let is_known = Draft::default().is_known_keyword(key) || key.starts_with("x-");
        !is_known && value.get("type").is_some_and(names_type)
    };
    let declares = [
        "properties",
        "additionalProperties",
        "patternProperties",
        "$ref",
        "allOf",
        "anyOf",
        "oneOf",
    ];
    if let Some((key, _)) = members.iter().find(looks_like_property)
        && declares.iter().all(|keyword| schema.get(keyword).is_none())
    {
        let cause = format!(
            "the root has {}, which belongs under `properties`, so this is a bare map of properties",
            quoted(key)
        );
        return Err(Unusable::new(cause));
    }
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
