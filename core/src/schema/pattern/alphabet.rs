//! Groups the characters that a pattern cannot tell apart into symbols. `^\p{L}{1,99}$` has two
//! symbols, letters and the rest, so its count multiplies no Unicode table.

use std::ops::Range;

use foldhash::HashMap;

use super::Fault;
use super::sets::Span;
use super::tree::Direction;

pub(super) type Symbol = u16;
/// The place of a set among those that the alphabet was made from.
pub(super) type SetId = u16;

/// What it costs, in units of work, to search the ranges for a character.
const SEARCH_COST: usize = 8;

#[derive(Debug)]
pub(super) struct Alphabet {
    ascii: [Symbol; 128],
    /// For each set, whether it holds each ASCII character. It makes long runs quick to pass.
    ascii_members: Box<[[bool; 128]]>,
    /// The first code point of each range of like characters, and the symbol of that range.
    starts: Box<[u32]>,
    symbols: Box<[Symbol]>,
    /// For each symbol, a row of `row_words` words with one bit for each set that holds it.
    rows: Box<[u64]>,
    row_words: usize,
    len: usize,
}

impl Alphabet {
    pub(super) fn new(sets: &[Vec<Span>]) -> Result<Self, Fault> {
        // Going up the code points, each edge enters or leaves one set. There can be 200,000 edges,
        // so each is sorted as one number, which is quick even in a build for size.
        let mut edges = Vec::<u64>::new();
        for (set, spans) in sets.iter().enumerate() {
            let edge = |code: u32| u64::from(code) << 32 | set as u64;
            edges.extend(spans.iter().flat_map(|&(first, last)| [edge(first), edge(last + 1)]));
        }
        edges.sort_unstable();
        let edges = edges.into_iter().map(|edge| ((edge >> 32) as u32, edge as SetId));
        let row_words = sets.len() / 64 + 1;
        let (mut row, mut rows) = (vec![0u64; row_words], Vec::new());
        let (mut starts, mut symbols) = (Vec::new(), Vec::new());
        let mut known = HashMap::<Vec<u64>, Symbol>::default();
        let (mut edges, mut start) = (edges.peekable(), 0);
        while start <= char::MAX.into() {
            while let Some((_, set)) = edges.next_if(|&(code, _)| code == start) {
                row[usize::from(set / 64)] ^= 1 << (set % 64);
            }
            if !known.contains_key(&row) {
                let too_many = Fault::TooLarge(Symbol::MAX.into(), "kinds of character");
                known.insert(row.clone(), Symbol::try_from(known.len()).or(Err(too_many))?);
                rows.extend(&row);
            }
            starts.push(start);
            symbols.push(known[&row]);
            start = edges.peek().map_or(u32::MAX, |&(code, _)| code);
        }
        let ascii = std::array::from_fn(|code| symbols[range_of(&starts, code as u32)]);
        let ascii_members = sets.iter().map(|spans| ascii_members(spans)).collect();
        Ok(Self {
            ascii,
            ascii_members,
            starts: starts.into(),
            symbols: symbols.into(),
            rows: rows.into(),
            row_words,
            len: known.len(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn is_in(&self, symbol: Symbol, set: SetId) -> bool {
        let (symbol, set) = (usize::from(symbol), usize::from(set));
        self.rows[symbol * self.row_words + set / 64] >> (set % 64) & 1 == 1
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&*self.ascii_members)
            + size_of_val(&*self.starts)
            + size_of_val(&*self.symbols)
            + size_of_val(&*self.rows)
    }
}

fn ascii_members(spans: &[Span]) -> [bool; 128] {
    let mut members = [false; 128];
    for &(first, last) in spans.iter().take_while(|&&(first, _)| first < 128) {
        members[first as usize..=last.min(127) as usize].fill(true);
    }
    members
}

fn range_of(starts: &[u32], code: u32) -> usize {
    starts.partition_point(|&start| start <= code) - 1
}

/// Reads a text as symbols.
pub(super) struct Reader<'a> {
    pub(super) alphabet: &'a Alphabet,
    pub(super) text: &'a str,
    /// The units of work done and not yet charged to the budget.
    pub(super) work: usize,
    /// The range and the symbol of the last character beyond ASCII. The next is likely to be alike.
    recent: (Range<u32>, Symbol),
}

impl<'a> Reader<'a> {
    pub(super) fn new(alphabet: &'a Alphabet, text: &'a str) -> Self {
        Self { alphabet, text, work: 0, recent: (0..0, 0) }
    }

    #[inline(always)]
    pub(super) fn symbol(&mut self, character: char) -> Symbol {
        let (starts, code) = (&self.alphabet.starts, u32::from(character));
        if character.is_ascii() {
            return self.alphabet.ascii[code as usize];
        }
        if !self.recent.0.contains(&code) {
            let range = range_of(starts, code);
            let end = starts.get(range + 1).map_or(u32::MAX, |&end| end);
            self.recent = (starts[range]..end, self.alphabet.symbols[range]);
            self.work += SEARCH_COST;
        }
        self.recent.1
    }

    /// The position on the other side of the next character, if that is in the set.
    #[inline(always)]
    pub(super) fn pass(&mut self, set: SetId, at: usize, direction: Direction) -> Option<usize> {
        let (character, beyond) = character_at(self.text, at, direction)?;
        self.alphabet.is_in(self.symbol(character), set).then_some(beyond)
    }

    /// The position after at most `most` characters of the set, and how many they were.
    #[inline(always)]
    pub(super) fn pass_up_to(
        &mut self,
        most: u32,
        set: SetId,
        start: usize,
        direction: Direction,
    ) -> (usize, u32) {
        let (mut at, mut passed) = (start, 0);
        if direction == Direction::Forward {
            let members = &self.alphabet.ascii_members[usize::from(set)];
            let ahead = &self.text.as_bytes()[start..];
            let ahead = &ahead[..ahead.len().min(most as usize)];
            let is_member = |byte: &&u8| members.get(usize::from(**byte)) == Some(&true);
            passed = ahead.iter().take_while(is_member).count() as u32;
            at += passed as usize;
        }
        let ascii = passed;
        while passed < most
            && let Some(beyond) = self.pass(set, at, direction)
        {
            (at, passed) = (beyond, passed + 1);
        }
        self.work += at.abs_diff(start) + (passed - ascii) as usize;
        (at, passed)
    }
}

/// The character next to a position, and the position on its other side.
#[inline(always)]
pub(super) fn character_at(text: &str, at: usize, direction: Direction) -> Option<(char, usize)> {
    match direction {
        Direction::Forward => text[at..].chars().next().map(|next| (next, at + next.len_utf8())),
        Direction::Backward => {
            text[..at].chars().next_back().map(|last| (last, at - last.len_utf8()))
        }
    }
}
