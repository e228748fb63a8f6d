//! Python's strings. Most are ASCII, which is read and written without a call to the codec.

#![allow(unsafe_code, reason = "the codec takes a sixth of the time of a check or a parse")]

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};

/// The string's text, or `None` if it has half of a surrogate pair.
#[inline(always)]
pub(crate) fn utf8<'s>(string: &'s Bound<'_, PyString>) -> Option<&'s str> {
    #[cfg(not(any(Py_LIMITED_API, Py_3_14, PyPy, GraalPy)))]
    // SAFETY: it is a live string, and a compact one that is ASCII holds its text as bytes.
    unsafe {
        use pyo3::ffi;

        let object = string.as_ptr();
        if ffi::PyUnicode_IS_COMPACT_ASCII(object) != 0 {
            let length = ffi::PyUnicode_GET_LENGTH(object).cast_unsigned();
            let bytes = std::slice::from_raw_parts(ffi::PyUnicode_1BYTE_DATA(object), length);
            return Some(str::from_utf8_unchecked(bytes));
        }
    }
    string.to_str().ok()
}

#[inline(always)]
pub(crate) fn new_string<'py>(py: Python<'py>, text: &str) -> Bound<'py, PyString> {
    // Python keeps one object for each shorter string.
    #[cfg(not(any(Py_LIMITED_API, PyPy, GraalPy)))]
    if text.len() > 1 {
        if !text.is_ascii() {
            return wide_string(py, text);
        }
        // SAFETY: the text is ASCII, which has one byte for each character.
        return unsafe {
            filled_string(py, text.len(), 0x7F, |data: *mut u8| {
                text.as_ptr().copy_to_nonoverlapping(data, text.len());
            })
        };
    }
    PyString::new(py, text)
}

/// Python's own decoder starts with ASCII, and copies the string each time that it has to widen it.
#[cfg(not(any(Py_LIMITED_API, PyPy, GraalPy)))]
#[inline(never)]
fn wide_string<'py>(py: Python<'py>, text: &str) -> Bound<'py, PyString> {
    let (length, characters) = (text.chars().count(), text.chars().enumerate());
    // SAFETY: the highest byte leads the widest character, so each string has the least width that
    // holds its characters, as Python requires. All `length` of them are written.
    unsafe {
        match text.bytes().fold(0, u8::max) {
            ..=0xC3 => filled_string(py, length, 0xFF, |data: *mut u8| {
                characters.for_each(|(at, character)| data.add(at).write(character as u8));
            }),
            0xC4..=0xEF => filled_string(py, length, 0xFFFF, |data: *mut u16| {
                characters.for_each(|(at, character)| data.add(at).write(character as u16));
            }),
            0xF0.. => filled_string(py, length, 0x10_FFFF, |data: *mut char| {
                characters.for_each(|(at, character)| data.add(at).write(character));
            }),
        }
    }
}

/// # Safety
/// `Unit` is as wide as Python makes a character up to `highest`. `fill` writes `length` of them, of
/// which some would not fit a narrower string.
#[cfg(not(any(Py_LIMITED_API, PyPy, GraalPy)))]
#[inline(always)]
unsafe fn filled_string<Unit>(
    py: Python<'_>,
    length: usize,
    highest: u32,
    fill: impl FnOnce(*mut Unit),
) -> Bound<'_, PyString> {
    // SAFETY: the new string has room for `length` units, and nothing else sees it yet.
    unsafe {
        let string = pyo3::ffi::PyUnicode_New(length.cast_signed(), highest);
        let string = Bound::from_owned_ptr(py, string);
        fill(pyo3::ffi::PyUnicode_DATA(string.as_ptr()).cast());
        string.cast_into_unchecked()
    }
}

/// The bytes of a `str` or of `bytes`. Half of a surrogate pair is passed on, for the engine to refuse.
#[inline(always)]
pub(crate) fn as_text<'a>(value: &'a Bound<'_, PyAny>) -> Option<Cow<'a, [u8]>> {
    if value.is_exact_instance_of::<PyDict>() {
        return None;
    }
    let Ok(string) = value.cast_exact::<PyString>().or_else(|_| value.cast::<PyString>()) else {
        return value.cast::<PyBytes>().ok().map(|bytes| bytes.as_bytes().into());
    };
    utf8(string).map(|text| text.as_bytes().into()).or_else(|| with_surrogates(string))
}

#[cold]
fn with_surrogates(string: &Bound<'_, PyString>) -> Option<Cow<'static, [u8]>> {
    let bytes = string
        .py()
        .get_type::<PyString>()
        .call_method1("encode", (string, "utf-8", "surrogatepass"));
    bytes.and_then(|bytes| bytes.extract::<Vec<u8>>()).ok().map(Cow::Owned)
}

#[inline(always)]
pub(crate) fn text<'a>(value: &'a Bound<'_, PyAny>, what: &str) -> PyResult<Cow<'a, [u8]>> {
    as_text(value).ok_or_else(|| PyTypeError::new_err(format!("{what} must be str or bytes")))
}
