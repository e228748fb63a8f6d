//! The engine's JSON as Python objects.

use std::sync::Mutex;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};
use toolvet::json::{Fault, Kind, Number, Source, Text, Tree, Value};

const LONGEST_KEPT_KEY: usize = 32;

/// Recent keys as Python strings, which have their hashes already. Most keys recur.
type Keys = [Option<(Box<str>, Py<PyString>)>; 1024];

static KEYS: Mutex<Keys> = Mutex::new([const { None }; 1024]);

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
    keys: Option<&'k mut Keys>,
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
                Ok(PyString::new(py, &self.source.string().map_err(unchecked)?.to_cow()).into_any())
            }
            Kind::Number => match self.source.number().map_err(unchecked)? {
                Number::Int(value) => value.into_bound_py_any(py),
                Number::Float(value) => value.into_bound_py_any(py),
                Number::Big(digits) => py.get_type::<PyInt>().call1((&*digits,)),
            },
            Kind::Bool => self.source.boolean().map_err(unchecked)?.into_bound_py_any(py),
            Kind::Null => self.source.null().map_err(unchecked).map(|()| py.None().into_bound(py)),
            Kind::Array => self.list(),
            Kind::Object => self.dict(),
        }
    }

    fn list(&mut self) -> PyResult<Bound<'py, PyAny>> {
        let (list, mut items) = (PyList::empty(self.py), self.source.array().map_err(unchecked)?);
        while self.source.next_item(&mut items).map_err(unchecked)? {
            list.append(self.value()?)?;
        }
        Ok(list.into_any())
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
    keys: Option<&mut Keys>,
) -> Bound<'py, PyString> {
    let text = key.to_cow();
    let Some(keys) = keys.filter(|_| text.len() <= LONGEST_KEPT_KEY) else {
        return PyString::new(py, &text);
    };
    let folded =
        key.head() as u64 ^ ((key.head() >> 64) as u64).rotate_left(29) ^ text.len() as u64;
    match &mut keys[(folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 54) as usize] {
        Some((known, string)) if **known == *text => string.bind(py).clone(),
        slot => {
            let string = PyString::new(py, &text);
            *slot = Some((text.into(), string.clone().unbind()));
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
