//! JSON that is split into its parts but not yet read. A fault inside one part, such as a repeated
//! key in one call's arguments, then spoils no other.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

/// The text of one value.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Raw<'a>(pub(crate) &'a [u8]);

/// An object's keys and values, in turn.
pub(crate) struct RawMembers<'a>(Parts<'a>);

type Parts<'a> = SmallVec<[Raw<'a>; 16]>;

impl<'a> Raw<'a> {
    /// The members, if this is a well-formed object.
    pub(crate) fn members(self) -> Option<RawMembers<'a>> {
        self.parts(b"{").map(RawMembers)
    }

    /// The items, if this is a well-formed array.
    pub(crate) fn items(self) -> Option<Vec<Self>> {
        self.parts(b"[").map(Parts::into_vec)
    }

    fn parts(self, opening: &[u8]) -> Option<Parts<'a>> {
        self.0.trim_ascii_start().starts_with(opening).then_some(())?;
        // serde_json takes only UTF-8, so other text is split by a copy with those bytes masked.
        let text = simdutf8::basic::from_utf8(self.0).map_or_else(
            |_| self.0.iter().map(|&byte| char::from(byte.min(0x7F))).collect(),
            Cow::Borrowed,
        );
        let mut parts = Parts::new();
        let mut reader = serde_json::Deserializer::from_str(&text);
        let keep = |part: &RawValue| {
            let start = part.get().as_ptr().addr() - text.as_ptr().addr();
            parts.push(Self(&self.0[start..][..part.get().len()]));
        };
        reader.deserialize_any(EachPart(keep)).and_then(|()| reader.end()).ok()?;
        Some(parts)
    }

    /// The string, if this is one. It may hold invalid UTF-8, or half of a surrogate pair as WTF-8.
    pub(crate) fn string(self) -> Option<Cow<'a, [u8]>> {
        let inside = self.0.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        if memchr::memchr(b'\\', inside).is_none() {
            return Some(inside.into());
        }
        serde_json::Deserializer::from_slice(self.0).deserialize_bytes(Bytes).ok().map(Cow::Owned)
    }

    /// Whether this is one of these strings.
    pub(crate) fn is_any(self, words: &[&str]) -> bool {
        self.string().is_some_and(|own| words.iter().any(|word| word.as_bytes() == &*own))
    }

    pub(crate) fn is_null(self) -> bool {
        self.0 == b"null"
    }
}

impl<'a> RawMembers<'a> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Cow<'a, [u8]>, Raw<'a>)> {
        self.0.chunks_exact(2).map(|pair| (pair[0].string().unwrap_or_default(), pair[1]))
    }

    /// Whether the key is there, even with `null`.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.iter().any(|(own, _)| *own == *key.as_bytes())
    }

    /// The key's value, unless it is `null`, which is how SDKs write a field that is not set.
    pub(crate) fn get(&self, key: &str) -> Option<Raw<'a>> {
        let mut values = self.iter().filter(|(own, _)| **own == *key.as_bytes());
        values.find_map(|(_, value)| Some(value).filter(|value| !value.is_null()))
    }

    /// Whether the key's value is one of these strings.
    pub(crate) fn says(&self, key: &str, words: &[&str]) -> bool {
        self.get(key).is_some_and(|value| value.is_any(words))
    }
}

struct EachPart<F>(F);

impl<'de, F: FnMut(&'de RawValue)> Visitor<'de> for EachPart<F> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(item);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, value)) = members.next_entry()? {
            self.0(key);
            self.0(value);
        }
        Ok(())
    }
}

struct Bytes;

impl Visitor<'_> for Bytes {
    type Value = Vec<u8>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}
