//! The top level of a message that cannot be read whole.
//!
//! An answer without the right id would leave the sender waiting, and the TypeScript SDK writes the
//! id last, after arguments of any size.

use super::json::Object;

/// Far more than the version, the id and the method take.
const LONGEST: usize = 4 << 10;

/// A message with each nested array and object emptied, as in `{"params":{},"id":7}`.
#[derive(Default)]
pub(crate) struct Outline {
    text: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_after_backslash: bool,
}

impl Outline {
    pub(crate) fn of(line: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.extend(line);
        outline
    }

    /// Takes in the next bytes of the line.
    pub(crate) fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match byte {
                _ if self.is_after_backslash => self.is_after_backslash = false,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_after_backslash = byte == b'\\',
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                b' ' => continue,
                _ => {}
            }
            if depth_before.min(self.depth) <= 1 && self.text.len() < LONGEST {
                self.text.push(byte);
            }
        }
    }

    /// The members of the message. There are none if even the outline is not an object.
    pub(crate) fn members(&self) -> Object<'_> {
        let text = str::from_utf8(super::message::content(&self.text));
        text.ok().and_then(Object::parse).unwrap_or_default()
    }
}
