//! The objects that the schema describes around one object of the arguments.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::check::edits::{Location, Step};
use crate::check::explain::PathStep;
use crate::schema::{Kinds, Node, Shape, Subschema};
use crate::sort::Arrange;
use crate::text::{same_key_but_for_style, style_digest};

/// How many keys below one of its ancestors a place may be.
pub(super) const MAX_DESCENT: usize = 3;
/// How many subschemas and keys one search looks at. References can multiply them without end.
const MAX_VISITS: usize = 20_000;

/// All the subschemas of one value, whatever branch they are in.
pub(super) type Nodes<'s> = SmallVec<[&'s Node; 2]>;

/// A value that is in the arguments, or could be.
pub(super) struct Place<'s> {
    /// How many steps of the search's path lead to the ancestor that it is in.
    pub(super) depth: usize,
    /// The keys that lead down from that ancestor. `None` stands for an item of an array.
    pub(super) descent: SmallVec<[Option<&'s str>; 4]>,
    pub(super) nodes: Nodes<'s>,
    /// How many keys up and down it is from the object that the search began at.
    pub(super) distance: usize,
}

impl Place<'_> {
    /// The location of `key` in this place. `path` is the search's.
    pub(super) fn location(&self, path: &[PathStep<'_>], key: &str) -> Location {
        let step = |key: Option<&str>, item| key.map_or(item, |key| Step::Key(key.into()));
        let above = path[..self.depth].iter().map(|own| step(own.key, Step::Index(own.index)));
        let below = self.descent.iter().map(|&key| step(key, Step::SomeItem));
        Location(above.chain(below).chain([Step::Key(key.into())]).collect())
    }
}

/// The key that `nodes` declare in this style or another, and its subschema.
pub(super) fn declared<'s>(nodes: &[&'s Node], key: &str) -> Option<(&'s str, Subschema)> {
    let digest = style_digest(key);
    nodes.iter().find_map(|node| {
        let keys = &node.object.keys;
        let mut alike = keys.keys_where(|property| property.style == digest);
        let declared =
            keys.own_copy(key).or_else(|| alike.find(|own| same_key_but_for_style(own, key)))?;
        Some((declared, keys.get(declared)?.subschema))
    })
}

pub(in crate::check) fn is_root_key(shape: &Shape, key: &str) -> bool {
    declared(&Search { shape, visits: 0 }.nodes_in([shape.root]), key).is_some()
}

pub(super) struct Search<'s> {
    pub(super) shape: &'s Shape,
    pub(super) visits: usize,
}

impl<'s> Search<'s> {
    /// Whether the search has stopped short, so that there may be places which it has not found.
    pub(super) fn is_cut_short(&self) -> bool {
        self.visits >= MAX_VISITS
    }

    /// The object at the end of `path`, and then the places above and below it, nearest first.
    pub(super) fn places_around(&mut self, path: &[PathStep<'_>]) -> Vec<Place<'s>> {
        let keys_in = |path: &[PathStep<'_>]| path.iter().filter(|step| step.key.is_some()).count();
        let mut pending = VecDeque::new();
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
            pending.push_front((Place { depth, descent: SmallVec::new(), nodes, distance }, step));
        }
        let mut places = Vec::new();
        while let Some((place, onward)) = pending.pop_front() {
            let may_descend = place.descent.iter().flatten().count() < MAX_DESCENT;
            for (key, subschema) in children(&place, onward).filter(|_| may_descend) {
                let nodes = self.nodes_in([subschema]);
                if !nodes.is_empty() {
                    let descent = place.descent.iter().copied().chain([key]).collect();
                    let distance = place.distance + usize::from(key.is_some());
                    pending.push_back((Place { descent, nodes, distance, ..place }, None));
                }
            }
            places.push(place);
        }
        places.arrange_by_key(|place| place.distance);
        places
    }

    /// The nodes of `subschemas` and of all that they apply to the same value, if that can be a container.
    pub(super) fn nodes_in(
        &mut self,
        subschemas: impl IntoIterator<Item = Subschema>,
    ) -> Nodes<'s> {
        let mut nodes = Nodes::new();
        let mut pending: SmallVec<[Subschema; 4]> = subschemas.into_iter().collect();
        while !self.is_cut_short()
            && let Some(subschema) = pending.pop()
        {
            self.visits += 1 + nodes.len();
            if let Some(node) = self.shape.node(subschema)
                && node.possible.meets(Kinds::OBJECT | Kinds::ARRAY)
                && !nodes.iter().any(|known| std::ptr::eq(*known, node))
            {
                self.visits += node.object.keys.len();
                pending.extend(node.in_place());
                nodes.push(node);
            }
        }
        nodes
    }
}

/// The subschemas of a place's members and items, but for the one that `onward` leads to.
fn children<'s>(
    place: &Place<'s>,
    onward: Option<&PathStep<'_>>,
) -> impl Iterator<Item = (Option<&'s str>, Subschema)> {
    let members = place.nodes.iter().flat_map(|node| {
        let members = node.object.keys.iter().map(|(key, own)| (Some(key), own.subschema));
        // An array of arrays could be descended for ever.
        members.chain((place.descent.last() != Some(&None)).then_some((None, node.array.items)))
    });
    members.filter(move |&(key, subschema)| {
        !subschema.is_leaf() && onward.is_none_or(|step| step.key != key)
    })
}
