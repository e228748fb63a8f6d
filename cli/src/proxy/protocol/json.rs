//! JSON that is split into its parts but not read, so that a part passes on as it was written.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use toolvet::json::{Limits, Value, write_string};

/// An object's keys, each with the text of its value. A repeated key is kept.
#[derive(Default)]
pub(crate) struct Object<'a>(Vec<(String, &'a str)>);

impl<'a> Object<'a> {
    pub(crate) fn parse(json: &'a str) -> Option<Self> {
        let mut reader = serde_json::Deserializer::from_str(json);
        let object = reader.deserialize_map(Self::default()).ok()?;
        reader.end().ok().map(|()| object)
    }

    /// The key's last value, which is the one that most readers take.
    pub(crate) fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rev().find(|(own, _)| own == key).map(|(_, value)| *value)
    }

    /// The key's value, unless that is `null`, which is how some SDKs write a field that is not set.
    pub(crate) fn given(&self, key: &str) -> Option<&'a str> {
        self.get(key).filter(|value| *value != "null")
    }

    /// The object under the key. It is empty if there is none.
    pub(crate) fn object(&self, key: &str) -> Self {
        self.get(key).and_then(Self::parse).unwrap_or_default()
    }

    pub(crate) fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.get(key)?).ok()
    }

    /// Whether some reader would find the key.
    pub(crate) fn may_have(&self, key: &str) -> bool {
        self.0.iter().any(|(own, _)| may_be_read_as(own, key))
    }

    /// The first of `keys` that readers could disagree on, since it is repeated or respelt.
    pub(crate) fn ambiguous(&self, keys: &[&'static str]) -> Option<&'static str> {
        keys.iter().copied().find(|key| {
            let mut alike = self.0.iter().filter(|(own, _)| may_be_read_as(own, key));
            alike.next().is_some_and(|(own, _)| own != key || alike.next().is_some())
        })
    }

    /// Gives the key this value: in its place if it is there, and otherwise at the end.
    pub(crate) fn set(&mut self, key: &str, json: &'a str) {
        let place = self.0.iter().position(|(own, _)| own == key).unwrap_or(self.0.len());
        self.remove(key);
        self.0.insert(place, (key.into(), json));
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.retain(|(own, _)| own != key);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn to_json(&self) -> String {
        let mut out = String::from("{");
        for (index, (key, value)) in self.0.iter().enumerate() {
            out.push_str(if index > 0 { "," } else { "" });
            write_string(&mut out, key);
            out.extend([":", value]);
        }
        out + "}"
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry::<String, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}

/// The text of each item, if this is an array.
pub(crate) fn items(json: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

pub(crate) fn array<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(","))
}

/// One text for all the ways to write a value, by which ids and cursors are compared.
pub(crate) fn canonical(json: &str) -> String {
    Value::parse(json.as_bytes(), Limits::NONE).map_or(json.into(), |value| value.canonical())
}

/// Whether a lax reader would take `text` for the ASCII `word`. Go and .NET ignore case, even
/// outside ASCII (`ſ` is `s`), C stops at a NUL, and a router may trim blanks.
pub(crate) fn may_be_read_as(text: &str, word: &str) -> bool {
    let text = text.split('\0').next().unwrap_or_default().trim();
    text.chars().flat_map(char::to_uppercase).eq(word.chars().map(|c| c.to_ascii_uppercase()))
}
