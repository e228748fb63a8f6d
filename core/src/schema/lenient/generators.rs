//! The readings for what code generators get wrong: empty collections, repeats and Python's types.

use foldhash::HashSet;

use super::Rewriter;
use super::python_types::PythonType;
use crate::json::Value;
use crate::schema::Kinds;

/// The keywords that say what an array or an object holds. Some change the meaning of others.
const ABOUT_CONTENTS: [&str; 8] = [
    "items",
    "prefixItems",
    "additionalItems",
    "minItems",
    "maxItems",
    "properties",
    "patternProperties",
    "additionalProperties",
];

/// Whether a keyword's value must be an object with keys of the author's choosing.
pub(super) fn takes_object(keyword: &str) -> bool {
    matches!(keyword, "properties" | "patternProperties" | "$defs" | "definitions")
        || matches!(keyword, "dependencies" | "dependentSchemas" | "dependentRequired")
}

/// Whether a string is in the list twice. Other items make the list invalid anyway.
pub(super) fn has_repeat(list: &[Value<'_>]) -> bool {
    // Nearly every list is short, and then comparing pairs costs less than hashing.
    if list.len() <= 16 {
        let repeats = |(at, item): (usize, &Value<'_>)| {
            item.as_str()
                .is_some_and(|key| list[..at].iter().any(|seen| seen.as_str() == Some(key)))
        };
        return list.iter().enumerate().skip(1).any(repeats);
    }
    let mut seen = HashSet::default();
    list.iter().filter_map(Value::as_str).any(|key| !seen.insert(key))
}

/// Whether the value of `type` is one of JSON Schema's names, or a list of them.
pub(super) fn names_json_types(value: &Value<'_>) -> bool {
    let is_json_type = |name: &Value<'_>| name.as_str().and_then(Kinds::named).is_some();
    match value {
        Value::Array(names) => names.iter().all(is_json_type),
        _ => is_json_type(value),
    }
}

impl Rewriter {
    /// PHP writes an empty map as `[]`, Go writes one as `null`, and Lua writes an empty list as `{}`.
    pub(super) fn empty_collections(&mut self, schema: &mut Value<'_>) {
        // Beside these keywords, `items: []` could also be a tuple with no items.
        let may_be_tuple =
            schema.get("additionalItems").or(schema.get("unevaluatedItems")).is_some();
        let Value::Object(members) = schema else {
            return;
        };
        members.retain_mut(|(keyword, value)| {
            let is_empty_list = matches!(value, Value::Array(items) if items.is_empty());
            if takes_object(keyword) && (is_empty_list || *value == Value::Null)
                || keyword == "items" && is_empty_list && !may_be_tuple
            {
                *value = Value::Object(Vec::new());
                self.warn("`[]` or `null` in place of an object is read as `{}`");
            } else if keyword == "required" && *value == Value::Object(Vec::new()) {
                self.warn("a `required` of `{}` is read as absent");
                return false;
            }
            true
        });
    }

    /// Drops the repeats from each list of keys or types, which JSON Schema wants to be unique.
    pub(super) fn repeats(&mut self, schema: &mut Value<'_>) {
        let Value::Object(members) = schema else {
            return;
        };
        for (keyword, value) in members {
            match (keyword.as_ref(), value) {
                ("required" | "type", list) => self.drop_repeats(list),
                ("dependencies" | "dependentRequired", Value::Object(lists)) => {
                    lists.iter_mut().for_each(|(_, list)| self.drop_repeats(list));
                }
                _ => {}
            }
        }
    }

    fn drop_repeats(&mut self, list: &mut Value<'_>) {
        if let Value::Array(list) = list
            && has_repeat(list)
        {
            let mut seen = HashSet::default();
            list.retain(|item| item.as_str().is_none_or(|key| seen.insert(key.to_owned())));
            self.warn("a key or a type that is listed twice is read as listed once");
        }
    }

    /// Reads a `type` such as `int` or `list[str]`. One that cannot be read stays, and is refused.
    pub(super) fn python_type(&mut self, schema: &mut Value<'_>) {
        let foreign = schema.get("type").filter(|value| !names_json_types(value));
        let Some((json_type, keywords)) =
            foreign.and_then(PythonType::read).map(PythonType::into_keywords)
        else {
            return;
        };
        self.warn("a Python type is read as its JSON Schema equivalent");
        match json_type {
            Some(json_type) => schema.set("type", json_type),
            None => drop(schema.remove("type")),
        }
        if keywords.is_empty() {
            return;
        }
        // If the schema describes the contents too, both descriptions apply.
        let is_described = ABOUT_CONTENTS.iter().any(|keyword| schema.get(keyword).is_some());
        if let Some(Value::Array(branches)) = schema.get_mut("allOf") {
            branches.push(Value::Object(keywords));
        } else if is_described && schema.get("allOf").is_none() {
            schema.set("allOf", Value::Array(vec![Value::Object(keywords)]));
        } else if !is_described && let Value::Object(members) = schema {
            members.extend(keywords);
        }
    }
}
