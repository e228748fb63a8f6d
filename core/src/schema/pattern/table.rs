//! A program as a deterministic automaton: one look into a table for each character. Most patterns
//! have one. It is built whole or not at all, so that no match depends on the matches before it.

use foldhash::{HashMap, HashSet};

use super::alphabet::{Alphabet, Reader, SetId, Symbol};
use super::program::{Instruction, Program};
use super::tree::{Direction, Look, UNBOUNDED};

/// Where a state's row starts in the table, or one of the two verdicts.
type Entry = u16;
const MATCH: Entry = Entry::MAX;
const NO_MATCH: Entry = Entry::MAX - 1;

/// In a longer text it pays to search for a program's prefix first.
const SHORT_TEXT: usize = 64;

const MAX_ENTRIES: usize = 8192;
/// A table may have these states, and two more for each character that its program can count.
const SPARE_STATES: usize = 32;
/// Building is given up after following this many instructions.
const MAX_WORK: usize = 200_000;

#[derive(Debug)]
pub(super) struct Table {
    /// A row for each state: an entry for each symbol, and then one for the end of the text.
    entries: Box<[Entry]>,
}

impl Table {
    /// The most bytes that the program's table may take, or 0 if it can have none.
    pub(super) fn allowance(program: &Program, alphabet: &Alphabet) -> usize {
        let (mut counted, mut single) = (0usize, 0);
        for instruction in &program.code {
            match *instruction {
                Instruction::Look(..) | Instruction::Atomic(_) | Instruction::Backreference(..) => {
                    return 0;
                }
                Instruction::Run { min, max, .. } => {
                    let count = if max == UNBOUNDED { min.max(1) } else { max };
                    counted = counted.saturating_add(count as usize);
                }
                Instruction::One(..) | Instruction::Peek(..) => single += 1,
                _ => {}
            }
        }
        // A count takes a state for each character, so a large one is not worth the attempt.
        let width = alphabet.len() + 1;
        if counted > MAX_ENTRIES / width || program.as_single_run().is_some() {
            return 0;
        }
        (SPARE_STATES + 2 * (counted + single)).saturating_mul(width).min(MAX_ENTRIES)
            * size_of::<Entry>()
    }

    pub(super) fn build(program: &Program, alphabet: &Alphabet) -> Option<Self> {
        let max_entries = Self::allowance(program, alphabet) / size_of::<Entry>();
        let mut builder = (max_entries > 0).then(|| Builder::new(program, alphabet))?;
        let symbols = (0..=Symbol::MAX).take(alphabet.len()).map(Some).chain([None]);
        let width = alphabet.len() + 1;
        let mut states = vec![State { threads: vec![(0, 0)], behind: None }];
        let (mut rows, mut entries) = (HashMap::default(), Vec::new());
        while let Some(state) = states.get(entries.len() / width).cloned() {
            if states.len() * width > max_entries {
                return None;
            }
            for symbol in symbols.clone() {
                entries.push(match builder.advance(&state, symbol)? {
                    Outcome::Match => MATCH,
                    Outcome::State(next) if next.threads.is_empty() => NO_MATCH,
                    Outcome::State(next) => *rows.entry(next).or_insert_with_key(|next| {
                        states.push(next.clone());
                        ((states.len() - 1) * width) as Entry
                    }),
                });
            }
        }
        Some(Self { entries: entries.into() })
    }

    #[inline]
    pub(super) fn is_match(&self, program: &Program, reader: &mut Reader<'_>) -> bool {
        let mut text = reader.text;
        if text.len() > SHORT_TEXT && !program.prefix.is_empty() {
            let start = memchr::memmem::find(text.as_bytes(), program.prefix.as_bytes());
            text = &text[start.unwrap_or(text.len())..];
        }
        let mut characters = text.chars();
        let is_match = match program.direction {
            Direction::Forward => self.follow(characters.by_ref(), reader),
            Direction::Backward => self.follow(characters.by_ref().rev(), reader),
        };
        reader.work += reader.text.len() - characters.as_str().len();
        is_match
    }

    #[inline(always)]
    fn follow(&self, characters: impl Iterator<Item = char>, reader: &mut Reader<'_>) -> bool {
        let mut row = 0;
        for character in characters {
            // The column comes first because it need not wait for the step before.
            let column = &self.entries[usize::from(reader.symbol(character))..];
            match column.get(row) {
                Some(&next) => row = usize::from(next),
                None => break,
            }
        }
        // A verdict is an entry that leads out of the table.
        self.entries.get(row + reader.alphabet.len()).map_or(row, |&end| end.into())
            == usize::from(MATCH)
    }
}

/// An instruction, and how many characters it has passed if it is a `Run`.
type Thread = (u32, u32);

/// Every place that a match can have reached.
#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    threads: Vec<Thread>,
    /// A symbol that is like the last one read, as far as the program looks behind.
    behind: Option<Symbol>,
}

enum Outcome {
    Match,
    State(State),
}

struct Builder<'a> {
    program: &'a Program,
    alphabet: &'a Alphabet,
    /// The sets that the program peeks at behind it.
    sets_behind: Vec<SetId>,
    /// The first symbol that was found in just these of those sets.
    alike: HashMap<Vec<bool>, Symbol>,
    /// For each instruction, the `work_left` at the start of the last `advance` that reached it.
    reached: Vec<usize>,
    work_left: usize,
}

impl<'a> Builder<'a> {
    fn new(program: &'a Program, alphabet: &'a Alphabet) -> Self {
        let sets_behind = program.code.iter().filter_map(|instruction| match instruction {
            Instruction::Peek(set, look) if look.direction != program.direction => Some(*set),
            _ => None,
        });
        let sets_behind = HashSet::from_iter(sets_behind).into_iter().collect();
        let (alike, reached) = (HashMap::default(), vec![0; program.code.len()]);
        Self { program, alphabet, sets_behind, alike, reached, work_left: MAX_WORK }
    }

    /// What follows a state on a symbol, or on the end of the text. `None` if the work has run out.
    fn advance(&mut self, state: &State, ahead: Option<Symbol>) -> Option<Outcome> {
        let is_in =
            |symbol: Option<Symbol>, set| symbol.is_some_and(|it| self.alphabet.is_in(it, set));
        let (mut pending, mut threads) = (state.threads.clone(), Vec::new());
        let round = self.work_left;
        while let Some((place, count)) = pending.pop() {
            self.work_left = self.work_left.checked_sub(1)?;
            // Only the state's own threads have a count, and those are all different.
            if count == 0 && std::mem::replace(&mut self.reached[place as usize], round) == round {
                continue;
            }
            let by = |offset: i32| (place.wrapping_add_signed(offset), 0);
            match self.program.code[place as usize] {
                Instruction::Match => return Some(Outcome::Match),
                Instruction::One(set, _) => threads.extend(is_in(ahead, set).then(|| by(1))),
                Instruction::Run { set, min, max, .. } => {
                    pending.extend((count >= min).then(|| by(1)));
                    if count < max && is_in(ahead, set) {
                        let count = if max == UNBOUNDED { min.min(count + 1) } else { count + 1 };
                        threads.push(if count == max { by(1) } else { (place, count) });
                    }
                }
                Instruction::Peek(set, Look { direction, is_negated }) => {
                    let symbol =
                        if direction == self.program.direction { ahead } else { state.behind };
                    pending.extend((is_in(symbol, set) != is_negated).then(|| by(1)));
                }
                Instruction::Fork(first, second) => pending.extend([by(first), by(second)]),
                Instruction::Jump(offset) => pending.push(by(offset)),
                // Only registers are left, and without backreferences they change no verdict.
                _ => pending.push(by(1)),
            }
        }
        threads.sort_unstable();
        threads.dedup();
        self.work_left = self.work_left.checked_sub(self.sets_behind.len())?;
        let sets = self.sets_behind.iter().map(|&set| is_in(ahead, set)).collect();
        let behind = ahead.map(|symbol| *self.alike.entry(sets).or_insert(symbol));
        Some(Outcome::State(State { threads, behind }))
    }
}
