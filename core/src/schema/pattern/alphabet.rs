//! Groups the characters that a pattern cannot tell apart into symbols. `^\p{L}{1,99}$` has two
//! symbols, letters and the rest, so its count multiplies no Unicode table.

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
    /// The first code point of each range of like characters, and the symbol of that range.
    starts: Box<[u32]>,
    symbols: Box<[Symbol]>,
    /// For each symbol, a row of `row_words` words with one bit for each set that holds it.
    rows: Box<[u64]>,
    row_words: usize,
}

impl Alphabet {
    pub(super) fn new(sets: &[Vec<Span>]) -> Result<Self, Fault> {
        // Going up the code points, each edge enters or leaves one set.
        let mut edges = Vec::new();
        for (set, spans) in sets.iter().enumerate() {
            edges.extend(spans.iter().flat_map(|&(first, last)| [(first, set), (last + 1, set)]));
        }
        edges.sort();
        let row_words = sets.len() / 64 + 1;
        let (mut row, mut rows) = (vec![0u64; row_words], Vec::new());
        let (mut starts, mut symbols) = (Vec::new(), Vec::new());
        let mut known = HashMap::<Vec<u64>, Symbol>::default();
        let (mut edges, mut start) = (edges.into_iter().peekable(), 0);
        while start <= char::MAX.into() {
            while let Some((_, set)) = edges.next_if(|&(code, _)| code == start) {
                row[set / 64] ^= 1 << (set % 64);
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
        Ok(Self {
            ascii,
            starts: starts.into(),
            symbols: symbols.into(),
            rows: rows.into(),
            row_words,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len() / self.row_words
    }

    #[inline]
    pub(super) fn is_in(&self, symbol: Symbol, set: SetId) -> bool {
        let (symbol, set) = (usize::from(symbol), usize::from(set));
        self.rows[symbol * self.row_words + set / 64] >> (set % 64) & 1 == 1
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.symbols) + size_of_val(&*self.rows)
    }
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
    /// The range of the last character beyond ASCII, where the next is likely to be too.
    recent: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(alphabet: &'a Alphabet, text: &'a str) -> Self {
        Self { alphabet, text, work: 0, recent: 0 }
    }

    /// The symbol next to a position, and the position on its other side.
    #[inline(always)]
    pub(super) fn read(&mut self, at: usize, direction: Direction) -> Option<(Symbol, usize)> {
        let (byte, beyond) = match direction {
            Direction::Forward => (*self.text.as_bytes().get(at)?, at + 1),
            Direction::Backward => (*self.text.as_bytes().get(at.wrapping_sub(1))?, at - 1),
        };
        match self.alphabet.ascii.get(usize::from(byte)) {
            Some(&symbol) => Some((symbol, beyond)),
            None => self.read_beyond_ascii(at, direction),
        }
    }

    fn read_beyond_ascii(&mut self, at: usize, direction: Direction) -> Option<(Symbol, usize)> {
        let (character, beyond) = character_at(self.text, at, direction)?;
        let (starts, code) = (&self.alphabet.starts, u32::from(character));
        if code < starts[self.recent] || starts.get(self.recent + 1).is_some_and(|&end| end <= code)
        {
            self.recent = range_of(starts, code);
            self.work += SEARCH_COST;
        }
        Some((self.alphabet.symbols[self.recent], beyond))
    }
}

/// The character next to a position, and the position on its other side.
#[inline]
pub(super) fn character_at(text: &str, at: usize, direction: Direction) -> Option<(char, usize)> {
    match direction {
        Direction::Forward => text[at..].chars().next().map(|next| (next, at + next.len_utf8())),
        Direction::Backward => {
            text[..at].chars().next_back().map(|last| (last, at - last.len_utf8()))
        }
    }
}
