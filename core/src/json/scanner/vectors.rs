//! Looks at 16 or 64 bytes of text at once. Every load is bounds-checked: near the end of the text
//! it moves back, and never past the end.

use wide::{i8x16, u8x16};

use crate::cpu::with_wide_vectors;
use crate::json::text::head;

pub(super) const WINDOW: usize = 16;
pub(super) const BLOCK: usize = 64;

/// The 16 bytes that start at `from`, or the last 16; and how many of them lie before `from`.
/// A shorter text is padded with zeros.
#[inline(always)]
pub(super) fn window(bytes: &[u8], from: usize) -> ([u8; WINDOW], usize) {
    let Some(last) = bytes.len().checked_sub(WINDOW) else {
        return (padded(bytes), from.min(WINDOW));
    };
    let start = from.min(last);
    (load(bytes, start), from - start)
}

#[cfg_attr(not(built_for_size), inline(never))]
#[cfg_attr(built_for_size, inline)]
fn padded(short: &[u8]) -> [u8; WINDOW] {
    head(short).to_le_bytes()
}

#[inline(always)]
fn load(bytes: &[u8], at: usize) -> [u8; WINDOW] {
    *bytes[at..].first_chunk().expect("the caller has left room")
}

/// Which bytes end a plain run in a string: quotes, backslashes and control characters always, and
/// what is not ASCII unless it is known to be UTF-8.
#[derive(Clone, Copy)]
pub(super) struct Stops {
    flip: u8,
}

impl Stops {
    pub(super) const UNCHECKED: Self = Self { flip: 0x02 };
    pub(super) const CHECKED: Self = Self { flip: 0x82 };

    /// Flipping bit 1 puts the quote just after the control characters, so one comparison finds
    /// both. It is signed, so it finds what is not ASCII too, unless the sign is flipped as well.
    #[inline(always)]
    fn but_backslashes(self, bytes: u8x16) -> u8x16 {
        let flipped: i8x16 = wide::bytemuck::cast(bytes ^ u8x16::splat(self.flip));
        wide::bytemuck::cast(flipped.simd_lt(i8x16::splat((0x21 | self.flip & 0x80) as i8)))
    }

    #[inline(always)]
    fn of(self, bytes: u8x16) -> u8x16 {
        self.but_backslashes(bytes) | is(bytes, b'\\')
    }

    #[inline(always)]
    fn bits(self, window: [u8; WINDOW]) -> u64 {
        self.of(u8x16::from_array(window)).to_bitmask().into()
    }
}

#[inline(always)]
fn is(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

/// The stops in up to 64 bytes, one bit each. Several short strings are found from one block, each
/// for a shift and a count.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    start: usize,
    bits: u64,
}

impl Block {
    /// A block that holds `from`, if the text does.
    #[inline(always)]
    pub(super) fn at(bytes: &[u8], from: usize, stops: Stops) -> Self {
        let Some(last) = bytes.len().checked_sub(WINDOW) else {
            return Self { start: 0, bits: stops.bits(padded(bytes)) & ((1 << bytes.len()) - 1) };
        };
        let (start, mut bits) = (from.min(last), 0);
        for offset in [0, 16, 32, 48] {
            let at = (start + offset).min(last);
            bits |= stops.bits(load(bytes, at)) << (at - start);
        }
        Self { start, bits }
    }

    /// The first stop at or after `from`, if this block has one.
    #[inline(always)]
    pub(super) fn next(self, from: usize) -> Option<usize> {
        let offset = from.wrapping_sub(self.start);
        let ahead = (offset < BLOCK).then(|| self.bits >> offset)?;
        (ahead != 0).then(|| from + ahead.trailing_zeros() as usize)
    }

    pub(super) fn end(self) -> usize {
        self.start + BLOCK
    }

    /// The next block of text that is known to be UTF-8, with none of this one's stops.
    #[inline(always)]
    fn following(self, bytes: &[u8]) -> Option<Self> {
        let start = self.end();
        let block = (start < bytes.len()).then(|| Self::at(bytes, start, Stops::CHECKED))?;
        Some(Self { start, bits: block.bits >> (start - block.start) })
    }
}

/// Up to 48 bytes from `from` on, unless they are sure not to hold a quote.
#[inline(always)]
pub(super) fn near_quote(bytes: &[u8], from: usize) -> Option<&[u8]> {
    let quotes = |offset| is(u8x16::from_array(window(bytes, from + offset).0), b'"');
    let is_near = (quotes(0) | quotes(16) | quotes(32)).to_bitmask() != 0;
    bytes.get(from..bytes.len().min(from + 3 * WINDOW)).filter(|_| is_near)
}

/// Skips the whole blocks of a long string that hold no stops but the escapes of ordinary text and
/// code. Returns where it has stopped, and whether it has passed an escape.
#[inline(always)]
pub(super) fn skip_ordinary(bytes: &[u8], mut at: usize, stops: Stops) -> (usize, bool) {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    // `pending` is 1 if the last block has ended inside an escape.
    let (mut pending, mut escaped) = (0, false);
    at += plain_length(&bytes[at..], stops);
    for block in bytes[at..].as_chunks::<BLOCK>().0 {
        let parts = [0, 16, 32, 48].map(|at| u8x16::from_array(load(block, at)));
        let any = parts.iter().fold(u8x16::splat(0), |any, &part| any | stops.of(part));
        if u64::from(any.to_bitmask()) | pending != 0 {
            let backslashes = mask(parts, |part| is(part, b'\\'));
            if backslashes | pending == 0 {
                break;
            }
            // simdjson's way to find the bytes that follow an odd run of backslashes.
            let opening = backslashes & !pending;
            let follow = opening << 1 | pending;
            let (even_runs, overflow) = (opening & !EVEN & !follow).overflowing_add(opening);
            let escapees = (EVEN ^ even_runs << 1) & follow;
            let ordinary = backslashes
                | mask(parts, |p| is(p, b'n') | is(p, b'"') | is(p, b't') | is(p, b'r'));
            if escapees & !ordinary | mask(parts, |part| stops.but_backslashes(part)) & !escapees
                != 0
            {
                break;
            }
            (pending, escaped) = (u64::from(overflow), true);
        }
        at += BLOCK;
    }
    (at - pending as usize, escaped)
}

/// The length of a start of `bytes` that has no stops. It is plain code, so that it can be compiled
/// for wider vectors than every processor of the target has.
#[inline(always)]
fn plain_length(bytes: &[u8], stops: Stops) -> usize {
    const STRIDE: usize = 256;
    if bytes.len() < 4 * STRIDE {
        return 0;
    }
    with_wide_vectors(
        #[inline(always)]
        move || {
            let limit = (0x21 | stops.flip & 0x80) as i8;
            let is_stop = |byte: u8| (((byte ^ stops.flip) as i8) < limit) | (byte == b'\\');
            let is_plain = |stride: &&[u8; STRIDE]| {
                !stride.iter().fold(false, |any, &byte| any | is_stop(byte))
            };
            STRIDE * bytes.as_chunks().0.iter().take_while(is_plain).count()
        },
    )
}

#[inline(always)]
fn mask(parts: [u8x16; 4], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let bits = |index: usize| u64::from(test(parts[index]).to_bitmask()) << (WINDOW * index);
    bits(0) | bits(1) | bits(2) | bits(3)
}

/// One bit for each byte from `from` on that is not a digit. The bits past the window are set.
#[inline(always)]
pub(super) fn non_digits(bytes: &[u8], from: usize) -> u64 {
    let (window, before) = window(bytes, from);
    !(u64::from(is_digit(u8x16::from_array(window)).to_bitmask()) >> before)
}

#[inline(always)]
fn is_digit(bytes: u8x16) -> u8x16 {
    let values = bytes - u8x16::splat(b'0');
    values.min(u8x16::splat(9)).simd_eq(values)
}

/// One bit for the comma after each plain numeral at the start of a block of an array's items.
#[inline(always)]
pub(super) fn commas_after_numerals(block: &[u8; BLOCK], fractions: bool) -> u64 {
    let parts = [0, 16, 32, 48].map(|at| u8x16::from_array(load(block, at)));
    let all = |byte| mask(parts, |part| is(part, byte));
    let (digits, commas, signs) = (mask(parts, is_digit), all(b','), all(b'-'));
    let blanks = mask(parts, |part| is(part, b' ') | is(part, b'\n'));
    let points = if fractions { all(b'.') } else { 0 };
    let allowed =
        digits | (blanks | signs) & ((commas | blanks) << 1 | 1) | (commas | points) & digits << 1;
    let leading_zeros = all(b'0') & !((digits | points) << 1) & digits >> 1;
    // The carry runs through a fraction's digits, and lands on what follows them.
    let second_points = (points << 1).wrapping_add(digits) & points;
    let faults = !allowed | leading_zeros | second_points;
    commas & !faults & faults.wrapping_sub(1)
}

/// The places of the bytes that cannot stand in a JSON string as they are.
#[inline(always)]
pub(in crate::json) fn stops_in(bytes: &[u8]) -> impl Iterator<Item = usize> {
    StopsIn { bytes, block: Block::at(bytes, 0, Stops::CHECKED) }
}

/// Unlike `iter::from_fn`, this has a `next` that is inlined even in a build for size.
struct StopsIn<'b> {
    bytes: &'b [u8],
    block: Block,
}

impl Iterator for StopsIn<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.block.bits == 0 {
            self.block = self.block.following(self.bytes)?;
        }
        let stop = self.block.start + self.block.bits.trailing_zeros() as usize;
        self.block.bits &= self.block.bits - 1;
        Some(stop)
    }
}
