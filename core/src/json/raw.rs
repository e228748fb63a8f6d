//! JSON that is split into its parts but not yet read. A fault inside one part, such as a repeated
//! key in one call's arguments, then spoils no other, and a part that nobody asks for costs little.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, Visitor};

use super::{Error, Kind, Limits, Scanner, Source, Value, write_string};

/// One value that has not been read yet.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Raw<'a> {
    /// JSON text. A [`Host`] gives `null`, booleans and the empty array in this form too.
    Json(&'a [u8]),
    /// The contents of a string: a host's, or one in text that has no escapes.
    String(&'a [u8]),
    /// Any other value of a host's, and the number by which the host knows it.
    Held(&'a dyn Host, u32),
}

/// A language's own objects, which a binding splits only when they are asked for.
pub trait Host {
    /// An array's items, or an object's keys and values in turn, if the value is of that `kind`.
    fn parts(&self, value: u32, kind: Kind) -> Option<Vec<Raw<'_>>>;
    /// The value as JSON text.
    fn json(&self, value: u32) -> Vec<u8>;
}

/// An object's keys and values, in turn.
pub(crate) struct RawMembers<'a>(Vec<Raw<'a>>);

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Raw<'a> {
    fn from(json: &'a T) -> Self {
        Self::Json(json.as_ref())
    }
}

impl<'a> Raw<'a> {
    /// The members, if this is a well-formed object.
    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn members(self) -> Option<RawMembers<'a>> {
        self.parts(Kind::Object).map(RawMembers)
    }

    /// The items, if this is a well-formed array.
    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn items(self) -> Option<Vec<Self>> {
        self.parts(Kind::Array)
    }

    #[cfg_attr(built_for_size, inline)]
    fn parts(self, kind: Kind) -> Option<Vec<Self>> {
        match self {
            Self::Json(json) => split(json, kind),
            Self::String(_) => None,
            Self::Held(host, value) => host.parts(value, kind),
        }
    }

    /// The string, if this is one. It may hold invalid UTF-8, or half of a surrogate pair as WTF-8.
    #[inline(always)]
    pub(crate) fn string(self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Json(json) => unquote(json),
            Self::String(string) => Some(string.into()),
            Self::Held(..) => None,
        }
    }

    /// The value as JSON text.
    pub(crate) fn json(self) -> Cow<'a, [u8]> {
        match self {
            Self::Json(json) => json.into(),
            Self::String(string) => quote(string).into(),
            Self::Held(host, value) => host.json(value).into(),
        }
    }

    /// The value, if it is strict JSON.
    #[inline]
    pub(crate) fn value(self) -> Option<Value<'a>> {
        match self {
            Self::Json(json) => Value::parse(json, Limits::NONE).ok(),
            Self::String(string) => simdutf8::basic::from_utf8(string).ok().map(Value::from),
            Self::Held(..) => Value::parse(&self.json(), Limits::NONE).ok().map(Value::into_owned),
        }
    }

    /// What is wrong, if this is text that is not strict JSON.
    pub(crate) fn error(self) -> Option<Error> {
        let Self::Json(json) = self else { return None };
        Value::parse(json, Limits::NONE).err()
    }

    /// Whether this is one of these strings.
    #[inline]
    pub(crate) fn is_any(self, words: &[&str]) -> bool {
        let is_listed = |own: &[u8]| words.iter().any(|word| word.as_bytes() == own);
        match self {
            Self::String(own) => is_listed(own),
            _ => self.string().is_some_and(|own| is_listed(&own)),
        }
    }

    #[inline]
    pub(crate) fn is_null(self) -> bool {
        matches!(self, Self::Json(b"null"))
    }

    pub(crate) fn is_empty_string(self) -> bool {
        matches!(self, Self::Json(br#""""#) | Self::String([]))
    }
}

impl<'a> RawMembers<'a> {
    #[cfg_attr(built_for_size, inline)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Cow<'a, [u8]>, &Raw<'a>)> {
        self.0.as_chunks().0.iter().map(|[key, value]| (key.string().unwrap_or_default(), value))
    }

    /// The first key that is there twice.
    pub(crate) fn repeated_key(&self) -> Option<String> {
        let mut seen = foldhash::HashSet::default();
        let (key, _) = self.iter().find(|(key, _)| !seen.insert(key.clone()))?;
        Some(String::from_utf8_lossy(&key).into())
    }

    /// Whether the key is there, even with `null`.
    #[inline]
    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.as_chunks().0.iter().any(|[own, _]| own.is_any(&[key]))
    }

    /// The key's value, unless it is `null`, which is how SDKs write a field that is not set.
    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<Raw<'a>> {
        let mut members = self.0.as_chunks().0.iter();
        members.find(|[own, value]| own.is_any(&[key]) && !value.is_null()).map(|[_, value]| *value)
    }

    /// Whether the key's value is one of these strings.
    #[inline]
    pub(crate) fn says(&self, key: &str, words: &[&str]) -> bool {
        self.get(key).is_some_and(|value| value.is_any(words))
    }
}

#[cfg_attr(built_for_size, inline)]
fn split(json: &[u8], kind: Kind) -> Option<Vec<Raw<'_>>> {
    let mut parts = Vec::with_capacity(16);
    Scanner::new(json).split(kind, |part, is_plain| {
        parts.push(if is_plain { Raw::String(&part[1..part.len() - 1]) } else { Raw::Json(part) });
    })?;
    Some(parts)
}

#[cfg_attr(built_for_size, inline)]
fn unquote(json: &[u8]) -> Option<Cow<'_, [u8]>> {
    let inside = json.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    if !inside.contains(&b'\\') {
        return Some(inside.into());
    }
    let mut scanner = Scanner::new(json);
    match scanner.keep_string() {
        Ok(text) => scanner.finish().ok().map(|()| text.into_owned().into_bytes().into()),
        Err(_) => unquote_broken(json).map(Cow::Owned),
    }
}

/// The scanner refuses broken Unicode. It is kept here, for the check to refuse in its own words.
#[cold]
fn unquote_broken(json: &[u8]) -> Option<Vec<u8>> {
    serde_json::Deserializer::from_slice(json).deserialize_bytes(Bytes).ok()
}

/// Bytes that are not UTF-8 stay as they are, for the check to refuse.
fn quote(string: &[u8]) -> Vec<u8> {
    let mut json = vec![b'"'];
    for chunk in string.utf8_chunks() {
        let mut quoted = String::new();
        write_string(&mut quoted, chunk.valid());
        json.extend_from_slice(&quoted.as_bytes()[1..quoted.len() - 1]);
        json.extend_from_slice(chunk.invalid());
    }
    json.push(b'"');
    json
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
