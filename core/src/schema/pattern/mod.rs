//! Regular expressions, for `pattern` and `patternProperties`.
//!
//! A pattern is parsed to a tree and compiled to a program over a small alphabet. Most programs
//! become a table on first use, and the backtracker matches the rest. Both charge the budget for the
//! steps that they take, which is why they are ours: no regex library reports that number.

mod alphabet;
mod backtrack;
mod parse;
mod program;
mod sets;
mod stand_ins;
mod table;
mod tree;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use self::alphabet::{Alphabet, Reader};
pub(super) use self::parse::respell;
use self::program::{Compiler, Program};
pub(super) use self::stand_ins::StandIns;
use self::table::Table;
use self::tree::Direction;
use super::Unusable;
use crate::budget::{Budget, Exhausted};

const MAX_POOL_BYTES: usize = 128 << 20;

#[derive(Debug)]
pub(crate) struct Pattern {
    source: Box<str>,
    alphabet: Alphabet,
    conditions: Box<[Condition]>,
}

/// A program that must match, or must not, for its pattern to match.
#[derive(Debug)]
struct Condition {
    program: Program,
    must_match: bool,
    table: OnceLock<Option<Table>>,
}

impl Condition {
    #[inline]
    fn is_match(
        &self,
        alphabet: &Alphabet,
        text: &str,
        budget: &Budget,
    ) -> Result<bool, Exhausted> {
        let (program, mut reader) = (&self.program, Reader::new(alphabet, text));
        let is_match = if let Some((set, min, max)) = program.as_single_run() {
            let (end, count) = reader.pass_up_to(max, set, 0, Direction::Forward);
            end == text.len() && count >= min
        } else if let Some(table) = self.table.get_or_init(|| Table::build(program, alphabet)) {
            table.is_match(program, &mut reader)
        } else {
            return backtrack::is_match(program, reader, budget);
        };
        budget.spend(Budget::STEP + reader.work).map(|()| is_match)
    }
}

impl Pattern {
    fn compile(source: &str, compiler: &mut Compiler) -> Result<Self, Fault> {
        let programs = compiler.compile(parse::parse(source)?)?.into_iter();
        let conditions = programs.map(|(program, must_match)| Condition {
            program,
            must_match,
            table: OnceLock::new(),
        });
        Ok(Self {
            source: source.into(),
            alphabet: compiler.alphabet()?,
            conditions: conditions.collect(),
        })
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Exhausted> {
        for condition in &self.conditions {
            if condition.is_match(&self.alphabet, text, budget)? != condition.must_match {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// As `is_match`, but builds no table. Building is not charged, so a load must not cause it.
    fn is_match_at_load(&self, text: &str, budget: &Budget) -> Result<bool, Exhausted> {
        self.conditions.iter().try_fold(true, |so_far, Condition { program, must_match, .. }| {
            let reader = Reader::new(&self.alphabet, text);
            Ok(so_far && backtrack::is_match(program, reader, budget)? == *must_match)
        })
    }

    /// The bytes that it holds, with the most that its tables can come to.
    fn memory(&self) -> usize {
        let conditions = self.conditions.iter().map(|Condition { program, .. }| {
            let table = Table::allowance(program, &self.alphabet);
            size_of::<Condition>() + size_of_val(&*program.code) + program.prefix.len() + table
        });
        size_of::<Self>() + self.source.len() + self.alphabet.memory() + conditions.sum::<usize>()
    }
}

/// Why a pattern cannot be used.
#[derive(Debug, Clone, Copy)]
enum Fault {
    /// It is valid in no dialect that is read here, for this reason.
    Malformed(&'static str),
    /// It has this, which means one thing to JavaScript and another to other engines.
    Unclear(&'static str),
    UnknownEscape(char),
    UnknownProperty,
    /// It is over a limit of so many of these.
    TooLarge(usize, &'static str),
}

impl From<Fault> for Unusable {
    fn from(fault: Fault) -> Self {
        let malformed = "the pattern is not an ECMA-262 regular expression";
        Self::new(match fault {
            Fault::Malformed(cause) => format!("{malformed}: {cause}"),
            Fault::Unclear(what) => {
                format!("the pattern has {what}, which engines read differently")
            }
            Fault::UnknownEscape(letter) => format!("{malformed}: `\\{letter}` is no escape here"),
            Fault::UnknownProperty => format!("{malformed}: a `\\p` names no Unicode property"),
            Fault::TooLarge(limit, what) => {
                format!("the pattern is too large: it is over the limit of {limit} {what}")
            }
        })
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
            let cause = format!("the catalog's patterns are over the limit of {limit} MiB");
            return Err(Unusable::new(cause));
        }
        let mut compiler = Compiler::default();
        let pattern = Pattern::compile(source, &mut compiler).map(Arc::new).map_err(Unusable::from);
        // Work counts too, even if it fails, or a short catalog could take very long to load.
        self.bytes += compiler.work().max(pattern.as_ref().map_or(0, |pattern| pattern.memory()));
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
