//! A small, ordered map from strings, for an object's keys and an enum's values.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use wide::u8x16;

use crate::json::Text;

const HEAD: usize = 16;
const FEW: usize = 16;

/// Nearly all maps are small, and cold when they are asked. One of those finds an entry by a tag
/// that it holds itself, so a lookup waits for memory once.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct StringMap<T> {
    tags: [u8; FEW],
    entries: Vec<Entry<T>>,
    /// Takes the place of `tags` if there may be more than a few entries.
    index: Option<Box<Index>>,
    text: String,
}

#[derive(Debug)]
struct Index {
    places: HashTable<u32>,
    hasher: RandomState,
}

#[derive(Debug)]
struct Entry<T> {
    head: [u8; HEAD],
    start: u32,
    len: u32,
    value: T,
}

impl<T> Default for StringMap<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> StringMap<T> {
    /// A map that can take `count` keys and no more, and expects `bytes` of them.
    pub(crate) fn with_capacity(count: usize, bytes: usize) -> Self {
        let index =
            || Index { places: HashTable::with_capacity(count), hasher: RandomState::default() };
        Self {
            tags: [0; FEW],
            entries: Vec::with_capacity(count),
            index: (count > FEW).then(|| Box::new(index())),
            text: String::with_capacity(bytes),
        }
    }

    /// The key's value, which is `value` if the key is new.
    pub(crate) fn insert(&mut self, key: &str, value: T) -> &mut T {
        let (text, place) = (Text::new(key), self.entries.len());
        if let Some((known, _)) = self.find(text) {
            return &mut self.entries[known].value;
        }
        match &mut self.index {
            None => self.tags[place] = tag(text),
            Some(index) => {
                let grow = |_: &u32| unreachable!("the table has room for every key");
                index.places.insert_unique(index.hasher.hash_one(key), place as u32, grow);
            }
        }
        let (start, len) = (self.text.len() as u32, key.len() as u32);
        self.text.push_str(key);
        self.entries.push(Entry { head: text.head().to_le_bytes(), start, len, value });
        &mut self.entries[place].value
    }

    /// The place and the value of a key that holds no escapes.
    #[inline(always)]
    pub(crate) fn find(&self, key: Text<'_>) -> Option<(usize, &T)> {
        let mut places = u8x16::from_array(self.tags).simd_eq(u8x16::splat(tag(key))).to_bitmask();
        while places != 0 {
            let place = places.trailing_zeros() as usize;
            if let Some(value) = self.value_at(place, key) {
                return Some((place, value));
            }
            places &= places - 1;
        }
        self.find_in(self.index.as_ref()?, key.raw())
    }

    #[inline(never)]
    fn find_in(&self, index: &Index, key: &str) -> Option<(usize, &T)> {
        let is_key = |&place: &u32| self.value_at(place as usize, Text::new(key)).is_some();
        let place = *index.places.find(index.hasher.hash_one(key), is_key)? as usize;
        Some((place, &self.entries[place].value))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&T> {
        self.find(Text::new(key)).map(|(_, value)| value)
    }

    /// The value at `place`, if that is the key's.
    #[inline(always)]
    fn value_at(&self, place: usize, key: Text<'_>) -> Option<&T> {
        let (entry, len) = (self.entries.get(place)?, key.raw().len());
        let is_same = u128::from_le_bytes(entry.head) == key.head()
            && entry.len as usize == len
            && (len <= HEAD || self.key(entry) == key.raw());
        is_same.then_some(&entry.value)
    }

    fn key(&self, entry: &Entry<T>) -> &str {
        &self.text[entry.start as usize..][..entry.len as usize]
    }

    /// The map's own copy of `key`, which lives as long as the map does.
    pub(crate) fn own_copy(&self, key: &str) -> Option<&str> {
        self.find(Text::new(key)).map(|(place, _)| self.key(&self.entries[place]))
    }

    /// The keys whose values pass `test`.
    pub(crate) fn keys_where(&self, test: impl Fn(&T) -> bool) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(move |entry| test(&entry.value)).map(|entry| self.key(entry))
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

/// A byte of a hash. It needs no secret: at worst, all of a few entries are compared.
#[inline(always)]
fn tag(key: Text<'_>) -> u8 {
    (key.head_hash() >> 56) as u8
}
