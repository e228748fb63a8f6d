//! Other readings of a refused value. The advice and the repair both use these, so they agree.

use super::{Finding, Problem};
use crate::json::{Limits, Number, Scanner, Value, read};
use crate::schema::{Kinds, Shape};

/// Whether the value is `null` or `""` under an optional key, and so may stand for "no value".
pub(in crate::check) fn is_droppable(finding: &Finding<'_, '_>) -> bool {
    finding.path.last().is_some_and(|step| step.optional)
        && (*finding.value == Value::Null || finding.value.as_str() == Some(""))
}

/// The value inside a refused string, if it is of a type that the schema takes there.
pub(in crate::check) fn unquoted(
    shape: &Shape,
    finding: &Finding<'_, '_>,
    limits: Limits,
) -> Option<Value<'static>> {
    let possible = finding.possible(shape);
    let is_wrong_kind = matches!(finding.problem, Problem::Type(_) | Problem::Choice(..));
    let may_help = is_wrong_kind && possible.without(Kinds::STRING | Kinds::NULL) != Kinds::NONE;
    may_help
        .then(|| unquote(finding.value, limits))?
        .filter(|inner| possible.meets(Kinds::of(inner)))
}

/// The array, object, number or boolean that a string spells, if reading it loses nothing.
pub(in crate::check) fn unquote(value: &Value<'_>, limits: Limits) -> Option<Value<'static>> {
    let text = value.as_str()?;
    let inner = match text.trim_ascii_start().as_bytes().first()? {
        b'{' | b'[' => read(&mut Scanner::new(text.as_bytes()), limits).ok()?,
        _ if matches!(text, "true" | "True") => true.into(),
        _ if matches!(text, "false" | "False") => false.into(),
        _ => Value::Number(Number::from_numeral(text)?),
    };
    // Most languages would hand such a number to the tool as a double.
    let loses_digits = |value: &Value<'_>| matches!(value, Value::Number(Number::Precise(_)));
    let is_exact = !inner.descendants().any(loses_digits);
    is_exact.then(|| inner.into_owned())
}
