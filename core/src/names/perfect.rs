//! A perfect hash, built at run time.

use std::hash::Hasher;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;
use phf_generator::ptrhash::generate_hash_with_hash_fn;
use phf_shared::ptrhash::{fast_reduct32, hash_pilot};

/// Gives each key its own slot. Any other key gets some slot too, so the caller compares what it
/// finds there. One slot in a hundred stays free: to close those gaps would cost each lookup a
/// branch that cannot be predicted.
#[derive(Debug)]
pub(crate) struct PerfectHash {
    /// Secret, so that no catalog can hold names that collide under every `seed`.
    shared_seed: &'static SharedSeed,
    seed: u64,
    /// For each bucket of keys, what moves them all to free slots. Hashed already, to spare the lookup.
    pilots: Box<[u32]>,
    pub(crate) slots: usize,
}

impl PerfectHash {
    /// The keys must all differ, or the generator never ends.
    pub(crate) fn new(keys: &[&str]) -> Self {
        let shared_seed = SharedSeed::global_random();
        let state = generate_hash_with_hash_fn(keys, |key, seed| {
            hash(key.as_bytes(), Ends::of(key.as_bytes()), *seed, shared_seed)
        });
        let hashed = |pilot| {
            let hash = hash_pilot(state.seed, pilot);
            (hash ^ hash >> 32) as u32
        };
        // The lookup reads a pilot, and gives a slot, even when there are no keys.
        let pilots = if keys.is_empty() { vec![0] } else { state.pilots };
        Self {
            shared_seed,
            seed: state.seed,
            pilots: pilots.into_iter().map(hashed).collect(),
            slots: (state.map.len() + state.remap.len()).max(1),
        }
    }

    /// As `phf_shared::ptrhash::get_index` finds it, but for closing the gaps.
    #[inline(always)]
    pub(crate) fn slot(&self, key: &[u8], ends: Ends) -> usize {
        let hash = hash(key, ends, self.seed, self.shared_seed);
        let pilot = self.pilots[fast_reduct32(hash as u32, self.pilots.len() as u32) as usize];
        fast_reduct32((hash >> 32) as u32 ^ pilot, self.slots as u32) as usize
    }
}

/// A key's first and last 16 bytes. With its length they are all of most keys, which can then be
/// hashed and compared without a loop or a call.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ends([u64; 4]);

impl Ends {
    const LONGEST_WHOLE: usize = 32;

    /// The four words overlap in a short key, so that nothing branches on a length from 8 up.
    #[inline(always)]
    pub(crate) fn of(key: &[u8]) -> Self {
        let Some(last) = key.len().checked_sub(8) else {
            return Self([crate::json::head(key) as u64, 0, 0, 0]);
        };
        let word = |at: usize| key[at..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
        Self([word(0), word(last.min(8)), word(last.saturating_sub(8)), word(last)])
    }

    /// Whether `key`, which has these ends, is `other`.
    #[inline(always)]
    pub(crate) fn is_same(self, key: &[u8], (other, other_ends): (&[u8], &Self)) -> bool {
        let differing = |word: usize| self.0[word] ^ other_ends.0[word];
        differing(0) | differing(1) | differing(2) | differing(3) == 0
            && key.len() == other.len()
            && (key.len() <= Self::LONGEST_WHOLE || key == other)
    }
}

#[inline(always)]
fn hash(key: &[u8], ends: Ends, seed: u64, shared_seed: &SharedSeed) -> u64 {
    if key.len() > Ends::LONGEST_WHOLE {
        let mut hasher = FoldHasher::with_seed(seed, shared_seed);
        hasher.write(key);
        return hasher.finish();
    }
    // The length rotates the seed, as in foldhash. If it were added, a key's bytes could cancel it.
    let seed = seed.rotate_left(key.len() as u32);
    // Neither half waits for the other. Their seeds differ, or equal halves would cancel out.
    let half = |low: u64, high: u64, seed| {
        let mut hasher = FoldHasher::with_seed(seed, shared_seed);
        hasher.write_u128(u128::from(low) | u128::from(high) << 64);
        hasher.finish()
    };
    half(ends.0[0], ends.0[1], seed) ^ half(ends.0[2], ends.0[3], seed.swap_bytes())
}
