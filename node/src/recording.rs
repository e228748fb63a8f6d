//! A JavaScript value as a source of JSON. `lib/recorder.js` records the value as tokens, and
//! describes their format.

use std::cell::{RefCell, RefMut};

use toolvet::json::{Fault, Foreign, Kind, Number, Source, Text};

use crate::answer::MAX_SAFE_INTEGER;
use crate::boundary::{Arguments, Buffer, Recorded};
use crate::token_types::{ARRAY, END, FAULT, LITERAL, NUMBER, OBJECT, REFERENCED, STRING};

const UNSTABLE: Fault = Fault::Foreign(Foreign::Unstable);

/// By the payload of a `FAULT` token.
const FAULTS: [Fault; 7] = [
    UNSTABLE,
    Fault::Foreign(Foreign::Type),
    Fault::Foreign(Foreign::Cycle),
    Fault::Foreign(Foreign::Key),
    Fault::LoneSurrogate,
    Fault::HugeNumber,
    Fault::TooManyBytes,
];

/// The value that JavaScript has recorded last.
#[derive(Default)]
pub(crate) struct Recording {
    pub(crate) arrays: Recorded,
    /// The referenced string that was fetched last.
    fetched: RefCell<Buffer>,
}

impl Recording {
    /// Reads the value. The argument at `index` is the array of its referenced strings.
    #[inline(always)]
    pub(crate) fn source<'a>(&'a self, args: &'a Arguments<'a>, index: usize) -> Reader<'a> {
        let recorded = || {
            let (text, tokens) = self.arrays.get(args)?;
            let (&[end, length], rest) = tokens.split_first_chunk()?;
            let text = simdutf8::basic::from_utf8(text.get(..length as usize)?).ok()?;
            Some(Rest { tokens: rest.get(..(end as usize).checked_sub(2)?)?, text, referenced: 0 })
        };
        let rest = recorded().unwrap_or_default();
        Reader { rest, args, index, buffer: &self.fetched, fetched: None }
    }

    #[inline(always)]
    pub(crate) fn shrink(&mut self) {
        self.fetched.get_mut().shrink();
    }
}

/// What is left to read. A recording that was stopped at a limit just ends: the engine meets the
/// same limit at the same place.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rest<'a> {
    tokens: &'a [f64],
    text: &'a str,
    /// The index of the next referenced string.
    referenced: u32,
}

pub(crate) struct Reader<'a> {
    rest: Rest<'a>,
    args: &'a Arguments<'a>,
    /// Which of `args` is the array of referenced strings.
    index: usize,
    buffer: &'a RefCell<Buffer>,
    fetched: Option<RefMut<'a, Buffer>>,
}

impl Clone for Reader<'_> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { fetched: None, ..*self }
    }
}

impl Reader<'_> {
    /// The next token's type and payload.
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
        let (token_type, payload) = self.peek();
        self.take()?;
        match token_type {
            STRING => {
                let (text, rest) = self.rest.text.split_at_checked(payload).ok_or(UNSTABLE)?;
                self.rest.text = rest;
                Ok(text)
            }
            REFERENCED => self.fetch().ok_or(UNSTABLE),
            _ => Err(fault(payload)),
        }
    }

    #[inline(never)]
    fn fetch(&mut self) -> Option<&str> {
        self.fetched = None;
        let string = self.fetched.insert(self.buffer.borrow_mut());
        self.args.read_item(self.index, self.rest.referenced, string).then_some(())?;
        self.rest.referenced += 1;
        simdutf8::basic::from_utf8(string.bytes()).ok()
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
            (STRING | REFERENCED, _) => Kind::String,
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
        self.take().map(drop)
    }

    #[inline(always)]
    fn boolean(&mut self) -> Result<bool, Fault> {
        let (_, payload) = self.peek();
        self.take().map(|_| payload == 1)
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
        let (REFERENCED, units) = self.peek() else { return self.take_text().map(str::len) };
        self.rest.referenced += 1;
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
