//! ECMA-262 patterns, matched in linear time wherever they can be, and always on a budget.

mod engines;
mod syntax;

use std::sync::Arc;

use foldhash::HashMap;
use jsonschema_regex::{RepeatedClass, Search};

use self::engines::{Backtracking, Linear};
pub(super) use self::engines::{CACHE_BYTES, MAX_COMPILED_BYTES, backtracking_cost};
pub(super) use self::syntax::{backtracks, respell, with_ascii_boundaries};
use super::Unusable;
use crate::budget::{Budget, Exhausted};

const MAX_PATTERN_BYTES: usize = 4096;
const MAX_LOOKAROUNDS: usize = 32;
const MAX_POOL_BYTES: usize = 128 << 20;

#[derive(Debug)]
pub(crate) struct Pattern {
    source: Box<str>,
    matcher: Matcher,
}

#[derive(Debug)]
enum Matcher {
    /// `^X{m,n}$`, which needs no automaton however large the counts.
    Counted(RepeatedClass),
    /// Each must give the answer beside it. Lookaheads at an anchored start become parts.
    Linear(Vec<(Linear, bool)>),
    Backtracking(Box<Backtracking>),
}

impl Pattern {
    pub(super) fn compile(source: &str) -> Result<Self, Unusable> {
        if source.len() > MAX_PATTERN_BYTES {
            let cause = format!("the pattern is over the limit of {MAX_PATTERN_BYTES} bytes");
            return Err(Unusable::new(cause));
        }
        if syntax::lookarounds(source) > MAX_LOOKAROUNDS {
            let cause = format!("the pattern is over the limit of {MAX_LOOKAROUNDS} lookarounds");
            return Err(Unusable::new(cause));
        }
        if syntax::has_ambiguous_count(source) {
            return Err(Unusable::new(
                "the pattern has a count, such as {,3}, that engines read differently",
            ));
        }
        let parts = syntax::split_lookaheads(source);
        let matcher = if parts.iter().any(|(part, _)| backtracks(part)) {
            Matcher::Backtracking(Box::new(Backtracking::compile(source)?))
        } else {
            Self::linear(&parts)?
        };
        let source = source.into();
        Ok(Self { source, matcher })
    }

    fn linear(parts: &[(String, bool)]) -> Result<Matcher, Unusable> {
        let mut compiled = Vec::new();
        for (source, expected) in parts {
            let translated = engines::translate(source)?;
            let linear = match jsonschema_regex::search_form(source, &translated) {
                Some(Search::RepeatedClass(class)) if parts.len() == 1 => {
                    return Ok(Matcher::Counted(class));
                }
                Some(Search::Collapsed(shorter)) => Linear::compile(&shorter),
                _ => Linear::compile(&translated),
            };
            compiled.push((linear?, *expected));
        }
        Ok(Matcher::Linear(compiled))
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Exhausted> {
        budget.spend(Budget::STEP)?;
        match &self.matcher {
            Matcher::Counted(class) => budget.spend(text.len()).map(|()| class.is_match(text)),
            Matcher::Backtracking(engine) => engine.is_match(text, budget),
            Matcher::Linear(parts) => {
                for (part, expected) in parts {
                    if part.is_match(text, budget)? != *expected {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }

    /// The most work for each byte of text.
    pub(super) fn width(&self) -> usize {
        match &self.matcher {
            Matcher::Counted(_) => 1,
            Matcher::Linear(parts) => parts.iter().map(|(part, _)| part.width).sum(),
            Matcher::Backtracking(engine) => engine.width,
        }
    }

    fn memory(&self) -> usize {
        match &self.matcher {
            Matcher::Counted(_) => 8 << 10,
            Matcher::Linear(parts) => parts.iter().map(|(part, _)| part.memory()).sum(),
            Matcher::Backtracking(engine) => engine.memory,
        }
    }
}

/// The patterns of one catalog: each compiled once, and all within one allowance of memory.
#[derive(Default)]
pub(crate) struct PatternPool {
    known: HashMap<Box<str>, Result<Arc<Pattern>, Unusable>>,
    bytes: usize,
}

impl PatternPool {
    pub(super) fn get(&mut self, source: &str) -> Result<Arc<Pattern>, Unusable> {
        if let Some(known) = self.known.get(source) {
            return known.clone();
        }
        if self.is_full() {
            let limit = MAX_POOL_BYTES >> 20;
            return Err(Unusable::new(format!(
                "the catalog's patterns are over the limit of {limit} MiB"
            )));
        }
        let pattern = Pattern::compile(source).map(Arc::new);
        // A failure counts too, or a catalog of them would take unbounded time.
        self.bytes += match &pattern {
            Ok(pattern) => pattern.memory(),
            Err(unusable) if unusable.cause == engines::too_large().cause => MAX_COMPILED_BYTES,
            Err(_) => CACHE_BYTES,
        };
        self.known.insert(source.into(), pattern.clone());
        pattern
    }

    /// Counts the patterns of a schema that an earlier load compiled.
    pub(crate) fn adopt(&mut self, patterns: &[Arc<Pattern>]) {
        for pattern in patterns {
            self.known.entry(pattern.source.clone()).or_insert_with(|| {
                self.bytes += pattern.memory();
                Ok(pattern.clone())
            });
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.bytes >= MAX_POOL_BYTES
    }
}
