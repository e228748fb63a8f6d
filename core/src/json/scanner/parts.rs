//! Finds where the parts of an array or an object begin and end. They are held to JSON's grammar and
//! to nothing more: broken Unicode, a huge number or a repeated key is for their reader to refuse.

use smallvec::SmallVec;

use super::Scanner;
use super::vectors::{BLOCK, Block, Stops, skip_ordinary};
use crate::json::escapes::escape;
use crate::json::{Fault, Kind, Source};

impl<'a> Scanner<'a> {
    /// Gives `keep` the text of each item of an array, or of each key and value of an object, and whether
    /// it is a string of ASCII without escapes. `None` if the whole text is not one value of that `kind`.
    #[inline]
    pub(in crate::json) fn split(
        mut self,
        kind: Kind,
        mut keep: impl FnMut(&'a [u8], bool),
    ) -> Option<()> {
        self.kind().ok().filter(|own| *own == kind)?;
        // The closing bracket of each container that the cursor is in.
        let (mut open, mut part_start) = (SmallVec::<[u8; 32]>::new(), 0);
        loop {
            let kind = self.kind().ok()?;
            if open.len() == 1 {
                part_start = self.at;
            }
            let (mut started, mut is_plain) = (true, false);
            if let Kind::Array | Kind::Object = kind {
                open.push(if kind == Kind::Array { b']' } else { b'}' });
                (self.at, started) = (self.at + 1, false);
            } else {
                is_plain = self.pass_scalar(kind)?;
            }
            // Leaves each container that ends here.
            loop {
                if started && open.len() == 1 {
                    keep(&self.bytes[part_start..self.at], is_plain);
                }
                let Some(&close) = open.last() else { return self.finish().ok() };
                if self.has_more(&mut started, close).ok()? {
                    break;
                }
                open.pop();
                (started, is_plain) = (true, false);
            }
            if open.last() == Some(&b'}') {
                self.is_at(b'"').ok()?.then_some(())?;
                let start = self.at;
                let is_plain = self.pass_any_string()?;
                if open.len() == 1 {
                    keep(&self.bytes[start..self.at], is_plain);
                }
                self.is_at(b':').ok()?.then(|| self.at += 1)?;
            }
        }
    }

    /// Moves past a scalar, and says whether it is a plain string.
    #[inline(always)]
    fn pass_scalar(&mut self, kind: Kind) -> Option<bool> {
        let has_passed = match kind {
            Kind::String => return self.pass_any_string(),
            Kind::Bool => self.boolean().is_ok(),
            Kind::Null => self.null().is_ok(),
            _ => {
                self.pass_numeral(true) || matches!(self.numeral(), Ok(_) | Err(Fault::HugeNumber))
            }
        };
        has_passed.then_some(false)
    }

    #[inline(always)]
    fn pass_any_string(&mut self) -> Option<bool> {
        let end = self.next_stop().filter(|&stop| self.bytes.get(stop) == Some(&b'"'));
        self.at = match end {
            Some(end) => end + 1,
            None => self.at + 2 + length_inside(&self.bytes[self.at + 1..])?,
        };
        Some(end.is_some())
    }
}

/// How many bytes come before the closing quote of a string, given what follows its opening one.
#[cfg_attr(built_for_size, inline)]
fn length_inside(rest: &[u8]) -> Option<usize> {
    let mut at = 0;
    while at < rest.len() {
        let block = Block::at(rest, at, Stops::CHECKED);
        while let Some(stop) = block.next(at) {
            at = stop
                + match rest[stop] {
                    b'"' => return Some(stop),
                    b'\\' => match escape(&rest[stop..]) {
                        Ok((_, length)) => length,
                        Err(Fault::LoneSurrogate) => r"\ud800".len(),
                        Err(_) => return None,
                    },
                    _ => return None,
                };
        }
        at = at.max(block.end());
        if at + BLOCK <= rest.len() {
            at = skip_ordinary(rest, at, Stops::CHECKED).0;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::{Kind, Scanner};

    const PIECES: [&str; 24] = [
        "[", "]", "{", "}", ",", ":", " ", "\n", "\"", "\"a\"", "\"k\":", "\\", "\\\"", "\\ud800",
        "\\udc00", "\\u00", "é", "1", "-", "0", ".5", "e999", "true", "null",
    ];

    fn parts(text: &[u8], kind: Kind) -> Option<Vec<&[u8]>> {
        let mut parts = Vec::new();
        Scanner::new(text).split(kind, |part, _| parts.push(part)).map(|()| parts)
    }

    #[test]
    fn agrees_with_serde_json() {
        let (mut rng, mut whole) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..200_000 {
            let inner: String = (0..rng.usize(..7)).map(|_| rng.choice(PIECES).unwrap()).collect();
            let plain = rng.choice(["x", "é", r"\n"]).unwrap().repeat(rng.usize(..150));
            for text in [format!("[{inner}]"), format!(r#"[{{"k":{inner}}},"{plain}{inner}"] "#)] {
                let expected = serde_json::from_str::<Vec<&RawValue>>(&text).ok();
                let expected =
                    expected.map(|all| all.iter().map(|raw| raw.get().as_bytes()).collect());
                whole += usize::from(expected.is_some());
                assert_eq!(parts(text.as_bytes(), Kind::Array), expected, "{text}");
            }
        }
        assert!(whole > 20_000, "only {whole} texts were JSON");
    }

    #[test]
    fn an_object_splits_whatever_its_strings_hold() {
        let deep = "[".repeat(1000) + &"]".repeat(1000);
        let text = [b"{ \"a\xFF\" : \"\\ud800\xC3\", \"a\xFF\":", deep.as_bytes(), b"}"].concat();
        let expected = [b"\"a\xFF\"", &b"\"\\ud800\xC3\""[..], b"\"a\xFF\"", deep.as_bytes()];
        assert_eq!(parts(&text, Kind::Object).unwrap(), expected);
        assert_eq!(parts(&text, Kind::Array), None);
    }
}
