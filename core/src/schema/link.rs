//! Finishes a shape once every node exists: refuses loops and long chains of subschemas, shortens
//! plain references, and finds what tells each union's branches apart.

use super::{Keys, Kinds, Node, Part, Rest, Rule, Union, Unusable};
use crate::json::Kind;

const MAX_HOPS: usize = 32;
const MAX_UNEVALUATED: usize = 4;

/// What is known of a node once the subschemas that apply to its own value are.
#[derive(Clone, Copy)]
struct Facts {
    /// The rule that stands for the node: its own, or its target's if it is a plain reference.
    rule: Rule,
    possible: Kinds,
    hops: usize,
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

/// Links the nodes that `root` reaches, and returns the longest chain of hops among them.
pub(super) fn link(
    nodes: &mut [Node],
    root: &mut Rule,
    place: impl Fn(usize) -> Option<String>,
) -> Result<usize, Unusable> {
    if nodes.iter().all(|node| node.parts.is_empty() && node.rest.is_empty()) {
        return Ok(0);
    }
    let states = vec![State::Fresh; nodes.len()];
    let mut linker = Linker { nodes, states, place };
    let mut reached = vec![false; linker.nodes.len()];
    let (mut pending, mut hops) = (vec![*root], 0);
    while let Some(rule) = pending.pop() {
        let at = rule.node as usize;
        if reached.get_mut(at).is_some_and(|seen| !std::mem::replace(seen, true)) {
            hops = hops.max(linker.facts(rule, 0)?.hops);
            pending.extend(linker.nodes[at].rules_mut().into_iter().map(|rule| *rule));
        }
    }
    let Linker { nodes, states, .. } = linker;
    for rule in nodes.iter_mut().flat_map(Node::rules_mut).chain([root]) {
        if let Some(State::Known(facts)) = states.get(rule.node as usize) {
            *rule = facts.rule;
        }
    }
    for at in (0..nodes.len()).filter(|&at| reached[at]) {
        for part in 0..nodes[at].parts.len() {
            if let Part::Union(union) = &nodes[at].parts[part] {
                let found =
                    (find_only(nodes, union), find_tag(nodes, union), find_words(nodes, union));
                if let Part::Union(union) = &mut nodes[at].parts[part] {
                    (union.only, union.tag, union.words) = found;
                }
            }
        }
    }
    Ok(hops)
}

impl<P: Fn(usize) -> Option<String>> Linker<'_, P> {
    fn facts(&mut self, rule: Rule, hops_above: usize) -> Result<Facts, Unusable> {
        let at = rule.node as usize;
        let too_many_hops = || {
            let cause = format!("over the limit of {MAX_HOPS} references and combinators in a row");
            Unusable::new(cause)
        };
        let result = match self.states.get(at) {
            None | Some(State::Known(_)) => return Ok(self.known(rule)),
            Some(State::Open) => {
                Err(Unusable::new("references form a loop that never reaches a value"))
            }
            Some(State::Fresh) if hops_above > MAX_HOPS => Err(too_many_hops()),
            Some(State::Fresh) => {
                self.states[at] = State::Open;
                let inner: Vec<Rule> = self.nodes[at].in_place().collect();
                let linked = inner
                    .into_iter()
                    .try_for_each(|rule| self.facts(rule, hops_above + 1).map(drop));
                linked.and_then(|()| match self.derive(at) {
                    facts if facts.hops > MAX_HOPS => Err(too_many_hops()),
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

    fn known(&self, rule: Rule) -> Facts {
        match self.states.get(rule.node as usize) {
            Some(State::Known(facts)) => *facts,
            _ => Facts { rule, possible: rule.free, hops: 0, unevaluated: 0 },
        }
    }

    fn derive(&mut self, at: usize) -> Facts {
        let node = &self.nodes[at];
        let inner = || node.in_place().map(|rule| self.known(rule));
        let (mut free, mut possible) = (node.own_free, node.possible);
        for part in &node.parts {
            let (part_free, part_possible) = self.kinds(part);
            (free, possible) = (free & part_free, possible & part_possible);
        }
        // In `anyOf: [{}, {properties: ...}]` every object is valid, but its keys must still be read.
        if inner().any(|facts| !facts.rule.is_leaf()) {
            free = free.without(Kinds::OBJECT | Kinds::ARRAY);
        }
        let is_unevaluated = |rest: &Rest| {
            matches!(rest, Rest::UnevaluatedItems(_) | Rest::UnevaluatedProperties(_))
        };
        let rule = match node.parts[..] {
            [] if node.own_free == node.types => Rule::leaf(node.types),
            [Part::All(target)] if node.own_free == Kinds::ALL => self.known(target).rule,
            _ => Rule { free, ..Rule::at(at) },
        };
        let facts = Facts {
            rule,
            possible,
            hops: inner().map(|facts| facts.hops + 1).max().unwrap_or(0),
            unevaluated: inner().map(|facts| facts.unevaluated).max().unwrap_or(0)
                + usize::from(node.rest.iter().any(is_unevaluated)),
        };
        self.nodes[at].possible = possible;
        facts
    }

    /// The types that a part accepts unread, and those that it does not rule out.
    fn kinds(&self, part: &Part) -> (Kinds, Kinds) {
        match part {
            Part::All(rule) => (self.known(*rule).rule.free, self.known(*rule).possible),
            Part::Not(rule) if self.known(*rule).rule == Rule::ANY => (Kinds::NONE, Kinds::NONE),
            Part::Not(_) | Part::If(_) => (Kinds::NONE, Kinds::ALL),
            Part::Union(union) => {
                let (mut free, mut possible, mut shared) = (Kinds::NONE, Kinds::NONE, Kinds::NONE);
                for facts in union.branches.iter().map(|&rule| self.known(rule)) {
                    shared = shared | (possible & facts.possible);
                    (free, possible) = (free | facts.rule.free, possible | facts.possible);
                }
                (if union.exclusive { free.without(shared) } else { free }, possible)
            }
        }
    }
}

fn takers<'n>(
    nodes: &'n [Node],
    union: &Union,
    kinds: Kinds,
) -> impl Iterator<Item = (Rule, Option<&'n Node>)> {
    let branches = union.branches.iter().map(|&rule| (rule, nodes.get(rule.node as usize)));
    branches.filter(move |(rule, node)| node.map_or(rule.free, |node| node.possible).meets(kinds))
}

fn find_only(nodes: &[Node], union: &Union) -> [Option<Rule>; 6] {
    [Kind::Null, Kind::Bool, Kind::Number, Kind::String, Kind::Array, Kind::Object].map(|kind| {
        let mut takers = takers(nodes, union, Kinds::of_kind(kind));
        takers.next().filter(|_| takers.next().is_none()).map(|(rule, _)| rule)
    })
}

/// The branches that may take a value of this kind, if there are several and each has a node.
fn rivals<'n>(nodes: &'n [Node], union: &Union, kind: Kinds) -> Option<Vec<(Rule, &'n Node)>> {
    let rivals: Vec<_> = takers(nodes, union, kind)
        .map(|(rule, node)| Some((rule, node?)))
        .collect::<Option<_>>()?;
    (rivals.len() > 1).then_some(rivals)
}

fn find_words(nodes: &[Node], union: &Union) -> Option<Keys<Rule>> {
    let rivals = rivals(nodes, union, Kinds::STRING)?;
    tell_apart(rivals.into_iter().map(|(rule, node)| Some((rule, &node.choices.as_ref()?.strings))))
}

fn find_tag(nodes: &[Node], union: &Union) -> Option<(Box<str>, Keys<Rule>)> {
    let rivals = rivals(nodes, union, Kinds::OBJECT)?;
    rivals[0].1.object.keys.iter().take(MAX_TAG_KEYS).find_map(|(key, _)| {
        let tags = rivals.iter().map(|&(rule, node)| {
            let tag = nodes.get(node.object.keys.get(key)?.rule.node as usize)?;
            let choices = tag.choices.as_ref().filter(|choices| choices.others.is_empty())?;
            Some((rule, &choices.strings))
        });
        Some((key.into(), tell_apart(tags)?))
    })
}

/// Many unions may refer to the same wide branches, so the search in each has to stay short.
const MAX_TAG_KEYS: usize = 32;
const MAX_WORDS_PER_BRANCH: usize = 32;

/// The branch for each string, if every branch lists strings and no two share one.
fn tell_apart<'n>(lists: impl Iterator<Item = Option<(Rule, &'n Keys<()>)>>) -> Option<Keys<Rule>> {
    let lists: Vec<_> = lists.collect::<Option<_>>()?;
    let count = lists.iter().map(|(_, words)| words.len()).sum();
    if count > MAX_WORDS_PER_BRANCH * lists.len() {
        return None;
    }
    let mut branches = Keys::with_capacity(count, 0);
    for (rule, words) in lists {
        for (word, ()) in words.iter() {
            (word.len() <= 256).then(|| branches.insert(word, rule))?;
        }
    }
    (branches.len() == count).then_some(branches)
}
