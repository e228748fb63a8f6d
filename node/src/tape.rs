//! A JavaScript value as a source of JSON. `lib/tape.js` records the value, and has the format.

use std::cell::RefMut;

use toolvet::json::{Fault, Foreign, Kind, Number, Source, Text};

use crate::answer::MAX_SAFE_INTEGER;
use crate::napi::{Arguments, Buffer};
use crate::tags::{ARRAY, END, FAULT, HELD, LITERAL, NUMBER, OBJECT, STRING};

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

/// What is left to read. A tape that was stopped at a limit just ends: the engine meets the same
/// limit at the same place.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rest<'a> {
    tokens: &'a [f64],
    text: &'a str,
    /// How many of the held strings have been passed.
    held: u32,
}

pub(crate) struct Tape<'a> {
    rest: Rest<'a>,
    given: &'a Arguments<'a>,
    /// Which of `given` is the array of held strings.
    index: usize,
    fetched: Option<RefMut<'a, Buffer>>,
}

impl Clone for Tape<'_> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { fetched: None, ..*self }
    }
}

impl<'a> Tape<'a> {
    #[inline(always)]
    pub(crate) fn new(given: &'a Arguments<'a>, index: usize) -> Self {
        let (text, tokens) = given.tape();
        let recorded = || {
            let (&[end, length], rest) = tokens.split_first_chunk()?;
            let text = simdutf8::basic::from_utf8(text.get(..length as usize)?).ok()?;
            Some(Rest { tokens: rest.get(..(end as usize).checked_sub(2)?)?, text, held: 0 })
        };
        Self { rest: recorded().unwrap_or_default(), given, index, fetched: None }
    }

    /// The next token's tag and detail.
    #[inline(always)]
    fn peek(&self) -> (usize, usize) {
        let token = self.rest.tokens.first().map_or(FAULT as u64, |&token| token as i64 as u64);
        ((token & 7) as usize, (token >> 3) as usize)
    }

    #[inline(always)]
    fn take(&mut self) -> Result<f64, Fault> {
        self.rest.tokens.split_off_first().copied().ok_or(UNSTABLE)
    }

    #[inline(always)]
    fn take_text(&mut self) -> Result<&str, Fault> {
        let (tag, detail) = self.peek();
        self.take()?;
        match tag {
            STRING => {
                let (text, rest) = self.rest.text.split_at_checked(detail).ok_or(UNSTABLE)?;
                self.rest.text = rest;
                Ok(text)
            }
            HELD => self.fetch().ok_or(UNSTABLE),
            _ => Err(fault(detail)),
        }
    }

    #[inline(never)]
    fn fetch(&mut self) -> Option<&str> {
        self.fetched = None;
        let string = self.fetched.insert(self.given.string_in(self.index, self.rest.held)?);
        self.rest.held += 1;
        simdutf8::basic::from_utf8(string.bytes()).ok()
    }
}

#[cold]
fn fault(detail: usize) -> Fault {
    FAULTS.get(detail).copied().unwrap_or(UNSTABLE)
}

impl<'a> Source<'static> for Tape<'a> {
    type Mark = Rest<'a>;
    type Members = ();
    type Items = ();

    const UNIQUE_KEYS: bool = true;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        Ok(match self.peek() {
            (STRING | HELD, _) => Kind::String,
            (OBJECT, _) => Kind::Object,
            (ARRAY, _) => Kind::Array,
            (NUMBER, _) => Kind::Number,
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
        if self.take()? != NUMBER as f64 {
            return Number::parse(self.take_text()?);
        }
        let value = self.take()?;
        let integer = value as i64;
        let is_safe = (integer as f64).to_bits() == value.to_bits()
            && integer.unsigned_abs() <= MAX_SAFE_INTEGER;
        if is_safe { Ok(Number::Int(integer)) } else { Number::from_f64(value) }
    }

    #[inline(always)]
    fn skip_number(&mut self, fractions: bool) -> bool {
        let [token, value, rest @ ..] = self.rest.tokens else { return false };
        let is_plain = fractions && *token == NUMBER as f64 && value.is_finite();
        if is_plain {
            self.rest.tokens = rest;
        }
        is_plain
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Text<'_>, Fault> {
        self.take_text().map(Text::new)
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Result<usize, Fault> {
        let (HELD, units) = self.peek() else { return self.take_text().map(str::len) };
        self.rest.held += 1;
        self.take().map(|_| units)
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
        if self.next_item(&mut ())? { self.string().map(Some) } else { Ok(None) }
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
