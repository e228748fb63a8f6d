//! Which faults a kind of repair might cure. Each answer errs towards yes, and a kind that is not
//! named here might cure anything, so that a call is never given up on too early.

use crate::check::explain::{Counted, Expected, Finding, Problem};
use crate::check::{Check, RepairKind};
use crate::json::{Fault, Value};
use crate::schema::Kinds;
use crate::text::same_key_but_for_style;

pub(super) fn changes_arguments(repairs: &[RepairKind]) -> bool {
    repairs.iter().any(|&kind| kind != RepairKind::Name)
}

/// Whether some repair might read a text that has this fault.
pub(super) fn may_cure_text(repairs: &[RepairKind], fault: Fault) -> bool {
    use RepairKind::{DropEmpty, Enum, Key, Name, Type};
    let reads_text = |kind: &RepairKind| !matches!(kind, Name | Type | Key | Enum | DropEmpty);
    matches!(fault, Fault::Syntax(_)) && repairs.iter().any(reads_text)
}

/// Whether some repair might remove the finding. `is_open` says that its value is not whole.
pub(super) fn may_cure(
    check: &Check<'_>,
    repairs: &[RepairKind],
    finding: &Finding<'_, '_>,
    is_open: bool,
) -> bool {
    let (shape, value) = (&check.schema.shape, finding.value);
    let (possible, key) = (finding.possible(shape), finding.path.last().and_then(|step| step.key));
    let text = value.as_str();
    repairs.iter().any(|kind| match (kind, &finding.problem) {
        (RepairKind::Name, _) => false,
        // A change to any part of a value can cure these.
        (_, Problem::Repeat(_) | Problem::Count(Counted::Properties, ..)) => true,
        (_, Problem::Choice(..)) if matches!(value, Value::Array(_) | Value::Object(_)) => true,
        (RepairKind::Type, Problem::Unknown { .. } | Problem::Name(_)) => false,
        (RepairKind::Type, _) => match text {
            Some(text) => {
                possible.without(Kinds::STRING) != Kinds::NONE && may_hold_value(text, is_open)
            }
            None => matches!(value, Value::Number(_)) && possible.meets(Kinds::STRING),
        },
        (RepairKind::Key, Problem::Unknown { objects, .. }) => key.is_none_or(|key| {
            let mut declared = objects.iter().flat_map(|object| object.keys.iter());
            check.options.key_policy.ignores(key)
                || declared.any(|(declared, _)| same_key_but_for_style(declared, key))
        }),
        (RepairKind::Key, problem) => matches!(problem, Problem::Missing { .. } | Problem::Name(_)),
        (RepairKind::Enum, Problem::Choice(_, subschemas)) => text.is_some_and(|text| {
            Expected::of(shape, subschemas).words().any(|word| same_key_but_for_style(word, text))
        }),
        (RepairKind::Enum, _) => false,
        (RepairKind::DropEmpty, _) => *value == Value::Null || text == Some(""),
        _ => true,
    })
}

/// Whether a string, or one that begins so, might be read as a value of another type.
fn may_hold_value(text: &str, is_open: bool) -> bool {
    let text = text.trim();
    let is_word = |word: &&str| match word.get(..text.len()) {
        Some(start) => start.eq_ignore_ascii_case(text) && (is_open || text.len() == word.len()),
        None => false,
    };
    let is_in_numeral =
        |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E' | b'_');
    text.starts_with(['{', '[', '(', '"', '\'', '`'])
        || text.bytes().all(is_in_numeral)
        || ["true", "false", "null", "none"].iter().any(is_word)
}
