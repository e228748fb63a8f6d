//! Matches any program by trying one way after another, and pays for each step that it takes.
//!
//! A match that goes on for long starts to note the places that it has tried, and tries none twice.
//! That keeps `^(a+)+$` and its kin linear in the length of the text.

use std::cell::RefCell;
use std::ops::Range;

use super::alphabet::{Reader, SetId, character_at};
use super::program::{Instruction, Program, Register, registers_of};
use super::sets::differ_only_in_case;
use super::tree::{Backreference, Direction, UNBOUNDED};
use crate::budget::{Budget, Exhausted};

/// What an instruction costs, in units of work. Passing a byte in a run costs one.
const STEP_COST: usize = 4;
/// What it costs to compare the cases of two characters.
const FOLD_COST: usize = 24;
/// The budget is charged whenever this much work has gathered.
const CHARGE_EVERY: usize = 256;

const MAX_FRAMES: usize = 4 << 20;
const MAX_TRIED_WORDS: usize = 4 << 20;
/// A thread keeps room for this many frames, and as many words, from one match to the next.
const KEPT: usize = 8192;

const UNSET: u32 = u32::MAX;

/// What to do when the way that is being tried fails.
#[derive(Clone, Copy)]
enum Frame {
    Resume {
        place: u32,
        at: u32,
    },
    /// Go on after the `Run` at `place` with one character fewer, down to the position `least`.
    GiveBack {
        place: u32,
        at: u32,
        least: u32,
    },
    Restore {
        register: Register,
        at: u32,
    },
}

#[derive(Default)]
struct Scratch {
    frames: Vec<Frame>,
    registers: Vec<u32>,
    /// A row for each instruction, with a bit for each position. It is empty until it is needed.
    tried: Vec<u64>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[cfg_attr(all(built_for_size, not(target_family = "wasm")), inline)]
pub(super) fn is_match(
    program: &Program,
    reader: Reader<'_>,
    budget: &Budget,
) -> Result<bool, Exhausted> {
    if reader.text.len() >= UNSET as usize {
        return Err(budget.exhaust());
    }
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.registers.clear();
        scratch.registers.resize(program.registers, UNSET);
        let start = if program.direction == Direction::Forward { 0 } else { reader.text.len() };
        let row_words = reader.text.len() / 64 + 1;
        let mut matcher =
            Matcher { program, reader, budget, scratch, row_words, charged: 0, noted: NOWHERE };
        let end = matcher.run(0, start);
        let paid = budget.spend(matcher.reader.work + program.registers);
        scratch.frames.clear();
        scratch.frames.shrink_to(KEPT);
        scratch.tried.clear();
        scratch.tried.shrink_to(KEPT);
        paid.and(end).map(|end| end.is_some())
    })
}

const NOWHERE: (usize, usize) = (usize::MAX, 0);

struct Matcher<'a> {
    program: &'a Program,
    reader: Reader<'a>,
    budget: &'a Budget,
    scratch: &'a mut Scratch,
    row_words: usize,
    charged: usize,
    /// The lowest and the highest position noted as tried in the innermost lookaround.
    noted: (usize, usize),
}

impl Matcher<'_> {
    /// Where the first match of the code at `place` ends. Its frames are left for the caller.
    #[cfg_attr(built_for_size, inline)]
    fn run(&mut self, mut place: usize, mut at: usize) -> Result<Option<usize>, Exhausted> {
        let (code, base) = (&*self.program.code, self.scratch.frames.len());
        loop {
            self.reader.work += STEP_COST;
            if self.reader.work > CHARGE_EVERY {
                self.charge()?;
            }
            let mut next = place + 1;
            let reached = match code[place] {
                Instruction::Match => return Ok(Some(at)),
                Instruction::One(set, direction) => self.reader.pass(set, at, direction),
                Instruction::Run { set, direction, min, max } => {
                    self.pass_run(place, at, set, direction, min..max)
                }
                Instruction::Peek(set, look) => {
                    (self.reader.pass(set, at, look.direction).is_some() != look.is_negated)
                        .then_some(at)
                }
                Instruction::Fork(first, second) => self.is_untried(place, at).then(|| {
                    let other = (place as u32).wrapping_add_signed(second);
                    self.scratch.frames.push(Frame::Resume { place: other, at: at as u32 });
                    next = place.wrapping_add_signed(first as isize);
                    at
                }),
                Instruction::Jump(offset) => {
                    next = place.wrapping_add_signed(offset as isize);
                    Some(at)
                }
                Instruction::Look(length, look) => {
                    next += length as usize;
                    let found = self.first_match(place + 1..next, at)?;
                    (found.is_some() != look.is_negated).then_some(at)
                }
                Instruction::Atomic(length) => {
                    next += length as usize;
                    self.first_match(place + 1..next, at)?
                }
                Instruction::Save(register) => {
                    self.store(register, at as u32);
                    Some(at)
                }
                Instruction::Forget(register) => {
                    self.store(register, UNSET);
                    Some(at)
                }
                Instruction::Advanced(register) => {
                    (self.scratch.registers[usize::from(register)] != at as u32).then_some(at)
                }
                Instruction::Backreference(reference, direction) => {
                    self.pass_capture(reference, at, direction)
                }
            };
            match reached.map(|at| (next, at)).or_else(|| self.back_up(base)) {
                Some(way) => (place, at) = way,
                None => return Ok(None),
            }
        }
    }

    /// Pays for the work so far, and starts to note what is tried once that would cost no more.
    #[cold]
    fn charge(&mut self) -> Result<(), Exhausted> {
        let work = std::mem::take(&mut self.reader.work);
        self.charged += work;
        if self.scratch.frames.len() > MAX_FRAMES - CHARGE_EVERY {
            return Err(self.budget.exhaust());
        }
        let words = self.row_words.saturating_mul(self.program.code.len());
        let may_note = !self.program.is_ordered && words <= MAX_TRIED_WORDS;
        if may_note && self.scratch.tried.is_empty() && self.charged > 64 * words {
            self.scratch.tried.resize(words, 0);
        }
        self.budget.spend(work)
    }

    /// Whether the instruction is yet to be tried at this position. From now on it is not.
    #[inline]
    fn is_untried(&mut self, place: usize, at: usize) -> bool {
        let Some(word) = self.scratch.tried.get_mut(place * self.row_words + at / 64) else {
            return true;
        };
        self.noted = (self.noted.0.min(at), self.noted.1.max(at));
        self.reader.work += 1;
        let bit = 1 << (at % 64);
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// The latest way that is still open, above the first `base` frames.
    #[inline]
    fn back_up(&mut self, base: usize) -> Option<(usize, usize)> {
        while self.scratch.frames.len() > base {
            match self.scratch.frames.pop()? {
                Frame::Resume { place, at } => return Some((place as usize, at as usize)),
                Frame::Restore { register, at } => {
                    self.scratch.registers[usize::from(register)] = at
                }
                Frame::GiveBack { place, at, least } => {
                    let back = if least < at { Direction::Backward } else { Direction::Forward };
                    let (_, at) = character_at(self.reader.text, at as usize, back)?;
                    self.keep_run(place as usize, at, least as usize);
                    return Some((place as usize + 1, at));
                }
            }
        }
        None
    }

    #[cfg_attr(built_for_size, inline)]
    fn keep_run(&mut self, place: usize, at: usize, least: usize) {
        if at != least {
            let [place, at, least] = [place, at, least].map(|number| number as u32);
            self.scratch.frames.push(Frame::GiveBack { place, at, least });
        }
    }

    #[cfg_attr(built_for_size, inline)]
    fn store(&mut self, register: Register, at: u32) {
        let at = std::mem::replace(&mut self.scratch.registers[usize::from(register)], at);
        self.scratch.frames.push(Frame::Restore { register, at });
    }

    /// Matches the body of a lookaround or an atomic group, and drops its other ways to match.
    #[cfg_attr(built_for_size, inline)]
    fn first_match(&mut self, body: Range<usize>, at: usize) -> Result<Option<usize>, Exhausted> {
        let (base, outer) =
            (self.scratch.frames.len(), std::mem::replace(&mut self.noted, NOWHERE));
        self.reader.work += STEP_COST;
        let end = self.run(body.start, at)?;
        let (lowest, highest) = std::mem::replace(&mut self.noted, outer);
        if end.is_none() {
            return Ok(None);
        }
        self.reader.work += self.scratch.frames.len() - base;
        let is_way = |frame: &mut Frame| !matches!(frame, Frame::Restore { .. });
        self.scratch.frames.extract_if(base.., is_way).for_each(drop);
        // What was tried on the way to a match has not failed, and may be needed again.
        for place in body.filter(|_| lowest <= highest) {
            let row = &mut self.scratch.tried[place * self.row_words..][lowest / 64..=highest / 64];
            row.fill(0);
            self.reader.work += 1 + row.len();
        }
        Ok(end)
    }

    #[inline]
    fn pass_run(
        &mut self,
        place: usize,
        start: usize,
        set: SetId,
        direction: Direction,
        Range { start: min, end: max }: Range<u32>,
    ) -> Option<usize> {
        let (least, passed) = self.reader.pass_up_to(min, set, start, direction);
        if passed < min || !self.is_untried(place, least) {
            return None;
        }
        let mut at = least;
        if max == UNBOUNDED && !self.scratch.tried.is_empty() {
            // From a position that an earlier try reached, this one would find nothing new.
            while let Some(beyond) = self.reader.pass(set, at, direction)
                && self.is_untried(place, beyond)
            {
                at = beyond;
            }
            self.reader.work += 2 * at.abs_diff(least);
        } else {
            (at, _) = self.reader.pass_up_to(max - min, set, least, direction);
        }
        self.keep_run(place, at, least);
        Some(at)
    }

    #[cfg_attr(built_for_size, inline)]
    fn pass_capture(
        &mut self,
        reference: Backreference,
        mut at: usize,
        direction: Direction,
    ) -> Option<usize> {
        let [start, end] = registers_of(reference.group.into())
            .map(|end| self.scratch.registers[usize::from(end)]);
        let text = self.reader.text;
        // While a register is unset, the range is not in the text.
        let Some(capture) = text.get(start as usize..end as usize) else {
            return (!reference.needs_capture).then_some(at);
        };
        let mut within = if direction == Direction::Forward { 0 } else { capture.len() };
        while let Some((expected, next)) = character_at(capture, within, direction) {
            let (found, beyond) = character_at(text, at, direction)?;
            self.reader.work += STEP_COST / 2;
            if found != expected {
                reference.ignores_case.then_some(())?;
                self.reader.work += FOLD_COST;
                differ_only_in_case(found, expected).then_some(())?;
            }
            (within, at) = (next, beyond);
        }
        Some(at)
    }
}
