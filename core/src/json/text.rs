//! A string as it stands in its source, unescaped only on demand.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::escapes::{for_each_escape, unescape};

/// Room to unescape a string in. Keys, enum values and ids fit without the heap.
pub type Scratch = SmallVec<[u8; 256]>;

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

    /// The text whose [`raw`](Self::raw) and [`is_escaped`](Self::is_escaped) these are. Those two are
    /// passed in registers, and a whole `Text` is not.
    #[inline(always)]
    pub(crate) fn with_escapes(raw: &'s str, escaped: bool) -> Self {
        Self { escaped, ..Self::new(raw) }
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

    /// A quick hash of the [`head`](Self::head), best in its high bits. It has no secret seed.
    #[inline(always)]
    pub fn head_hash(self) -> u64 {
        let folded = self.head as u64 ^ ((self.head >> 64) as u64).rotate_left(29);
        folded.wrapping_mul(0x9E37_79B9_7F4A_7C15)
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

    /// [`to_cow`](Self::to_cow) without the heap, for a string that is not kept.
    #[doc(hidden)]
    #[inline(always)]
    pub fn to_str<'t>(self, scratch: &'t mut Scratch) -> &'t str
    where
        's: 't,
    {
        if self.escaped { unescape_into(self.raw, scratch) } else { self.raw }
    }

    /// The string, if it has no escapes.
    #[inline(always)]
    pub fn plain(self) -> Option<&'s str> {
        (!self.escaped).then_some(self.raw)
    }

    /// The string, with its escapes replaced.
    #[inline]
    pub fn to_cow(self) -> Cow<'s, str> {
        if !self.escaped {
            return Cow::Borrowed(self.raw);
        }
        let mut bytes = vec![0; self.raw.len()];
        let length = unescape(self.raw.as_bytes(), &mut bytes);
        bytes.truncate(length);
        // SAFETY: they are whole characters, and the stretches of a string between its escapes.
        #[allow(unsafe_code, reason = "checking would cost as much as unescaping")]
        Cow::Owned(unsafe { String::from_utf8_unchecked(bytes) })
    }

    /// Bounds on the number of characters, known without counting: one takes 1 to 12 bytes.
    #[inline]
    pub(crate) fn length_range(self) -> (usize, usize) {
        let widest = if self.escaped { 12 } else { 4 };
        (self.raw.len().div_ceil(widest), self.raw.len())
    }

    /// The number of characters.
    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn length(self) -> usize {
        let mut count = self.raw.chars().count();
        if self.escaped {
            for_each_escape(self.raw.as_bytes(), |place, _| count -= place.len() - 1);
        }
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

#[cfg_attr(not(built_for_size), inline(never))]
#[cfg_attr(built_for_size, inline)]
fn unescape_into<'t>(raw: &str, scratch: &'t mut Scratch) -> &'t str {
    scratch.resize(raw.len(), 0);
    let length = unescape(raw.as_bytes(), scratch);
    // SAFETY: as in `to_cow`.
    #[allow(unsafe_code, reason = "checking would cost as much as unescaping")]
    unsafe {
        str::from_utf8_unchecked(&scratch[..length])
    }
}
