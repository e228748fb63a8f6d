//! A quick proof that values all differ, for `uniqueItems` and for an object's keys.
//!
//! Values with different digests are different. Equal digests prove nothing, and leave the verdict
//! to [`first_repeat`](crate::schema::first_repeat), which is the one exact rule for `uniqueItems`.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use smallvec::SmallVec;

use crate::json::Number;

#[derive(Default)]
pub(in crate::check) struct Digests(SmallVec<[u64; 32]>);

impl Digests {
    /// The hasher's seed is secret, so that a caller cannot make texts collide.
    #[inline(always)]
    pub(in crate::check) fn push_text(&mut self, text: &str) {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        self.0.push(HASHER.hash_one(text));
    }

    /// Adding zero turns `-0.0` into `0.0`, which it equals.
    pub(in crate::check) fn push_number(&mut self, number: &Number) {
        self.0.push((number.to_f64() + 0.0).to_bits());
    }

    /// All values but strings and numbers share one digest.
    pub(in crate::check) fn push_other(&mut self) {
        self.0.push(u64::MAX);
    }

    #[cfg_attr(built_for_size, inline)]
    pub(in crate::check) fn all_differ(&mut self) -> bool {
        self.0.sort_unstable();
        self.0.windows(2).all(|pair| pair[0] != pair[1])
    }
}
