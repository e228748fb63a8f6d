//! The arguments of one call from JavaScript.

use std::ptr::null_mut;

use napi::bindgen_prelude::{Array, FromNapiValue};
use napi::{Env, JsValue, Unknown, ValueType, sys};

use super::{Buffer, Instance, or_fail};
use crate::answer::{Failure, Held};
use crate::boundary::{NOT_TEXT, Type};

/// Bytes that are borrowed from an argument stay valid, since no JavaScript runs during a call.
pub(crate) struct Arguments<'call> {
    pub(super) env: Env,
    pub(super) instance: &'call Instance,
    pub(super) values: &'call [Unknown<'call>],
}

impl Arguments<'_> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn value(&self, index: usize) -> Result<Unknown<'_>, Failure> {
        self.values.get(index).copied().ok_or(Failure::Boundary)
    }

    pub(crate) fn type_of(&self, index: usize) -> Type {
        match self.value(index).ok().and_then(|value| value.get_type().ok()) {
            Some(ValueType::Null | ValueType::Undefined) => Type::Absent,
            Some(ValueType::External) => Type::Handle,
            Some(ValueType::Object) if self.get::<Array<'_>>(index).is_ok() => Type::Array,
            _ => Type::Other,
        }
    }

    /// An argument as napi-rs converts it.
    pub(super) fn get<T: FromNapiValue>(&self, index: usize) -> Result<T, Failure> {
        or_fail(T::from_unknown(self.value(index)?))
    }

    #[inline(always)]
    pub(crate) fn held(&self, index: usize) -> Option<Held> {
        self.instance.handles.find(self.value(index).ok()?)
    }

    /// The bytes of a string or of a `Uint8Array`. Half of a surrogate pair is passed on, for the
    /// engine to refuse.
    #[inline(always)]
    pub(crate) fn text<'a>(
        &'a self,
        index: usize,
        buffer: &'a mut Buffer,
    ) -> Result<&'a [u8], Failure> {
        let value = self.value(index)?;
        if buffer.read(value) { Ok(buffer.bytes()) } else { bytes(value, buffer) }
    }

    /// Like [`text`](Self::text), for a string alone.
    #[inline(always)]
    pub(crate) fn text_and_is_ascii<'a>(
        &'a self,
        index: usize,
        buffer: &'a mut Buffer,
    ) -> Result<(&'a [u8], bool), Failure> {
        buffer.read(self.value(index)?).then_some(()).ok_or(NOT_TEXT)?;
        Ok((buffer.bytes(), buffer.is_ascii()))
    }

    /// Reads one string of an array into `buffer`, and says whether it is there.
    pub(crate) fn read_item(&self, index: usize, item: u32, buffer: &mut Buffer) -> bool {
        let Ok(array) = self.value(index) else { return false };
        let (env, mut string) = (self.env.raw(), null_mut());
        // SAFETY: the value is live, and so is the item if there is one. The array is the package's
        // own, and has no getter. napi-rs would ask for its type and its length each time.
        unsafe {
            sys::napi_get_element(env, array.raw(), item, &mut string) == sys::Status::napi_ok
                && buffer.read(Unknown::from_raw_unchecked(env, string))
        }
    }
}

/// Other threads may write to a `SharedArrayBuffer`, so its bytes are copied and never borrowed.
/// napi-rs cannot tell one from an `ArrayBuffer`.
fn bytes<'a>(array: Unknown<'a>, buffer: &'a mut Buffer) -> Result<&'a [u8], Failure> {
    let (env, mut kind, mut length, mut is_private) = (array.value().env, 0, 0, false);
    let (mut start, mut memory) = (null_mut(), null_mut());
    // SAFETY: the value is live, and each pointer is null or has room for its result. If the value
    // is a `Uint8Array`, `memory` is its buffer, and `start` leads to `length` bytes of that.
    unsafe {
        let (raw, offset) = (array.raw(), null_mut());
        let status = sys::napi_get_typedarray_info(
            env,
            raw,
            &mut kind,
            &mut length,
            &mut start,
            &mut memory,
            offset,
        );
        if status != sys::Status::napi_ok || kind != sys::TypedarrayType::uint8_array {
            return Err(NOT_TEXT.into());
        }
        sys::napi_is_arraybuffer(env, memory, &mut is_private);
        Ok(match (length, is_private) {
            // An empty or detached array may have no address.
            (0, _) => &[],
            (_, true) => std::slice::from_raw_parts(start.cast(), length),
            (_, false) => {
                let copy = buffer.resized(length);
                start.copy_to_nonoverlapping(copy.as_mut_ptr().cast(), length);
                copy
            }
        })
    }
}
