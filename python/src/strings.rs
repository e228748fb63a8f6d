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
    if text.len() > 1 && text.is_ascii() {
        use pyo3::ffi;

        // SAFETY: a new string of ASCII has room for a byte a character, and nothing else sees it.
        unsafe {
            let string = ffi::PyUnicode_New(text.len().cast_signed(), 127);
            let string = Bound::from_owned_ptr(py, string);
            let data = ffi::PyUnicode_1BYTE_DATA(string.as_ptr());
            text.as_ptr().copy_to_nonoverlapping(data, text.len());
            return string.cast_into_unchecked();
        }
    }
    PyString::new(py, text)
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
