//! Reads a [`Source`] into a [`Value`], or says exactly what is wrong with it and where.

use std::borrow::Cow;

use foldhash::{HashSet, HashSetExt};
use smallvec::SmallVec;

use super::{Error, Fault, Foreign, Kind, Member, Source, Value};
use crate::stack::with_stack;

/// The most that one call's arguments, or one result, may hold. The default is for arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Bytes of text. A host object counts as its compact text.
    pub max_bytes: usize,
    /// Levels of arrays and objects.
    pub max_depth: usize,
    /// Values of any kind, at any depth.
    pub max_values: usize,
}

impl Limits {
    /// The highest that `max_depth` can be set. Values are dropped and converted by recursion.
    pub const DEEPEST: usize = 256;

    /// No limits but [`DEEPEST`](Self::DEEPEST), for text that is trusted or already bounded.
    pub const NONE: Self =
        Self { max_bytes: usize::MAX, max_depth: Self::DEEPEST, max_values: usize::MAX };
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: 16 << 20, max_depth: 64, max_values: 250_000 }
    }
}

pub(crate) fn read<'a, S: Source<'a>>(source: &mut S, limits: Limits) -> Result<Value<'a>, Error> {
    let mut reader = Reader {
        source,
        limits,
        values: 0,
        bytes: 0,
        ancestors: SmallVec::new(),
        path: Vec::new(),
    };
    let stack = (32 << 10) + (limits.max_depth << 10);
    let value = with_stack(stack, || reader.document());
    value.map_err(|fault| Error {
        fault,
        limits,
        steps: reader.path.drain(..).rev().collect(),
        position: reader.source.text().map(|(text, at)| position(&text[..at])),
        is_in_one_line: false,
    })
}

/// The line and the column, from 1, of what follows `before`.
pub(crate) fn position(before: &[u8]) -> (usize, usize) {
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let characters = before[line_start..].iter().filter(|&&byte| byte & 0xC0 != 0x80);
    (memchr::memchr_iter(b'\n', before).count() + 1, characters.count() + 1)
}

struct Reader<'s, S> {
    source: &'s mut S,
    limits: Limits,
    values: usize,
    /// The length of the strings and keys so far.
    bytes: usize,
    ancestors: SmallVec<[usize; 8]>,
    /// The steps to a fault, innermost first, gathered on the way out.
    path: Vec<String>,
}

impl<'a, S: Source<'a>> Reader<'_, S> {
    fn document(&mut self) -> Result<Value<'a>, Fault> {
        let max_bytes = self.limits.max_bytes;
        let length = self.source.text().map(|(text, _)| text.len());
        if length.is_some_and(|length| length > max_bytes) {
            return Err(Fault::TooManyBytes);
        }
        let value = self.value(0)?;
        self.source.finish()?;
        let may_be_too_long = length.is_none() && longest_text(self.values, self.bytes) > max_bytes;
        if may_be_too_long && value.to_json().len() > max_bytes {
            return Err(Fault::TooManyBytes);
        }
        Ok(value)
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>, Fault> {
        self.values += 1;
        if self.values > self.limits.max_values {
            return Err(Fault::TooManyValues);
        }
        Ok(match self.source.kind()? {
            Kind::Null => self.source.null().map(|()| Value::Null)?,
            Kind::Bool => Value::Bool(self.source.boolean()?),
            Kind::Number => {
                let number = self.source.keep_number()?;
                self.count(number.extra_bytes())?;
                Value::Number(number)
            }
            Kind::String => {
                let text = self.source.keep_string()?;
                self.count(text.len())?;
                Value::String(text)
            }
            container => {
                let identity = self.source.identity();
                if identity.is_some_and(|identity| self.ancestors.contains(&identity)) {
                    return Err(Fault::Foreign(Foreign::Cycle));
                }
                if depth == self.limits.max_depth {
                    return Err(Fault::TooDeep);
                }
                self.ancestors.extend(identity);
                let value = match container {
                    Kind::Array => Value::Array(self.items(depth + 1)?),
                    _ => Value::Object(self.members(depth + 1)?),
                };
                self.ancestors.truncate(depth);
                value
            }
        })
    }

    /// Stops a host object that repeats one long string before it has been copied many times.
    fn count(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += bytes;
        (self.bytes <= self.limits.max_bytes).then_some(()).ok_or(Fault::TooManyBytes)
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Value<'a>>, Fault> {
        let mut cursor = self.source.array()?;
        let mut items = Vec::new();
        while self.source.next_item(&mut cursor)? {
            let item = self.value(depth);
            items.push(item.inspect_err(|_| self.path.push(items.len().to_string()))?);
        }
        Ok(items)
    }

    fn members(&mut self, depth: usize) -> Result<Vec<Member<'a>>, Fault> {
        let mut cursor = self.source.object()?;
        let mut members = Vec::new();
        while let Some(key) = self.source.keep_key(&mut cursor)? {
            self.count(key.len())?;
            let value = self.value(depth);
            let value = value.inspect_err(|_| self.path.push(key.to_string()))?;
            members.push((key, value));
        }
        if let Some(key) = repeated_key(&members) {
            self.path.push(key.to_string());
            return Err(Fault::DuplicateKey);
        }
        Ok(members)
    }
}

#[cfg_attr(built_for_size, inline)]
fn repeated_key<'m, 'a>(members: &'m [Member<'a>]) -> Option<&'m Cow<'a, str>> {
    let mut keys = members.iter().map(|(key, _)| key);
    if members.len() <= 16 {
        let is_repeat = |&(at, key): &_| members[..at].iter().any(|(earlier, _)| earlier == key);
        return keys.enumerate().find(is_repeat).map(|(_, key)| key);
    }
    let mut seen = HashSet::with_capacity(members.len());
    keys.find(|&key| !seen.insert(key))
}

/// The longest that the compact text of a host object can be: every byte of its strings may take
/// an escape, and every value may be a long double with a key's punctuation.
#[inline]
pub(crate) fn longest_text(values: usize, string_bytes: usize) -> usize {
    string_bytes.saturating_mul(6).saturating_add(values.saturating_mul(32))
}
