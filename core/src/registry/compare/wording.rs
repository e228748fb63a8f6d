//! Puts a difference into words. The values are a catalog's, so they are cut short and escaped.

use super::DifferenceKind;
use crate::json::Value;
use crate::text::{escaped_up_to, listed};

const LONGEST_VALUE: usize = 80;
const MOST_MEMBERS: usize = 10;
/// How many characters are shown before the place where two long strings begin to differ.
const CONTEXT: usize = 20;

/// A value that has come, gone or been replaced.
pub(super) fn of_values(
    old: Option<&Value<'_>>,
    new: Option<&Value<'_>>,
) -> (DifferenceKind, String) {
    match (old, new) {
        (Some(old), Some(new)) => {
            let [old, new] = from_near_difference(old, new);
            (DifferenceKind::Changed, format!("Changed from {old} to {new}."))
        }
        (Some(old), None) => of_members(DifferenceKind::Removed, &[old]),
        (None, new) => of_members(DifferenceKind::Added, new.as_slice()),
    }
}

/// The values that a list has gained or lost.
pub(super) fn of_members(kind: DifferenceKind, members: &[&Value<'_>]) -> (DifferenceKind, String) {
    let verb = if kind == DifferenceKind::Added { "Added" } else { "Removed" };
    let members = listed(members.iter().map(|member| shown(member)), members.len(), MOST_MEMBERS);
    (kind, format!("{verb} {members}."))
}

fn shown(value: &Value<'_>) -> String {
    escaped_up_to(&value.to_json(), LONGEST_VALUE)
}

/// Both values as text. Long strings lose the beginning that they share, or they would look alike.
fn from_near_difference(old: &Value<'_>, new: &Value<'_>) -> [String; 2] {
    let (Some(left), Some(right)) = (old.as_str(), new.as_str()) else {
        return [old, new].map(shown);
    };
    let shared = left.chars().zip(right.chars()).take_while(|(left, right)| left == right).count();
    if shared <= 2 * CONTEXT {
        return [old, new].map(shown);
    }
    [left, right].map(|text| {
        let rest = text.chars().skip(shared - CONTEXT).take(LONGEST_VALUE);
        shown(&"...".chars().chain(rest).collect::<String>().into())
    })
}
