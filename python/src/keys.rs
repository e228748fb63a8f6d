//! Recent keys as Python strings, which have their hashes already. Most keys recur.

#![allow(unsafe_code, reason = "a lock of its own took a twentieth of the time of a parse")]

use std::cell::UnsafeCell;

use pyo3::prelude::*;
use pyo3::types::PyString;
use toolvet::json::Text;

use crate::strings::{new_string, utf8};

const LONGEST: usize = 64;

struct Key {
    head: u128,
    length: usize,
    string: Py<PyString>,
}

struct Keys(UnsafeCell<[Option<Key>; 4096]>);

// SAFETY: it is used only under the interpreter's lock.
unsafe impl Sync for Keys {}

static KEYS: Keys = Keys(UnsafeCell::new([const { None }; _]));

/// `None` if the key is not worth keeping, or if this build of Python has no lock to keep it under.
#[inline(always)]
pub(crate) fn key_string<'py>(py: Python<'py>, key: Text<'_>) -> Option<Bound<'py, PyString>> {
    let text = key.plain().filter(|text| text.len() <= LONGEST && !cfg!(Py_GIL_DISABLED))?;
    let (head, length) = (key.head(), text.len());
    // SAFETY: `py` shows that the lock is held. Making and freeing a `str` runs no Python code, so
    // the lock is not released, and this function is not entered again, while `slot` lives.
    let slot = unsafe { &mut (*KEYS.0.get())[(key.head_hash() >> 52) as usize ^ length] };
    if let Some(known) = slot
        && (known.head, known.length) == (head, length)
        && (length <= size_of_val(&head) || utf8(known.string.bind(py)) == Some(text))
    {
        return Some(known.string.bind(py).clone());
    }
    let string = new_string(py, text);
    *slot = Some(Key { head, length, string: string.clone().unbind() });
    Some(string)
}
