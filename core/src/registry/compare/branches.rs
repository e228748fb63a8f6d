//! Finds which old branch of a union each new one was, wherever it has moved.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::json::Value;

/// The index to show for a subschema in a list, and its old and new versions.
pub(super) type Pair<'v> = (usize, Option<&'v Value<'v>>, Option<&'v Value<'v>>);

/// Pairs the branches that are equal, then those that look alike, and then the rest in order. The
/// index is the new branch's, or the old one's if that was removed.
pub(super) fn paired<'v>(old: &'v [Value<'v>], new: &'v [Value<'v>]) -> Vec<Pair<'v>> {
    let mut pairs: Vec<Pair<'v>> =
        new.iter().enumerate().map(|(at, new)| (at, None, Some(new))).collect();
    let mut is_paired = vec![false; old.len()];
    for likeness in [unordered_digest, identity_digest, |_: &Value<'_>| 0] {
        let mut waiting = HashMap::<u64, Vec<usize>>::default();
        for at in (0..old.len()).rev().filter(|&at| !is_paired[at]) {
            waiting.entry(likeness(&old[at])).or_default().push(at);
        }
        for (at, partner, _) in pairs.iter_mut().filter(|(_, partner, _)| partner.is_none()) {
            if let Some(found) = waiting.get_mut(&likeness(&new[*at])).and_then(Vec::pop) {
                (*partner, is_paired[found]) = (Some(&old[found]), true);
            }
        }
    }
    pairs.extend((0..old.len()).filter(|&at| !is_paired[at]).map(|at| (at, Some(&old[at]), None)));
    pairs
}

/// A hash that the order of keys and items does not change.
fn unordered_digest(value: &Value<'_>) -> u64 {
    let hasher = FixedState::default();
    let items = value.items().iter().map(unordered_digest);
    let members =
        value.members().iter().map(|(key, one)| hasher.hash_one((key, unordered_digest(one))));
    match value {
        Value::Array(_) | Value::Object(_) => {
            hasher.hash_one(items.chain(members).fold(value.kind() as u64, u64::wrapping_add))
        }
        scalar => hasher.hash_one(scalar.canonical()),
    }
}

/// A hash of what tells a branch from the others: its type, its reference, its value and its tags.
fn identity_digest(branch: &Value<'_>) -> u64 {
    let properties = branch.get("properties").map_or(&[][..], Value::members);
    let tags = properties.iter().filter_map(|(_, property)| match property.get("enum") {
        Some(listed) => listed.items().first().filter(|_| listed.items().len() == 1),
        None => property.get("const"),
    });
    let own = ["type", "$ref", "const"].into_iter().filter_map(|keyword| branch.get(keyword));
    own.chain(tags).map(unordered_digest).fold(0, u64::wrapping_add)
}
