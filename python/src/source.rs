//! Python objects as a source of JSON, read in place.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use toolvet::json::{Fault, Foreign, Kind, Number, Source, Text};

const UNSTABLE: Fault = Fault::Foreign(Foreign::Unstable);

/// A cursor over what `json.dumps` takes as ordinary data.
#[derive(Clone)]
pub(crate) struct Objects<'py> {
    value: Bound<'py, PyAny>,
    /// Keeps the last key alive while its text is borrowed.
    key: Option<Bound<'py, PyAny>>,
}

pub(crate) enum Members<'py> {
    Exact {
        dict: Bound<'py, PyDict>,
        position: ffi::Py_ssize_t,
    },
    /// What a subclass's own `items` gave.
    Listed(std::vec::IntoIter<(Bound<'py, PyAny>, Bound<'py, PyAny>)>),
}

/// By index: under the limited API, pyo3's own iterators make a Python object each.
pub(crate) enum Items<'py> {
    List(Bound<'py, PyList>, std::ops::Range<usize>),
    Tuple(Bound<'py, PyTuple>, std::ops::Range<usize>),
}

impl<'py> Objects<'py> {
    #[inline(always)]
    pub(crate) fn new(value: &Bound<'py, PyAny>) -> Self {
        Self { value: value.clone(), key: None }
    }

    #[inline(never)]
    fn rarer_kind(&self) -> Result<Kind, Fault> {
        let value = &self.value;
        Ok(match value {
            _ if value.is_none() => Kind::Null,
            _ if value.is_exact_instance_of::<PyBool>() => Kind::Bool,
            _ if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() => {
                Kind::Array
            }
            _ if value.is_instance_of::<PyString>() => Kind::String,
            _ if value.is_instance_of::<PyDict>() => Kind::Object,
            _ if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() => {
                Kind::Number
            }
            _ => return Err(Fault::Foreign(Foreign::Type)),
        })
    }

    #[cold]
    fn big_integer(&self) -> Result<Number, Fault> {
        let digits = self.value.py().get_type::<PyInt>().call_method1("__repr__", (&self.value,));
        Number::parse(
            &digits.and_then(|digits| digits.extract::<String>()).map_err(|_| Fault::HugeNumber)?,
        )
    }

    #[cold]
    fn listed_members(&self) -> PyResult<Members<'py>> {
        // A bound on the length, since `items` may be a generator that never ends.
        let length = self.value.len()?;
        let items = self
            .value
            .call_method0("items")?
            .try_iter()?
            .take(length.saturating_add(1).min(1 << 24));
        let items: Vec<_> = items.map(|item| item?.extract()).collect::<PyResult<_>>()?;
        if items.len() != length {
            return Err(pyo3::exceptions::PyRuntimeError::new_err("the mapping changed size"));
        }
        Ok(Members::Listed(items.into_iter()))
    }
}

#[inline(always)]
fn as_str<'s>(value: &'s Bound<'_, PyAny>) -> Option<Result<&'s str, Fault>> {
    let string = value.cast_exact::<PyString>().or_else(|_| value.cast::<PyString>()).ok()?;
    Some(string.to_str().map_err(|_| Fault::LoneSurrogate))
}

/// pyo3's own iterator panics if the dict changes, and costs twice as much.
#[inline(always)]
#[allow(unsafe_code, reason = "a call into Python's C API")]
pub(crate) fn next_member<'py>(
    dict: &Bound<'py, PyDict>,
    position: &mut ffi::Py_ssize_t,
) -> Option<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    let (mut key, mut value) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: `dict` is a live dict, locked for the call. `PyDict_Next` checks `position` against the
    // dict as it now is, and both borrowed references are made owned before the lock is released.
    with_critical_section(dict, || unsafe {
        (ffi::PyDict_Next(dict.as_ptr(), position, &raw mut key, &raw mut value) != 0).then(|| {
            (Bound::from_borrowed_ptr(dict.py(), key), Bound::from_borrowed_ptr(dict.py(), value))
        })
    })
}

impl<'py> Source<'static> for Objects<'py> {
    type Mark = Bound<'py, PyAny>;
    type Members = Members<'py>;
    type Items = Items<'py>;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        match &self.value {
            value if value.is_exact_instance_of::<PyString>() => Ok(Kind::String),
            value if value.is_exact_instance_of::<PyDict>() => Ok(Kind::Object),
            value
                if value.is_exact_instance_of::<PyInt>()
                    || value.is_exact_instance_of::<PyFloat>() =>
            {
                Ok(Kind::Number)
            }
            _ => self.rarer_kind(),
        }
    }

    #[inline]
    fn boolean(&mut self) -> Result<bool, Fault> {
        Ok(self.value.is(PyBool::new(self.value.py(), true)))
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Number, Fault> {
        if !self.value.is_exact_instance_of::<PyInt>()
            && let Ok(float) = self.value.cast::<PyFloat>()
        {
            return Number::from_f64(float.value());
        }
        self.value.extract().map(Number::Int).or_else(|_: PyErr| self.big_integer())
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Text<'_>, Fault> {
        as_str(&self.value).unwrap_or(Err(UNSTABLE)).map(Text::new)
    }

    #[inline]
    fn array(&mut self) -> Result<Items<'py>, Fault> {
        if let Ok(list) = self.value.cast::<PyList>() {
            return Ok(Items::List(list.clone(), 0..list.len()));
        }
        let tuple = self.value.cast::<PyTuple>().map_err(|_| UNSTABLE)?;
        Ok(Items::Tuple(tuple.clone(), 0..tuple.len()))
    }

    #[inline(always)]
    fn next_item(&mut self, items: &mut Items<'py>) -> Result<bool, Fault> {
        let item = match items {
            Items::List(list, indexes) => indexes.next().map(|index| list.get_item(index)),
            Items::Tuple(tuple, indexes) => indexes.next().map(|index| tuple.get_item(index)),
        };
        let item = item.transpose().map_err(|_| UNSTABLE)?;
        Ok(item.map(|item| self.value = item).is_some())
    }

    #[inline(always)]
    fn object(&mut self) -> Result<Members<'py>, Fault> {
        match self.value.cast_exact::<PyDict>() {
            Ok(dict) => Ok(Members::Exact { dict: dict.clone(), position: 0 }),
            Err(_) => self.listed_members().map_err(|_| UNSTABLE),
        }
    }

    #[inline(always)]
    fn next_key(&mut self, members: &mut Members<'py>) -> Result<Option<Text<'_>>, Fault> {
        let member = match members {
            Members::Exact { dict, position } => next_member(dict, position),
            Members::Listed(items) => items.next(),
        };
        let Some((key, value)) = member else {
            return Ok(None);
        };
        self.value = value;
        let key = as_str(self.key.insert(key)).unwrap_or(Err(Fault::Foreign(Foreign::Key)))?;
        Ok(Some(Text::new(key)))
    }

    #[inline]
    fn mark(&self) -> Self::Mark {
        self.value.clone()
    }

    #[inline]
    fn rewind(&mut self, mark: &Self::Mark) {
        self.value = mark.clone();
    }

    fn identity(&self) -> Option<usize> {
        Some(self.value.as_ptr().addr())
    }
}
