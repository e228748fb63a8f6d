//! What a function hands back to JavaScript.

use std::ffi::CStr;

use toolvet::json::Value;
use toolvet::{Refusal, Registry, Tool};

/// The greatest integer that JavaScript's numbers tell from its neighbours.
pub(crate) const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub(crate) type Outcome = Result<Answer, Failure>;

pub(crate) enum Answer {
    Number(i32),
    Text(String),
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

/// The fields, the text for a model, what `render` takes, and the class.
pub(crate) fn parts(refusal: &Refusal) -> [String; 4] {
    [refusal.to_json(), refusal.to_string(), refusal.snapshot(), refusal.kind().class_name().into()]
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
    ((count as u64).min(MAX_SAFE_INTEGER) as i64).into()
}

pub(crate) fn json<'a>(value: impl Into<Value<'a>>) -> Outcome {
    Ok(Answer::Text(value.into().to_json()))
}
