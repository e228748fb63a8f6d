//! Respells text that is nearly JSON, such as a Python literal, for the scanner to read.
//!
//! This is no parser. It swaps single tokens for their JSON spelling and adds none, so text that is
//! cut off, concatenated or short of a quote is still refused by the scanner afterwards.

use smallvec::SmallVec;

use super::Limits;

/// What [`respell`] has changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Respellings {
    pub(crate) fence: bool,
    /// A raw line break or tab in a string.
    pub(crate) raw_blank: bool,
    pub(crate) trailing_comma: bool,
    /// Single quotes, a tuple, `True`, `False` or `None`.
    pub(crate) python: bool,
}

/// `text` with each token that has one meaning in JSON's spelling. `None` if nothing changes, or if
/// some token has no sure meaning.
pub(crate) fn respell(text: &[u8]) -> Option<(Vec<u8>, Respellings)> {
    let fenced = inside_fence(text);
    let mut respeller = Respeller {
        rest: fenced.unwrap_or(text),
        out: Vec::with_capacity(text.len() + 16),
        made: Respellings { fence: fenced.is_some(), ..Respellings::default() },
        has_escaped_slash: false,
    };
    respeller.tokens()?;
    let Respeller { out, made, has_escaped_slash, .. } = respeller;
    // `\/` is a slash in JSON, but a backslash and a slash in Python.
    (made != Respellings::default() && !(made.python && has_escaped_slash)).then_some((out, made))
}

/// What a Markdown fence around the whole of `text` holds, after the name of its language.
fn inside_fence(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_ascii();
    let mark = text.first().filter(|mark| matches!(mark, b'`' | b'~'))?;
    let (fence, rest) = text.split_at(text.iter().take_while(|&byte| byte == mark).count());
    let inside = rest.strip_suffix(fence).filter(|_| fence.len() >= 3)?;
    let language = inside.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    Some(&inside[language..])
}

struct Respeller<'t> {
    rest: &'t [u8],
    out: Vec<u8>,
    made: Respellings,
    has_escaped_slash: bool,
}

impl Respeller<'_> {
    fn take(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn tokens(&mut self) -> Option<()> {
        // Each bracket that is open, and whether a comma has been seen in it.
        let mut open = SmallVec::<[(u8, bool); 16]>::new();
        while let Some(byte) = self.take() {
            match byte {
                b'"' | b'\'' => self.string(byte)?,
                b'T' => self.python_word(b"rue", b"true")?,
                b'F' => self.python_word(b"alse", b"false")?,
                b'N' => self.python_word(b"one", b"null")?,
                b'[' | b'{' | b'(' if open.len() == Limits::DEEPEST => return None,
                b'[' | b'{' | b'(' => {
                    open.push((byte, false));
                    self.made.python |= byte == b'(';
                    self.out.push(if byte == b'(' { b'[' } else { byte });
                }
                b']' | b'}' | b')' => {
                    let (opening, has_comma) = open.pop()?;
                    // `(1)` is a number in Python, and only `(1,)` a tuple.
                    let is_tuple =
                        opening == b'(' && (has_comma || self.last_token() == Some(b'['));
                    if (opening == b'(' || byte == b')') && !(is_tuple && byte == b')') {
                        return None;
                    }
                    self.out.push(if is_tuple { b']' } else { byte });
                }
                b',' => {
                    open.last_mut()?.1 = true;
                    let is_last = matches!(self.rest.trim_ascii_start(), [b']' | b'}' | b')', ..]);
                    if is_last && !matches!(self.last_token(), Some(b'[' | b'{')) {
                        self.made.trailing_comma = true;
                    } else {
                        self.out.push(byte);
                    }
                }
                _ => self.out.push(byte),
            }
        }
        Some(())
    }

    /// The last byte written that is not white space.
    fn last_token(&self) -> Option<u8> {
        self.out.trim_ascii_end().last().copied()
    }

    fn python_word(&mut self, ending: &[u8], json: &[u8]) -> Option<()> {
        self.rest = self.rest.strip_prefix(ending)?;
        self.made.python = true;
        self.out.extend(json);
        Some(())
    }

    /// Copies the string that `quote` has opened.
    fn string(&mut self, quote: u8) -> Option<()> {
        self.made.python |= quote == b'\'';
        self.out.push(b'"');
        loop {
            let is_plain = |byte: &&u8| !matches!(byte, b'"' | b'\'' | b'\\' | ..b' ');
            let plain = self.rest.iter().take_while(is_plain).count();
            self.out.extend(self.rest.split_off(..plain)?);
            match self.take()? {
                byte if byte == quote => break,
                b'"' => self.out.extend(br#"\""#),
                b'\\' => self.escape()?,
                b'\n' => self.raw_blank(br"\n"),
                b'\r' => self.raw_blank(br"\r"),
                b'\t' => self.raw_blank(br"\t"),
                byte => self.out.push(byte),
            }
        }
        self.out.push(b'"');
        Some(())
    }

    fn raw_blank(&mut self, escape: &[u8]) {
        self.made.raw_blank = true;
        self.out.extend(escape);
    }

    /// The escapes that Python's `repr` writes are read only in text that is already known to be
    /// Python. In JSON, the backslash of `\'` or `\x41` may be meant as a backslash.
    fn escape(&mut self) -> Option<()> {
        match self.take()? {
            b'\'' if self.made.python => self.out.push(b'\''),
            b'x' if self.made.python => self.code_point(2)?,
            b'U' if self.made.python => self.code_point(8)?,
            letter => {
                self.has_escaped_slash |= letter == b'/';
                self.out.extend([b'\\', letter]);
            }
        }
        Some(())
    }

    fn code_point(&mut self, digits: usize) -> Option<()> {
        let mut digits = self.rest.split_off(..digits)?.iter();
        let code =
            digits.try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))?;
        for unit in char::from_u32(code)?.encode_utf16(&mut [0; 2]) {
            self.out.extend(format!(r"\u{unit:04x}").bytes());
        }
        Some(())
    }
}
