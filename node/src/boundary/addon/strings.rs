//! JavaScript's strings as bytes, and back.

use std::ptr::null_mut;

use napi::{Env, JsValue, Unknown, sys};

use super::wtf8;
use crate::boundary::MAX_KEPT_BYTES;

/// Room for one string, as UTF-16 and as bytes, which is reused for the next.
#[derive(Default)]
pub(crate) struct Buffer {
    units: Vec<u16>,
    bytes: Vec<u8>,
    /// How many of `units` and of `bytes` the string takes.
    count: usize,
    length: usize,
}

impl Buffer {
    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Whether the last string read was all ASCII.
    pub(super) fn is_ascii(&self) -> bool {
        self.length == self.count
    }

    /// Reads `value`, if it is a string. napi-rs would allocate for each string, and its UTF-8 is
    /// slower and replaces lone surrogates.
    #[inline(always)]
    pub(super) fn read(&mut self, value: Unknown<'_>) -> bool {
        let (env, value) = (value.value().env, value.raw());
        let read = |units: *mut u16, room| {
            let mut count = 0;
            // SAFETY: the value is live, and `units` has that much room. With none, Node only counts.
            let status = unsafe {
                sys::napi_get_value_string_utf16(env, value, units, room, &raw mut count)
            };
            (status == sys::Status::napi_ok).then_some(count)
        };
        loop {
            let room = self.units.len().saturating_sub(wtf8::PADDING);
            let Some(count) = read(self.units.as_mut_ptr(), room) else { return false };
            // Node keeps one unit for a NUL, so a string that fills the rest may have been cut.
            if count + 1 < room {
                (self.count, self.length) =
                    (count, wtf8::encode(&mut self.units, count, &mut self.bytes));
                return true;
            }
            let room = read(null_mut(), 0).unwrap_or(0) + 256 + wtf8::PADDING;
            (self.units, self.bytes) = (vec![0; room], vec![0; 3 * room]);
        }
    }

    /// Room for exactly `length` bytes.
    pub(super) fn resized(&mut self, length: usize) -> &mut [u8] {
        *self = Self { bytes: vec![0; length], length, ..Self::default() };
        &mut self.bytes
    }

    #[inline(always)]
    pub(crate) fn shrink(&mut self) {
        if self.bytes.capacity() > MAX_KEPT_BYTES {
            *self = Self::default();
        }
    }
}

/// V8 is slow to read UTF-8, so it is given Latin-1 or UTF-16.
pub(super) fn new_string(env: &Env, text: &str) -> napi::Result<sys::napi_value> {
    if text.is_ascii() {
        return Ok(env.create_string_latin1(text)?.raw());
    }
    let mut units = vec![0; text.len()];
    let count = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
    Ok(env.create_string_utf16(&units[..count])?.raw())
}
