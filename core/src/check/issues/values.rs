//! Words the issue of a value of the wrong type, or one that the schema does not list.

use super::{USUAL_MESSAGE, did_you_mean};
use crate::budget::Budget;
use crate::check::Check;
use crate::check::explain::{Expected, Finding, Problem};
use crate::check::readings::{Reading, means_nothing};
use crate::json::Value;
use crate::schema::Kinds;
use crate::text::{nearest, same_but_for_style};

pub(super) fn wrong_value(
    check: &Check<'_>,
    finding: &Finding<'_, '_>,
    expected: &Expected<'_>,
    suggestions: &mut Vec<String>,
) -> String {
    if expected.is_contradictory() {
        let advice = if finding.is_optional() {
            "Leave the key out."
        } else {
            "Do not retry; tell whoever maintains the tool."
        };
        return format!(
            "No value can pass here, because the schema's `type` and `enum` contradict each other. {advice}"
        );
    }
    if expected.is_nothing() {
        return "No value is allowed here. Leave it out.".into();
    }
    let (value, shape) = (finding.value, &check.schema.shape);
    let mut message = String::with_capacity(USUAL_MESSAGE);
    message.push_str("Expected ");
    expected.push_phrase(&mut message);
    let sent = match Kinds::of(value) {
        Kinds::FRACTION => "a number with a fraction",
        _ => value.kind().name(),
    };
    let is_listed_kind = matches!(value, Value::String(_)) && expected.words().next().is_some();
    if matches!(finding.problem, Problem::Type(_)) && !is_listed_kind {
        message.extend([", not ", sent]);
    }
    message.push('.');

    *suggestions = near_words(value, expected);
    let is_scalar = matches!(value, Value::Number(_) | Value::Bool(_));
    let is_listed_if_quoted = is_scalar && {
        let spelt = value.to_json();
        expected.words().any(|word| word == spelt)
    };
    let is_unlisted = is_scalar && expected.is_only_choices();
    let reading = Reading::of(shape, finding, *check.limits, &Budget::new());
    if matches!(reading, Some(Reading::Quoted(_))) {
        suggestions.clear();
    }
    match reading {
        _ if is_listed_if_quoted => message.push_str(" Put it in quotes."),
        _ if !suggestions.is_empty() => message.push_str(&did_you_mean(suggestions)),
        Some(reading) if !is_unlisted => message.push_str(advice(&reading)),
        _ if !omit(finding).is_empty() => message.push_str(omit(finding)),
        _ if is_unlisted || !matches!(finding.problem, Problem::Type(_)) => {}
        _ => message.push_str(unsure_advice(finding, expected, finding.possible(shape))),
    }
    message
}

/// The listed words that the value may have been meant for.
fn near_words(value: &Value<'_>, expected: &Expected<'_>) -> Vec<String> {
    let restyled = |sent: &str| {
        let words = expected.words().filter(|word| *word != sent && same_but_for_style(word, sent));
        words.take(3).map(str::to_owned).collect()
    };
    match value {
        // "null" is no typo for "full".
        Value::String(text) if means_nothing(text) => restyled(text),
        Value::String(text) => nearest(text, expected.words()),
        Value::Bool(_) => restyled(&value.to_json()),
        _ => Vec::new(),
    }
}

/// The advice to make the edit that a repair would.
fn advice(reading: &Reading<'_>) -> &'static str {
    match reading {
        Reading::Quoted(Value::Object(_)) => {
            " It is JSON encoded twice: send the object itself, not a string that holds it."
        }
        Reading::Quoted(Value::Array(_)) => {
            " It is JSON encoded twice: send the array itself, not a string that holds it."
        }
        Reading::Quoted(Value::Null) => " To send no value, write null without quotes.",
        Reading::Quoted(_) => " Send it without the quotes.",
        Reading::Digits => " Put it in quotes.",
        Reading::Restyled(_) => " Spell it as it is listed.",
        Reading::Item => " A single item still needs its brackets.",
        Reading::SelfWrapped => " The key is there twice, one inside the other: remove the outer.",
    }
}

/// Advice for a value that has no sure reading, which only its caller can follow.
fn unsure_advice(
    finding: &Finding<'_, '_>,
    expected: &Expected<'_>,
    possible: Kinds,
) -> &'static str {
    let takes_list = possible.meets(Kinds::ARRAY);
    match finding.value {
        Value::Number(_)
            if possible.meets(Kinds::DIGITS) && Kinds::INTEGER.meets(Kinds::of(finding.value)) =>
        {
            " Write it without a decimal point or an exponent."
        }
        Value::Number(_) | Value::Bool(_) if possible.meets(Kinds::STRING) => " Put it in quotes.",
        Value::Array(items) if matches!(&items[..], [only] if possible.meets(Kinds::of(only))) => {
            " Send the item itself, without the brackets."
        }
        Value::Object(_) if possible.without(Kinds::NULL) == Kinds::STRING => {
            " If its JSON is the text that you mean, write that inside a string."
        }
        Value::String(text) if means_nothing(text) => "",
        Value::String(text)
            if text.trim_ascii_start().starts_with(['[', '{'])
                && possible.meets(Kinds::ARRAY | Kinds::OBJECT) =>
        {
            " Send the value itself as valid JSON, not a string that holds it."
        }
        Value::String(_)
            if takes_list && expected.first_item().kinds().meets(Kinds::STRING | Kinds::NUMBER) =>
        {
            " Send an array with one entry for each item: if the text lists several, split it."
        }
        _ => "",
    }
}

/// Advice for an optional key whose value stands for no value.
pub(super) fn omit(finding: &Finding<'_, '_>) -> &'static str {
    let is_nothing =
        *finding.value == Value::Null || finding.value.as_str().is_some_and(means_nothing);
    if finding.is_optional() && is_nothing {
        " The key is optional: to send no value, leave it out."
    } else {
        ""
    }
}
