//! The tools of a catalog by name, under one way of naming them.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::{Definition, Tool};
use crate::names::{Ends, Index, PerfectHash, appearances, is_honest};
use crate::provider::Provider;
use crate::sort::Arrange;

#[derive(Debug)]
pub(crate) struct Table {
    hash: PerfectHash,
    slots: Box<[Tool]>,
    /// The slot of each rank. Ranks follow the order of real names.
    order: Box<[u32]>,
    /// Why a tool whose own definition is sound is disabled, by rank.
    clashes: HashMap<usize, Clash>,
    /// How many of the tools can be called.
    pub(crate) callable: usize,
    index: OnceLock<Index>,
    server_prefixes: OnceLock<Vec<Box<str>>>,
    /// The ranks of the tools that have each appearance.
    lookalikes: OnceLock<HashMap<String, Vec<u32>>>,
}

/// How a tool clashes with another.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Clash {
    Duplicate,
    /// It looks like the tool of this rank.
    Twin(usize),
}

impl Table {
    /// The table, and the definitions that have no place in it.
    pub(super) fn new(mut definitions: Vec<Arc<Definition>>) -> (Self, Vec<Arc<Definition>>) {
        definitions.sort_by(|left, right| left.name.cmp(&right.name));
        let (mut tools, mut unlisted) = (Vec::<Tool>::with_capacity(definitions.len()), Vec::new());
        let mut clashes = HashMap::default();
        for definition in definitions {
            match tools.last() {
                _ if definition.name.is_empty() => unlisted.push(definition),
                Some(first) if *first.listed_name == *definition.name => {
                    let is_same = first.definition.origin.server == definition.origin.server
                        && first.definition.origin.namespace == definition.origin.namespace
                        && first.definition.fingerprint() == definition.fingerprint();
                    if !is_same {
                        clashes.insert(first.rank(), Clash::Duplicate);
                        unlisted.push(definition);
                    }
                }
                _ => tools.push(Tool {
                    ends: Ends::of(definition.name.as_bytes()),
                    listed_name: definition.name.clone(),
                    rank: tools.len() as u32,
                    is_callable: definition.input.is_ok(),
                    provider: None,
                    definition,
                }),
            }
        }
        for (rank, twin) in twins(&tools) {
            clashes.entry(rank).or_insert(Clash::Twin(twin));
        }
        (Self::of(tools, clashes), unlisted)
    }

    /// The same tools under the names that `names` accepts, listed in the dialect of `provider`.
    pub(super) fn for_provider(&self, names: Provider, provider: Option<Provider>) -> Self {
        let rename = |tool: &Tool| {
            let name = names.names().safe_name(tool.name());
            Tool {
                ends: Ends::of(name.as_bytes()),
                listed_name: name.into(),
                provider,
                ..tool.clone()
            }
        };
        Self::of(self.tools().map(rename).collect(), self.clashes.clone())
    }

    /// `tools` are in the order of their ranks.
    fn of(mut tools: Vec<Tool>, mut clashes: HashMap<usize, Clash>) -> Self {
        // A tool may be named like another's safe name on purpose. Then neither can be trusted.
        let mut shadowed = Vec::new();
        if tools.iter().any(|tool| tool.listed_name() != tool.name()) {
            let mut first = HashMap::default();
            for tool in &tools {
                let rank = *first.entry(tool.listed_name()).or_insert(tool.rank());
                if rank != tool.rank() {
                    clashes.extend([rank, tool.rank()].map(|rank| (rank, Clash::Duplicate)));
                    shadowed.push(tool.rank());
                }
            }
        }
        for &rank in clashes.keys() {
            tools[rank].is_callable = false;
        }
        let named = || tools.iter().filter(|tool| shadowed.binary_search(&tool.rank()).is_err());
        let hash = PerfectHash::new(&Vec::from_iter(named().map(Tool::listed_name)));
        let mut order = vec![0; tools.len()];
        for tool in named() {
            order[tool.rank()] = hash.slot(tool.listed_name.as_bytes(), tool.ends) as u32;
        }
        for (slot, &rank) in (hash.slots..).zip(&shadowed) {
            order[rank] = slot as u32;
        }
        let callable = tools.iter().filter(|tool| tool.is_callable).count();
        // A free slot holds a copy of some tool, whose own name leads elsewhere.
        let (filler, mut slots) = (tools.first().cloned(), vec![None; hash.slots + shadowed.len()]);
        for tool in tools {
            let slot = order[tool.rank()] as usize;
            assert!(slots[slot].replace(tool).is_none(), "the hash is perfect");
        }
        Self {
            hash,
            slots: slots.into_iter().filter_map(|tool| tool.or_else(|| filler.clone())).collect(),
            order: order.into(),
            clashes,
            callable,
            index: OnceLock::new(),
            server_prefixes: OnceLock::new(),
            lookalikes: OnceLock::new(),
        }
    }

    /// The tool of exactly this name, callable or not.
    #[inline(always)]
    pub(crate) fn find(&self, name: &[u8]) -> Option<&Tool> {
        let ends = Ends::of(name);
        let tool = self.slots.get(self.hash.slot(name, ends))?;
        ends.is_same(name, (tool.listed_name.as_bytes(), &tool.ends)).then_some(tool)
    }

    pub(crate) fn len(&self) -> usize {
        self.order.len()
    }

    #[inline]
    pub(crate) fn at(&self, rank: usize) -> &Tool {
        &self.slots[self.order[rank] as usize]
    }

    /// In the order of their ranks.
    pub(crate) fn tools(&self) -> impl ExactSizeIterator<Item = &Tool> {
        (0..self.len()).map(|rank| self.at(rank))
    }

    /// The ranks of the tools whose real names start with `prefix`.
    pub(crate) fn starting_with(&self, prefix: &str) -> std::ops::Range<usize> {
        let name = |slot: &u32| self.slots[*slot as usize].name();
        let start = self.order.partition_point(|slot| name(slot) < prefix);
        start..start + self.order[start..].partition_point(|slot| name(slot).starts_with(prefix))
    }

    /// What stands before the tools' own names, as `fs__` does: one for each server and namespace.
    pub(crate) fn server_prefixes(&self) -> &[Box<str>] {
        self.server_prefixes.get_or_init(|| {
            let prefixes = self.tools().map(|tool| &tool.name()[..tool.definition.local_start]);
            let prefixes: BTreeSet<_> = prefixes.filter(|prefix| !prefix.is_empty()).collect();
            prefixes.into_iter().map(Into::into).collect()
        })
    }

    pub(crate) fn clash(&self, tool: &Tool) -> Option<Clash> {
        self.clashes.get(&tool.rank()).copied()
    }

    pub(crate) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.tools().map(Tool::listed_name)))
    }

    /// The tools whose names look like `name`.
    pub(crate) fn lookalikes(&self, name: &str) -> impl Iterator<Item = &Tool> {
        let by_appearance = self.lookalikes.get_or_init(|| by_appearance(self.tools(), |_| true));
        let ranks =
            appearances(name).into_iter().filter_map(|seen| by_appearance.get(&seen)).flatten();
        ranks.map(|&rank| self.at(rank as usize))
    }
}

fn by_appearance<'t>(
    tools: impl Iterator<Item = &'t Tool>,
    wanted: impl Fn(&str) -> bool,
) -> HashMap<String, Vec<u32>> {
    let mut ranks = HashMap::<_, Vec<_>>::default();
    for tool in tools {
        for seen in appearances(tool.listed_name()).into_iter().filter(|seen| wanted(seen)) {
            ranks.entry(seen).or_default().push(tool.rank);
        }
    }
    ranks
}

/// Each name that is not ASCII and looks like another, with that other. A name in one script is not
/// disabled by the names that imitate it.
fn twins(tools: &[Tool]) -> Vec<(usize, usize)> {
    let foreign = tools.iter().filter(|tool| !tool.name().is_ascii());
    let suspects = by_appearance(foreign, |_| true);
    if suspects.is_empty() {
        return Vec::new();
    }
    let mut twins = Vec::new();
    for group in by_appearance(tools.iter(), |seen| suspects.contains_key(seen)).into_values() {
        // The name that sorts first is taken for the original: ASCII, then one script, then any.
        let standing = |rank: u32| {
            let name = tools[rank as usize].name();
            (!name.is_ascii(), !is_honest(name))
        };
        let mut group: Vec<_> =
            group.into_iter().map(|rank| (standing(rank), rank as usize)).collect();
        group.arrange();
        let [(best, original), (second_best, second), ..] = group[..] else {
            continue;
        };
        let imitations = group[1..].iter().filter(|((is_foreign, _), _)| *is_foreign);
        twins.extend(imitations.map(|&(_, rank)| (rank, original)));
        if best.0 && best == second_best {
            twins.push((original, second));
        }
    }
    twins.arrange();
    twins
}
