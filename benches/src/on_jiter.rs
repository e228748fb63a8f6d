//! jiter as a source for the walk, to keep our own scanner honest about earning its place.

use jiter::{Jiter, NumberAny, NumberInt, Peek};
use toolvet::json::{Fault, Kind, Number, Source, Text};

/// Which fault it is does not matter, since only valid calls are timed.
const FAULT: Fault = Fault::Truncated;

#[derive(Clone)]
pub(crate) struct OnJiter<'a> {
    bytes: &'a [u8],
    jiter: Jiter<'a>,
    /// Where `jiter` started.
    offset: usize,
    peek: Peek,
}

impl<'a> OnJiter<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, jiter: Jiter::new(bytes), offset: 0, peek: Peek::Null }
    }
}

impl<'a> Source<'a> for OnJiter<'a> {
    type Mark = (usize, Peek);
    type Members = bool;
    type Items = bool;

    const IS_TEXT: bool = true;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        self.peek = self.jiter.peek().map_err(|_| FAULT)?;
        Ok(match self.peek {
            Peek::String => Kind::String,
            Peek::Object => Kind::Object,
            Peek::Array => Kind::Array,
            Peek::True | Peek::False => Kind::Bool,
            Peek::Null => Kind::Null,
            _ => Kind::Number,
        })
    }

    fn null(&mut self) -> Result<(), Fault> {
        self.jiter.known_null().map_err(|_| FAULT)
    }

    fn boolean(&mut self) -> Result<bool, Fault> {
        self.jiter.known_bool(self.peek).map_err(|_| FAULT)
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Number, Fault> {
        match self.jiter.known_number(self.peek).map_err(|_| FAULT)? {
            NumberAny::Int(NumberInt::Int(value)) => Ok(Number::Int(value)),
            NumberAny::Float(value) => Number::from_f64(value),
        }
    }

    #[inline(always)]
    fn skip_number(&mut self, fractions: bool) -> bool {
        fractions && self.jiter.known_number_bytes(self.peek).is_ok()
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Text<'_>, Fault> {
        self.jiter.known_str().map(Text::new).map_err(|_| FAULT)
    }

    fn array(&mut self) -> Result<bool, Fault> {
        Ok(false)
    }

    #[inline(always)]
    fn next_item(&mut self, started: &mut bool) -> Result<bool, Fault> {
        let item = if std::mem::replace(started, true) {
            self.jiter.array_step()
        } else {
            self.jiter.known_array()
        };
        item.map(|item| item.is_some()).map_err(|_| FAULT)
    }

    fn object(&mut self) -> Result<bool, Fault> {
        Ok(false)
    }

    #[inline(always)]
    fn next_key(&mut self, started: &mut bool) -> Result<Option<Text<'_>>, Fault> {
        let key = if std::mem::replace(started, true) {
            self.jiter.next_key()
        } else {
            self.jiter.known_object()
        };
        key.map(|key| key.map(Text::new)).map_err(|_| FAULT)
    }

    fn mark(&self) -> Self::Mark {
        (self.offset + self.jiter.current_index(), self.peek)
    }

    fn rewind(&mut self, &(offset, peek): &Self::Mark) {
        (self.jiter, self.offset, self.peek) = (Jiter::new(&self.bytes[offset..]), offset, peek);
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.jiter.finish().map_err(|_| FAULT)
    }

    fn text(&self) -> Option<(&[u8], usize)> {
        Some((self.bytes, self.mark().0))
    }
}
