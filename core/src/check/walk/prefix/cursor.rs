//! A source over JSON text that may be cut off. It ends the open values where the text ends.

use std::borrow::Cow;

use crate::json::{Fault, Kind, Number, Scanner, Source, Text};

/// The longest that a character can be in a string: a surrogate pair of two escapes.
const LONGEST_CHARACTER: usize = 12;

/// Reads `{"a": [1, "b` as `{"a": [1, "b"]}`. A member or an item is left out if its key, its
/// number or its literal is not whole.
pub(super) struct Prefix<'a> {
    scanner: Scanner<'a>,
    text: &'a [u8],
    /// How many values, one inside another, the text has ended in.
    pub(super) open_values: usize,
    /// The last string that `string` or `next_key` has lent out.
    lent: String,
}

impl<'a> Prefix<'a> {
    /// `None` if no value has come yet.
    pub(super) fn new(mut text: &'a [u8]) -> Option<Self> {
        // The first half of a surrogate pair, as WTF-8, is joined with the second when that comes.
        if let [before @ .., 0xED, 0xA0..=0xAF, _] = text {
            text = before;
        }
        let scanner = Scanner::new(text);
        let prefix = Self { scanner, text, open_values: 0, lent: String::new() };
        prefix.has_value().then_some(prefix)
    }

    /// Whether there is enough of the value at the cursor to read it, or to find its fault.
    fn has_value(&self) -> bool {
        let mut ahead = self.scanner.clone();
        let outcome = ahead.kind().and_then(|kind| match kind {
            Kind::Null => ahead.null(),
            Kind::Bool => ahead.boolean().map(drop),
            Kind::Number => {
                _ = ahead.number();
                (ahead.mark() < self.text.len()).then_some(()).ok_or(Fault::Truncated)
            }
            _ => Ok(()),
        });
        outcome != Err(Fault::Truncated)
    }

    /// Moves to a container's next entry by `advance`, or ends the container if the text has ended.
    fn next<T>(
        &mut self,
        advance: impl FnOnce(&mut Scanner<'a>) -> Result<Option<T>, Fault>,
    ) -> Result<Option<T>, Fault> {
        if self.open_values == 0 {
            match advance(&mut self.scanner) {
                Ok(Some(_)) if !self.has_value() => {}
                Err(Fault::Truncated) => {}
                outcome => return outcome,
            }
        }
        self.open_values += 1;
        Ok(None)
    }
}

impl<'a> Source<'a> for Prefix<'a> {
    type Mark = usize;
    type Members = bool;
    type Items = bool;

    fn kind(&mut self) -> Result<Kind, Fault> {
        self.scanner.kind()
    }

    fn null(&mut self) -> Result<(), Fault> {
        self.scanner.null()
    }

    fn boolean(&mut self) -> Result<bool, Fault> {
        self.scanner.boolean()
    }

    fn number(&mut self) -> Result<Number, Fault> {
        self.scanner.keep_number()
    }

    fn string(&mut self) -> Result<Text<'_>, Fault> {
        self.lent = self.keep_string()?.into_owned();
        Ok(Text::new(&self.lent))
    }

    fn keep_string(&mut self) -> Result<Cow<'a, str>, Fault> {
        let rest = &self.text[self.scanner.mark()..];
        match self.scanner.keep_string() {
            Err(Fault::Truncated) => self.open_values = 1,
            outcome => return outcome,
        }
        // The text may end inside a character, which is then left out.
        let whole_characters = (1..=rest.len()).rev().take(LONGEST_CHARACTER).find_map(|length| {
            let closed = [&rest[..length], b"\""].concat();
            Scanner::new(&closed).keep_string().ok().map(Cow::into_owned)
        });
        Ok(whole_characters.unwrap_or_default().into())
    }

    fn array(&mut self) -> Result<bool, Fault> {
        self.scanner.array()
    }

    fn next_item(&mut self, started: &mut bool) -> Result<bool, Fault> {
        Ok(self.next(|scanner| Ok(scanner.next_item(started)?.then_some(())))?.is_some())
    }

    fn object(&mut self) -> Result<bool, Fault> {
        self.scanner.object()
    }

    fn next_key(&mut self, started: &mut bool) -> Result<Option<Text<'_>>, Fault> {
        let Some(key) = self.keep_key(started)? else { return Ok(None) };
        self.lent = key.into_owned();
        Ok(Some(Text::new(&self.lent)))
    }

    fn keep_key(&mut self, started: &mut bool) -> Result<Option<Cow<'a, str>>, Fault> {
        self.next(|scanner| scanner.keep_key(started))
    }

    fn mark(&self) -> usize {
        self.scanner.mark()
    }

    fn rewind(&mut self, mark: &usize) {
        self.scanner.rewind(mark);
        self.open_values = 0;
    }

    fn finish(&mut self) -> Result<(), Fault> {
        if self.open_values == 0 { self.scanner.finish() } else { Ok(()) }
    }

    fn text(&self) -> Option<(&[u8], usize)> {
        self.scanner.text()
    }
}
