//! The arguments of one call from JavaScript.

use std::cell::RefMut;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;

use napi_sys::{self as sys, TypedarrayType, napi_callback_info, napi_env, napi_value};
use toolvet::Registry;

use super::{Buffer, Instance, output, succeeds};
use crate::answer::Failure;

const MOST: usize = 5;

/// What it lends stays valid for the call, since no JavaScript runs meanwhile.
pub(crate) struct Arguments<'call> {
    pub(super) env: napi_env,
    pub(super) instance: &'call Instance,
    /// Those that were not passed are `undefined`.
    pub(super) values: [napi_value; MOST],
    count: usize,
}

impl Arguments<'_> {
    /// # Safety
    ///
    /// As for [`enter`](super::enter).
    #[inline(always)]
    pub(super) unsafe fn of(env: napi_env, info: napi_callback_info) -> Result<Self, Failure> {
        let (mut values, mut count) = ([null_mut(); MOST], MOST);
        // SAFETY: there is room for `count` values, and each function's data is the instance.
        unsafe {
            let instance = output(|data| {
                sys::napi_get_cb_info(
                    env,
                    info,
                    &raw mut count,
                    values.as_mut_ptr(),
                    null_mut(),
                    data,
                )
            })?;
            Ok(Self { env, instance: &*instance.cast(), values, count })
        }
    }

    /// Whether this argument was passed.
    #[inline(always)]
    pub(crate) fn has(&self, index: usize) -> bool {
        index < self.count
    }

    #[inline(always)]
    pub(crate) fn registry(&self, index: usize) -> Result<Rc<Registry>, Failure> {
        // SAFETY: the value is live, and there is room for the result.
        let address = output(|out| unsafe {
            sys::napi_get_value_external(self.env, self.values[index], out)
        });
        let registry = address.ok().and_then(|address| self.instance.handles.find(address));
        registry.ok_or(Failure::Type(c"This is not one of toolvet's registries."))
    }

    #[inline(always)]
    pub(crate) fn offset(&self, index: usize) -> Result<usize, Failure> {
        let mut offset = 0;
        // SAFETY: the value is live, and there is room for the result.
        succeeds(unsafe {
            sys::napi_get_value_int64(self.env, self.values[index], &raw mut offset)
        })?;
        Ok(offset as usize)
    }

    /// Frees the registries that JavaScript has let go of, and counts the rest.
    pub(crate) fn sweep(&self) -> usize {
        self.instance.handles.sweep(self.env)
    }

    /// The bytes of a string or of a `Uint8Array`. Half of a surrogate pair is passed on, for the
    /// engine to refuse.
    #[inline(always)]
    pub(crate) fn text<'a>(
        &'a self,
        index: usize,
        buffer: &'a mut Buffer,
    ) -> Result<&'a [u8], Failure> {
        if buffer.read(self.env, self.values[index]) {
            return Ok(buffer.bytes());
        }
        self.bytes(index, buffer)
    }

    /// A string in an array that the package has made. The last one must have been dropped.
    pub(crate) fn string_in(&self, index: usize, item: u32) -> Option<RefMut<'_, Buffer>> {
        // SAFETY: the array is live. It has this item, so no getter runs.
        let string =
            output(|out| unsafe { sys::napi_get_element(self.env, self.values[index], item, out) });
        let mut buffer = self.instance.fetched.borrow_mut();
        buffer.read(self.env, string.ok()?).then_some(buffer)
    }

    /// One of the package's own words, or a user's choice among the engine's.
    pub(crate) fn word(&self, index: usize) -> Result<String, Failure> {
        Ok(String::from_utf8_lossy(self.text(index, &mut Buffer::default())?).into_owned())
    }

    fn bytes<'a>(&'a self, index: usize, buffer: &'a mut Buffer) -> Result<&'a [u8], Failure> {
        let (mut memory, mut is_private) = (null_mut(), false);
        let (start, length) =
            self.typed_array(index, TypedarrayType::uint8_array, &raw mut memory)?;
        // SAFETY: `memory` is the array's buffer, and `start` leads to `length` bytes of it. Other
        // threads may write to a `SharedArrayBuffer`, so one is copied and never borrowed.
        unsafe {
            succeeds(sys::napi_is_arraybuffer(self.env, memory, &raw mut is_private))?;
            Ok(if is_private { slice(start, length) } else { buffer.copy(start.cast(), length) })
        }
    }

    pub(super) fn typed_array(
        &self,
        index: usize,
        expected: i32,
        memory: *mut napi_value,
    ) -> Result<(*mut c_void, usize), Failure> {
        let (value, mut kind, mut length) = (self.values[index], 0, 0);
        // SAFETY: the value is live, and each pointer is null or has room for its result.
        let start = output(|start| unsafe {
            sys::napi_get_typedarray_info(
                self.env,
                value,
                &raw mut kind,
                &raw mut length,
                start,
                memory,
                null_mut(),
            )
        });
        match start {
            Ok(start) if kind == expected => Ok((start, length)),
            _ => Err(Failure::Type(
                c"A tool's name, and JSON text, must be a string or a Uint8Array.",
            )),
        }
    }
}

/// An empty or detached array may have no address.
#[inline(always)]
pub(super) unsafe fn slice<'a, T>(start: *mut c_void, length: usize) -> &'a [T] {
    // SAFETY: the caller has both from a typed array of `T`.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
}
