//! Narrows a whole catalog to the few names that are worth comparing with a wrong one.

use smallvec::SmallVec;

use super::likeness::{Query, Words};
use crate::cpu::with_wide_vectors;

/// How many candidates are taken by their signatures, and how many for each ending of the name.
const NEAREST: usize = 12;
const PER_ENDING: usize = 6;

/// Tools are known here by rank: their place in the order of names.
#[derive(Debug)]
pub(crate) struct Index {
    /// One bit for each pair of neighbouring letters. Near names differ in few bits.
    signatures: Box<[[u64; 2]]>,
    /// Each name's letters, whole and without its namespaces, sorted: a hash in the top 30 bits,
    /// then how much was cut, then the rank. Each name's subject is here too, as if most was cut.
    endings: Box<[u64]>,
}

impl Index {
    pub(crate) fn new<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        let (mut signatures, mut endings) = (Vec::new(), Vec::new());
        for (rank, name) in names.enumerate() {
            let words = Words::of(name);
            signatures.push(signature(&words.letters));
            for (word, start) in words.starts.iter().enumerate() {
                let cut = match word {
                    0 => 0,
                    _ if start.after_namespace => 1,
                    1 | 2 => 2,
                    _ => continue,
                };
                endings.push(ending_key(words.tail(word)) | cut << 32 | rank as u64);
            }
            endings.extend(subject_key(&words).map(|key| key | 3 << 32 | rank as u64));
        }
        endings.sort_unstable();
        Self { signatures: signatures.into(), endings: endings.into() }
    }

    /// The ranks to compare with `query`. A withheld tool is skipped before the list is cut,
    /// so that it cannot push another off it.
    pub(crate) fn candidates(
        &self,
        query: &Query<'_>,
        is_offered: impl Fn(usize) -> bool,
    ) -> SmallVec<[usize; 32]> {
        let words = &query.words;
        let mut ranks = self.nearest(signature(&words.letters), &is_offered);
        for (word, start) in words.starts.iter().enumerate() {
            let most = if word == 0 || start.after_namespace { PER_ENDING } else { 1 };
            ranks.extend(
                self.ending_in(words.tail(word)).filter(|&rank| is_offered(rank)).take(most),
            );
        }
        // A verb at the other end changes many pairs of letters, so signatures would miss it.
        let same_subject = subject_key(words).into_iter().flat_map(|key| self.with_key(key));
        ranks.extend(same_subject.filter(|&rank| is_offered(rank)).take(PER_ENDING));
        ranks.sort_unstable();
        ranks.dedup();
        ranks
    }

    /// Every tool whose name may be `name` in another style, or with a namespace before it.
    pub(crate) fn restyled(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.ending_in(&Words::of(name).letters)
    }

    fn ending_in(&self, letters: &[u8]) -> impl Iterator<Item = usize> + use<'_> {
        self.with_key(ending_key(letters))
    }

    fn with_key(&self, key: u64) -> impl Iterator<Item = usize> + use<'_> {
        let from = &self.endings[self.endings.partition_point(|&entry| entry < key)..];
        from.iter()
            .take_while(move |&&entry| entry >> 34 == key >> 34)
            .map(|&entry| entry as u32 as usize)
    }

    fn nearest(&self, sent: [u64; 2], is_offered: impl Fn(usize) -> bool) -> SmallVec<[usize; 32]> {
        const BLOCK: usize = 64;
        let mut best = SmallVec::<[(u8, usize); NEAREST + 1]>::new();
        let mut cutoff = (sent[0].count_ones() + sent[1].count_ones()).max(8) as u8 + 1;
        for (block, signatures) in self.signatures.chunks(BLOCK).enumerate() {
            // A loop of its own, with no branch, so that it is vectorised.
            let mut distances = [u8::MAX; BLOCK];
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (distance, real) in distances.iter_mut().zip(signatures) {
                        *distance = ((sent[0] ^ real[0]).count_ones()
                            + (sent[1] ^ real[1]).count_ones())
                            as u8;
                    }
                },
            );
            if distances.iter().fold(u8::MAX, |least, &distance| least.min(distance)) >= cutoff {
                continue;
            }
            for (rank, distance) in (block * BLOCK..).zip(distances) {
                if distance < cutoff && is_offered(rank) {
                    best.insert(
                        best.partition_point(|&(known, _)| known <= distance),
                        (distance, rank),
                    );
                    best.truncate(NEAREST);
                    cutoff = best.get(NEAREST - 1).map_or(cutoff, |&(worst, _)| worst);
                }
            }
        }
        best.into_iter().map(|(_, rank)| rank).collect()
    }
}

// Both hashes are fixed here, because they decide which suggestions every machine gives.

fn signature(letters: &[u8]) -> [u64; 2] {
    let (mut bits, mut previous) = ([0; 2], 0);
    for &letter in letters.iter().chain(&[0]) {
        let pair = u32::from_le_bytes([previous, letter, 0, 0]).wrapping_mul(0x9E37_79B1);
        let bit = (pair ^ pair >> 15).wrapping_mul(0x85EB_CA6B) >> 25;
        bits[bit as usize / 64] |= 1 << (bit % 64);
        previous = letter;
    }
    bits
}

/// The key of a name's subject, which is kept apart from those of endings by a byte that no name has.
fn subject_key(words: &Words) -> Option<u64> {
    let mut subject = words.subject().filter(|subject| !subject.is_empty())?;
    subject.push(0);
    Some(ending_key(&subject))
}

fn ending_key(letters: &[u8]) -> u64 {
    let mix = |hash: u64, &letter: &u8| {
        (hash.rotate_left(23) ^ u64::from(letter)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    letters.iter().fold(1, mix) >> 34 << 34
}
