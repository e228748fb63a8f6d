//! A small, ordered map from strings, for an object's keys and an enum's values.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::json::Text;

const HEAD: usize = 16;
const FEW: usize = 16;
const SLOTS: usize = 32;
const FIRST_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
/// How many multipliers are tried for one new key before the map settles for an index.
const TRIES: usize = 48;

/// Nearly all maps are small, and cold when they are asked. One of those is a perfect hash that it
/// holds in itself, so a lookup waits for memory once and compares one entry.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct StringMap<T> {
    /// The place of the only entry that each [`slot`] can hold. A free slot is past the last entry.
    places: [u8; SLOTS],
    multiplier: u64,
    entries: Vec<Entry<T>>,
    /// Takes the place of `places` if there are more than a few entries, or no multiplier parts them.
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
    /// A map that expects `count` keys, and `bytes` of them in all.
    pub(crate) fn with_capacity(count: usize, bytes: usize) -> Self {
        Self {
            places: [u8::MAX; SLOTS],
            multiplier: FIRST_MULTIPLIER,
            entries: Vec::with_capacity(count),
            index: None,
            text: String::with_capacity(bytes),
        }
    }

    /// The key's value, which is `value` if the key is new.
    pub(crate) fn insert(&mut self, key: &str, value: T) -> &mut T {
        let (text, place) = (Text::new(key), self.entries.len());
        if let Some((known, _)) = self.find(text) {
            return &mut self.entries[known].value;
        }
        let (start, len) = (self.text.len() as u32, key.len() as u32);
        self.text.push_str(key);
        self.entries.push(Entry { head: text.head().to_le_bytes(), start, len, value });
        if self.index.is_some() || self.entries.capacity() > FEW || !self.give_slot(place) {
            self.add_to_index();
        }
        &mut self.entries[place].value
    }

    /// Gives the newest entry a slot, if need be by moving all entries to another multiplier.
    fn give_slot(&mut self, place: usize) -> bool {
        let mut unplaced = place;
        for _ in 0..TRIES {
            let all_fit = self.entries.iter().zip(0..).skip(unplaced).all(|(entry, place)| {
                let slot =
                    slot(u128::from_le_bytes(entry.head), entry.len as usize, self.multiplier);
                std::mem::replace(&mut self.places[slot], place) == u8::MAX
            });
            if all_fit {
                return true;
            }
            (self.places, unplaced) = ([u8::MAX; SLOTS], 0);
            self.multiplier = self.multiplier.wrapping_mul(FIRST_MULTIPLIER);
        }
        false
    }

    /// Puts the entries that are not yet in the index there.
    fn add_to_index(&mut self) {
        let new = || Index {
            places: HashTable::with_capacity(self.entries.capacity()),
            hasher: RandomState::default(),
        };
        let mut index = self.index.take().unwrap_or_else(|| Box::new(new()));
        let Index { places, hasher } = &mut *index;
        let hash = |&place: &u32| hasher.hash_one(self.key(&self.entries[place as usize]));
        for place in places.len() as u32..self.entries.len() as u32 {
            places.insert_unique(hash(&place), place, hash);
        }
        self.index = Some(index);
    }

    /// The place and the value of a key that holds no escapes.
    #[inline(always)]
    pub(crate) fn find(&self, key: Text<'_>) -> Option<(usize, &T)> {
        let place = usize::from(self.places[slot(key.head(), key.raw().len(), self.multiplier)]);
        match self.value_at(place, key) {
            Some(value) => Some((place, value)),
            None => self.find_in(self.index.as_ref()?, key.raw()),
        }
    }

    #[cold]
    #[cfg_attr(not(built_for_size), inline(never))]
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
            && (len <= HEAD || self.has_key(entry, key.raw()));
        is_same.then_some(&entry.value)
    }

    /// Compares what follows the head of a long key, whose length is the entry's.
    #[cold]
    #[cfg_attr(not(built_for_size), inline(never))]
    fn has_key(&self, entry: &Entry<T>, key: &str) -> bool {
        // Word by word: the rest of a key is too short for `memcmp` to pay.
        let (own, key) =
            (&self.text.as_bytes()[entry.start as usize..][..key.len()], key.as_bytes());
        let mut starts = (HEAD..key.len()).step_by(HEAD).map(|start| start.min(key.len() - HEAD));
        starts.all(|start| own[start..].first_chunk::<HEAD>() == key[start..].first_chunk())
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

/// It needs no secret: keys that are made to collide only send their map to its index.
#[inline(always)]
fn slot(head: u128, len: usize, multiplier: u64) -> usize {
    let folded = (head as u64).wrapping_add(len as u64) ^ ((head >> 64) as u64).rotate_left(29);
    (folded.wrapping_mul(multiplier) >> (u64::BITS - SLOTS.ilog2())) as usize
}

#[cfg(test)]
mod tests {
    use super::StringMap;

    #[test]
    fn finds_every_key_and_no_other_at_each_size() {
        let styles: [fn(usize) -> String; 2] =
            [|n| format!("key{n}"), |n| format!("the_same_first_sixteen_bytes_{n:02}")];
        for (key, count) in styles.iter().flat_map(|key| (0..40).map(move |count| (key, count))) {
            let mut map = StringMap::with_capacity(count, 0);
            (0..count).chain(0..count).for_each(|n| _ = map.insert(&key(n), n));
            assert_eq!(map.len(), count);
            for n in 0..50 {
                assert_eq!(map.get(&key(n)), (n < count).then_some(&n));
            }
        }
    }
}
