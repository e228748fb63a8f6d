//! JavaScript's strings as bytes.

use std::ptr::null_mut;

use napi_sys::{self as sys, napi_env, napi_value};

use super::succeeds;
use crate::wtf8;

/// The most bytes that a buffer keeps between calls.
const KEPT: usize = 4 << 20;

/// Room for one string, used again for the next.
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
    pub(crate) fn is_ascii(&self) -> bool {
        self.length == self.count
    }

    /// Reads `value`, if it is a string. Node's own UTF-8 is slower, and replaces lone surrogates.
    #[inline(always)]
    pub(super) fn read(&mut self, env: napi_env, value: napi_value) -> bool {
        let read = |units: *mut u16, room| {
            let mut count = 0;
            // SAFETY: the value is live, and `units` has that much room. With none, Node only counts.
            let status = unsafe {
                sys::napi_get_value_string_utf16(env, value, units, room, &raw mut count)
            };
            succeeds(status).ok().map(|()| count)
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

    /// # Safety
    ///
    /// `start` leads to `length` bytes.
    pub(super) unsafe fn copy(&mut self, start: *const u8, length: usize) -> &[u8] {
        *self = Self { bytes: vec![0; length], length, ..Self::default() };
        // SAFETY: the caller's promise, and the room made above.
        unsafe { start.copy_to_nonoverlapping(self.bytes.as_mut_ptr(), length) };
        self.bytes()
    }

    #[inline(always)]
    pub(super) fn shrink(&mut self) {
        if self.bytes.capacity() > KEPT {
            *self = Self::default();
        }
    }
}
