//! A minimal perfect hash, built at run time.

use std::hash::Hasher;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;
use phf_generator::ptrhash::generate_hash_with_hash_fn;
use phf_shared::ptrhash::get_index;

/// Gives each of `n` keys its own slot below `n`. Any other key gets some slot too, so the caller
/// compares what it finds there.
#[derive(Debug)]
pub(crate) struct PerfectHash {
    /// Secret, so that no catalog can hold names that collide under every `seed`.
    shared_seed: &'static SharedSeed,
    seed: u64,
    pilots: Box<[u8]>,
    remap: Box<[u32]>,
    len: usize,
}

impl PerfectHash {
    /// The hash, and for each slot the index of its key. The keys must all differ, or the
    /// generator never ends.
    pub(crate) fn new(keys: &[&str]) -> (Self, Vec<usize>) {
        let shared_seed = SharedSeed::global_random();
        let state = generate_hash_with_hash_fn(keys, |key, seed| {
            hash(key.as_bytes(), Ends::of(key.as_bytes()), *seed, shared_seed)
        });
        let hash = Self {
            shared_seed,
            seed: state.seed,
            // The lookup reads a pilot and a remapped slot even when there are no keys.
            pilots: if keys.is_empty() { [0].into() } else { state.pilots.into() },
            remap: if keys.is_empty() { [0].into() } else { state.remap.into() },
            len: keys.len(),
        };
        (hash, state.map)
    }

    #[inline(always)]
    pub(crate) fn slot(&self, key: &[u8], ends: Ends) -> usize {
        let hash = hash(key, ends, self.seed, self.shared_seed);
        get_index(self.seed, hash, &self.pilots, &self.remap, self.len) as usize
    }
}

/// A key's first and last 16 bytes. With its length they are all of most keys, which can then be
/// hashed and compared without a loop or a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ends(u128, u128);

impl Ends {
    const LONGEST_WHOLE: usize = 32;

    #[inline(always)]
    pub(crate) fn of(key: &[u8]) -> Self {
        match (key.first_chunk(), key.last_chunk()) {
            (Some(first), Some(last)) => {
                Self(u128::from_le_bytes(*first), u128::from_le_bytes(*last))
            }
            _ => Self(crate::json::head(key), 0),
        }
    }

    /// Whether two keys with the same ends are the same.
    #[inline(always)]
    pub(crate) fn are_same_key(left: &[u8], right: &[u8]) -> bool {
        left.len() == right.len() && (left.len() <= Self::LONGEST_WHOLE || left == right)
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
    let mut hasher = FoldHasher::with_seed(seed.rotate_left(key.len() as u32), shared_seed);
    hasher.write_u128(ends.0);
    hasher.write_u128(ends.1);
    hasher.finish()
}
