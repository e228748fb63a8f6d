//! A JSON value that keeps key order and exact integers, and borrows its strings.

use std::borrow::Cow;

use super::{Error, Kind, Limits, Number, Scanner, Source, read};

/// A key and its value.
pub type Member<'a> = (Cow<'a, str>, Value<'a>);

/// A JSON value. Its `Display` is compact JSON.
#[derive(Debug, Clone, PartialEq, Default)]
#[allow(missing_docs, reason = "the names are JSON's own")]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Cow<'a, str>),
    Array(Vec<Value<'a>>),
    Object(Vec<Member<'a>>),
}

impl<'a> Value<'a> {
    /// Reads any JSON text by the strict rules that arguments are read by.
    pub fn parse(text: &'a [u8], limits: Limits) -> Result<Self, Error> {
        Self::read(Scanner::new(text), limits)
    }

    /// [`parse`](Self::parse) for any source.
    pub fn read(mut source: impl Source<'a>, limits: Limits) -> Result<Self, Error> {
        read(&mut source, limits)
    }

    /// An object with these members, in this order.
    pub fn object(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(k, v)| (k.into(), v)).collect())
    }

    /// The value's kind.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Number(_) => Kind::Number,
            Self::String(_) => Kind::String,
            Self::Array(_) => Kind::Array,
            Self::Object(_) => Kind::Object,
        }
    }

    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// An array's items; none for any other value.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    /// An object's members; none for any other value.
    pub fn members(&self) -> &[Member<'a>] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    /// The value of an object's member.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        let member = self.members().iter().find(|(name, _)| name == key);
        member.map(|(_, value)| value)
    }

    /// The value of an object's member, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(members) = self else {
            return None;
        };
        let member = members.iter_mut().find(|(name, _)| name == key);
        member.map(|(_, value)| value)
    }

    /// Replaces an object's member in place, or adds it at the end.
    pub fn set(&mut self, key: &'a str, value: Self) {
        if let Some(old) = self.get_mut(key) {
            *old = value;
        } else if let Self::Object(members) = self {
            members.push((key.into(), value));
        }
    }

    /// Takes a member out of an object.
    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Self::Object(members) = self else {
            return None;
        };
        let at = members.iter().position(|(name, _)| name == key)?;
        Some(members.remove(at).1)
    }

    /// The same value, borrowing nothing.
    #[cfg_attr(built_for_size, inline)]
    pub fn into_owned(self) -> Value<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(value),
            Self::Number(number) => Value::Number(number),
            Self::String(text) => Value::String(own(text)),
            Self::Array(items) => Value::Array(items.into_iter().map(Self::into_owned).collect()),
            Self::Object(members) => {
                let members = members.into_iter().map(|(k, v)| (own(k), v.into_owned()));
                Value::Object(members.collect())
            }
        }
    }

    /// Equality as JSON Schema has it: key order and the spelling of numbers do not count.
    pub(crate) fn same(&self, other: &Value<'_>) -> bool {
        match (self, other) {
            (Self::Number(left), Value::Number(right)) => left.compare(right).is_eq(),
            (Self::Array(left), Value::Array(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(l, r)| l.same(r))
            }
            (Self::Object(left), Value::Object(right)) if left.len() == right.len() => {
                let right: foldhash::HashMap<_, _> =
                    right.iter().map(|(key, value)| (key.as_ref(), value)).collect();
                left.iter().all(|(key, value)| {
                    right.get(key.as_ref()).is_some_and(|other| value.same(other))
                })
            }
            _ => self == other,
        }
    }

    /// This value and every value inside it.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let value = pending.pop()?;
            pending.extend(value.items());
            pending.extend(value.members().iter().map(|(_, member)| member));
            Some(value)
        })
    }

    /// The price, in units of work, of reading and copying all of the value.
    pub(crate) fn weight(&self) -> usize {
        let inner = match self {
            Self::Null | Self::Bool(_) => 0,
            Self::Number(number) => number.extra_bytes(),
            Self::String(text) => text.len(),
            Self::Array(items) => items.iter().map(Self::weight).sum(),
            Self::Object(members) => {
                members.iter().map(|(key, value)| key.len() + value.weight()).sum()
            }
        };
        inner + 8 * crate::budget::Budget::STEP
    }

    /// How many containers lie around its innermost value.
    pub(crate) fn depth(&self) -> usize {
        let inner = self.items().iter().chain(self.members().iter().map(|(_, member)| member));
        inner.map(|value| value.depth() + 1).max().unwrap_or(0)
    }

    /// The value as jsonschema takes it. An integer beyond 64 bits is rounded.
    pub(crate) fn to_serde(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(number) => number.to_serde().into(),
            Self::String(text) => text.as_ref().into(),
            Self::Array(items) => items.iter().map(Self::to_serde).collect(),
            Self::Object(members) => {
                members.iter().map(|(k, v)| (k.as_ref(), v.to_serde())).collect()
            }
        }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value<'_> {
    fn from(value: i64) -> Self {
        Self::Number(Number::Int(value))
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Self>> FromIterator<T> for Value<'_> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}
