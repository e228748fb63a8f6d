//! The two regex engines, each charged for the worst that a match can cost.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::syntax;
use crate::budget::{Budget, Exhausted};
use crate::schema::Unusable;

pub(in crate::schema) const MAX_COMPILED_BYTES: usize = 4 << 20;
pub(in crate::schema) const CACHE_BYTES: usize = 64 << 10;

/// The most ranges of characters in a pattern with its counts written out.
const MAX_RANGES: usize = 100_000;

/// Until a call has spent this much, matches are charged their worst case and no table is built.
const PETTY_CASH: u64 = Budget::LIMIT / 16;

fn malformed() -> Unusable {
    Unusable::new("the pattern is not an ECMA-262 regular expression")
}

pub(super) fn too_large() -> Unusable {
    Unusable::new(format!(
        "the pattern is too large: compiled, it is over the limit of {MAX_COMPILED_BYTES} bytes"
    ))
}

pub(super) fn translate(source: &str) -> Result<Cow<'_, str>, Unusable> {
    jsonschema_regex::to_standard_regex(source).map_err(|()| malformed())
}

#[derive(Debug)]
pub(super) struct Linear {
    regex: meta::Regex,
    translated: Box<str>,
    /// How many of the pattern's steps can be under way at once, which bounds the work for each byte.
    pub(super) width: usize,
    /// A whole transition table, if a small one exists: with it, each byte is one step.
    table: OnceLock<Option<Box<dense::DFA<Vec<u32>>>>>,
}

impl Linear {
    pub(super) fn compile(translated: &str) -> Result<Self, Unusable> {
        let hir = regex_syntax::parse(translated).map_err(|_| malformed())?;
        // Finding out by compiling takes tens of milliseconds.
        if ranges(&hir) > MAX_RANGES {
            return Err(too_large());
        }
        let config = meta::Config::new()
            .nfa_size_limit(Some(MAX_COMPILED_BYTES))
            .hybrid_cache_capacity(CACHE_BYTES)
            .which_captures(WhichCaptures::Implicit)
            .dfa(false)
            .onepass(false)
            .backtrack(false);
        let regex = meta::Builder::new().configure(config).build_from_hir(&hir);
        Ok(Self {
            regex: regex.map_err(|_| too_large())?,
            translated: translated.into(),
            width: anchored_width(&hir).unwrap_or_else(|| width(&hir)).max(1),
            table: OnceLock::new(),
        })
    }

    pub(super) fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Exhausted> {
        let worst = self.width.saturating_mul(text.len());
        if budget.spent().saturating_add(worst as u64) > PETTY_CASH
            && let Some(table) = self.table.get_or_init(|| self.build_table())
            && let Ok(()) = budget.spend(text.len())
            && let Ok(found) = table.try_search_fwd(&Input::new(text).earliest(true))
        {
            return Ok(found.is_some());
        }
        budget.spend(worst.saturating_mul(4))?;
        Ok(self.regex.is_match(text))
    }

    fn build_table(&self) -> Option<Box<dense::DFA<Vec<u32>>>> {
        let config = dense::Config::new()
            .start_kind(StartKind::Unanchored)
            .dfa_size_limit(Some(CACHE_BYTES))
            .determinize_size_limit(Some(CACHE_BYTES));
        let build = || dense::Builder::new().configure(config).build(&self.translated).ok();
        crate::schema::with_load_stack(build).map(Box::new)
    }

    pub(super) fn memory(&self) -> usize {
        self.regex.memory_usage() + CACHE_BYTES
    }
}

/// After a leading `^`, only as many copies of a counted class are alive at once as there are places
/// where it can have begun: two in `^https?://.{1,2048}$`.
fn anchored_width(hir: &Hir) -> Option<usize> {
    let HirKind::Concat(parts) = hir.kind() else {
        return None;
    };
    matches!(parts[0].kind(), HirKind::Look(Look::Start)).then_some(())?;
    let (mut total, mut starts) = (0usize, 1usize);
    for part in parts {
        let is_counted_class = matches!(part.kind(), HirKind::Repetition(repeat) if matches!(repeat.sub.kind(), HirKind::Class(_)));
        total = total.saturating_add(if is_counted_class {
            width(part).min(starts.saturating_add(1))
        } else {
            width(part)
        });
        let (least, most) = (part.properties().minimum_len(), part.properties().maximum_len());
        starts = starts.saturating_add(most.unwrap_or(usize::MAX) - least.unwrap_or(0));
    }
    Some(total)
}

fn width(hir: &Hir) -> usize {
    written_out(hir, &|_| 1)
}

fn ranges(hir: &Hir) -> usize {
    written_out(hir, &|class| match class {
        Class::Unicode(class) => class.ranges().len(),
        Class::Bytes(class) => class.ranges().len(),
    })
}

/// The pattern's size with its counts written out, and each class as large as `weigh` says.
fn written_out(hir: &Hir, weigh: &dyn Fn(&Class) -> usize) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeat) => {
            let copies = repeat.max.unwrap_or(repeat.min).max(1);
            written_out(&repeat.sub, weigh).saturating_mul(copies as usize)
        }
        HirKind::Capture(capture) => written_out(&capture.sub, weigh),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(|part| written_out(part, weigh)).fold(0, usize::saturating_add)
        }
        HirKind::Class(class) => weigh(class),
        HirKind::Empty | HirKind::Look(_) => 1,
    }
}

/// The engine does not tell how many steps a match took, so it is tried with ever more of them,
/// each try paid for in advance.
const STEP_LADDER: [usize; 3] = [100, 10_000, 1_000_000];

#[derive(Debug)]
pub(super) struct Backtracking {
    translated: String,
    rungs: [OnceLock<Option<fancy_regex::Regex>>; STEP_LADDER.len()],
    pub(super) width: usize,
    pub(super) memory: usize,
}

impl Backtracking {
    pub(super) fn compile(source: &str) -> Result<Self, Unusable> {
        let outline = Linear::compile(&translate(&syntax::without_backtracking(source))?)?;
        let spelt = syntax::with_ascii_boundaries(source);
        let translated = jsonschema_regex::to_rust_regex(&spelt).map_err(|()| malformed())?;
        let engine = Self {
            translated: translated.into_owned(),
            rungs: Default::default(),
            width: regex_syntax::parse(&outline.translated)
                .map_or(outline.width, |hir| width(&hir)),
            memory: STEP_LADDER.len()
                * (outline.memory() + syntax::lookarounds(source) * CACHE_BYTES),
        };
        engine.rung(0).ok_or_else(|| {
            Unusable::new(
                "the pattern uses lookaround or a backreference in a way that is not supported",
            )
        })?;
        Ok(engine)
    }

    fn rung(&self, index: usize) -> Option<&fancy_regex::Regex> {
        let build = || {
            let mut builder = fancy_regex::RegexBuilder::new(&self.translated);
            builder.backtrack_limit(STEP_LADDER[index]).delegate_size_limit(MAX_COMPILED_BYTES);
            builder.delegate_dfa_size_limit(CACHE_BYTES).build().ok()
        };
        self.rungs[index].get_or_init(|| crate::schema::with_load_stack(build)).as_ref()
    }

    pub(super) fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Exhausted> {
        for (index, steps) in STEP_LADDER.into_iter().enumerate() {
            budget.spend(backtracking_cost(steps, self.width, text.len()))?;
            if let Ok(found) = self.rung(index).ok_or(Exhausted)?.is_match(text) {
                return Ok(found);
            }
        }
        Err(budget.exhaust())
    }
}

/// Every step back, and every step forward, may start a lookaround that scans the whole text.
pub(in crate::schema) fn backtracking_cost(steps: usize, width: usize, length: usize) -> usize {
    (steps + length).saturating_mul(length + 16).saturating_mul(width.div_ceil(4))
}
