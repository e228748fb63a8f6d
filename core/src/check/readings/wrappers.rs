//! Tells an object that only wraps arguments from one whose name is a part of their meaning.

use crate::json::Value;
use crate::schema::Object;
use crate::text::{has_word, same_but_for_style};

/// Names that say nothing about what they hold.
const WRAPPERS: [&str; 22] = [
    "",
    "arguments",
    "argument",
    "args",
    "kwargs",
    "parameters",
    "parameter",
    "params",
    "properties",
    "input",
    "inputs",
    "tool_input",
    "tool_args",
    "action_input",
    "payload",
    "request",
    "request_body",
    "body",
    "data",
    "json",
    "options",
    "config",
];
/// Words that turn the meaning of what they hold: `exclude.state` is not `state`.
const QUALIFIERS: [&str; 24] = [
    "not",
    "no",
    "nor",
    "except",
    "exclude",
    "excludes",
    "excluded",
    "excluding",
    "without",
    "omit",
    "skip",
    "ignore",
    "unless",
    "deny",
    "keep",
    "remove",
    "unset",
    "old",
    "previous",
    "sort",
    "order",
    "min",
    "max",
    "negative",
];

pub(super) fn is_plain_wrapper(key: &str) -> bool {
    WRAPPERS.iter().any(|wrapper| same_but_for_style(wrapper, key))
}

pub(super) fn is_qualifier(key: &str) -> bool {
    has_word(key, &QUALIFIERS)
}

/// Whether the members of `wrapped`, which was sent under the unknown `key` among `siblings`, are
/// surely meant for the object that `objects` describe.
pub(super) fn only_wraps(
    key: &str,
    wrapped: &Value<'_>,
    siblings: &Value<'_>,
    objects: &[&Object],
) -> bool {
    // In a copy of a whole call or of a schema, `name` and `type` are no arguments, even if declared.
    let is_copy = siblings.get("name").is_some() && !matches!(key, "options" | "config" | "data")
        || matches!(siblings.get("type").and_then(Value::as_str), Some("object" | "function"));
    let holds_required_key = || {
        let mut keys = wrapped.members().iter();
        keys.any(|(key, _)| objects.iter().any(|own| own.keys.get(key).is_some_and(|p| p.required)))
    };
    if is_plain_wrapper(key) {
        return !is_copy;
    }
    siblings.members().len() == 1 && !is_qualifier(key) && holds_required_key()
}
