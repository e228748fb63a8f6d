//! Hands on `5` for `5.0` where the schema takes only an integer. JSON Schema calls both integers,
//! but a tool that indexes a list with the second would fail.

use super::applicable::{Applicable, ChildSubschemas, Outcome};
use crate::budget::Budget;
use crate::json::{Kind, Tree, Value};
use crate::schema::{Kinds, Shape};

/// Whether `value` holds a number like `5.0`. This is far cheaper than finding its subschemas.
#[cfg_attr(built_for_size, inline)]
pub(in crate::check) fn has_integer_as_float(value: &Value<'_>) -> bool {
    match value {
        Value::Number(number) => Kinds::of_number(number) == Kinds::WHOLE,
        Value::Array(items) => items.iter().any(has_integer_as_float),
        Value::Object(members) => members.iter().any(|(_, member)| has_integer_as_float(member)),
        _ => false,
    }
}

/// Rewrites such numbers in arguments that fit their schema, and returns whether there were any.
pub(in crate::check) fn write_integers_plainly(
    shape: &Shape,
    arguments: &mut Value<'_>,
) -> Outcome<bool> {
    let budget = Budget::new();
    let mut applicable = Applicable::new(shape, &budget);
    let root = applicable.root();
    rewrite(&mut applicable, &root, arguments)
}

fn rewrite(
    applicable: &mut Applicable<'_, '_>,
    given: &ChildSubschemas,
    value: &mut Value<'_>,
) -> Outcome<bool> {
    let kind = value.kind();
    if let Value::Number(number) = value
        && Kinds::of_number(number) == Kinds::WHOLE
        && applicable.takes_only_integers(given)?
        && let Some(integer) = number.to_integer()
    {
        applicable.budget.spend(Budget::STEP * integer.extra_bytes())?;
        *number = integer;
        return Ok(true);
    }
    if !matches!(kind, Kind::Array | Kind::Object) || applicable.is_unconstrained(given) {
        return Ok(false);
    }
    let container = applicable.enter(given, &mut Tree::new(value), kind)?;
    let mut has_changed = false;
    if let Value::Object(members) = value {
        for (key, member) in members {
            let given = applicable.member(&container, key)?;
            has_changed |= rewrite(applicable, &given, member)?;
        }
    } else if let Value::Array(items) = value {
        for (index, item) in items.iter_mut().enumerate() {
            let given = applicable.item(&container, index)?;
            has_changed |= rewrite(applicable, &given, item)?;
        }
    }
    Ok(has_changed)
}
