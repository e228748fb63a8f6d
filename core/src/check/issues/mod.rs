//! Turns each finding into an issue: what is expected there, and how to get there from what was
//! sent. The value itself is never repeated.

mod misplaced;
mod unknown_keys;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::unknown_keys::unknown_key;
use super::Check;
use super::explain::expected::{Expected, bound, form, number_name, numeral, range};
use super::explain::{Counted, Finding, Problem, is_droppable, unquoted};
use crate::json::{Number, Value};
use crate::schema::{Kinds, Object, Shape, Subschema, Violation};
use crate::text::{listed, nearest, push_shown_step, quoted};

/// The most issues that one refusal shows.
pub(crate) const MAX_ISSUES: usize = 20;
const MAX_COMPARED: usize = 256;
/// Room for nearly any message, which then never has to be moved.
const USUAL_MESSAGE: usize = 192;

/// One thing that is wrong in the arguments.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Issue {
    /// A JSON Pointer to the value at fault, or to where the missing one belongs.
    pub path: String,
    /// The keyword that is broken: one of JSON Schema's, `undeclared`, or the refusal's reason.
    pub keyword: Cow<'static, str>,
    /// What is expected there.
    pub message: String,
    /// The keys or enum values that may have been meant, the likeliest first.
    pub suggestions: Vec<String>,
}

impl Issue {
    /// An issue with no suggestions.
    pub fn new(path: String, keyword: &'static str, message: String) -> Self {
        Self { path, keyword: keyword.into(), message, suggestions: Vec::new() }
    }
}

pub(super) fn issue(check: &Check<'_>, root: &Value<'_>, finding: &Finding<'_, '_>) -> Issue {
    let shape = &check.schema.shape;
    let (mut path, mut suggestions) = (finding.pointer(), Vec::new());
    let expected = |subschemas: &[Subschema]| Expected::of(shape, subschemas);
    let (keyword, message) = match &finding.problem {
        Problem::Type(subschemas) | Problem::Choice(_, subschemas) => {
            let keyword =
                if let Problem::Choice(keyword, _) = finding.problem { keyword } else { "type" };
            (keyword, wrong_value(check, finding, &expected(subschemas), &mut suggestions))
        }
        Problem::Scalar(violation) => {
            let (keyword, wanted) = scalar(violation, finding.possible(shape));
            (keyword, ["Expected ", &wanted, ".", omit(finding)].concat())
        }
        Problem::Missing { key, subschemas, object, because } => {
            push_shown_step(&mut path, key);
            let keyword = if because.is_some() { "dependentRequired" } else { "required" };
            (keyword, missing(key, &expected(subschemas), object, *because, finding.value))
        }
        Problem::Unknown { keyword, objects, siblings } => {
            let message;
            (message, suggestions) = unknown_key(check, root, finding, objects, siblings);
            (*keyword, message)
        }
        Problem::Name(subschema) if shape.possible(*subschema).meets(Kinds::STRING) => {
            let wanted = expected(&[*subschema]).narrowed(Kinds::STRING).phrase();
            ("propertyNames", format!("This key's name is not allowed. Expected {wanted}."))
        }
        Problem::Name(_) => ("propertyNames", "No keys are allowed here.".into()),
        Problem::Count(counted, allowed, place) => {
            let (keywords, unit) = match counted {
                Counted::Items => (["minItems", "maxItems"], "item"),
                Counted::Properties => (["minProperties", "maxProperties"], "key"),
                Counted::Matches(_) => (["contains", "maxContains"], "item"),
            };
            let mut wanted = range(*allowed, unit).unwrap_or_default();
            if let Counted::Matches(subschema) = counted {
                wanted = format!("{wanted} to be {}", expected(&[*subschema]).phrase());
            }
            (keywords[usize::from(place.is_gt())], format!("Expected {wanted}."))
        }
        Problem::Repeat(earlier) => (
            "uniqueItems",
            format!(
                "Items must be unique, and this one repeats the one at index {earlier}. Remove it."
            ),
        ),
        Problem::Forbidden(subschema) => ("not", forbidden(shape, *subschema)),
        Problem::NoKeySet(keyword, subschemas) => {
            (*keyword, format!("Expected {}.", forms(shape, subschemas)))
        }
        Problem::Ambiguous(subschemas) => (
            "oneOf",
            format!(
                "Expected exactly one of these forms, but it fits several: {}.",
                forms(shape, subschemas)
            ),
        ),
    };
    Issue { suggestions, ..Issue::new(path, keyword, message) }
}

fn wrong_value(
    check: &Check<'_>,
    finding: &Finding<'_, '_>,
    expected: &Expected<'_>,
    suggestions: &mut Vec<String>,
) -> String {
    if expected.is_contradictory() {
        let is_optional = finding.path.last().is_some_and(|step| step.optional);
        let advice = if is_optional {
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

    let possible = finding.possible(shape);
    if let Some(text) = value.as_str() {
        *suggestions = nearest(text, expected.words());
    }
    let is_scalar = matches!(value, Value::Number(_) | Value::Bool(_));
    let is_listed_if_quoted = is_scalar && {
        let spelt = value.to_json();
        expected.words().any(|word| word == spelt)
    };
    if let Some(inner) = unquoted(shape, finding, *check.limits) {
        message.push_str(match inner {
            Value::Object(_) => {
                " It is JSON encoded twice: send the object itself, not a string that holds it."
            }
            Value::Array(_) => {
                " It is JSON encoded twice: send the array itself, not a string that holds it."
            }
            _ => " Send it without the quotes.",
        });
    } else if !suggestions.is_empty() {
        message.push_str(&did_you_mean(suggestions));
    } else if !omit(finding).is_empty() {
        message.push_str(omit(finding));
    } else if is_listed_if_quoted {
        message.push_str(" Put it in quotes.");
    } else if matches!(finding.problem, Problem::Type(_))
        && !(is_scalar && expected.is_only_choices())
    {
        message.push_str(reshape(shape, finding, possible));
    }
    message
}

/// Advice for a value that is right but for its wrapping.
fn reshape(shape: &Shape, finding: &Finding<'_, '_>, possible: Kinds) -> &'static str {
    let items = finding
        .path
        .last()
        .and_then(|step| shape.node(step.subschema))
        .map(|node| node.array.items);
    let is_item = |value| shape.possible(items.unwrap_or(Subschema::ANY)).meets(Kinds::of(value));
    match finding.value {
        Value::Null => "",
        Value::Number(_)
            if possible.meets(Kinds::DIGITS) && Kinds::INTEGER.meets(Kinds::of(finding.value)) =>
        {
            " Write it without a decimal point or an exponent."
        }
        Value::Number(_) | Value::Bool(_) if possible.meets(Kinds::STRING) => " Put it in quotes.",
        Value::Array(items) if matches!(&items[..], [only] if possible.meets(Kinds::of(only))) => {
            " Send the item itself, without the brackets."
        }
        value if possible.meets(Kinds::ARRAY) && is_item(value) => {
            " A single item still needs its brackets."
        }
        _ => "",
    }
}

fn omit(finding: &Finding<'_, '_>) -> &'static str {
    if is_droppable(finding) { " The key is optional: to send no value, leave it out." } else { "" }
}

fn did_you_mean(suggestions: &[String]) -> String {
    let quoted: Vec<_> = suggestions.iter().map(|suggestion| quoted(suggestion)).collect();
    format!(" Did you mean {}?", quoted.join(" or "))
}

fn scalar(violation: &Violation<'_>, possible: Kinds) -> (&'static str, String) {
    match *violation {
        Violation::Length(allowed, place) => {
            let keyword = if place.is_lt() { "minLength" } else { "maxLength" };
            (keyword, format!("a string of {}", range(allowed, "character").unwrap_or_default()))
        }
        Violation::Pattern(keywords) => ("pattern", format!("a string{}", form(keywords))),
        Violation::Format(name) => ("format", format!("a string in the format {}", quoted(name))),
        Violation::MultipleOf(divisor) => (
            "multipleOf",
            format!(
                "a multiple of {}",
                numeral(&Number::parse(&divisor.to_string()).expect("it is finite"))
            ),
        ),
        Violation::Bound(limit) => {
            let keyword = match (limit.side.is_gt(), limit.exclusive) {
                (true, false) => "minimum",
                (true, true) => "exclusiveMinimum",
                (false, false) => "maximum",
                (false, true) => "exclusiveMaximum",
            };
            (keyword, format!("{} that is {}", number_name(possible), bound(limit)))
        }
        Violation::Choices(choices) => (choices.keyword, "one of the listed values".into()),
    }
}

fn missing(
    key: &str,
    expected: &Expected<'_>,
    object: &Object,
    because: Option<&str>,
    sent: &Value<'_>,
) -> String {
    let mut message = String::with_capacity(USUAL_MESSAGE);
    message.push_str("This required key is missing");
    if let Some(cause) = because {
        message.extend([": ", &quoted(cause), " needs it"]);
    }
    message.push('.');
    if !expected.is_anything() && !expected.is_nothing() {
        message.push_str(" Expected ");
        expected.push_phrase(&mut message);
        message.push('.');
    }
    let keys = sent.members().iter().take(MAX_COMPARED).map(|(key, _)| key.as_ref());
    let undeclared: SmallVec<[&str; 8]> =
        keys.filter(|key| object.keys.get(key).is_none()).collect();
    // To rename `edits[0].text` to `edits` would put the value in the wrong place.
    let is_path =
        |sent: &&str| sent.strip_prefix(key).is_some_and(|rest| rest.starts_with(['.', '[', '/']));
    if let Some(sent) =
        nearest(key, undeclared.iter().copied().filter(|sent| !is_path(sent))).first()
    {
        message.extend([" If ", &quoted(sent), " was meant for it, rename that key."]);
    } else if !undeclared.is_empty() && object.keys.iter().any(|(_, property)| property.declared) {
        let list = listed(undeclared.iter().map(|key| quoted(key)), undeclared.len(), 4);
        message.extend([" Sent, but not declared: ", &list, "."]);
    }
    message
}

fn forbidden(shape: &Shape, subschema: Subschema) -> String {
    let expected = Expected::of(shape, &[subschema]);
    if expected.is_anything() {
        return "No value is allowed here. Leave it out.".into();
    }
    // The list that `not` forbids holds the very value that was sent.
    if expected.words().next().is_some() || expected.is_only_choices() {
        return "This is one of the values that the schema forbids here. Send another.".into();
    }
    format!("It must not be {}.", forms(shape, &[subschema]))
}

/// The phrase for branches that only list keys, which would otherwise also allow every other type.
fn forms(shape: &Shape, subschemas: &[Subschema]) -> String {
    let only_objects = subschemas
        .iter()
        .all(|&subschema| shape.node(subschema).is_some_and(|node| !node.object.keys.is_empty()));
    Expected::of(shape, subschemas)
        .narrowed(if only_objects { Kinds::OBJECT } else { Kinds::ALL })
        .phrase()
}
