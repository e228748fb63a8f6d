//! What a function hands back to JavaScript.

use std::ffi::CStr;
use std::fmt::Write;

use toolvet::json::{Number, Value, write_string};
use toolvet::{Refusal, Registry, Tool};

pub(crate) type Outcome = Result<Answer, Failure>;

pub(crate) enum Answer {
    Number(i32),
    /// What [`json`] has written.
    Json(String),
    /// A registry, and roughly how many bytes it keeps alive.
    Registry(Registry, usize),
}

pub(crate) enum Failure {
    /// Returned as the array of its [`parts`], which costs less than throwing it.
    Refused(Refusal),
    /// Thrown as a `TypeError`.
    Type(&'static CStr),
    /// Node-API has failed, as it does while a worker is stopped.
    Node,
}

impl<E: Into<Refusal>> From<E> for Failure {
    fn from(refusal: E) -> Self {
        Self::Refused(refusal.into())
    }
}

/// The fields, the text for a model, and what `render` takes.
pub(crate) fn parts(refusal: &Refusal) -> [String; 3] {
    [refusal.to_json(), refusal.to_string(), refusal.snapshot()]
}

#[inline(always)]
pub(crate) fn rank(tool: &Tool) -> Outcome {
    Ok(Answer::Number(tool.rank() as i32))
}

/// What finds a tool's object in JavaScript, or makes it.
pub(crate) fn reference(tool: &Tool) -> Value<'_> {
    Value::Array(vec![count(tool.rank()), tool.listed_name().into()])
}

pub(crate) fn count(count: usize) -> Value<'static> {
    (count.min(MAX_SAFE_INTEGER as usize) as i64).into()
}

/// An integer that `JSON.parse` would round is written as a string of its digits after a lone
/// surrogate, which no real string of the engine's can hold.
pub(crate) fn json<'a>(value: impl Into<Value<'a>>) -> Outcome {
    let (mut out, value) = (String::with_capacity(256), value.into());
    write(&mut out, &value);
    Ok(Answer::Json(out))
}

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

fn write(out: &mut String, value: &Value<'_>) {
    match value {
        Value::String(text) => write_string(out, text),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write(out, item);
            }
            out.push(']');
        }
        Value::Object(members) => {
            out.push('{');
            for (index, (key, member)) in members.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_string(out, key);
                out.push(':');
                write(out, member);
            }
            out.push('}');
        }
        Value::Number(number) if is_big(number) => _ = write!(out, r#""\udb16{number}""#),
        Value::Number(number) => _ = write!(out, "{number}"),
        Value::Bool(value) => _ = write!(out, "{value}"),
        Value::Null => out.push_str("null"),
    }
}

fn is_big(number: &Number) -> bool {
    match number {
        Number::Int(value) => value.unsigned_abs() > MAX_SAFE_INTEGER,
        Number::Big(_) => true,
        Number::Float(_) => false,
    }
}
