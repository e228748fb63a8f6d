//! JSON text as a [`Source`]: the only code that knows JSON's grammar.

mod numbers;
mod parts;
mod short_strings;
mod strings;
mod vectors;

use std::borrow::Cow;
use std::ops::Range;

use self::vectors::Block;
pub(super) use self::vectors::stops_in;
use super::{Fault, Kind, Number, Source, Syntax, Text};

/// The kind of value that each byte starts. A `match` would branch on a number's sign.
const KINDS: [Option<Kind>; 256] = {
    let (mut kinds, mut byte) = ([None; 256], 0);
    while byte < 128 {
        kinds[byte] = match byte as u8 {
            b'"' => Some(Kind::String),
            b'0'..=b'9' | b'-' => Some(Kind::Number),
            b'{' => Some(Kind::Object),
            b'[' => Some(Kind::Array),
            b't' | b'f' => Some(Kind::Bool),
            b'n' => Some(Kind::Null),
            _ => None,
        };
        byte += 1;
    }
    kinds
};

/// A cursor over JSON text. After a fault it stays where the fault is.
#[derive(Clone)]
pub struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The stretch that is known to be UTF-8. Nothing is checked until a byte is not ASCII.
    utf8: Range<usize>,
    /// The last block that was searched for the bytes that end a run of plain text in a string.
    block: Block,
}

impl<'a> Scanner<'a> {
    /// A cursor at the start of a call's arguments. Models send nothing, or blanks, to mean `{}`.
    #[inline(always)]
    pub fn arguments(text: &'a [u8]) -> Self {
        let is_blank = text.iter().all(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t'));
        Self::new(if is_blank { b"{}" } else { text })
    }

    /// A cursor at the start of `bytes`.
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, utf8: 0..0, block: Block::default() }
    }

    /// The next byte that is not white space, left unread.
    #[inline(always)]
    fn peek(&mut self) -> Result<u8, Fault> {
        loop {
            match *self.bytes.get(self.at).ok_or(Fault::Truncated)? {
                byte if byte > b' ' => return Ok(byte),
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Ok(byte),
            }
        }
    }

    /// Whether `byte` comes next, after any white space.
    #[inline(always)]
    fn is_at(&mut self, byte: u8) -> Result<bool, Fault> {
        Ok(self.bytes.get(self.at) == Some(&byte) || self.peek()? == byte)
    }

    /// Reads `byte` if it is the very next one.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.bytes.get(self.at) == Some(&byte);
        if found {
            self.at += 1;
        }
        found
    }

    /// Names the likely mistake behind an unexpected byte, such as a single quote or a comment.
    #[cold]
    fn unexpected(&self, otherwise: Syntax) -> Fault {
        Fault::Syntax(match &self.bytes[self.at..] {
            [] => return Fault::Truncated,
            [0xEF, 0xBB, 0xBF, ..] => Syntax::ByteOrderMark,
            [b'`', ..] => Syntax::CodeFence,
            [b'\'', ..] => Syntax::SingleQuote,
            [b'\\', ..] => Syntax::Backslash,
            [b'/', b'/' | b'*', ..] | [b'#', ..] => Syntax::Comment,
            [b']' | b'}', ..] if self.bytes[..self.at].trim_ascii_end().ends_with(b",") => {
                Syntax::TrailingComma
            }
            _ => otherwise,
        })
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8]) -> Result<(), Fault> {
        let rest = &self.bytes[self.at..];
        if rest.starts_with(word) {
            self.at += word.len();
            Ok(())
        } else if word.starts_with(rest) {
            Err(Fault::Truncated)
        } else {
            Err(Fault::Syntax(Syntax::ExpectedValue))
        }
    }

    /// Reads the comma before a container's next entry, or its closing bracket.
    #[inline(always)]
    fn has_more(&mut self, started: &mut bool, close: u8) -> Result<bool, Fault> {
        if *started && self.eat(b',') {
            return Ok(true);
        }
        let byte = self.peek()?;
        if byte == close {
            self.at += 1;
            return Ok(false);
        }
        if *started {
            if byte != b',' {
                return Err(self.unexpected(Syntax::ExpectedComma));
            }
            self.at += 1;
        }
        *started = true;
        Ok(true)
    }

    #[inline(always)]
    fn key(&mut self, started: &mut bool) -> Result<Option<Text<'a>>, Fault> {
        if !self.has_more(started, b'}')? {
            return Ok(None);
        }
        if !self.is_at(b'"')? {
            return Err(self.unexpected(Syntax::ExpectedKey));
        }
        let key = self.quoted()?;
        if !self.is_at(b':')? {
            return Err(self.unexpected(Syntax::ExpectedColon));
        }
        self.at += 1;
        Ok(Some(key))
    }
}

impl<'a> Source<'a> for Scanner<'a> {
    type Mark = usize;
    type Members = bool;
    type Items = bool;

    const IS_TEXT: bool = true;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        if self.bytes.get(self.at) == Some(&b'"') {
            return Ok(Kind::String);
        }
        KINDS[usize::from(self.peek()?)].ok_or_else(|| self.unexpected(Syntax::ExpectedValue))
    }

    #[inline]
    fn null(&mut self) -> Result<(), Fault> {
        self.word(b"null")
    }

    #[inline]
    fn boolean(&mut self) -> Result<bool, Fault> {
        if self.bytes.get(self.at) == Some(&b't') {
            self.word(b"true").map(|()| true)
        } else {
            self.word(b"false").map(|()| false)
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Number, Fault> {
        self.numeral()
    }

    #[inline]
    fn keep_number(&mut self) -> Result<Number, Fault> {
        let start = self.at;
        let number = self.numeral()?;
        Ok(number.with_all_digits(&self.bytes[start..self.at]))
    }

    #[inline(always)]
    fn skip_number(&mut self, fractions: bool) -> bool {
        self.pass_numeral(fractions)
    }

    #[inline(always)]
    fn skip_numbers(&mut self, fractions: bool) -> usize {
        self.pass_numerals(fractions)
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Result<usize, Fault> {
        let start = self.at + 1;
        self.pass_string().map(|(end, _)| end - start)
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Text<'_>, Fault> {
        self.quoted()
    }

    #[inline]
    fn keep_string(&mut self) -> Result<Cow<'a, str>, Fault> {
        self.quoted().map(Text::to_cow)
    }

    #[inline(always)]
    fn array(&mut self) -> Result<bool, Fault> {
        self.at += 1;
        Ok(false)
    }

    #[inline(always)]
    fn next_item(&mut self, started: &mut bool) -> Result<bool, Fault> {
        self.has_more(started, b']')
    }

    #[inline(always)]
    fn object(&mut self) -> Result<bool, Fault> {
        self.array()
    }

    #[inline(always)]
    fn next_key(&mut self, started: &mut bool) -> Result<Option<Text<'_>>, Fault> {
        self.key(started)
    }

    #[inline]
    fn keep_key(&mut self, started: &mut bool) -> Result<Option<Cow<'a, str>>, Fault> {
        Ok(self.key(started)?.map(Text::to_cow))
    }

    #[inline(always)]
    fn mark(&self) -> usize {
        self.at
    }

    #[inline(always)]
    fn rewind(&mut self, mark: &usize) {
        self.at = *mark;
    }

    #[inline(always)]
    fn finish(&mut self) -> Result<(), Fault> {
        match self.peek() {
            Err(_) => Ok(()),
            Ok(b'{' | b'[') => Err(Fault::MultipleValues),
            Ok(b',') if self.bytes[self.at + 1..].trim_ascii().starts_with(b"{") => {
                Err(Fault::MultipleValues)
            }
            Ok(_) => Err(self.unexpected(Syntax::TrailingText)),
        }
    }

    #[inline(always)]
    fn text(&self) -> Option<(&[u8], usize)> {
        Some((self.bytes, self.at))
    }
}
