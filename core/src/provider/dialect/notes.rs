//! Writes into a description what a dialect has no keyword for.

use crate::json::{Member, Value};

/// A longer note is cut, since the model pays for it on every request.
pub(super) const LONGEST_NOTE: usize = 2000;

/// Adds a line to a schema's description.
pub(super) fn describe(schema: &mut Value<'_>, line: &str) {
    match schema.get_mut("description") {
        Some(Value::String(text)) if !text.is_empty() => *text = [text, "\n", line].concat().into(),
        _ => schema.set("description", line.to_owned().into()),
    }
}

/// Says in a schema's description that these keywords apply too.
pub(super) fn note_keywords<'a>(schema: &mut Value<'a>, keywords: Vec<Member<'a>>) {
    if !keywords.is_empty() {
        describe(schema, &with_json("Also: ", &Value::Object(keywords)));
    }
}

pub(super) fn with_json(start: &str, value: &Value<'_>) -> String {
    let mut json = value.to_json();
    if json.len() > LONGEST_NOTE {
        json.truncate(json.floor_char_boundary(LONGEST_NOTE));
        json.push('…');
    }
    json.insert_str(0, start);
    json
}
