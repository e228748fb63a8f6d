//! A response, a call or an event as Python objects. The engine asks only for the parts that lead to
//! calls, so the rest is never looked at.

#![allow(unsafe_code, reason = "the engine borrows the text of strings that are kept alive here")]

use std::cell::{Cell, RefCell};

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyInt, PyList, PyString, PyTuple, PyType};
use pyo3::{ffi, intern};

use toolvet::json::{Host, Kind, Raw};

use crate::dumps::{OUT_OF_RANGE, json_text, unfit_option};
use crate::source::members;
use crate::strings::{as_text, utf8};

type Any<'py> = Bound<'py, PyAny>;

pub(crate) struct Envelope<'py> {
    /// Every object that the engine has been shown. A [`Raw::Held`] has its place here.
    held: RefCell<Vec<Any<'py>>>,
    /// The first exception that reading has raised.
    error: Cell<Option<PyErr>>,
}

impl<'py> Envelope<'py> {
    pub(crate) fn new() -> Self {
        Self { held: RefCell::default(), error: None.into() }
    }

    /// `value`, for the engine to split. What it makes of that counts only if [`finish`](Self::finish) passes.
    pub(crate) fn root(&self, value: &Any<'py>) -> Raw<'_> {
        self.held.borrow_mut().reserve(96);
        if value.is_exact_instance_of::<PyDict>() {
            self.hold(value.clone())
        } else {
            self.other(value)
        }
    }

    /// Raises what Python has raised while the engine was reading.
    #[inline(always)]
    pub(crate) fn finish(&self) -> PyResult<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    pub(crate) fn get(&self, value: u32) -> Any<'py> {
        self.held.borrow()[value as usize].clone()
    }

    #[inline(always)]
    fn hold(&self, value: Any<'py>) -> Raw<'_> {
        let mut held = self.held.borrow_mut();
        held.push(value);
        Raw::Held(self, held.len() as u32 - 1)
    }

    /// Each branch adds its own part: one value made by all would be copied through memory.
    #[inline(always)]
    fn add<'e>(&'e self, value: &Any<'py>, parts: &mut Vec<Raw<'e>>) {
        if let Some(text) = value.cast_exact::<PyString>().ok().and_then(utf8) {
            // SAFETY: `value` owns the text.
            parts.push(unsafe { self.string(value.clone(), text.as_bytes()) });
        } else if value.is_none() {
            parts.push(Raw::Json(b"null"));
        } else if value.is_exact_instance_of::<PyDict>() || value.is_exact_instance_of::<PyInt>() {
            parts.push(self.hold(value.clone()));
        } else {
            parts.push(self.other(value));
        }
    }

    /// # Safety
    /// `text` belongs to `owner`, which is a `str` or `bytes` and so never changes.
    #[inline(always)]
    unsafe fn string(&self, owner: Any<'py>, text: *const [u8]) -> Raw<'_> {
        self.hold(owner);
        // SAFETY: `self` now keeps the owner alive.
        Raw::String(unsafe { &*text })
    }

    #[inline(never)]
    fn other(&self, value: &Any<'py>) -> Raw<'_> {
        if let Some(text) = as_text(value) {
            let copy = PyBytes::new(value.py(), &text);
            // SAFETY: `copy` owns the text.
            return unsafe { self.string(copy.clone().into_any(), copy.as_bytes()) };
        }
        if value.is_none() {
            return Raw::Json(b"null");
        }
        if let Ok(boolean) = value.cast_exact::<PyBool>() {
            return Raw::Json(if boolean.is_true() { b"true" } else { b"false" });
        }
        if is_sequence(value) && value.is_empty().unwrap_or(false) {
            return Raw::Json(b"[]");
        }
        static ENUM: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let is_enum = ENUM.import(value.py(), "enum", "Enum").map(|class| {
            // SAFETY: both are live types.
            unsafe { ffi::PyType_IsSubtype(value.get_type_ptr(), class.as_type_ptr()) != 0 }
        });
        match self.note(is_enum).filter(|is_enum| *is_enum).and_then(|_| self.note(plain(value))) {
            Some(inner) => self.other(&inner),
            None => self.hold(value.clone()),
        }
    }

    /// The fields of a Pydantic model. Its own dump would alter the arguments: that turns NaN into
    /// null, and replaces half of a surrogate pair.
    fn fields(&self, model: &Any<'py>, sent: &Any<'py>) -> PyResult<Vec<Raw<'_>>> {
        let py = model.py();
        let declared = stored(model, intern!(py, "__dict__"))?.cast_into::<PyDict>()?;
        let extra = stored(model, intern!(py, "__pydantic_extra__"))?;
        let mut parts = Vec::with_capacity(2 * declared.len());
        for (key, field) in members(&declared) {
            // A `None` that the API has sent is kept: a stop reason of null has a meaning.
            if !field.is_none() || sent.contains(&*key)? {
                self.add(&key, &mut parts);
                self.add(&field, &mut parts);
            }
        }
        if let Ok(extra) = extra.cast::<PyDict>() {
            self.add_members(extra, &mut parts);
        }
        Ok(parts)
    }

    #[inline(always)]
    fn add_members<'e>(&'e self, dict: &Bound<'py, PyDict>, parts: &mut Vec<Raw<'e>>) {
        for (key, value) in members(dict) {
            self.add(&key, parts);
            self.add(&value, parts);
        }
    }

    fn items(&self, items: impl ExactSizeIterator<Item = Any<'py>>) -> Vec<Raw<'_>> {
        let mut parts = Vec::with_capacity(items.len());
        items.for_each(|item| self.add(&item, &mut parts));
        parts
    }

    fn note<T>(&self, result: PyResult<T>) -> Option<T> {
        result.map_err(|error| self.error.set(self.error.take().or(Some(error)))).ok()
    }
}

impl Host for Envelope<'_> {
    fn parts(&self, place: u32, kind: Kind) -> Option<Vec<Raw<'_>>> {
        let value = self.get(place);
        if let Ok(dict) = value.cast_exact::<PyDict>() {
            let mut parts = Vec::with_capacity(2 * dict.len());
            (kind == Kind::Object).then(|| self.add_members(dict, &mut parts))?;
            return Some(parts);
        }
        if let Ok(list) = value.cast::<PyList>() {
            return (kind == Kind::Array).then(|| self.items(list.iter()));
        }
        if let Ok(tuple) = value.cast::<PyTuple>() {
            return (kind == Kind::Array).then(|| self.items(tuple.iter()));
        }
        if let Ok(sent) = stored(&value, intern!(value.py(), "__pydantic_fields_set__")) {
            return (kind == Kind::Object).then(|| self.note(self.fields(&value, &sent)))?;
        }
        // An iterator can be read only once, so its items take its place.
        let data = self
            .note(plain(&value))
            .filter(|data| data.is_exact_instance_of::<PyDict>() || is_sequence(data))?;
        self.held.borrow_mut()[place as usize] = data;
        self.parts(place, kind)
    }

    fn json(&self, value: u32) -> Vec<u8> {
        let json = json_text(&self.get(value), unfit_option).map(|json| json.into_owned());
        self.note(json).unwrap_or_else(|| OUT_OF_RANGE.into())
    }
}

fn is_sequence(value: &Any<'_>) -> bool {
    value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>()
}

/// The data that a mapping, an iterator or the like stands for, or `None`.
#[cold]
fn plain<'py>(value: &Any<'py>) -> PyResult<Any<'py>> {
    value.py().import("toolvet._plain")?.call_method1("plain", (value,))
}

/// An attribute, without the detour through Pydantic's `__getattr__`.
fn stored<'py>(object: &Any<'py>, name: &Bound<'py, PyString>) -> PyResult<Any<'py>> {
    // SAFETY: both objects are alive, and the function gives a new reference or raises.
    unsafe {
        Bound::from_owned_ptr_or_err(
            object.py(),
            ffi::PyObject_GenericGetAttr(object.as_ptr(), name.as_ptr()),
        )
    }
}
