//! Finds where each value stands in a JSON text, so that JavaScript can slice it out. That is faster
//! than `JSON.parse`, and rounds no integer. `lib/decoder.js` describes the tokens, and reads them.

use std::borrow::Cow;

use foldhash::HashMap;
use toolvet::json::{Fault, Kind, Number, Scanner, Source};

use crate::State;
use crate::answer::{Answer, DONE, Failure, MAX_SAFE_INTEGER, NOT_PLAIN, Outcome};
use crate::boundary::{Arguments, Tokens};
use crate::token_types::{ARRAY, BIG_INTEGER, END, LITERAL, NUMBER, OBJECT, STRING, UNESCAPED};

/// Stands for the id of a key that is too long, or that came when the table was full.
const NO_ID: usize = 0;
const MAX_KEYS: usize = 1 << 14;
const MAX_KEY_BYTES: usize = 64;

/// An id for each key seen, by which JavaScript finds the string that V8 has interned.
#[derive(Default)]
struct Keys {
    /// By [`head`](toolvet::json::Text::head), which is all of such a key and is quicker to hash and to compare.
    short: HashMap<u128, u32>,
    long: HashMap<Box<str>, u32>,
}

impl Keys {
    /// `head` is that of the key as it is written.
    #[inline(always)]
    fn id(&mut self, head: u128, key: &str) -> usize {
        let is_short = head >> 120 == 0;
        let known = if is_short { self.short.get(&head) } else { self.long.get(key) };
        known.map(|&id| id as usize).unwrap_or_else(|| self.add(is_short.then_some(head), key))
    }

    #[cold]
    fn add(&mut self, head: Option<u128>, key: &str) -> usize {
        let id = self.short.len() + self.long.len() + 1;
        if id > MAX_KEYS || key.len() > MAX_KEY_BYTES {
            return NO_ID;
        }
        match head {
            Some(head) => self.short.insert(head, id as u32),
            None => self.long.insert(key.into(), id as u32),
        };
        id
    }
}

#[derive(Default)]
pub(crate) struct Tokenizer {
    pub(crate) tokens: Tokens,
    keys: Keys,
}

pub(crate) fn forget_keys(_: &Arguments<'_>, state: &mut State) -> Outcome {
    state.tokenizer.keys = Keys::default();
    DONE
}

/// Tokenizes a string that the engine has written or checked.
pub(crate) fn tokenize(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (text, is_ascii) = args.text_and_is_ascii(0, &mut state.text)?;
    state.tokenizer.write(args, text, is_ascii, 0)
}

impl Tokenizer {
    /// Writes the tokens of `text`. The answer joins the strings that cannot be sliced out of it.
    pub(crate) fn write(
        &mut self,
        args: &Arguments<'_>,
        text: &[u8],
        is_ascii: bool,
        rank: usize,
    ) -> Outcome {
        let text = if text.trim_ascii_start().is_empty() { b"{}" } else { text };
        let mut writer = self.writer(args, text, is_ascii);
        writer.value(&mut Scanner::new(text)).map_err(|_| Failure::Boundary)?;
        writer.finish(rank)
    }

    /// Writes the tokens of one flat list of integers and nulls, unless it is too long or lacks a row.
    pub(crate) fn write_rows<const WIDTH: usize>(
        &mut self,
        args: &Arguments<'_>,
        rows: impl Iterator<Item = Option<[Option<i64>; WIDTH]>>,
    ) -> Outcome {
        let mut writer = self.writer(args, b"", true);
        writer.token(ARRAY, 0);
        for row in rows {
            let Some(row) = row else { return NOT_PLAIN };
            for item in row {
                match item {
                    Some(integer) => writer.number(Number::Int(integer)),
                    None => writer.token(LITERAL, 2),
                }
            }
        }
        writer.token(END, 0);
        if writer.count > writer.tokens.len() { NOT_PLAIN } else { writer.finish(0) }
    }

    #[inline(always)]
    fn writer<'a>(
        &'a mut self,
        args: &Arguments<'_>,
        text: &'a [u8],
        is_ascii: bool,
    ) -> Writer<'a> {
        Writer {
            keys: &mut self.keys,
            tokens: self.tokens.get_mut(args),
            count: 2,
            is_ascii,
            counted: (text, 0),
            unescaped: String::new(),
        }
    }
}

struct Writer<'a> {
    keys: &'a mut Keys,
    tokens: &'a mut [f64],
    /// The number of tokens. If it exceeds `tokens`, JavaScript tries again with a larger array.
    count: usize,
    is_ascii: bool,
    /// The rest of the text, and the index in UTF-16 units at which it starts.
    counted: (&'a [u8], usize),
    unescaped: String,
}

impl Writer<'_> {
    #[inline(always)]
    fn finish(self, rank: usize) -> Outcome {
        *self.tokens.first_chunk_mut().ok_or(Failure::Boundary)? = [self.count as f64, rank as f64];
        if self.unescaped.is_empty() { DONE } else { Ok(Answer::Text(self.unescaped)) }
    }

    #[inline(always)]
    fn push(&mut self, token: f64) {
        if let Some(slot) = self.tokens.get_mut(self.count) {
            *slot = token;
        }
        self.count += 1;
    }

    #[inline(always)]
    fn token(&mut self, token_type: usize, payload: usize) {
        self.push((payload * 8 + token_type) as i64 as f64);
    }

    #[inline(always)]
    fn value(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        match scanner.kind()? {
            Kind::String => scanner.string().map(|text| self.string(text.to_cow())),
            Kind::Number => scanner.number().map(|number| self.number(number)),
            Kind::Bool => scanner.boolean().map(|value| self.token(LITERAL, value.into())),
            Kind::Null => scanner.null().map(|()| self.token(LITERAL, 2)),
            Kind::Array => self.array(scanner),
            Kind::Object => self.object(scanner),
        }
    }

    #[inline(never)]
    fn array(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        self.token(ARRAY, 0);
        let mut items = scanner.array()?;
        while scanner.next_item(&mut items)? {
            self.value(scanner)?;
        }
        self.token(END, 0);
        Ok(())
    }

    #[inline(never)]
    fn object(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        self.token(OBJECT, 0);
        let mut members = scanner.object()?;
        while let Some(key) = scanner.next_key(&mut members)? {
            let (head, key) = (key.head(), key.to_cow());
            let id = self.keys.id(head, &key);
            self.token(OBJECT, id);
            self.string(key);
            self.value(scanner)?;
        }
        self.token(END, 0);
        Ok(())
    }

    #[inline(always)]
    fn number(&mut self, number: Number) {
        let value = match number {
            Number::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => value as f64,
            Number::Float(_) | Number::Precise(_) => number.to_f64(),
            big => return self.append(BIG_INTEGER, big.to_string().into()),
        };
        self.token(NUMBER, 0);
        self.push(value);
    }

    #[inline(always)]
    fn string(&mut self, text: Cow<'_, str>) {
        let text = match text {
            Cow::Borrowed(text) => text,
            owned => return self.append(UNESCAPED, owned),
        };
        let (rest, index) = self.counted;
        let gap = text.as_ptr().addr() - rest.as_ptr().addr();
        let (mut start, mut length) = (gap, text.len());
        if !self.is_ascii {
            (start, length) = (index + units(&rest[..gap]), units(text.as_bytes()));
            self.counted = (&rest[gap + text.len()..], start + length);
        }
        self.token(STRING, length);
        self.push(start as i64 as f64);
    }

    /// Appends a string that is not in the text as it stands to the answer.
    fn append(&mut self, token_type: usize, text: Cow<'_, str>) {
        self.token(token_type, if text.is_ascii() { text.len() } else { units(text.as_bytes()) });
        if self.unescaped.is_empty() {
            self.unescaped = text.into_owned();
        } else {
            self.unescaped.push_str(&text);
        }
    }
}

/// The length of this UTF-8 in UTF-16 units. Each chunk's sum fits a byte, which vectorises best.
fn units(text: &[u8]) -> usize {
    let sum = |chunk: &[u8]| chunk.iter().copied().map(units_begun_by).sum::<u8>();
    text.chunks(96).map(|chunk| usize::from(sum(chunk))).sum()
}

/// The UTF-16 units of the character that this byte of UTF-8 begins, or 0 if it begins none.
#[inline(always)]
pub(crate) fn units_begun_by(byte: u8) -> u8 {
    u8::from(byte & 0xC0 != 0x80) + u8::from(byte >= 0xF0)
}
