//! Finds where an unknown key belongs. To remove a key that is only in the wrong place gives a valid
//! call that does something else.

use super::places::{MAX_DESCENT, Place, Search, declared};
use super::wrappers::is_qualifier;
use crate::budget::Budget;
use crate::check::edits::{Location, Step};
use crate::check::explain::PathStep;
use crate::json::Value;
use crate::schema::{Kinds, Shape, Subschema};
use crate::text::same_but_for_style;

const MAX_PLACES: usize = 3;
const MAX_WRAPPED_KEYS: usize = 8;
/// A longer key is not searched for, since no real schema declares one.
const MAX_KEY_BYTES: usize = 256;

/// What an unknown key turns out to be.
pub(in crate::check) enum Misplaced {
    /// A path written as one key, as in `filter.state`. It is sure if the schema has each step.
    Flattened { location: Location, is_sure: bool },
    /// A key of an object above or below, and the nearest free places where the schema declares it.
    /// It is sure if there is one such place, in the next object up or down.
    Elsewhere { homes: Vec<Location>, is_sure: bool },
    /// A key of an object to one side, where it would be about something else.
    OtherObject(Vec<Location>),
    /// An object around keys that the schema declares, and the place of each.
    Wrapper(Vec<Location>),
    /// A key of another branch of a union.
    OtherBranch,
}

/// `path` leads to the unknown key. `wrapped` is its value, or the JSON in it if that is a string.
pub(super) fn misplaced(
    shape: &Shape,
    root: &Value<'_>,
    path: &[PathStep<'_>],
    wrapped: &Value<'_>,
    budget: &Budget,
) -> Option<Misplaced> {
    let (last, path) = path.split_last()?;
    let key = last.key.filter(|key| key.len() <= MAX_KEY_BYTES)?;
    let mut search = Search { shape, visits: 0 };
    let places = search.places_around(path);
    let dotted = dotted_path(&mut search, places.first()?, path, key);
    budget.spend(Budget::MEMO * search.visits).ok()?;
    if dotted.is_some() {
        return dotted;
    }
    if declared(&places[0].nodes, key).is_some() {
        return Some(Misplaced::OtherBranch);
    }
    let around = Surroundings { root, path, places: &places, budget };
    (around.elsewhere(key, !search.is_cut_short()))
        .or_else(|| around.prefixed(key))
        .or_else(|| around.wrapper(wrapped))
}

/// The places around the object that holds the unknown key, which `path` leads to.
struct Surroundings<'a, 's> {
    root: &'a Value<'a>,
    path: &'a [PathStep<'a>],
    places: &'a [Place<'s>],
    budget: &'a Budget,
}

impl<'s> Surroundings<'_, 's> {
    /// The places that declare `key`, nearest first. Those that have it already are left out, since
    /// moving a value onto another would lose that one.
    fn homes(&self, key: &str) -> impl Iterator<Item = (&Place<'s>, Location)> {
        let homes = self.places.iter().filter_map(move |place| {
            Some((place, place.location(self.path, declared(&place.nodes, key)?.0)))
        });
        homes.filter(|(_, location)| !location.is_taken(self.root, self.budget))
    }

    fn elsewhere(&self, key: &str, has_all_places: bool) -> Option<Misplaced> {
        let mut found = self.homes(key);
        let (nearest, home) = found.next()?;
        let is_in_line =
            |place: &Place<'_>| place.depth == self.path.len() || place.descent.is_empty();
        let is_look_alike =
            !matches!(home.0.last(), Some(Step::Key(own)) if same_but_for_style(own, key));
        let mut is_sure = has_all_places && !is_look_alike && self.is_next_object(nearest);
        let (mut homes, mut is_any_in_line) = (vec![home], is_in_line(nearest));
        for (place, home) in found {
            let is_as_near = place.distance == nearest.distance;
            // The branches of a union may each declare the same place.
            if homes.contains(&home) {
                continue;
            }
            // A place further inside the nearest object is no rival to that object.
            is_sure &= !is_as_near
                && !nearest.descent.is_empty()
                && place.depth == nearest.depth
                && place.descent.starts_with(&nearest.descent);
            if is_as_near && homes.len() < MAX_PLACES {
                is_any_in_line |= is_in_line(place);
                homes.push(home);
            } else if !is_sure {
                break;
            }
        }
        Some(match is_any_in_line {
            true => Misplaced::Elsewhere { homes, is_sure },
            false => Misplaced::OtherObject(homes),
        })
    }

    /// Whether one key, which does not turn the meaning of what it holds, parts the place from here.
    fn is_next_object(&self, place: &Place<'_>) -> bool {
        match (&self.path[place.depth..], &place.descent[..]) {
            ([PathStep { key: Some(key), .. }], []) | ([], [Some(key)]) => !is_qualifier(key),
            _ => false,
        }
    }

    /// The place that a key such as `filterState` names.
    fn prefixed(&self, key: &str) -> Option<Misplaced> {
        let below = self.places.iter().filter(|place| place.depth == self.path.len());
        below.filter(|place| place.distance > 0).find_map(|place| {
            let rest = place.descent.iter().flatten().try_fold(key, without_prefix)?;
            let location = place.location(self.path, declared(&place.nodes, rest)?.0);
            Some(Misplaced::Flattened { location, is_sure: false })
        })
    }

    fn wrapper(&self, wrapped: &Value<'_>) -> Option<Misplaced> {
        // The keys may be in a wrapper inside the wrapper.
        let levels =
            std::iter::successors(Some(wrapped), |outer| Some(&outer.members().first()?.1));
        levels.take(MAX_DESCENT).find_map(|wrapped| {
            let keys = wrapped.members().iter().take(MAX_WRAPPED_KEYS).map(|(key, _)| key);
            let keys = keys.filter(|key| key.len() <= MAX_KEY_BYTES);
            let homes: Vec<_> = keys.filter_map(|key| Some(self.homes(key).next()?.1)).collect();
            (!homes.is_empty()).then_some(Misplaced::Wrapper(homes))
        })
    }
}

/// The place that a key such as `edits[0].text` names, if it begins with a container declared here.
fn dotted_path(
    search: &mut Search<'_>,
    own: &Place<'_>,
    path: &[PathStep<'_>],
    key: &str,
) -> Option<Misplaced> {
    let first = key.split_once(['.', '[', '/'])?.0;
    let (name, mut subschema) = declared(&own.nodes, first)?;
    let rest = &key[first.len()..];
    let mut steps = rest.split(['.', '[', ']', '/']).filter(|step| !step.is_empty()).peekable();
    steps
        .peek()
        .filter(|_| search.shape.possible(subschema).meets(Kinds::OBJECT | Kinds::ARRAY))?;
    let mut location = own.location(path, name);
    let mut is_sure = same_but_for_style(name, first)
        && !["[]", "..", "//"].iter().any(|gap| rest.contains(gap))
        && !rest.ends_with(['.', '/', '[']);
    while let Some(step) = steps.next() {
        let (kinds, nodes) = (search.shape.possible(subschema), search.nodes_in([subschema]));
        let index = step.parse().ok().filter(|_| kinds.meets(Kinds::ARRAY));
        if let Some(index) = index {
            is_sure &= !kinds.meets(Kinds::OBJECT) || rest.contains(&format!("[{step}]"));
            let mut items = nodes.iter().map(|node| node.array.subschema(index));
            subschema = items.find(|&item| item != Subschema::ANY).unwrap_or(Subschema::ANY);
            location.0.push(Step::Index(index));
        } else if let Some((name, inner)) = declared(&nodes, step) {
            is_sure &= same_but_for_style(name, step);
            subschema = inner;
            location.0.push(Step::Key(name.into()));
        } else {
            // In a map, `a.b` could be one key or two, and quotes could be a part of the key.
            is_sure &= steps.peek().is_none() && !step.contains(['"', '\'']);
            is_sure &= nodes.iter().all(|node| node.object.keys.is_empty());
            subschema = Subschema::ANY;
            location.0.push(Step::Key(step.into()));
        }
    }
    Some(Misplaced::Flattened { location, is_sure })
}

/// What follows `prefix` in `key`, whatever their styles: `State` for `filterState` and `filter`.
fn without_prefix<'k>(key: &'k str, prefix: &&str) -> Option<&'k str> {
    let mut letters = prefix.chars().filter(|letter| letter.is_alphanumeric());
    let rest = letters.try_fold(key, |rest, letter| {
        rest.trim_start_matches(['_', '-'])
            .strip_prefix(|own: char| own.eq_ignore_ascii_case(&letter))
    })?;
    Some(rest.trim_start_matches(['_', '-']))
}
