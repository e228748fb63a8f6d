//! The engine's JSON as Python objects.

use std::borrow::Cow;
use std::sync::Mutex;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};
use smallvec::SmallVec;
use toolvet::json::{Fault, Kind, Number, Source, Text, Tree, Value};

use crate::strings::{new_string, utf8};

const LONGEST_KEPT_KEY: usize = 64;

/// Recent keys as Python strings, which have their hashes already. Most keys recur.
type KeyCache = [Option<Key>; 4096];

struct Key {
    head: u128,
    length: usize,
    string: Py<PyString>,
}

static KEYS: Mutex<KeyCache> = Mutex::new([const { None }; 4096]);

pub(crate) fn to_python<'py>(py: Python<'py>, value: &Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    from_source(py, Tree::new(value))
}

/// The value in a source that has passed a check.
pub(crate) fn from_source<'a, 'py>(
    py: Python<'py>,
    source: impl Source<'a>,
) -> PyResult<Bound<'py, PyAny>> {
    // Waiting could deadlock with the interpreter's lock, and the keys are only a saving.
    let mut keys = KEYS.try_lock().ok();
    Builder { py, source, keys: keys.as_deref_mut() }.value()
}

struct Builder<'py, 'k, S> {
    py: Python<'py>,
    source: S,
    keys: Option<&'k mut KeyCache>,
}

#[cold]
fn unchecked(_: Fault) -> PyErr {
    PyValueError::new_err("the value is not strict JSON")
}

impl<'a, 'py, S: Source<'a>> Builder<'py, '_, S> {
    #[inline(always)]
    fn value(&mut self) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match self.source.kind().map_err(unchecked)? {
            Kind::String => {
                Ok(new_string(py, &self.source.string().map_err(unchecked)?.to_cow()).into_any())
            }
            Kind::Number => match self.source.number().map_err(unchecked)? {
                Number::Int(value) => value.into_bound_py_any(py),
                Number::Float(value) => value.into_bound_py_any(py),
                precise @ Number::Precise(_) => precise.to_f64().into_bound_py_any(py),
                Number::Big(digits) => py.get_type::<PyInt>().call1((&*digits,)),
            },
            Kind::Bool => self.source.boolean().map_err(unchecked)?.into_bound_py_any(py),
            Kind::Null => self.source.null().map_err(unchecked).map(|()| py.None().into_bound(py)),
            Kind::Array => self.list(),
            Kind::Object => self.dict(),
        }
    }

    fn list(&mut self) -> PyResult<Bound<'py, PyAny>> {
        let (mut items, mut cursor) =
            (SmallVec::<[_; 8]>::new(), self.source.array().map_err(unchecked)?);
        while self.source.next_item(&mut cursor).map_err(unchecked)? {
            items.push(self.value()?);
        }
        PyList::new(self.py, items).map(Bound::into_any)
    }

    fn dict(&mut self) -> PyResult<Bound<'py, PyAny>> {
        let (dict, mut members) = (PyDict::new(self.py), self.source.object().map_err(unchecked)?);
        while let Some(key) = self.source.next_key(&mut members).map_err(unchecked)? {
            let key = key_string(self.py, key, self.keys.as_deref_mut());
            dict.set_item(key, self.value()?)?;
        }
        Ok(dict.into_any())
    }
}

#[inline(always)]
fn key_string<'py>(
    py: Python<'py>,
    key: Text<'_>,
    keys: Option<&mut KeyCache>,
) -> Bound<'py, PyString> {
    let (text, head) = (key.to_cow(), key.head());
    let (Cow::Borrowed(text), ..=LONGEST_KEPT_KEY, Some(keys)) = (&text, text.len(), keys) else {
        return new_string(py, &text);
    };
    let length = text.len();
    match &mut keys[(key.head_hash() >> 52) as usize ^ length] {
        Some(known)
            if (known.head, known.length) == (head, length)
                && (length <= size_of_val(&head) || utf8(known.string.bind(py)) == Some(text)) =>
        {
            known.string.bind(py).clone()
        }
        slot => {
            let string = new_string(py, text);
            *slot = Some(Key { head, length, string: string.clone().unbind() });
            string
        }
    }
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
