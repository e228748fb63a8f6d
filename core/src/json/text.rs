//! A string as it stands in its source, unescaped only on demand.

use std::borrow::Cow;

use smallvec::SmallVec;

/// Room to unescape a string in. Keys, enum values and ids fit without the heap.
pub(crate) type Scratch = SmallVec<[u8; 256]>;

/// A string or a key, borrowed from a [`Source`](super::Source).
#[derive(Debug, Clone, Copy)]
pub struct Text<'s> {
    raw: &'s str,
    /// The first 16 bytes of `raw`, padded with zeros: most keys compare as this one number.
    head: u128,
    escaped: bool,
}

impl<'s> Text<'s> {
    /// A string that holds no JSON escapes.
    #[inline(always)]
    pub fn new(text: &'s str) -> Self {
        Self::scanned(text, head(text.as_bytes()), false)
    }

    /// The inside of a JSON string whose escapes the scanner has checked.
    #[inline(always)]
    pub(super) fn scanned(raw: &'s str, head: u128, escaped: bool) -> Self {
        Self { raw, head, escaped }
    }

    #[inline(always)]
    pub(crate) fn raw(self) -> &'s str {
        self.raw
    }

    /// The first 16 bytes as they stand in the source, padded with zeros.
    #[inline(always)]
    pub fn head(self) -> u128 {
        self.head
    }

    #[inline(always)]
    pub(crate) fn is_escaped(self) -> bool {
        self.escaped
    }

    /// The same string with its escapes replaced, in `scratch` if it has any.
    #[inline(always)]
    pub(crate) fn unescaped<'t>(self, scratch: &'t mut Scratch) -> Text<'t>
    where
        's: 't,
    {
        if self.escaped { Text::new(unescape_into(self.raw, scratch)) } else { self }
    }

    /// The string, with its escapes replaced.
    #[inline]
    pub fn to_cow(self) -> Cow<'s, str> {
        if !self.escaped {
            return Cow::Borrowed(self.raw);
        }
        let mut text = String::with_capacity(self.raw.len());
        unescape(self.raw, |piece| text.push_str(piece));
        Cow::Owned(text)
    }

    /// Bounds on the number of characters, known without counting: one takes 1 to 12 bytes.
    #[inline]
    pub(crate) fn length_range(self) -> (usize, usize) {
        let widest = if self.escaped { 12 } else { 4 };
        (self.raw.len().div_ceil(widest), self.raw.len())
    }

    /// The number of characters.
    pub(crate) fn length(self) -> usize {
        if !self.escaped {
            return self.raw.chars().count();
        }
        let mut count = 0;
        unescape(self.raw, |piece| count += piece.chars().count());
        count
    }
}

/// The first 16 bytes, padded with zeros. Overlapping loads, since a copy of unknown length would be a call to `memcpy`.
#[inline(always)]
pub(crate) fn head(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let Some(all) = bytes.first_chunk() {
        u128::from_le_bytes(*all)
    } else if let (Some(low), Some(high)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let high = u64::from_le_bytes(*high) >> 8 >> (8 * (15 - len));
        u128::from(u64::from_le_bytes(*low)) | u128::from(high) << 64
    } else if let (Some(low), Some(high)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let high = u64::from(u32::from_le_bytes(*high)) << (8 * (len - 4));
        u128::from(u64::from(u32::from_le_bytes(*low)) | high)
    } else {
        let word = bytes.iter().rfold(0, |word, &b| word << 8 | u32::from(b));
        u128::from(word)
    }
}

#[cold]
fn unescape_into<'t>(raw: &str, scratch: &'t mut Scratch) -> &'t str {
    scratch.clear();
    unescape(raw, |piece| scratch.extend_from_slice(piece.as_bytes()));
    simdutf8::basic::from_utf8(scratch).expect("the pieces are strings")
}

fn unescape(raw: &str, mut push: impl FnMut(&str)) {
    let mut done = 0;
    for at in super::scanner::stops_in(raw.as_bytes()) {
        if at >= done {
            let (character, length) =
                escape(&raw.as_bytes()[at..]).expect("the scanner checked it");
            push(&raw[done..at]);
            push(character.encode_utf8(&mut [0; 4]));
            done = at + length;
        }
    }
    push(&raw[done..]);
}

/// Each hex digit's value, and -1 for any other byte.
const HEX: [i8; 256] = {
    let (mut values, mut byte) = ([-1; 256], 0);
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as i8;
        }
        byte += 1;
    }
    values
};

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
#[inline]
pub(super) fn escape(bytes: &[u8]) -> Result<(char, usize), super::Fault> {
    use super::{Fault, Syntax};

    let unit = |at: usize| {
        let digits = bytes.get(at..).and_then(<[u8]>::first_chunk::<4>);
        let whole = digits.map(|digits| {
            digits.iter().fold(0, |unit, &digit| unit << 4 | i32::from(HEX[usize::from(digit)]))
        });
        if let Some(Ok(unit)) = whole.map(u16::try_from) {
            return Ok(unit);
        }
        Err(if bytes[at..].iter().take(4).all(u8::is_ascii_hexdigit) {
            Fault::Truncated
        } else {
            Fault::Syntax(Syntax::Escape)
        })
    };
    let character = match *bytes.get(1).ok_or(Fault::Truncated)? {
        byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'u' => {
            let first = unit(2)?;
            if let Some(character) = char::from_u32(first.into()) {
                return Ok((character, 6));
            }
            let second = match &bytes[6..] {
                [b'\\', b'u', ..] => unit(8)?,
                [] | [b'\\'] => return Err(Fault::Truncated),
                _ => return Err(Fault::LoneSurrogate),
            };
            let pair = char::decode_utf16([first, second]).next();
            return Ok((pair.and_then(Result::ok).ok_or(Fault::LoneSurrogate)?, 12));
        }
        _ => return Err(Fault::Syntax(Syntax::Escape)),
    };
    Ok((character, 2))
}
