//! Reading strings.

use super::Scanner;
use super::short_strings::closing_quote;
use super::vectors::{BLOCK, Block, Stops, WINDOW, near_quote, skip_ordinary, window};
use crate::json::escapes::escape;
use crate::json::{Fault, Syntax, Text};

const HEAD_MASKS: [u128; WINDOW + 1] = {
    let mut masks = [u128::MAX; WINDOW + 1];
    let mut length = 0;
    while length < WINDOW {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

impl<'a> Scanner<'a> {
    /// The first byte in the string at the cursor that is not plain ASCII text, if it is near.
    #[inline(always)]
    pub(super) fn next_stop(&mut self) -> Option<usize> {
        let start = self.at + 1;
        if let stop @ Some(_) = self.block.next(start) {
            return stop;
        }
        self.block = Block::at(self.bytes, start, Stops::UNCHECKED);
        self.block.next(start)
    }

    /// Moves past the string whose opening quote is at the cursor. Returns the place of its closing
    /// quote, and whether it has escapes.
    #[inline(always)]
    pub(super) fn pass_string(&mut self) -> Result<(usize, bool), Fault> {
        let stop = self.next_stop();
        let found = match stop {
            Some(end) if self.bytes.get(end) == Some(&b'"') => (end, false),
            _ => self.rest_of_string(stop.unwrap_or(self.block.end()))?,
        };
        self.at = found.0 + 1;
        Ok(found)
    }

    /// Reads the string whose opening quote is at the cursor.
    #[inline(always)]
    pub(super) fn quoted(&mut self) -> Result<Text<'a>, Fault> {
        let start = self.at + 1;
        let (end, escaped) = self.pass_string()?;
        Ok(self.text_between(start, end, escaped))
    }

    /// The string that the cursor has just passed.
    #[inline(always)]
    fn text_between(&self, start: usize, end: usize, escaped: bool) -> Text<'a> {
        let (window, before) = window(self.bytes, start);
        let head = u128::from_le_bytes(window).wrapping_shr(8 * before as u32);
        // SAFETY: wherever the cursor stood, passing the string has shown that the bytes are all ASCII,
        // or else that both ends are next to a quote and each other byte is in `self.utf8` or has passed
        // `closing_quote`.
        #[allow(unsafe_code, reason = "checking twice would cost as much as the scan")]
        let raw = unsafe { std::str::from_utf8_unchecked(&self.bytes[start..end]) };
        Text::scanned(raw, head & HEAD_MASKS[raw.len().min(WINDOW)], escaped)
    }

    /// [`pass_string`](Self::pass_string) from `at`, for a string that is long or is not plain ASCII.
    #[cfg_attr(not(built_for_size), inline(never))]
    #[cfg_attr(built_for_size, inline)]
    fn rest_of_string(&mut self, at: usize) -> Result<(usize, bool), Fault> {
        // A caller of `Source` can put the cursor anywhere, even inside a character.
        if self.bytes.get(self.at) != Some(&b'"') {
            return Err(Fault::Syntax(Syntax::ExpectedValue));
        }
        match near_quote(self.bytes, at).and_then(closing_quote) {
            Some((length, escaped)) => Ok((at + length, escaped)),
            None => self.rest_by_blocks(at),
        }
    }

    #[cfg_attr(not(built_for_size), inline(never))]
    #[cfg_attr(built_for_size, inline)]
    fn rest_by_blocks(&mut self, mut at: usize) -> Result<(usize, bool), Fault> {
        let mut escaped = false;
        while at < self.bytes.len() {
            let is_checked = self.utf8.end == usize::MAX && self.utf8.start <= at;
            let stops = if is_checked { Stops::CHECKED } else { Stops::UNCHECKED };
            let block = Block::at(self.bytes, at, stops);
            let mut common = true;
            while let Some(stop) = block.next(at) {
                at = stop;
                match self.bytes[at..] {
                    [b'"', ..] => return Ok((at, escaped)),
                    [b'\\', b'n' | b'"' | b'\\' | b't' | b'r', ..] => {
                        (at, escaped) = (at + 2, true)
                    }
                    [b'\\', ..] => {
                        at += escape(&self.bytes[at..]).inspect_err(|_| self.at = at)?.1;
                        (escaped, common) = (true, false);
                    }
                    [0x80..=0xFF, ..] if self.utf8.contains(&at) => at += 1,
                    [0x80..=0xFF, ..] => {
                        self.check_utf8(at)?;
                        return self.rest_by_blocks(at).map(|(end, later)| (end, escaped || later));
                    }
                    _ => {
                        self.at = at;
                        return Err(Fault::Syntax(Syntax::ControlCharacter));
                    }
                }
            }
            at = at.max(block.end());
            if common && at + BLOCK <= self.bytes.len() {
                let skipped = skip_ordinary(self.bytes, at, stops);
                (at, escaped) = (skipped.0, escaped || skipped.1);
            }
        }
        Err(Fault::Truncated)
    }

    /// Checks all of the text that is left. A fault further on waits until the cursor is there.
    #[cfg_attr(built_for_size, inline)]
    fn check_utf8(&mut self, from: usize) -> Result<(), Fault> {
        let rest = &self.bytes[from..];
        let error =
            simdutf8::basic::from_utf8(rest).err().and_then(|_| std::str::from_utf8(rest).err());
        self.utf8 = from..error.map_or(usize::MAX, |error| from + error.valid_up_to());
        let Some(error) = error.filter(|error| error.valid_up_to() == 0) else {
            return Ok(());
        };
        self.at = from;
        Err(match rest {
            _ if error.error_len().is_none() => Fault::Truncated,
            // Python and Node hand over half of a surrogate pair as these bytes (WTF-8).
            [0xED, 0xA0..=0xBF, ..] => Fault::LoneSurrogate,
            _ => Fault::Syntax(Syntax::NotUtf8),
        })
    }
}
