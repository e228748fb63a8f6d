//! Skipping the members of an object whose values need no checking, as most do.

use super::Scanner;
use super::vectors::WINDOW;
use crate::json::{Skipped, Text, Unchecked};

impl<'a> Scanner<'a> {
    /// [`Source::skip_members`](crate::json::Source::skip_members). It stops before anything that is
    /// unusual, such as an escape or a fault. So it calls nothing, and the cursor stays in registers.
    #[inline(always)]
    pub(super) fn pass_members(
        &mut self,
        started: &mut bool,
        mut take_key: impl FnMut(Text<'a>) -> Option<Unchecked>,
    ) -> Skipped {
        if self.bytes.len() < WINDOW {
            return if self.eat(b'}') { Skipped::ToEnd } else { Skipped::ToKey };
        }
        let (mut ahead, mut at) = (self.clone(), self.at);
        let skipped = loop {
            if *started && !ahead.eat(b',') {
                let has_ended = ahead.eat(b'}');
                at = ahead.at;
                break if has_ended { Skipped::ToEnd } else { Skipped::ToKey };
            }
            let Some(key) = ahead.plain_key() else { break Skipped::ToKey };
            let Some(unchecked) = take_key(key) else { break Skipped::ToKey };
            *started = true;
            let is_passed = ahead.pass_plain_value(unchecked);
            at = ahead.at;
            if !is_passed {
                break Skipped::ToValue;
            }
        };
        (self.at, self.block) = (at, ahead.block);
        skipped
    }

    #[inline(always)]
    fn plain_key(&mut self) -> Option<Text<'a>> {
        (self.is_at(b'"') == Ok(true)).then_some(())?;
        let (start, end) = (self.at + 1, self.next_stop()?);
        (self.bytes.get(end..)?.first_chunk()? == b"\":").then_some(())?;
        self.at = end + 2;
        Some(self.text_between(start, end, false))
    }

    /// Stays at the value unless it returns `true`.
    #[inline(always)]
    fn pass_plain_value(&mut self, unchecked: Unchecked) -> bool {
        if self.is_at(b'"') == Ok(true) && unchecked.strings {
            let end = self.next_stop().filter(|&end| self.bytes.get(end) == Some(&b'"'));
            return end.map(|end| self.at = end + 1).is_some();
        }
        match self.bytes.get(self.at) {
            Some(b'0'..=b'9' | b'-') if unchecked.integers => {
                self.pass_numeral(unchecked.fractions)
            }
            Some(b't') if unchecked.booleans => self.word(b"true").is_ok(),
            Some(b'f') if unchecked.booleans => self.word(b"false").is_ok(),
            _ => false,
        }
    }
}
