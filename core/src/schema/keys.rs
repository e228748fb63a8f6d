//! A small, ordered map from strings, for an object's keys and an enum's values.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::json::Text;

const HEAD: usize = 16;
const VACANT: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Keys<T> {
    entries: Vec<Entry<T>>,
    /// Open addressing into `entries`, kept sparse so that the first probe nearly always decides.
    slots: Box<[u32]>,
    text: String,
    hasher: RandomState,
}

#[derive(Debug)]
struct Entry<T> {
    head: [u8; HEAD],
    start: u32,
    len: u32,
    value: T,
}

impl<T> Default for Keys<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> Keys<T> {
    /// A map that can take `count` keys and no more, and expects `bytes` of them.
    pub(crate) fn with_capacity(count: usize, bytes: usize) -> Self {
        let slots = if count == 0 { 0 } else { (4 * count).next_power_of_two() };
        Self {
            entries: Vec::with_capacity(count),
            slots: vec![VACANT; slots].into(),
            text: String::with_capacity(bytes),
            hasher: RandomState::default(),
        }
    }

    /// The key's value, which is `value` if the key is new.
    pub(crate) fn insert(&mut self, key: &str, value: T) -> &mut T {
        let text = Text::new(key);
        let index = self.probe(text).unwrap_or_else(|slot| {
            self.slots[slot] = self.entries.len() as u32;
            self.entries.push(Entry {
                head: text.head().to_le_bytes(),
                start: self.text.len() as u32,
                len: key.len() as u32,
                value,
            });
            self.text.push_str(key);
            self.entries.len() - 1
        });
        &mut self.entries[index].value
    }

    /// The place and the value of a key that holds no escapes.
    #[inline(always)]
    pub(crate) fn find(&self, key: Text<'_>) -> Option<(usize, &T)> {
        let index = self.probe(key).ok()?;
        Some((index, &self.entries[index].value))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&T> {
        self.find(Text::new(key)).map(|(_, value)| value)
    }

    /// The key's entry, or the slot where it would go.
    #[inline(always)]
    fn probe(&self, key: Text<'_>) -> Result<usize, usize> {
        let len = key.raw().len();
        let mut slot = self.hash(key) as usize;
        loop {
            slot &= self.slots.len().wrapping_sub(1);
            let index = *self.slots.get(slot).ok_or(slot)? as usize;
            let entry = self.entries.get(index).ok_or(slot)?;
            if u128::from_le_bytes(entry.head) == key.head()
                && entry.len as usize == len
                && (len <= HEAD || self.key(entry) == key.raw())
            {
                return Ok(index);
            }
            slot += 1;
        }
    }

    #[inline(always)]
    pub(crate) fn hash(&self, key: Text<'_>) -> u64 {
        if key.raw().len() <= HEAD {
            self.hasher.hash_one(key.head())
        } else {
            self.hasher.hash_one(key.raw())
        }
    }

    fn key(&self, entry: &Entry<T>) -> &str {
        &self.text[entry.start as usize..][..entry.len as usize]
    }

    pub(crate) fn key_at(&self, index: usize) -> &str {
        self.key(&self.entries[index])
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// In the order of insertion.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.entries.iter().map(|entry| (self.key(entry), &entry.value))
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|entry| &mut entry.value)
    }
}
