//! Finds where an unknown key belongs. To remove a key that is only in the wrong place gives a valid
//! call that does something else.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::check::explain::PathStep;
use crate::json::{Value, unescape_step};
use crate::schema::{Kinds, Node, Shape, Subschema};
use crate::text::{push_shown_step, same_key_but_for_style, shown_step, style_digest};

/// How many keys below one of its ancestors a place may be.
const MAX_DESCENT: usize = 3;
/// How many subschemas and keys one search looks at. References can multiply them without end.
const MAX_VISITS: usize = 20_000;
const MAX_PLACES: usize = 3;
const MAX_WRAPPED_KEYS: usize = 8;
/// A longer key is not searched for, since no real schema declares one.
const MAX_KEY_BYTES: usize = 256;
/// Stands in a pointer for whichever item of an array is meant.
const SOME_ITEM: &str = "/<index>";

/// What an unknown key turns out to be. Each string is a JSON Pointer from the root.
pub(super) enum Misplaced {
    /// A path written as one key, as in `filter.state`, and the place that it names.
    Flattened(String),
    /// A key of an object above or below, and the nearest free places where the schema declares it.
    Elsewhere(Vec<String>),
    /// A key of an object to one side, where it would be about something else.
    OtherObject(Vec<String>),
    /// An object around keys that the schema declares, and the place of each.
    Wrapper(Vec<String>),
    /// A key of another branch of a union.
    OtherBranch,
}

/// `path` leads to the unknown key. `wrapped` is its value, or the JSON in it if that is a string.
pub(super) fn misplaced(
    shape: &Shape,
    root: &Value<'_>,
    path: &[PathStep<'_>],
    wrapped: &Value<'_>,
) -> Option<Misplaced> {
    let (last, ancestors) = path.split_last()?;
    let key = last.key.filter(|key| key.len() <= MAX_KEY_BYTES)?;
    let mut search = Search { shape, visits_left: MAX_VISITS };
    let places = search.places_around(ancestors);
    let own = places.first()?;
    if let Some(pointer) = dotted_path(shape, own, key) {
        return Some(Misplaced::Flattened(pointer));
    }
    if own.declared(key).is_some() {
        return Some(Misplaced::OtherBranch);
    }
    let homes = |key: &str| {
        let homes = places.iter().filter_map(|place| {
            Some((place, place.pointer.clone() + &shown_step(place.declared(key)?.0)))
        });
        // Moving a value onto another would lose that one.
        let mut homes = homes.filter(|(_, pointer)| !is_taken(root, pointer)).peekable();
        let distance = homes.peek().map(|(place, _)| place.distance);
        let nearest = homes.take_while(|(place, _)| Some(place.distance) == distance);
        nearest.take(MAX_PLACES).collect::<Vec<_>>()
    };
    let elsewhere = || {
        let (places, pointers): (Vec<_>, Vec<_>) = homes(key).into_iter().unzip();
        let is_in_line = |place: &&Place<'_>| {
            is_within(&place.pointer, &own.pointer) || is_within(&own.pointer, &place.pointer)
        };
        places.first()?;
        Some(if places.iter().any(is_in_line) {
            Misplaced::Elsewhere(pointers)
        } else {
            Misplaced::OtherObject(pointers)
        })
    };
    let flattened = || {
        places.iter().filter(|place| !place.prefix.is_empty()).find_map(|place| {
            let rest = without_prefix(key, &place.prefix)?;
            Some(place.pointer.clone() + &shown_step(place.declared(rest)?.0))
        })
    };
    let inner_homes = || {
        // The keys may be in a wrapper inside the wrapper.
        let mut levels =
            std::iter::successors(Some(wrapped), |outer| Some(&outer.members().first()?.1))
                .take(MAX_DESCENT);
        levels.find_map(|wrapped| {
            let keys = wrapped.members().iter().take(MAX_WRAPPED_KEYS).map(|(key, _)| key);
            let keys = keys.filter(|key| key.len() <= MAX_KEY_BYTES);
            let pointers: Vec<_> =
                keys.filter_map(|key| Some(homes(key).into_iter().next()?.1)).collect();
            (!pointers.is_empty()).then_some(pointers)
        })
    };
    elsewhere()
        .or_else(|| flattened().map(Misplaced::Flattened))
        .or_else(|| inner_homes().map(Misplaced::Wrapper))
}

/// Whether the arguments have a value at `pointer`.
fn is_taken(root: &Value<'_>, pointer: &str) -> bool {
    let mut steps = pointer.split('/').skip(1).map(unescape_step);
    let found = steps.try_fold(root, |value, step| {
        value.get(&step).or_else(|| value.items().get(step.parse::<usize>().ok()?))
    });
    found.is_some()
}

fn is_within(pointer: &str, ancestor: &str) -> bool {
    pointer.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The place that a key such as `edits[0].text` names, if it begins with a container declared here.
fn dotted_path(shape: &Shape, own: &Place<'_>, key: &str) -> Option<String> {
    let (first, rest) = key.split_once(['.', '[', '/'])?;
    let (declared, subschema) = own.declared(first)?;
    let mut steps = rest.split(['.', '[', ']', '/']).filter(|step| !step.is_empty()).peekable();
    let is_container = shape.possible(subschema).meets(Kinds::OBJECT | Kinds::ARRAY);
    (is_container && steps.peek().is_some()).then(|| {
        let mut pointer = own.pointer.clone();
        [declared].into_iter().chain(steps).for_each(|step| push_shown_step(&mut pointer, step));
        pointer
    })
}

/// What follows `prefix` in `key`, whatever their styles: `State` for `filterState` and `filter`.
fn without_prefix<'k>(key: &'k str, prefix: &str) -> Option<&'k str> {
    let letters = prefix.chars().filter(|letter| letter.is_alphanumeric());
    let rest = letters.into_iter().try_fold(key, |rest, letter| {
        rest.trim_start_matches(['_', '-'])
            .strip_prefix(|own: char| own.eq_ignore_ascii_case(&letter))
    })?;
    Some(rest.trim_start_matches(['_', '-']))
}

/// A value that is in the arguments, or could be.
struct Place<'s> {
    pointer: String,
    /// All its subschemas, whatever branch they are in.
    nodes: SmallVec<[&'s Node; 2]>,
    /// How many keys up and down it is from the object that holds the unknown key.
    distance: usize,
    /// The keys that lead down to it from that object, end to end. Empty if it is not below.
    prefix: String,
}

impl<'s> Place<'s> {
    /// The key that is declared here in this style or another, and its subschema.
    fn declared(&self, key: &str) -> Option<(&'s str, Subschema)> {
        let digest = style_digest(key);
        self.nodes.iter().find_map(|node| {
            let keys = &node.object.keys;
            let mut alike = keys.keys_where(|property| property.style == digest);
            let declared = alike.find(|declared| same_key_but_for_style(declared, key))?;
            Some((declared, keys.get(declared)?.subschema))
        })
    }
}

struct Search<'s> {
    shape: &'s Shape,
    visits_left: usize,
}

impl<'s> Search<'s> {
    /// The object at the end of `path`, and then the places above and below it, nearest first.
    fn places_around(&mut self, path: &[PathStep<'_>]) -> Vec<Place<'s>> {
        let keys_in = |path: &[PathStep<'_>]| path.iter().filter(|step| step.key.is_some()).count();
        let (mut pending, mut pointer) = (VecDeque::new(), String::new());
        let mut nodes = self.nodes_in([self.shape.root]);
        for depth in 0..=path.len() {
            let (step, distance) = (path.get(depth), keys_in(&path[depth..]));
            let inner = step.map(|step| {
                self.nodes_in(nodes.iter().map(|node| match step.key {
                    Some(key) => {
                        node.object.keys.get(key).map_or(node.object.additional, |p| p.subschema)
                    }
                    None => node.array.subschema(step.index),
                }))
            });
            let nodes = std::mem::replace(&mut nodes, inner.unwrap_or_default());
            let place = Place { pointer: pointer.clone(), nodes, distance, prefix: String::new() };
            pending.push_front((place, step, 0));
            step.inspect(|step| step.push_to(&mut pointer));
        }
        let mut places = Vec::new();
        while let Some((place, onward, descent)) = pending.pop_front() {
            let is_below = places.is_empty() || !place.prefix.is_empty();
            for (key, subschema) in self.children(&place, onward).filter(|_| descent < MAX_DESCENT)
            {
                let nodes = self.nodes_in([subschema]);
                if !nodes.is_empty() {
                    let step = key.map_or(SOME_ITEM.into(), shown_step);
                    let prefix = [&place.prefix, key.filter(|_| is_below).unwrap_or("")].concat();
                    let down = usize::from(key.is_some());
                    let (pointer, distance) =
                        (place.pointer.clone() + &step, place.distance + down);
                    pending.push_back((
                        Place { pointer, nodes, distance, prefix },
                        None,
                        descent + down,
                    ));
                }
            }
            places.push(place);
        }
        places.sort_by_key(|place| place.distance);
        places
    }

    /// The subschemas of a place's members and items, but for the one that `onward` leads to.
    fn children(
        &self,
        place: &Place<'s>,
        onward: Option<&PathStep<'_>>,
    ) -> impl Iterator<Item = (Option<&'s str>, Subschema)> + use<'s> {
        let mut children = Vec::new();
        for node in &place.nodes {
            let members =
                node.object.keys.iter().map(|(key, property)| (Some(key), property.subschema));
            // An array of arrays could be descended for ever.
            let items = (!place.pointer.ends_with(SOME_ITEM)).then_some((None, node.array.items));
            children.extend(members.chain(items).filter(|&(key, subschema)| {
                !subschema.is_leaf() && onward.is_none_or(|step| step.key != key)
            }));
        }
        children.into_iter()
    }

    /// The nodes of `subschemas` and of all that they apply to the same value, if that can be a container.
    fn nodes_in(
        &mut self,
        subschemas: impl IntoIterator<Item = Subschema>,
    ) -> SmallVec<[&'s Node; 2]> {
        let mut nodes = SmallVec::<[&Node; 2]>::new();
        let mut pending: SmallVec<[Subschema; 4]> = subschemas.into_iter().collect();
        while self.visits_left > 0
            && let Some(subschema) = pending.pop()
        {
            self.visits_left = self.visits_left.saturating_sub(1 + nodes.len());
            if let Some(node) = self.shape.node(subschema)
                && node.possible.meets(Kinds::OBJECT | Kinds::ARRAY)
                && !nodes.iter().any(|known| std::ptr::eq(*known, node))
            {
                self.visits_left = self.visits_left.saturating_sub(node.object.keys.len());
                pending.extend(node.in_place());
                nodes.push(node);
            }
        }
        nodes
    }
}
