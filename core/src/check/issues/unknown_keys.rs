//! Words the issue of a key that is not allowed. The advice must be safe to obey.

use super::did_you_mean;
use crate::budget::Budget;
use crate::check::Check;
use crate::check::edits::{Edit, Location};
use crate::check::explain::Finding;
use crate::check::explain::expected::regex;
use crate::check::readings::{KeyReading, Misplaced, UnknownKey};
use crate::json::Value;
use crate::schema::{Kinds, Object, Role};
use crate::text::{NearMisses, escaped_up_to, listed, quoted};

const MAX_LISTED: usize = 30;

/// The message for the last key of the finding's path, and the keys that may have been meant.
/// `objects` declare the keys that are allowed.
pub(super) fn unknown_key(
    check: &Check<'_>,
    finding: &Finding<'_, '_>,
    objects: &[&Object],
    reading: &KeyReading<'_>,
) -> (String, Vec<String>) {
    let UnknownKey { declared, suggestions, misplaced, is_sure, .. } = match reading {
        KeyReading::Unknown(key) => key,
        KeyReading::Restyled { declared, .. } => {
            let suggestions = vec![(*declared).to_owned()];
            return (format!("Unknown key.{}", did_you_mean(&suggestions)), suggestions);
        }
        KeyReading::Repeated(declared) => {
            let advice = "Send it once, in that spelling, with the value that you mean.";
            let message =
                format!("Unknown key, and {} is there already. {advice}", quoted(declared));
            return (message, Vec::new());
        }
    };
    let key = finding.key().unwrap_or_default();
    let suggestions = if *is_sure { Vec::new() } else { suggestions.clone() };
    let guess = if suggestions.is_empty() { String::new() } else { did_you_mean(&suggestions) };
    let is_typo =
        |intended: &String| NearMisses::of(key).has(intended, &Budget::new()).unwrap_or_default();
    let or = if guess.is_empty() { "Move" } else { "If not, move" };
    let message = match misplaced {
        Some(Misplaced::Flattened { location, .. }) => format!(
            "Unknown key: it is a path written as one key. Nest the value, so that it stands at {}.",
            places(std::slice::from_ref(location), "")
        ),
        Some(Misplaced::Elsewhere { homes, .. }) => {
            format!("Unknown key here.{guess} {or} it to {}.", places(homes, " or "))
        }
        Some(Misplaced::OtherObject(homes)) => format!(
            "Unknown key: this object has no such option.{guess} It is taken at {}: move it only if you mean that.",
            places(homes, " and ")
        ),
        Some(Misplaced::Wrapper(homes)) if homes.is_empty() => {
            format!(
                "Unknown key: there is no such wrapper, and it holds nothing.{guess}{}",
                allowed_keys(declared, objects)
            )
        }
        Some(Misplaced::Wrapper(homes)) => format!(
            "Unknown key: there is no such wrapper.{guess} {or} what it holds to {}.",
            places(homes, ", ")
        ),
        Some(Misplaced::OtherBranch) => format!(
            "Unknown key here: it belongs to another form of this object.{}",
            allowed_keys(declared, objects)
        ),
        None if suggestions.first().is_some_and(is_typo) => format!("Unknown key.{guess}"),
        None if check.role == Role::Result => {
            format!("Unknown key.{guess}{}", allowed_keys(declared, objects))
        }
        None => format!(
            "Unknown key: the tool has no such option.{guess}{} Leave it out only if the call is right without it.",
            allowed_keys(declared, objects)
        ),
    };
    (message, suggestions)
}

/// The edit that the message advises first, unless the value is sure to pass after it.
pub(super) fn advised_edit(
    finding: &Finding<'_, '_>,
    objects: &[&Object],
    reading: KeyReading<'_>,
) -> Option<Edit> {
    let rename = |key: &str| {
        let mut properties = objects.iter().filter_map(|object| object.keys.get(key));
        let passes = properties.all(|own| own.subschema.unchecked.meets(Kinds::of(finding.value)));
        (!passes).then(|| Edit::Rename(key.into()))
    };
    let key = match reading {
        KeyReading::Restyled { declared, .. } => return rename(declared),
        KeyReading::Repeated(_) => return None,
        KeyReading::Unknown(key) => key,
    };
    match (key.suggestions.first().filter(|_| !key.is_sure), key.misplaced) {
        (Some(suggestion), _) => rename(suggestion),
        (_, Some(Misplaced::Flattened { location, .. })) => Some(Edit::Move(location)),
        (_, Some(Misplaced::Elsewhere { mut homes, is_sure: true })) => homes.pop().map(Edit::Move),
        (_, Some(Misplaced::Wrapper(homes))) if matches!(finding.value, Value::Object(_)) => {
            let all_go_here = homes.iter().all(|home| home.0.len() == finding.path.len());
            all_go_here.then_some(Edit::Unwrap)
        }
        _ => None,
    }
}

fn places(locations: &[Location], separator: &str) -> String {
    let shown = |location: &Location| {
        let remark = if location.0.len() == 1 { " (at the top level)" } else { "" };
        escaped_up_to(&location.pointer(), 400) + remark
    };
    locations.iter().map(shown).collect::<Vec<_>>().join(separator)
}

fn allowed_keys(declared: &[&str], objects: &[&Object]) -> String {
    let patterns = objects.iter().flat_map(|object| &object.patterns);
    let count = declared.len() + patterns.clone().count();
    let patterns =
        patterns.map(|(pattern, _)| format!("any that matches {}", regex(pattern.source())));
    let keys = declared.iter().map(|key| quoted(key)).chain(patterns);
    match count {
        0 => " No keys are taken here.".into(),
        _ => format!(" The keys here are {}.", listed(keys, count, MAX_LISTED)),
    }
}
