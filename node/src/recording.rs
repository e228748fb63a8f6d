//! A JavaScript value as a source of JSON. `lib/recorder.js` records the value as tokens, and
//! describes their format.

use std::cell::{RefCell, RefMut};

use toolvet::json::{Fault, Foreign, Kind, Number, Source, Text};

use crate::State;
use crate::answer::{Answer, DONE, Failure, MAX_SAFE_INTEGER, Outcome};
use crate::boundary::{Arguments, Buffer, Recorded};
use crate::token_types::{
    ARRAY, DOUBLE, END, FAULT, INTEGER, KNOWN_KEY, LITERAL, NUMBER, OBJECT, STRING,
};

const UNSTABLE: Fault = Fault::Foreign(Foreign::Unstable);

/// By the payload of a `FAULT` token.
const FAULTS: [Fault; 7] = [
    UNSTABLE,
    Fault::Foreign(Foreign::Type),
    Fault::Foreign(Foreign::Cycle),
    Fault::Foreign(Foreign::NotFinite),
    Fault::LoneSurrogate,
    Fault::HugeNumber,
    Fault::TooManyBytes,
];

/// The low bits of a known key's place are its length, and the others its start.
const LENGTH_BITS: usize = 8;

/// The value that JavaScript has recorded last.
#[derive(Default)]
pub(crate) struct Recording {
    pub(crate) tokens: Recorded,
    /// The keys that `lib/known-keys.js` has added, joined.
    known_keys: String,
    /// The string that was fetched last.
    fetched: RefCell<Buffer>,
}

/// Takes a key, and answers with its place, which is the payload of its token.
pub(crate) fn add_known_key(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (key, keys) = (args.string(0, &mut state.name)?, &mut state.recording.known_keys);
    let length = u8::try_from(key.len()).map_err(|_| Failure::Boundary)?;
    let place = keys.len() << LENGTH_BITS | usize::from(length);
    keys.push_str(&key);
    Ok(Answer::Number(place.try_into().map_err(|_| Failure::Boundary)?))
}

pub(crate) fn clear_known_keys(_: &Arguments<'_>, state: &mut State) -> Outcome {
    state.recording.known_keys.clear();
    DONE
}

impl Recording {
    /// Reads the value. The argument at `index` is the array of its strings.
    #[inline(always)]
    pub(crate) fn source<'a>(&'a self, args: &'a Arguments<'a>, index: usize) -> Reader<'a> {
        let tokens = self.tokens.get(args);
        let tokens = tokens.first().and_then(|&end| tokens.get(1..end as usize));
        let rest = Rest { tokens: tokens.unwrap_or_default(), next_string: 0 };
        Reader { rest, args, index, recording: self, fetched: None }
    }

    #[inline(always)]
    pub(crate) fn shrink(&mut self) {
        self.fetched.get_mut().shrink();
    }
}

/// What is left to read. A recording that was stopped at a limit just ends: the engine meets the
/// same limit no later.
#[derive(Clone, Copy)]
pub(crate) struct Rest<'a> {
    tokens: &'a [i32],
    next_string: u32,
}

pub(crate) struct Reader<'a> {
    rest: Rest<'a>,
    args: &'a Arguments<'a>,
    /// Which of `args` is the array of strings.
    index: usize,
    recording: &'a Recording,
    fetched: Option<RefMut<'a, Buffer>>,
}

impl Clone for Reader<'_> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { fetched: None, ..*self }
    }
}

impl<'a> Reader<'a> {
    /// The next token's type and payload.
    #[inline(always)]
    fn peek(&self) -> (usize, usize) {
        let token = self.rest.tokens.first().map_or(FAULT, |&token| token as u32 as usize);
        (token & 7, token >> 3)
    }

    /// Moves past this many tokens.
    #[inline(always)]
    fn skip(&mut self, count: usize) -> Result<(), Fault> {
        self.rest.tokens = self.rest.tokens.get(count..).ok_or(UNSTABLE)?;
        Ok(())
    }

    /// Moves past the container at the cursor, which is whole, and returns how many tokens it has.
    #[inline(always)]
    pub(crate) fn skip_container(&mut self) -> Result<usize, Fault> {
        let (_, to_end) = self.peek();
        self.skip(to_end)?;
        self.rest.next_string = self.peek().1 as u32;
        self.skip(1).map(|()| to_end + 1)
    }

    /// The length of each string from the cursor on, in UTF-16 units.
    pub(crate) fn string_lengths(&self) -> impl Iterator<Item = usize> + use<'a> {
        let mut tokens = self.rest.tokens;
        std::iter::from_fn(move || {
            loop {
                while let Some(rest) = after_number(tokens, true) {
                    tokens = rest;
                }
                let token = *tokens.split_off_first()? as u32 as usize;
                if token & 7 == STRING {
                    return Some(token >> 3);
                }
            }
        })
    }

    /// The index of the next string among the recording's.
    pub(crate) fn string_index(&self) -> usize {
        self.rest.next_string as usize
    }

    /// The index of the next token in JavaScript's array.
    pub(crate) fn token_index(&self) -> usize {
        let all = self.recording.tokens.get(self.args);
        (self.rest.tokens.as_ptr().addr() - all.as_ptr().addr()) / size_of::<i32>()
    }

    /// Reads a known key, if one is at the cursor.
    #[inline(always)]
    pub(crate) fn known_key(&mut self) -> Option<&'a str> {
        let (KNOWN_KEY, place) = self.peek() else { return None };
        self.skip(1).ok()?;
        let (start, length) = (place >> LENGTH_BITS, place % (1 << LENGTH_BITS));
        self.recording.known_keys.get(start..start + length)
    }

    #[inline(never)]
    fn fetch(&mut self) -> Option<&str> {
        self.skip(1).ok()?;
        self.fetched = None;
        let string = self.fetched.insert(self.recording.fetched.borrow_mut());
        self.args.read_item(self.index, self.rest.next_string, string).then_some(())?;
        self.rest.next_string += 1;
        simdutf8::basic::from_utf8(string.bytes()).ok()
    }
}

/// The double that JavaScript has written over these two tokens, least significant byte first.
#[inline(always)]
fn double(halves: [i32; 2]) -> f64 {
    let bytes = halves.map(i32::to_ne_bytes);
    f64::from_le_bytes(std::array::from_fn(|at| bytes[at / 4][at % 4]))
}

/// What follows the number that `tokens` begin with, if it is sure to be of a kind that is taken.
#[inline(always)]
fn after_number(tokens: &[i32], fractions: bool) -> Option<&[i32]> {
    match tokens {
        [INTEGER, _, rest @ ..] => Some(rest),
        [DOUBLE, _, _, rest @ ..] if fractions => Some(rest),
        _ => None,
    }
}

#[cold]
fn fault(payload: usize) -> Fault {
    FAULTS.get(payload).copied().unwrap_or(UNSTABLE)
}

impl<'a> Source<'static> for Reader<'a> {
    type Mark = Rest<'a>;
    type Members = ();
    type Items = ();

    const UNIQUE_KEYS: bool = true;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        Ok(match self.peek() {
            (STRING, _) => Kind::String,
            (OBJECT, _) => Kind::Object,
            (ARRAY, _) => Kind::Array,
            (NUMBER, _) => Kind::Number,
            (LITERAL, 2) => Kind::Null,
            (LITERAL, _) => Kind::Bool,
            (_, payload) => return Err(fault(payload)),
        })
    }

    #[inline(always)]
    fn null(&mut self) -> Result<(), Fault> {
        self.skip(1)
    }

    #[inline(always)]
    fn boolean(&mut self) -> Result<bool, Fault> {
        let (_, payload) = self.peek();
        self.skip(1).map(|()| payload == 1)
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Number, Fault> {
        match *self.rest.tokens {
            [INTEGER, value, ..] => self.skip(2).map(|()| Number::Int(value.into())),
            [DOUBLE, first, second, ..] => {
                self.skip(3)?;
                let value = double([first, second]);
                let integer = value as i64;
                let is_safe = (integer as f64).to_bits() == value.to_bits()
                    && integer.unsigned_abs() <= MAX_SAFE_INTEGER;
                if is_safe { Ok(Number::Int(integer)) } else { Number::from_f64(value) }
            }
            _ => {
                self.skip(1)?;
                Number::parse(&self.string()?.to_cow())
            }
        }
    }

    #[inline(always)]
    fn skip_number(&mut self, fractions: bool) -> bool {
        after_number(self.rest.tokens, fractions).map(|rest| self.rest.tokens = rest).is_some()
    }

    /// Stops at the last of a run, so that the cursor is still at an item.
    #[inline(always)]
    fn skip_numbers(&mut self, fractions: bool) -> usize {
        let (mut tokens, mut passed) = (self.rest.tokens, 0);
        while let Some(rest @ [INTEGER | DOUBLE, ..]) = after_number(tokens, fractions) {
            (tokens, passed) = (rest, passed + 1);
        }
        self.rest.tokens = tokens;
        passed
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Text<'_>, Fault> {
        match self.peek() {
            (STRING, _) => self.fetch().map(Text::new).ok_or(UNSTABLE),
            (_, payload) => Err(fault(payload)),
        }
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Result<usize, Fault> {
        let (_, units) = self.peek();
        self.rest.next_string += 1;
        self.skip(1).map(|()| units)
    }

    #[inline(always)]
    fn array(&mut self) -> Result<(), Fault> {
        self.skip(1)
    }

    #[inline(always)]
    fn next_item(&mut self, (): &mut ()) -> Result<bool, Fault> {
        if self.peek().0 == END { self.skip(1).map(|()| false) } else { Ok(true) }
    }

    #[inline(always)]
    fn object(&mut self) -> Result<(), Fault> {
        self.skip(1)
    }

    #[inline(always)]
    fn next_key(&mut self, (): &mut ()) -> Result<Option<Text<'_>>, Fault> {
        // With one way to make a `Text` and one to fail, the compiler keeps the key in registers.
        let (token_type, payload) = self.peek();
        let key = match token_type {
            KNOWN_KEY => self.known_key(),
            END => return self.skip(1).map(|()| None),
            STRING => self.fetch(),
            _ => None,
        };
        match key {
            Some(key) => Ok(Some(Text::new(key))),
            None => Err(fault(if token_type == FAULT { payload } else { 0 })),
        }
    }

    #[inline(always)]
    fn mark(&self) -> Rest<'a> {
        self.rest
    }

    #[inline(always)]
    fn rewind(&mut self, mark: &Rest<'a>) {
        self.rest = *mark;
    }
}
