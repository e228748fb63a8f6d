//! Finishes a shape once every node exists: refuses loops and long chains of subschemas, shortens
//! plain references, and finds what tells each union's branches apart.

use super::{Applicator, Deferred, Kinds, Node, StringMap, Subschema, Union, Unusable};
use crate::json::Kind;

const MAX_CHAIN_LENGTH: usize = 32;
const MAX_UNEVALUATED: usize = 4;

/// What is known of a node once the subschemas that apply to its own value are.
#[derive(Clone, Copy)]
struct Facts {
    /// The subschema that stands for the node: its own, or its target's if it is a plain reference.
    subschema: Subschema,
    possible: Kinds,
    chain_length: usize,
    unevaluated: usize,
}

#[derive(Clone, Copy)]
enum State {
    Fresh,
    Open,
    Known(Facts),
}

struct Linker<'n, P> {
    nodes: &'n mut [Node],
    states: Vec<State>,
    /// The pointer to a node that references lead to.
    place: P,
}

/// Links the nodes that `root` reaches, and returns the longest chain of applicators among them.
pub(super) fn link(
    nodes: &mut [Node],
    root: &mut Subschema,
    place: impl Fn(usize) -> Option<String>,
) -> Result<usize, Unusable> {
    if nodes.iter().all(|node| node.applicators.is_empty() && node.deferred.is_empty()) {
        return Ok(0);
    }
    let states = vec![State::Fresh; nodes.len()];
    let mut linker = Linker { nodes, states, place };
    let mut reached = vec![false; linker.nodes.len()];
    let (mut pending, mut chain_length) = (vec![*root], 0);
    while let Some(subschema) = pending.pop() {
        let at = subschema.node as usize;
        if reached.get_mut(at).is_some_and(|seen| !std::mem::replace(seen, true)) {
            chain_length = chain_length.max(linker.facts(subschema, 0)?.chain_length);
            pending
                .extend(linker.nodes[at].subschemas_mut().into_iter().map(|subschema| *subschema));
        }
    }
    let Linker { nodes, states, .. } = linker;
    for subschema in nodes.iter_mut().flat_map(Node::subschemas_mut).chain([root]) {
        if let Some(State::Known(facts)) = states.get(subschema.node as usize) {
            *subschema = facts.subschema;
        }
    }
    for at in (0..nodes.len()).filter(|&at| reached[at]) {
        for applicator in 0..nodes[at].applicators.len() {
            if let Applicator::Union(union) = &nodes[at].applicators[applicator] {
                let found =
                    (find_only(nodes, union), find_tag(nodes, union), find_strings(nodes, union));
                if let Applicator::Union(union) = &mut nodes[at].applicators[applicator] {
                    (union.only, union.tag, union.strings) = found;
                }
            }
        }
    }
    Ok(chain_length)
}

impl<P: Fn(usize) -> Option<String>> Linker<'_, P> {
    fn facts(&mut self, subschema: Subschema, length_above: usize) -> Result<Facts, Unusable> {
        let at = subschema.node as usize;
        let too_long = || {
            let cause =
                format!("over the limit of {MAX_CHAIN_LENGTH} references and combinators in a row");
            Unusable::new(cause)
        };
        let result = match self.states.get(at) {
            None | Some(State::Known(_)) => return Ok(self.known(subschema)),
            Some(State::Open) => {
                Err(Unusable::new("references form a loop that never reaches a value"))
            }
            Some(State::Fresh) if length_above > MAX_CHAIN_LENGTH => Err(too_long()),
            Some(State::Fresh) => {
                self.states[at] = State::Open;
                let inner: Vec<Subschema> = self.nodes[at].in_place().collect();
                let linked = inner
                    .into_iter()
                    .try_for_each(|subschema| self.facts(subschema, length_above + 1).map(drop));
                linked.and_then(|()| match self.derive(at) {
                    facts if facts.chain_length > MAX_CHAIN_LENGTH => Err(too_long()),
                    facts if facts.unevaluated > MAX_UNEVALUATED => Err(Unusable::new(format!(
                        "`unevaluatedProperties` or `unevaluatedItems` nests past the limit of {MAX_UNEVALUATED} levels"
                    ))),
                    facts => Ok(facts),
                })
            }
        };
        let facts = result.map_err(|mut unusable| {
            if unusable.path.is_empty() {
                unusable.path = (self.place)(at).unwrap_or_default();
            }
            unusable
        })?;
        self.states[at] = State::Known(facts);
        Ok(facts)
    }

    fn known(&self, subschema: Subschema) -> Facts {
        match self.states.get(subschema.node as usize) {
            Some(State::Known(facts)) => *facts,
            _ => {
                Facts { subschema, possible: subschema.unchecked, chain_length: 0, unevaluated: 0 }
            }
        }
    }

    fn derive(&mut self, at: usize) -> Facts {
        let node = &self.nodes[at];
        let inner = || node.in_place().map(|subschema| self.known(subschema));
        let (mut unchecked, mut possible) = (node.own_unchecked, node.possible);
        for applicator in &node.applicators {
            let (its_unchecked, its_possible) = self.kinds(applicator);
            (unchecked, possible) = (unchecked & its_unchecked, possible & its_possible);
        }
        // In `anyOf: [{}, {properties: ...}]` every object is valid, but its keys must still be read.
        if inner().any(|facts| !facts.subschema.is_leaf()) {
            unchecked = unchecked.without(Kinds::OBJECT | Kinds::ARRAY);
        }
        let is_unevaluated = |deferred: &Deferred| {
            matches!(deferred, Deferred::UnevaluatedItems(_) | Deferred::UnevaluatedProperties(_))
        };
        let subschema = match node.applicators[..] {
            [] if node.own_unchecked == node.types => Subschema::leaf(node.types),
            [Applicator::All(target)] if node.own_unchecked == Kinds::ALL => {
                self.known(target).subschema
            }
            _ => Subschema { unchecked, ..Subschema::at(at) },
        };
        let facts = Facts {
            subschema,
            possible,
            chain_length: inner().map(|facts| facts.chain_length + 1).max().unwrap_or(0),
            unevaluated: inner().map(|facts| facts.unevaluated).max().unwrap_or(0)
                + usize::from(node.deferred.iter().any(is_unevaluated)),
        };
        self.nodes[at].possible = possible;
        facts
    }

    /// The types whose every value an applicator accepts, and those that it does not rule out.
    fn kinds(&self, applicator: &Applicator) -> (Kinds, Kinds) {
        match applicator {
            Applicator::All(subschema) => {
                (self.known(*subschema).subschema.unchecked, self.known(*subschema).possible)
            }
            Applicator::Not(subschema) if self.known(*subschema).subschema == Subschema::ANY => {
                (Kinds::NONE, Kinds::NONE)
            }
            Applicator::Not(_) | Applicator::If(_) => (Kinds::NONE, Kinds::ALL),
            Applicator::Union(union) => {
                let (mut unchecked, mut possible, mut shared) =
                    (Kinds::NONE, Kinds::NONE, Kinds::NONE);
                for facts in union.branches.iter().map(|&subschema| self.known(subschema)) {
                    shared = shared | (possible & facts.possible);
                    (unchecked, possible) =
                        (unchecked | facts.subschema.unchecked, possible | facts.possible);
                }
                (if union.exclusive { unchecked.without(shared) } else { unchecked }, possible)
            }
        }
    }
}

fn branches_taking<'n>(
    nodes: &'n [Node],
    union: &Union,
    kinds: Kinds,
) -> impl Iterator<Item = (Subschema, Option<&'n Node>)> {
    let branches =
        union.branches.iter().map(|&subschema| (subschema, nodes.get(subschema.node as usize)));
    branches.filter(move |(subschema, node)| {
        node.map_or(subschema.unchecked, |node| node.possible).meets(kinds)
    })
}

fn find_only(nodes: &[Node], union: &Union) -> [Option<Subschema>; 6] {
    [Kind::Null, Kind::Bool, Kind::Number, Kind::String, Kind::Array, Kind::Object].map(|kind| {
        let mut branches_taking = branches_taking(nodes, union, Kinds::of_kind(kind));
        branches_taking
            .next()
            .filter(|_| branches_taking.next().is_none())
            .map(|(subschema, _)| subschema)
    })
}

/// The branches that may take a value of this kind, if there are several and each has a node.
fn candidates<'n>(
    nodes: &'n [Node],
    union: &Union,
    kind: Kinds,
) -> Option<Vec<(Subschema, &'n Node)>> {
    let candidates: Vec<_> = branches_taking(nodes, union, kind)
        .map(|(subschema, node)| Some((subschema, node?)))
        .collect::<Option<_>>()?;
    (candidates.len() > 1).then_some(candidates)
}

fn find_strings(nodes: &[Node], union: &Union) -> Option<StringMap<Subschema>> {
    let candidates = candidates(nodes, union, Kinds::STRING)?;
    tell_apart(
        candidates
            .into_iter()
            .map(|(subschema, node)| Some((subschema, &node.choices.as_ref()?.strings))),
    )
}

fn find_tag(nodes: &[Node], union: &Union) -> Option<(Box<str>, StringMap<Subschema>)> {
    let candidates = candidates(nodes, union, Kinds::OBJECT)?;
    candidates[0].1.object.keys.iter().take(MAX_TAG_KEYS).find_map(|(key, _)| {
        let tags = candidates.iter().map(|&(subschema, node)| {
            let tag = nodes.get(node.object.keys.get(key)?.subschema.node as usize)?;
            let choices = tag.choices.as_ref().filter(|choices| choices.others.is_empty())?;
            Some((subschema, &choices.strings))
        });
        Some((key.into(), tell_apart(tags)?))
    })
}

/// Many unions may refer to the same wide branches, so the search in each has to stay short.
const MAX_TAG_KEYS: usize = 32;
const MAX_STRINGS_PER_BRANCH: usize = 32;

/// The branch for each string, if every branch lists strings and no two share one.
fn tell_apart<'n>(
    lists: impl Iterator<Item = Option<(Subschema, &'n StringMap<()>)>>,
) -> Option<StringMap<Subschema>> {
    let lists: Vec<_> = lists.collect::<Option<_>>()?;
    let count = lists.iter().map(|(_, words)| words.len()).sum();
    if count > MAX_STRINGS_PER_BRANCH * lists.len() {
        return None;
    }
    let mut branches = StringMap::with_capacity(count, 0);
    for (subschema, words) in lists {
        for (word, ()) in words.iter() {
            (word.len() <= 256).then(|| branches.insert(word, subschema))?;
        }
    }
    (branches.len() == count).then_some(branches)
}
