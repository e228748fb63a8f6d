//! Compact JSON text, with strings escaped as `JSON.stringify` escapes them.

use std::fmt::{self, Write};

use super::{Member, Number, Value};
use crate::sort::Arrange;

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.to_json())
    }
}

impl Value<'_> {
    /// The value as compact JSON text.
    #[cfg_attr(built_for_size, inline)]
    pub fn to_json(&self) -> String {
        let mut out = String::with_capacity(128);
        write_value(&mut out, self, false);
        out
    }

    /// One text for each value: keys sorted by code point, whole numbers written as integers.
    pub fn canonical(&self) -> String {
        let mut out = String::new();
        write_value(&mut out, self, true);
        out
    }
}

#[cfg_attr(built_for_size, inline)]
fn write_value(out: &mut String, value: &Value<'_>, canonical: bool) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Number(number) if canonical => out.push_str(&number.canonical()),
        Value::Number(Number::Int(value)) => out.push_str(itoa::Buffer::new().format(*value)),
        Value::Number(number) => _ = write!(out, "{number}"),
        Value::String(text) => write_string(out, text),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_value(out, item, canonical);
            }
            out.push(']');
        }
        Value::Object(members) if canonical => {
            let mut sorted: Vec<_> = members.iter().collect();
            sorted.arrange_by(|left, right| left.0.cmp(&right.0));
            write_members(out, sorted, canonical);
        }
        Value::Object(members) => write_members(out, members, canonical),
    }
}

fn write_members<'v>(
    out: &mut String,
    members: impl IntoIterator<Item = &'v Member<'v>>,
    canonical: bool,
) {
    out.push('{');
    for (index, (key, value)) in members.into_iter().enumerate() {
        out.push_str(if index > 0 { "," } else { "" });
        write_string(out, key);
        out.push(':');
        write_value(out, value, canonical);
    }
    out.push('}');
}

/// Appends `text` as a JSON string.
#[cfg_attr(built_for_size, inline)]
pub fn write_string(out: &mut String, text: &str) {
    out.reserve(text.len() + 2);
    out.push('"');
    let mut written = 0;
    for at in super::scanner::stops_in(text.as_bytes()) {
        out.push_str(&text[written..at]);
        match text.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0C => out.push_str("\\f"),
            control => _ = write!(out, "\\u{control:04x}"),
        }
        written = at + 1;
    }
    out.push_str(&text[written..]);
    out.push('"');
}

impl serde::Serialize for Value<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => value.serialize(serializer),
            Self::String(text) => text.serialize(serializer),
            Self::Array(items) => items.serialize(serializer),
            Self::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
            }
            Self::Number(number) => match number.to_exact_serde() {
                Some(number) => number.serialize(serializer),
                None => {
                    Err(serde::ser::Error::custom("an integer beyond 64 bits would be rounded"))
                }
            },
        }
    }
}
