//! Encodes UTF-16 as WTF-8: UTF-8 in which a lone surrogate takes three bytes, like any other code
//! point of its size. The engine then refuses it, where a library would have replaced it.
//! With `encoding_rs` in its place, a typical `check` also takes a tenth more instructions.

use std::hint::black_box;

const BLOCK: usize = 16;

/// The room that [`encode`] needs after the string.
pub(crate) const PADDING: usize = BLOCK + 1;

/// Encodes the first `count` of `units`, and returns the length. `out` is three times as long.
#[inline]
pub(crate) fn encode(units: &mut [u16], count: usize, out: &mut [u8]) -> usize {
    // Whole blocks are encoded, and each unit of padding comes to one byte.
    units[count..][..PADDING].fill(0);
    let padded = count.next_multiple_of(BLOCK);
    let blocks = units[..padded].as_chunks::<BLOCK>().0;
    // Most text is all ASCII, so it is narrowed first and tested once.
    let mut seen = [0; BLOCK];
    for (block, out) in blocks.iter().zip(out.as_chunks_mut().0) {
        *out = block.map(|unit| unit as u8);
        seen = std::array::from_fn(|at| seen[at] | block[at]);
    }
    if is_ascii(&seen) { count } else { encode_blocks(units, padded, out) - (padded - count) }
}

#[inline(always)]
fn is_ascii(block: &[u16; BLOCK]) -> bool {
    block.iter().fold(0, |all, unit| all | unit) < 0x80
}

#[inline(never)]
fn encode_blocks(units: &[u16], count: usize, out: &mut [u8]) -> usize {
    toolvet::with_wide_vectors(
        #[inline(always)]
        || each_block(units, count, out),
    )
}

#[inline(always)]
fn each_block(units: &[u16], count: usize, out: &mut [u8]) -> usize {
    let mut first = [0; BLOCK + 2];
    first[1..].copy_from_slice(&units[..=BLOCK]);
    let mut length = 0;
    for (index, block) in units[..count].as_chunks::<BLOCK>().0.iter().enumerate() {
        if is_ascii(block) {
            out[length..][..BLOCK].copy_from_slice(&block.map(|unit| unit as u8));
            length += BLOCK;
        } else {
            let window = (index * BLOCK).checked_sub(1).and_then(|at| units[at..].first_chunk());
            let room = out[length..].first_chunk_mut().expect("there is room for the padding");
            length += encode_mixed(window.unwrap_or(&first), room);
        }
    }
    length
}

/// Encodes the block in the middle of `window`. Each half of a surrogate pair gives two of the pair's
/// four bytes, so no unit depends on another's length and the first loop can be vectorised.
#[inline(always)]
fn encode_mixed(window: &[u16; BLOCK + 2], out: &mut [u8; 3 * BLOCK + 4]) -> usize {
    let (mut heads, mut tails, mut widths) = ([0u16; BLOCK], [0u16; BLOCK], [0u16; BLOCK]);
    for at in 0..BLOCK {
        let (before, unit, after) = (window[at], window[at + 1], window[at + 2]);
        let is_pair = |high: u16, low: u16| (high >> 10 == 0x36) & (low >> 10 == 0x37);
        let (opens, closes) = (is_pair(unit, after), is_pair(before, unit));
        let (plane, last) = ((unit & 0x3FF) + 0x40, 0x80 | unit & 0x3F);
        let pick = |when: bool, then: u16, otherwise: u16| {
            let mask = u16::from(when).wrapping_neg();
            then & mask | otherwise & !mask
        };
        let head = 0x80E0 | unit >> 12 | (unit >> 6 & 0x3F) << 8;
        let head = pick(unit < 0x800, 0xC0 | unit >> 6 | last << 8, head);
        let head = pick(opens, 0x80F0 | plane >> 8 | (plane >> 2 & 0x3F) << 8, head);
        let head = pick(closes, 0x80 | (before & 3) << 4 | unit >> 6 & 0xF | last << 8, head);
        (heads[at], tails[at]) = (pick(unit < 0x80, unit, head), last);
        widths[at] = 1 + u16::from(unit >= 0x80) + u16::from((unit >= 0x800) & !opens & !closes);
    }
    let words: [u32; BLOCK] =
        std::array::from_fn(|at| u32::from(heads[at]) | u32::from(tails[at]) << 16);
    // The words go through memory: to take each out of its vector costs more.
    let (words, widths, mut length) = (black_box(&words), black_box(&widths), 0);
    for at in 0..BLOCK {
        out[length..length + 4].copy_from_slice(&words[at].to_le_bytes());
        length += usize::from(widths[at] & 3);
    }
    length
}
