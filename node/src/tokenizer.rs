//! Finds where each value stands in a JSON text, so that JavaScript can slice it out. That is faster
//! than `JSON.parse`, and rounds no integer. `lib/decoder.js` describes the tokens, and reads them.

use std::borrow::Cow;

use toolvet::json::{Fault, Kind, Number, Scanner, Source};

use crate::State;
use crate::answer::{Answer, DONE, Failure, MAX_SAFE_INTEGER, Outcome};
use crate::boundary::{Arguments, Tokens};
use crate::token_types::{ARRAY, BIG_INTEGER, END, LITERAL, NUMBER, OBJECT, STRING, UNESCAPED};

/// Stands for the id of a key that is too long, or that came when the table was full.
const NO_ID: usize = 0;
const MAX_KEYS: usize = 1 << 14;
const MAX_KEY_BYTES: usize = 64;

/// An id for each key seen, by which JavaScript finds the string that V8 has interned.
type Keys = foldhash::HashMap<Box<str>, u32>;

#[derive(Default)]
pub(crate) struct Tokenizer {
    pub(crate) tokens: Tokens,
    keys: Keys,
}

pub(crate) fn forget_keys(_: &Arguments<'_>, state: &mut State) -> Outcome {
    state.tokenizer.keys.clear();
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
        let mut writer = Writer {
            scanner: Scanner::new(if text.trim_ascii_start().is_empty() { b"{}" } else { text }),
            keys: &mut self.keys,
            tokens: self.tokens.get_mut(args),
            count: 2,
            is_ascii,
            counted: (text, 0),
            unescaped: String::new(),
        };
        writer.value().map_err(|_| Failure::Boundary)?;
        *writer.tokens.first_chunk_mut().ok_or(Failure::Boundary)? =
            [writer.count as f64, rank as f64];
        if writer.unescaped.is_empty() { DONE } else { Ok(Answer::Text(writer.unescaped)) }
    }
}

struct Writer<'a> {
    scanner: Scanner<'a>,
    keys: &'a mut Keys,
    tokens: &'a mut [f64],
    /// The number of tokens. If it exceeds `tokens`, JavaScript tries again with a larger array.
    count: usize,
    is_ascii: bool,
    /// The rest of the text, and the index in UTF-16 units at which it starts.
    counted: (&'a [u8], usize),
    unescaped: String,
}

impl<'a> Writer<'a> {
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
    fn value(&mut self) -> Result<(), Fault> {
        match self.scanner.kind()? {
            Kind::String => self.scanner.keep_string().map(|text| self.string(text)),
            Kind::Number => self.scanner.number().map(|number| self.number(number)),
            Kind::Bool => self.scanner.boolean().map(|value| self.token(LITERAL, value.into())),
            Kind::Null => self.scanner.null().map(|()| self.token(LITERAL, 2)),
            Kind::Array => self.array(),
            Kind::Object => self.object(),
        }
    }

    #[inline(never)]
    fn array(&mut self) -> Result<(), Fault> {
        self.token(ARRAY, 0);
        let mut items = self.scanner.array()?;
        while self.scanner.next_item(&mut items)? {
            self.value()?;
        }
        self.token(END, 0);
        Ok(())
    }

    #[inline(never)]
    fn object(&mut self) -> Result<(), Fault> {
        self.token(OBJECT, 0);
        let mut members = self.scanner.object()?;
        while let Some(key) = self.scanner.keep_key(&mut members)? {
            let id = self.keys.get(&*key).map(|&id| id as usize);
            let id = id.unwrap_or_else(|| self.new_id(&key));
            self.token(OBJECT, id);
            self.string(key);
            self.value()?;
        }
        self.token(END, 0);
        Ok(())
    }

    #[cold]
    fn new_id(&mut self, key: &str) -> usize {
        let id = self.keys.len() + 1;
        if id > MAX_KEYS || key.len() > MAX_KEY_BYTES {
            return NO_ID;
        }
        self.keys.insert(key.into(), id as u32);
        id
    }

    #[inline(always)]
    fn number(&mut self, number: Number) {
        let value = match number {
            Number::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => value as f64,
            Number::Float(_) | Number::Precise(_) => number.to_f64(),
            big => return self.append(BIG_INTEGER, big.to_string()),
        };
        self.token(NUMBER, 0);
        self.push(value);
    }

    #[inline(always)]
    fn string(&mut self, text: Cow<'a, str>) {
        let text = match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => return self.append(UNESCAPED, text),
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
    fn append(&mut self, token_type: usize, text: String) {
        self.token(token_type, if text.is_ascii() { text.len() } else { units(text.as_bytes()) });
        if self.unescaped.is_empty() {
            self.unescaped = text;
        } else {
            self.unescaped.push_str(&text);
        }
    }
}

/// The length of this UTF-8 in UTF-16 units. Each chunk's sum fits a byte, which vectorises best.
fn units(text: &[u8]) -> usize {
    let units = |&byte: &u8| u8::from(byte & 0xC0 != 0x80) + u8::from(byte >= 0xF0);
    text.chunks(96).map(|chunk| usize::from(chunk.iter().map(units).sum::<u8>())).sum()
}
