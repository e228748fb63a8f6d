//! JSON text as a [`Source`]: the only code that knows JSON's grammar.

use std::borrow::Cow;

use wide::u8x16;

use super::text::{escape, head};
use super::{Fault, Kind, Number, Source, Syntax, Text};

const WINDOW: usize = 16;

/// A cursor over JSON text. After a fault it stays where the fault is.
#[derive(Clone)]
pub struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    /// How far the text is known to be UTF-8. Nothing is checked until a byte is not ASCII.
    utf8_until: usize,
}

impl<'a> Scanner<'a> {
    /// A cursor at the start of `bytes`.
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, utf8_until: 0 }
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

    /// Reads `byte` if it is the very next one.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.bytes.get(self.at) == Some(&byte);
        if found {
            self.at += 1;
        }
        found
    }

    /// Names the habit behind an unexpected byte, where it shows one.
    #[cold]
    fn unexpected(&self, otherwise: Syntax) -> Fault {
        Fault::Syntax(match &self.bytes[self.at..] {
            [] => return Fault::Truncated,
            [0xEF, 0xBB, 0xBF, ..] => Syntax::ByteOrderMark,
            [b'`', ..] => Syntax::CodeFence,
            [b'\'', ..] => Syntax::SingleQuote,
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

    /// The 16 bytes that start at `from` or, near the end of the text, the last 16; and how many
    /// of them lie before `from`. Nothing past the text is ever read.
    #[inline(always)]
    fn window(&self, from: usize) -> ([u8; WINDOW], usize) {
        let start = from.min(self.bytes.len().wrapping_sub(WINDOW));
        match self.bytes.get(start..).and_then(<[u8]>::first_chunk) {
            Some(window) => (*window, from - start),
            None => (head(&self.bytes[from..]).to_le_bytes(), 0),
        }
    }

    /// Reads the string whose opening quote is at the cursor.
    #[inline(always)]
    fn quoted(&mut self) -> Result<Text<'a>, Fault> {
        let start = self.at + 1;
        let (window, before) = self.window(start);
        let (stops, non_ascii) = classify(window);
        let mut end =
            start + ((stops | non_ascii | 1 << WINDOW) >> before).trailing_zeros() as usize;
        let mut escaped = false;
        if self.bytes.get(end) != Some(&b'"') {
            (end, escaped) = self.rest_of_string(end)?;
        }
        self.at = end + 1;
        let head = u128::from_le_bytes(window).wrapping_shr(8 * before as u32);
        let head = head & HEAD_MASKS[(end - start).min(WINDOW)];
        // SAFETY: every byte up to `end` is ASCII, or lies in a stretch that `check_utf8` has passed.
        // Both ends are next to a quote, so neither is inside a character.
        #[allow(unsafe_code, reason = "checking twice would cost as much as the scan")]
        let raw = unsafe { std::str::from_utf8_unchecked(&self.bytes[start..end]) };
        Ok(Text::scanned(raw, head, escaped))
    }

    /// The place of the closing quote, and whether there are escapes from `at` up to it.
    fn rest_of_string(&mut self, mut at: usize) -> Result<(usize, bool), Fault> {
        let mut escaped = false;
        loop {
            let (window, before) = self.window(at);
            let (stops, non_ascii) = classify(window);
            let is_checked = at + WINDOW <= self.utf8_until;
            let stops = if is_checked { stops } else { stops | non_ascii } >> before;
            if stops == 0 && at + WINDOW < self.bytes.len() {
                at += WINDOW;
                continue;
            }
            at += stops.trailing_zeros() as usize;
            match self.bytes.get(at) {
                Some(b'"') => return Ok((at, escaped)),
                Some(b'\\') => {
                    at += escape(&self.bytes[at..]).inspect_err(|_| self.at = at)?.1;
                    escaped = true;
                }
                Some(0x80..) if at < self.utf8_until => at += 1,
                Some(0x80..) => self.check_utf8(at)?,
                Some(_) => {
                    self.at = at;
                    return Err(Fault::Syntax(Syntax::ControlCharacter));
                }
                None => return Err(Fault::Truncated),
            }
        }
    }

    /// Checks all of the text that is left. A fault further on waits until the cursor is there.
    fn check_utf8(&mut self, from: usize) -> Result<(), Fault> {
        let Err(error) = simdutf8::compat::from_utf8(&self.bytes[from..]) else {
            self.utf8_until = usize::MAX;
            return Ok(());
        };
        self.utf8_until = from + error.valid_up_to();
        if self.utf8_until > from {
            return Ok(());
        }
        self.at = from;
        Err(match self.bytes[self.at..] {
            _ if error.error_len().is_none() => Fault::Truncated,
            // How a host whose strings may hold half of a pair hands it over.
            [0xED, 0xA0..=0xBF, ..] => Fault::LoneSurrogate,
            _ => Fault::Syntax(Syntax::NotUtf8),
        })
    }

    /// Reads one or more digits. Their value is right if there are at most 18.
    #[inline(always)]
    fn digits(&mut self) -> Result<u64, Fault> {
        let (mut at, mut value) = (self.at, 0u64);
        while let Some(digit @ b'0'..=b'9') = self.bytes.get(at) {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            at += 1;
        }
        if at == self.at {
            return Err(self.unexpected(Syntax::Number));
        }
        self.at = at;
        Ok(value)
    }

    #[inline(always)]
    fn numeral(&mut self) -> Result<Numeral, Fault> {
        let negative = self.eat(b'-');
        let start = self.at;
        let magnitude = self.digits()? as i64;
        let length = self.at - start;
        if length > 1 && self.bytes[start] == b'0' {
            return Err(Fault::Syntax(Syntax::Number));
        }
        let fraction = self.eat(b'.');
        if fraction {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _signed = self.eat(b'-') || self.eat(b'+');
            self.digits()?;
            return Ok(Numeral::Wide);
        }
        Ok(match (length <= 18, fraction) {
            (true, false) if negative => Numeral::Small(-magnitude),
            (true, false) => Numeral::Small(magnitude),
            (true, true) => Numeral::Decimal,
            (false, _) => Numeral::Wide,
        })
    }

    fn number_from(&self, start: usize) -> Result<Number, Fault> {
        let text = std::str::from_utf8(&self.bytes[start..self.at]);
        Number::parse(text.expect("a numeral is ASCII"))
    }

    #[inline(always)]
    fn key(&mut self, started: &mut bool) -> Result<Option<Text<'a>>, Fault> {
        if !self.has_more(started, b'}')? {
            return Ok(None);
        }
        if self.peek()? != b'"' {
            return Err(self.unexpected(Syntax::ExpectedKey));
        }
        let key = self.quoted()?;
        if self.peek()? != b':' {
            return Err(self.unexpected(Syntax::ExpectedColon));
        }
        self.at += 1;
        Ok(Some(key))
    }
}

/// What reading a number's characters tells of its value.
enum Numeral {
    Small(i64),
    /// Has a fraction, and is surely in range.
    Decimal,
    /// May be out of range.
    Wide,
}

const HEAD_MASKS: [u128; WINDOW + 1] = {
    let mut masks = [u128::MAX; WINDOW + 1];
    let mut length = 0;
    while length < WINDOW {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// One bit a byte: the quotes, backslashes and control characters; and what is not ASCII.
#[inline(always)]
fn classify(window: [u8; WINDOW]) -> (u32, u32) {
    let bytes = u8x16::from_array(window);
    let control = bytes.min(u8x16::splat(0x1F)).simd_eq(bytes);
    let stops = control | bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\'));
    (stops.to_bitmask(), bytes.to_bitmask())
}

/// The first byte that cannot stand in a JSON string as it is.
#[inline]
pub(super) fn find_stop(bytes: &[u8]) -> Option<usize> {
    let scanner = Scanner::new(bytes);
    let found = (0..bytes.len()).step_by(WINDOW).find_map(|at| {
        let (window, before) = scanner.window(at);
        let stops = classify(window).0 >> before;
        (stops != 0).then(|| at + stops.trailing_zeros() as usize)
    });
    found.filter(|&at| at < bytes.len())
}

impl<'a> Source<'a> for Scanner<'a> {
    type Mark = usize;
    type Members = bool;
    type Items = bool;

    const IS_TEXT: bool = true;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        let byte = self.peek()?;
        if byte == b'"' {
            return Ok(Kind::String);
        }
        Ok(match byte {
            b'0'..=b'9' | b'-' => Kind::Number,
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b't' | b'f' => Kind::Bool,
            b'n' => Kind::Null,
            _ => return Err(self.unexpected(Syntax::ExpectedValue)),
        })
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
        let start = self.at;
        match self.numeral()? {
            Numeral::Small(value) => Ok(Number::Int(value)),
            Numeral::Decimal | Numeral::Wide => self.number_from(start),
        }
    }

    #[inline(always)]
    fn skip_number(&mut self) -> Result<(), Fault> {
        let start = self.at;
        match self.numeral()? {
            Numeral::Small(_) | Numeral::Decimal => Ok(()),
            Numeral::Wide => self.number_from(start).map(drop),
        }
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
