//! JavaScript's strings as bytes.

use encoding_rs::mem::{convert_utf16_to_utf8, utf16_valid_up_to};
use napi_sys::{self as sys, napi_env, napi_value};

use super::succeeds;

/// The most bytes that a buffer keeps between calls.
const KEPT: usize = 4 << 20;

/// Room for one string, used again for the next.
#[derive(Default)]
pub(crate) struct Buffer {
    units: Vec<u16>,
    bytes: Vec<u8>,
    length: usize,
}

impl Buffer {
    #[inline(always)]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Reads `value`, if it is a string.
    pub(super) fn read(&mut self, env: napi_env, value: napi_value) -> bool {
        let mut length = 0;
        // SAFETY: the value is live, and with no buffer Node writes only the length.
        if succeeds(unsafe {
            sys::napi_get_value_string_utf16(env, value, std::ptr::null_mut(), 0, &raw mut length)
        })
        .is_err()
        {
            return false;
        }
        self.units.clear();
        self.units.reserve(length + 1);
        // SAFETY: there is room for the string and a NUL, and Node says how much it has written.
        unsafe {
            sys::napi_get_value_string_utf16(
                env,
                value,
                self.units.as_mut_ptr(),
                length + 1,
                &raw mut length,
            );
            self.units.set_len(length);
        }
        if self.bytes.len() < 3 * length {
            self.bytes = vec![0; 3 * length];
        }
        self.length = encode(&self.units, &mut self.bytes);
        true
    }

    /// # Safety
    ///
    /// `start` leads to `length` bytes.
    pub(super) unsafe fn copy(&mut self, start: *const u8, length: usize) -> &[u8] {
        (self.bytes, self.length) = (vec![0; length], length);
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

/// UTF-8, but that a lone surrogate takes the three bytes that its number would.
fn encode(mut units: &[u16], out: &mut [u8]) -> usize {
    let mut length = 0;
    loop {
        let (whole, rest) = units.split_at(utf16_valid_up_to(units));
        length += convert_utf16_to_utf8(whole, &mut out[length..]);
        let [half, rest @ ..] = rest else { return length };
        let bytes = [0xED, 0x80 | (half >> 6 & 0x3F) as u8, 0x80 | (half & 0x3F) as u8];
        out[length..][..3].copy_from_slice(&bytes);
        (units, length) = (rest, length + 3);
    }
}
