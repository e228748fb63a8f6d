//! Words the issue of a key that is not allowed. The advice must be safe to obey.

use foldhash::HashSet;

use super::did_you_mean;
use super::misplaced::{Misplaced, misplaced};
use crate::budget::Budget;
use crate::check::Check;
use crate::check::explain::expected::regex;
use crate::check::explain::{Finding, unquote};
use crate::json::Value;
use crate::schema::{Object, Role};
use crate::text::{
    NearMisses, escaped_up_to, listed, nearest, quoted, same_key_but_for_style, style_digest,
};

const MAX_LISTED: usize = 30;

/// The message for the last key of the finding's path, and the keys that may have been meant.
/// `objects` declare the keys that are allowed, and `siblings` is the object that was sent.
pub(super) fn unknown_key(
    check: &Check<'_>,
    root: &Value<'_>,
    finding: &Finding<'_, '_>,
    objects: &[&Object],
    siblings: &Value<'_>,
) -> (String, Vec<String>) {
    let key = finding.path.last().and_then(|step| step.key).unwrap_or_default();
    let digest = style_digest(key);
    let twins: Vec<_> = (objects.iter())
        .flat_map(|object| object.keys.keys_where(|property| property.style == digest))
        .filter(|declared| same_key_but_for_style(declared, key))
        .collect();
    if let Some(&first) = twins.first() {
        let Some(absent) = twins.into_iter().find(|twin| siblings.get(twin).is_none()) else {
            let advice = "Send it once, in that spelling, with the value that you mean.";
            return (
                format!("Unknown key, and {} is there already. {advice}", quoted(first)),
                vec![],
            );
        };
        let suggestions = vec![absent.to_owned()];
        return (format!("Unknown key.{}", did_you_mean(&suggestions)), suggestions);
    }

    let sent: HashSet<_> = siblings.members().iter().map(|(key, _)| key.as_ref()).collect();
    let mut seen = HashSet::default();
    let declared = objects.iter().flat_map(|object| object.keys.iter()).map(|(key, _)| key);
    let declared: Vec<_> = declared.filter(|key| seen.insert(*key)).collect();
    let mut suggestions = nearest(key, declared.iter().copied().filter(|key| !sent.contains(key)));
    let decoded = unquote(finding.value, *check.limits);
    let wrapped = decoded.as_ref().unwrap_or(finding.value);
    let misplaced = misplaced(&check.schema.shape, root, &finding.path, wrapped);
    if matches!(misplaced, Some(Misplaced::Flattened(_))) {
        suggestions.clear();
    }
    let guess = if suggestions.is_empty() { String::new() } else { did_you_mean(&suggestions) };
    let is_typo =
        |intended: &String| NearMisses::of(key).has(intended, &Budget::new()).unwrap_or_default();
    let or = if guess.is_empty() { "Move" } else { "If not, move" };
    let message = match misplaced {
        Some(Misplaced::Flattened(place)) => format!(
            "Unknown key: it is a path written as one key. Nest the value, so that it stands at {}.",
            places(&[place], "")
        ),
        Some(Misplaced::Elsewhere(homes)) => {
            format!("Unknown key here.{guess} {or} it to {}.", places(&homes, " or "))
        }
        Some(Misplaced::OtherObject(homes)) => format!(
            "Unknown key: this object has no such option.{guess} It is taken at {}: move it only if you mean that.",
            places(&homes, " and ")
        ),
        Some(Misplaced::Wrapper(homes)) => format!(
            "Unknown key: there is no such wrapper.{guess} {or} what it holds to {}.",
            places(&homes, ", ")
        ),
        Some(Misplaced::OtherBranch) => format!(
            "Unknown key here: it belongs to another form of this object.{}",
            allowed_keys(&declared, objects)
        ),
        None if suggestions.first().is_some_and(is_typo) => format!("Unknown key.{guess}"),
        None if check.role == Role::Result => {
            format!("Unknown key.{guess}{}", allowed_keys(&declared, objects))
        }
        None => format!(
            "Unknown key: the tool has no such option.{guess}{} Leave it out only if the call is right without it.",
            allowed_keys(&declared, objects)
        ),
    };
    (message, suggestions)
}

fn places(pointers: &[String], separator: &str) -> String {
    let shown = |pointer: &String| {
        let is_top_level = pointer.matches('/').count() == 1;
        escaped_up_to(pointer, 400) + if is_top_level { " (at the top level)" } else { "" }
    };
    pointers.iter().map(shown).collect::<Vec<_>>().join(separator)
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
