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
        let state =
            generate_hash_with_hash_fn(keys, |key, seed| hash(key.as_bytes(), *seed, shared_seed));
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
    pub(crate) fn slot(&self, key: &[u8]) -> usize {
        let hash = hash(key, self.seed, self.shared_seed);
        get_index(self.seed, hash, &self.pilots, &self.remap, self.len) as usize
    }
}

#[inline(always)]
fn hash(key: &[u8], seed: u64, shared_seed: &SharedSeed) -> u64 {
    let mut hasher = FoldHasher::with_seed(seed, shared_seed);
    hasher.write(key);
    hasher.finish()
}
