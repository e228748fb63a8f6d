//! Turns each finding into an issue: what is expected there, and how to get there from what was
//! sent. The value itself is never repeated.

mod missing_keys;
mod unknown_keys;
mod values;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::missing_keys::missing;
use self::unknown_keys::{advised_edit, unknown_key};
use self::values::{omit, wrong_value};
use super::Check;
use super::edits::{Edit, RoutedEdit, apply};
use super::explain::expected::{Expected, bound, form, number_name, numeral, range};
use super::explain::{self, Counted, Finding, Problem};
use super::readings::KeyReading;
use crate::budget::Budget;
use crate::json::{Number, Tree, Value};
use crate::schema::{Kinds, Role, Shape, Subschema, Violation};
use crate::text::{escaped_up_to, push_shown_step, quoted, shown_step};

/// The most issues that one refusal shows.
pub(crate) const MAX_ISSUES: usize = 20;
/// How many times over the advice on keys is tried: a wrapper may hold a misnamed key.
const MAX_TRIALS: usize = 2;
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

/// What is wrong with a refused value: up to one more issue than [`MAX_ISSUES`].
pub(super) fn issues(check: &Check<'_>, root: &Value<'_>) -> Vec<Issue> {
    let trials = if check.role == Role::Arguments { MAX_TRIALS } else { 0 };
    issues_within(check, root, trials, &Budget::new())
}

/// The value of a misnamed or misplaced key has not been checked, which would cost its caller a
/// second try. So the advice is tried on a copy, and what is wrong then is added to it.
fn issues_within(
    check: &Check<'_>,
    root: &Value<'_>,
    trials: usize,
    budget: &Budget,
) -> Vec<Issue> {
    let findings = explain::find(&check.schema.shape, root, MAX_ISSUES + 1, budget);
    let (mut issues, mut edits, mut advised) = (Vec::new(), Vec::new(), Vec::new());
    for finding in &findings {
        let (issue, edit) = issue_and_edit(check, root, finding);
        if let Some(edit) = edit.filter(|_| trials > 0) {
            advised.push((issues.len(), destination(&issue, &edit)));
            edits.push((finding.route(), edit));
        }
        issues.push(issue);
    }
    let Some(edited) = refused_after(check, root, &mut edits, budget) else { return issues };
    let mut later_issues = issues_within(check, &edited, trials - 1, budget);
    // The advice to rename a key says all that there is to say of the key that it would supply.
    let supplied = |issue: &Issue| Some(sibling(&issue.path, issue.suggestions.first()?));
    let supplied: Vec<_> = later_issues.iter().filter_map(supplied).collect();
    later_issues.retain(|issue| issue.keyword != "required" || !supplied.contains(&issue.path));
    for later in later_issues {
        if issues.iter().any(|known| (&known.path, &known.keyword) == (&later.path, &later.keyword))
        {
            continue;
        }
        let shared =
            |path: &str| path.bytes().zip(later.path.bytes()).take_while(|(a, b)| a == b).count();
        if let Some(&(index, _)) = advised.iter().rev().max_by_key(|(_, path)| shared(path)) {
            let place = escaped_up_to(
                if later.path.is_empty() { "the top level" } else { &later.path },
                400,
            );
            issues[index].message.extend([" Then fix ", &place, " too: ", &later.message]);
        }
    }
    issues
}

/// A pointer to where an edit puts the value that an issue is about.
fn destination(issue: &Issue, edit: &Edit) -> String {
    match edit {
        Edit::Move(location) => location.pointer(),
        Edit::Rename(key) => sibling(&issue.path, key),
        _ => sibling(&issue.path, ""),
    }
}

/// A pointer to `key` in the object that holds the value at `pointer`.
fn sibling(pointer: &str, key: &str) -> String {
    pointer.rsplit_once('/').unwrap_or_default().0.to_owned() + &shown_step(key)
}

/// A copy of the arguments with the edits made, if there are any and it may still be refused.
fn refused_after<'a>(
    check: &Check<'_>,
    root: &Value<'a>,
    edits: &mut [RoutedEdit],
    budget: &Budget,
) -> Option<Value<'a>> {
    edits.first()?;
    let mut edited = root.clone();
    apply(&mut edited, edits, budget)?;
    let is_proved = check.walk_value(&edited) == super::Verdict::Proved;
    (!is_proved && check.read(Tree::new(&edited)).is_ok()).then_some(edited)
}

pub(super) fn issue(check: &Check<'_>, root: &Value<'_>, finding: &Finding<'_, '_>) -> Issue {
    issue_and_edit(check, root, finding).0
}

/// The issue, and the edit that it advises if that leaves a value to be checked.
fn issue_and_edit(
    check: &Check<'_>,
    root: &Value<'_>,
    finding: &Finding<'_, '_>,
) -> (Issue, Option<Edit>) {
    let shape = &check.schema.shape;
    let (mut path, mut suggestions, mut edit) = (finding.pointer(), Vec::new(), None);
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
            let reading = KeyReading::of(check, root, finding, objects, siblings, &Budget::new());
            let mut message = "Unknown key.".into();
            if let Ok(reading) = reading {
                (message, suggestions) = unknown_key(check, finding, objects, &reading);
                edit = advised_edit(finding, objects, reading);
            }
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
    (Issue { suggestions, ..Issue::new(path, keyword, message) }, edit)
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
