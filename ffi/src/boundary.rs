//! Every conversion of a pointer, and the net that keeps panics from C.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::str::FromStr;

use toolvet::Refusal;
use toolvet::json::{Limits, Value};

use crate::error::toolvet_error;
use crate::status::toolvet_status;
use crate::text::toolvet_text;

/// The bytes of a pointer and a length that C has passed. It returns early if they are no text.
macro_rules! bytes {
    ($data:ident, $len:ident) => {
        // SAFETY: the header requires text to be readable, and unchanged, for the whole call.
        unsafe { crate::boundary::slice($data, $len, stringify!($data)) }?
    };
}

/// As `bytes!`, for text that may be left out by passing NULL.
macro_rules! optional {
    ($data:ident, $len:ident) => {
        Some(bytes!($data, $len)).filter(|_| !$data.is_null())
    };
}

/// The handle that C has passed. It returns early if that is NULL.
macro_rules! handle {
    ($handle:ident) => {
        $handle.ok_or_else(|| crate::boundary::misused(stringify!($handle), "is NULL"))?
    };
}

/// # Safety
///
/// Unless it is null, `data` points to `len` bytes that do not change during `'a`.
#[inline(always)]
pub(crate) unsafe fn slice<'a>(
    data: *const c_char,
    len: usize,
    what: &str,
) -> Result<&'a [u8], Refusal> {
    match (data.is_null(), len) {
        (true, 0) => Ok(&[]),
        (true, _) => Err(misused(what, "is NULL, but its length is not 0")),
        (false, _) if len > isize::MAX as usize => Err(misused(what, "has a negative length")),
        // SAFETY: the caller's promise, with null and impossible lengths ruled out above.
        (false, _) => Ok(unsafe { std::slice::from_raw_parts(data.cast(), len) }),
    }
}

#[cold]
pub(crate) fn misused(what: &str, how: &str) -> Refusal {
    Refusal::bad_option(format!("`{what}` {how}."))
}

/// The format, or the like, of this name.
pub(crate) fn named<T: FromStr<Err = Refusal>>(name: &[u8]) -> Result<T, Refusal> {
    String::from_utf8_lossy(name).parse()
}

/// The kinds of repair, or the like, whose names are in a JSON array.
pub(crate) fn all_named<T: FromStr<Err = Refusal>>(
    json: &[u8],
    what: &str,
) -> Result<Vec<T>, Refusal> {
    let unfit = || misused(what, "must be a JSON array of strings, even for one");
    let Ok(Value::Array(names)) = Value::parse(json, Limits::NONE) else {
        return Err(unfit());
    };
    names.iter().map(|name| name.as_str().ok_or_else(unfit)?.parse()).collect()
}

/// What an export hands to C through an out pointer.
pub(crate) trait Output {
    type Pointer;
    const NULL: Self::Pointer;
    fn into_pointer(self) -> Self::Pointer;
}

/// C owns it, until it calls the type's `free`.
impl<T> Output for Box<T> {
    type Pointer = *mut T;
    const NULL: *mut T = ptr::null_mut();
    fn into_pointer(self) -> *mut T {
        Box::into_raw(self)
    }
}

/// C borrows it from another handle.
impl<T> Output for &T {
    type Pointer = *const T;
    const NULL: *const T = ptr::null();
    fn into_pointer(self) -> *const T {
        self
    }
}

/// Does the work of an export that can fail, and sets both of its outputs.
#[inline(always)]
pub(crate) fn attempt<T: Output>(
    out: Option<&mut T::Pointer>,
    error: Option<&mut *mut toolvet_error>,
    work: impl FnOnce() -> Result<T, Box<toolvet_error>>,
) -> toolvet_status {
    // Registries are immutable, and a stream notes a panic, so nothing is used half changed. The
    // panic's own message is dropped: it may quote an argument, which no error does.
    let outcome =
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(toolvet_error::bug()));
    let status = outcome.as_ref().err().map_or(toolvet_status::TOOLVET_OK, |error| error.status);
    let (value, failure) = match outcome {
        Ok(value) => (Some(value), None),
        Err(failure) => (None, Some(failure)),
    };
    put(out, value);
    put(error, failure);
    status
}

#[inline(always)]
fn put<T: Output>(out: Option<&mut T::Pointer>, value: Option<T>) {
    if let Some(out) = out {
        *out = value.map_or(T::NULL, T::into_pointer);
    }
}

/// Does the work of an accessor, which answers 0, false or NULL if it cannot answer.
#[inline(always)]
pub(crate) fn read<'h, H, T: Default>(handle: Option<&'h H>, get: impl FnOnce(&'h H) -> T) -> T {
    catch_unwind(AssertUnwindSafe(|| handle.map(get))).ok().flatten().unwrap_or_default()
}

/// Lends C some text that `handle` owns.
#[inline(always)]
pub(crate) fn lend<'h, H, T: Into<Option<&'h toolvet_text>>>(
    handle: Option<&'h H>,
    len: Option<&mut usize>,
    get: impl FnOnce(&'h H) -> T,
) -> *const c_char {
    let text = read(handle, |handle| get(handle).into());
    if let Some(len) = len {
        *len = text.map_or(0, toolvet_text::len);
    }
    text.map_or(ptr::null(), toolvet_text::as_ptr)
}

pub(crate) fn free<T>(handle: Option<Box<T>>) {
    _ = catch_unwind(AssertUnwindSafe(|| drop(handle)));
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::error::{
        toolvet_error_code, toolvet_error_json, toolvet_error_reason, toolvet_error_render,
    };

    #[test]
    fn a_panic_becomes_a_status_and_an_error() {
        let (mut out, mut error) = (ptr::dangling(), ptr::null_mut());
        let status = attempt::<&u8>(Some(&mut out), Some(&mut error), || panic!("hunter2"));
        assert_eq!((status, out), (toolvet_status::TOOLVET_INTERNAL_ERROR, ptr::null()));
        // SAFETY: `attempt` has just made it from a box.
        let error = unsafe { Box::from_raw(error) };
        let [code, reason, json] = [toolvet_error_code, toolvet_error_reason, toolvet_error_json]
            // SAFETY: the text ends in NUL, and `error` outlives it.
            .map(|accessor| unsafe { CStr::from_ptr(accessor(Some(&error), None)) });
        assert_eq!((code, reason), (c"internal_error", c"bug"));
        let expected = concat!(
            r#"{"code":"internal_error","reason":"bug","status":500,"retryable":false,"tool":null,"#,
            r#""message":"The call was not checked, because of a bug in toolvet.","hint":"","#,
            r#""suggestions":[],"issues":[]}"#,
        );
        assert_eq!(json.to_str(), Ok(expected));
        // SAFETY: the format is three bytes long, and the id is left out.
        let rendered = unsafe {
            toolvet_error_render(Some(&error), c"mcp".as_ptr(), 3, ptr::null(), 0, None, None)
        };
        assert_eq!(rendered, toolvet_status::TOOLVET_INTERNAL_ERROR);
    }

    #[test]
    fn a_panic_in_an_accessor_becomes_null() {
        let mut len = 1;
        let text = lend(Some(&()), Some(&mut len), |()| -> &toolvet_text { panic!() });
        assert_eq!((text, len), (ptr::null(), 0));
    }
}
