//! Where each value stands in a JSON text, so that JavaScript can slice it out. That is several
//! times as fast as `JSON.parse`, and rounds no integer. `lib/outline.js` has the format.

use std::borrow::Cow;
use std::cell::Cell;

use toolvet::json::{Fault, Kind, Number, Scanner, Source};

use crate::answer::{Answer, Failure, MAX_SAFE_INTEGER, Outcome};
use crate::napi::{Arguments, Scratch};
use crate::tags::{ARRAY, BIG_INTEGER, END, LITERAL, NUMBER, OBJECT, STRING, UNESCAPED};

/// The id of a key that has none.
const UNLISTED: usize = 0;
const MOST_KEYS: usize = 1 << 14;
const LONGEST_KEY: usize = 64;

/// A number for each key seen, by which JavaScript finds the string that V8 has interned.
pub(crate) type Keys = foldhash::HashMap<Box<str>, u32>;

pub(crate) fn forget_keys(_: &Arguments<'_>, scratch: &mut Scratch) -> Outcome {
    scratch.keys.clear();
    Ok(Answer::Number(0))
}

/// Outlines a string that the addon has written or checked.
pub(crate) fn outline(given: &Arguments<'_>, scratch: &mut Scratch) -> Outcome {
    given.text(0, &mut scratch.text)?;
    write(given, scratch, 0)
}

/// Outlines the string in `scratch.text`, and answers with the strings in it that have escapes.
pub(crate) fn write(given: &Arguments<'_>, scratch: &mut Scratch, rank: usize) -> Outcome {
    let text = scratch.text.bytes();
    let mut writer = Writer {
        scanner: Scanner::new(if text.trim_ascii_start().is_empty() { b"{}" } else { text }),
        keys: &mut scratch.keys,
        tokens: given.outline(),
        count: 2,
        is_ascii: scratch.text.is_ascii(),
        counted: (text, 0),
        unescaped: String::new(),
    };
    writer.value().map_err(|_| Failure::Node)?;
    let [count, tool] = writer.tokens.first_chunk().ok_or(Failure::Node)?;
    count.set(writer.count as f64);
    tool.set(rank as f64);
    Ok(if writer.unescaped.is_empty() { Answer::Number(0) } else { Answer::Text(writer.unescaped) })
}

struct Writer<'a> {
    scanner: Scanner<'a>,
    keys: &'a mut Keys,
    tokens: &'a [Cell<f64>],
    /// Goes on past the end of `tokens`, to say how many there must be room for.
    count: usize,
    is_ascii: bool,
    /// The rest of the text, and the index in UTF-16 units at which it starts.
    counted: (&'a [u8], usize),
    unescaped: String,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    fn push(&mut self, token: f64) {
        if let Some(slot) = self.tokens.get(self.count) {
            slot.set(token);
        }
        self.count += 1;
    }

    #[inline(always)]
    fn token(&mut self, tag: usize, detail: usize) {
        self.push((detail * 8 + tag) as i64 as f64);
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
            let id = id.unwrap_or_else(|| self.list(&key));
            self.token(OBJECT, id);
            self.string(key);
            self.value()?;
        }
        self.token(END, 0);
        Ok(())
    }

    #[cold]
    fn list(&mut self, key: &str) -> usize {
        let id = self.keys.len() + 1;
        if id > MOST_KEYS || key.len() > LONGEST_KEY {
            return UNLISTED;
        }
        self.keys.insert(key.into(), id as u32);
        id
    }

    #[inline(always)]
    fn number(&mut self, number: Number) {
        let value = match number {
            Number::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => value as f64,
            Number::Float(_) | Number::Precise(_) => number.to_f64(),
            big => return self.aside(BIG_INTEGER, big.to_string()),
        };
        self.token(NUMBER, 0);
        self.push(value);
    }

    #[inline(always)]
    fn string(&mut self, text: Cow<'a, str>) {
        let text = match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => return self.aside(UNESCAPED, text),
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

    fn aside(&mut self, tag: usize, text: String) {
        self.token(tag, if text.is_ascii() { text.len() } else { units(text.as_bytes()) });
        if self.unescaped.is_empty() {
            self.unescaped = text;
        } else {
            self.unescaped.push_str(&text);
        }
    }
}

/// The length of UTF-8 in UTF-16. Sums of bytes are vectorised best.
fn units(text: &[u8]) -> usize {
    let units = |&byte: &u8| u8::from(byte & 0xC0 != 0x80) + u8::from(byte >= 0xF0);
    text.chunks(96).map(|chunk| usize::from(chunk.iter().map(units).sum::<u8>())).sum()
}
