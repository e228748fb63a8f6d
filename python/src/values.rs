//! The engine's JSON as Python objects.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use smallvec::SmallVec;
use toolvet::json::{Kind, Number, Scratch, Source, Text, Tree, Value};

use crate::keys::key_string;
use crate::source::members;
use crate::strings::new_string;

#[inline]
pub(crate) fn to_python<'py>(py: Python<'py>, value: &Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::String(text) => Ok(new_string(py, text).into_any()),
        _ => from_source(py, Tree::new(value)),
    }
}

/// The value in a source that has passed a check.
#[inline(always)]
pub(crate) fn from_source<'a, 'py>(
    py: Python<'py>,
    source: impl Source<'a>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut builder = Builder { py, source, error: None };
    let value = builder.any();
    value.ok_or_else(|| {
        builder.error.unwrap_or_else(|| PyValueError::new_err("the value is not strict JSON"))
    })
}

/// Its methods give `None` on failure, since a `PyResult` is too large to be returned in a register.
struct Builder<'py, S> {
    py: Python<'py>,
    source: S,
    error: Option<PyErr>,
}

impl<'a, 'py, S: Source<'a>> Builder<'py, S> {
    /// The commonest kinds need no call.
    #[inline(always)]
    fn value(&mut self) -> Option<Bound<'py, PyAny>> {
        match self.source.kind().ok()? {
            Kind::String => Some(string(self.py, self.source.string().ok()?).into_any()),
            Kind::Number => self.number(),
            _ => self.any(),
        }
    }

    #[inline(never)]
    fn any(&mut self) -> Option<Bound<'py, PyAny>> {
        let py = self.py;
        Some(match self.source.kind().ok()? {
            Kind::Object => return self.dict(),
            Kind::Array => return self.list(),
            Kind::String => string(py, self.source.string().ok()?).into_any(),
            Kind::Number => return self.number(),
            Kind::Bool => PyBool::new(py, self.source.boolean().ok()?).to_owned().into_any(),
            Kind::Null => self.source.null().ok().map(|()| py.None().into_bound(py))?,
        })
    }

    #[inline(always)]
    fn number(&mut self) -> Option<Bound<'py, PyAny>> {
        let py = self.py;
        Some(match self.source.number().ok()? {
            Number::Int(value) => PyInt::new(py, value).into_any(),
            Number::Float(value) => PyFloat::new(py, value).into_any(),
            precise @ Number::Precise(_) => PyFloat::new(py, precise.to_f64()).into_any(),
            Number::Big(digits) => self.note(py.get_type::<PyInt>().call1((&*digits,)))?,
        })
    }

    #[inline(never)]
    fn list(&mut self) -> Option<Bound<'py, PyAny>> {
        let (mut items, mut cursor) = (SmallVec::<[_; 8]>::new(), self.source.array().ok()?);
        while self.source.next_item(&mut cursor).ok()? {
            items.push(self.value()?);
        }
        self.note(PyList::new(self.py, items)).map(Bound::into_any)
    }

    #[inline(never)]
    fn dict(&mut self) -> Option<Bound<'py, PyAny>> {
        let (dict, mut members) = (PyDict::new(self.py), self.source.object().ok()?);
        while let Some(key) = self.source.next_key(&mut members).ok()? {
            let key = key_string(self.py, key).unwrap_or_else(|| string(self.py, key));
            let value = self.value()?;
            self.note(dict.set_item(key, value))?;
        }
        Some(dict.into_any())
    }

    #[inline(always)]
    fn note<T>(&mut self, result: PyResult<T>) -> Option<T> {
        result.map_err(|error| self.error = Some(error)).ok()
    }
}

#[inline(always)]
fn string<'py>(py: Python<'py>, text: Text<'_>) -> Bound<'py, PyString> {
    match text.plain() {
        Some(plain) => new_string(py, plain),
        None => escaped_string(py, text),
    }
}

#[inline(never)]
fn escaped_string<'py>(py: Python<'py>, text: Text<'_>) -> Bound<'py, PyString> {
    new_string(py, text.to_str(&mut Scratch::new()))
}

/// A deep copy of plain data. `None` for anything else, and for what is very deep or has more than
/// `room` values.
pub(crate) fn plain_copy<'py>(
    value: &Bound<'py, PyAny>,
    room: &mut usize,
    depth: usize,
) -> Option<Bound<'py, PyAny>> {
    const DEEPEST: usize = 32;
    (depth < DEEPEST).then_some(())?;
    if let Ok(dict) = value.cast_exact::<PyDict>() {
        *room = room.checked_sub(dict.len())?;
        let copy = dict.copy().ok()?;
        for (key, member) in members(&copy) {
            key.is_exact_instance_of::<PyString>().then_some(())?;
            if !is_plain_scalar(&member) {
                copy.set_item(&*key, plain_copy(&member, room, depth + 1)?).ok()?;
            }
        }
        return Some(copy.into_any());
    }
    let list = value.cast_exact::<PyList>().ok()?;
    *room = room.checked_sub(list.len())?;
    let copy = list.get_slice(0, list.len());
    for (index, item) in copy.iter().enumerate().filter(|(_, item)| !is_plain_scalar(item)) {
        copy.set_item(index, plain_copy(&item, room, depth + 1)?).ok()?;
    }
    Some(copy.into_any())
}

#[inline(always)]
fn is_plain_scalar(value: &Bound<'_, PyAny>) -> bool {
    value.is_exact_instance_of::<PyString>()
        | value.is_exact_instance_of::<PyInt>()
        | value.is_exact_instance_of::<PyFloat>()
        | value.is_exact_instance_of::<PyBool>()
        | value.is_none()
}

/// A list of instances of one of the classes in `toolvet._records`.
pub(crate) fn records<'py, 'v>(
    py: Python<'py>,
    class: &str,
    values: impl Iterator<Item = Value<'v>>,
) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    let mut values = values.peekable();
    if values.peek().is_some() {
        let class = py.import("toolvet._records")?.getattr(class)?;
        values.try_for_each(|value| list.append(class.call1((to_python(py, &value)?,))?))?;
    }
    Ok(list)
}
