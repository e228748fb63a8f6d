//! A JavaScript value as a source of JSON. `lib/tape.js` records the value, and has the format.

use std::borrow::Cow;

use toolvet::json::{Fault, Foreign, Kind, Number, Source, Text};

use crate::answer::{Answer, Failure, MAX_SAFE_INTEGER, Outcome};
use crate::napi::{Arguments, Scratch};
use crate::tags::{ARRAY, BIG_INTEGER, END, FAULT, LITERAL, NUMBER, OBJECT, STRING};

const UNSTABLE: Fault = Fault::Foreign(Foreign::Unstable);

/// By the detail of a `FAULT` token.
const FAULTS: [Fault; 7] = [
    UNSTABLE,
    Fault::Foreign(Foreign::Type),
    Fault::Foreign(Foreign::Cycle),
    Fault::Foreign(Foreign::Key),
    Fault::LoneSurrogate,
    Fault::HugeNumber,
    Fault::TooManyBytes,
];

/// Writes a string into the tape's text at an offset. Answers with its length in bytes, or with -1
/// if it has half of a surrogate pair.
pub(crate) fn append(given: &Arguments<'_>, Scratch { text, .. }: &mut Scratch) -> Outcome {
    let (start, length) = (given.offset(1)?, given.text(0, text)?.len());
    if !text.is_ascii() && simdutf8::basic::from_utf8(text.bytes()).is_err() {
        return Ok(Answer::Number(-1));
    }
    given.write_tape_text(start, text.bytes()).ok_or(Failure::Node)?;
    Ok(Answer::Number(length as i32))
}

/// What is left to read. A tape that was stopped at a limit just ends: the engine meets the same
/// limit at the same place.
#[derive(Clone, Copy)]
pub(crate) struct Tape<'a> {
    tokens: &'a [f64],
    text: &'a str,
}

impl<'a> Tape<'a> {
    #[inline(always)]
    pub(crate) fn new((text, tokens): (&'a [u8], &'a [f64])) -> Self {
        let recorded = || {
            let (&[end, length], rest) = tokens.split_first_chunk()?;
            let text = simdutf8::basic::from_utf8(text.get(..length as usize)?).ok()?;
            Some(Self { tokens: rest.get(..(end as usize).checked_sub(2)?)?, text })
        };
        recorded().unwrap_or(Self { tokens: &[], text: "" })
    }

    /// The next token's tag and detail.
    #[inline(always)]
    fn peek(&self) -> (usize, usize) {
        let token = self.tokens.first().map_or(FAULT as u64, |&token| token as i64 as u64);
        ((token & 7) as usize, (token >> 3) as usize)
    }

    #[inline(always)]
    fn take(&mut self) -> Result<f64, Fault> {
        self.tokens.split_off_first().copied().ok_or(UNSTABLE)
    }

    #[inline(always)]
    fn take_text(&mut self) -> Result<&'a str, Fault> {
        let (text, rest) = self.text.split_at_checked(self.peek().1).ok_or(UNSTABLE)?;
        self.text = rest;
        self.take().map(|_| text)
    }

    #[inline(always)]
    fn take_key(&mut self) -> Result<Option<&'a str>, Fault> {
        match self.peek() {
            (STRING, _) => self.take_text().map(Some),
            (END, _) => self.take().map(|_| None),
            (_, detail) => Err(fault(detail)),
        }
    }
}

#[cold]
fn fault(detail: usize) -> Fault {
    FAULTS.get(detail).copied().unwrap_or(UNSTABLE)
}

impl<'a> Source<'a> for Tape<'a> {
    type Mark = Self;
    type Members = ();
    type Items = ();

    const UNIQUE_KEYS: bool = true;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        Ok(match self.peek() {
            (STRING, _) => Kind::String,
            (OBJECT, _) => Kind::Object,
            (ARRAY, _) => Kind::Array,
            (NUMBER | BIG_INTEGER, _) => Kind::Number,
            (LITERAL, 2) => Kind::Null,
            (LITERAL, _) => Kind::Bool,
            (_, detail) => return Err(fault(detail)),
        })
    }

    #[inline(always)]
    fn null(&mut self) -> Result<(), Fault> {
        self.take().map(drop)
    }

    #[inline(always)]
    fn boolean(&mut self) -> Result<bool, Fault> {
        let (_, detail) = self.peek();
        self.take().map(|_| detail == 1)
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Number, Fault> {
        if self.peek().0 == BIG_INTEGER {
            return Number::parse(self.take_text()?);
        }
        let value = self.take().and_then(|_| self.take())?;
        let integer = value as i64;
        let is_safe = (integer as f64).to_bits() == value.to_bits()
            && integer.unsigned_abs() <= MAX_SAFE_INTEGER;
        if is_safe { Ok(Number::Int(integer)) } else { Number::from_f64(value) }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Text<'_>, Fault> {
        self.take_text().map(Text::new)
    }

    #[inline(always)]
    fn array(&mut self) -> Result<(), Fault> {
        self.take().map(drop)
    }

    #[inline(always)]
    fn next_item(&mut self, (): &mut ()) -> Result<bool, Fault> {
        if self.peek().0 == END { self.take().map(|_| false) } else { Ok(true) }
    }

    #[inline(always)]
    fn object(&mut self) -> Result<(), Fault> {
        self.take().map(drop)
    }

    #[inline(always)]
    fn next_key(&mut self, (): &mut ()) -> Result<Option<Text<'_>>, Fault> {
        Ok(self.take_key()?.map(Text::new))
    }

    #[inline(always)]
    fn mark(&self) -> Self {
        *self
    }

    #[inline(always)]
    fn rewind(&mut self, mark: &Self) {
        *self = *mark;
    }

    fn keep_string(&mut self) -> Result<Cow<'a, str>, Fault> {
        self.take_text().map(Cow::Borrowed)
    }

    fn keep_key(&mut self, (): &mut ()) -> Result<Option<Cow<'a, str>>, Fault> {
        Ok(self.take_key()?.map(Cow::Borrowed))
    }
}
