//! Python objects as a source of JSON, read in place.

#![allow(unsafe_code, reason = "counting references took a third of the time of a check")]

use std::mem::ManuallyDrop;
use std::ops::Deref;

use pyo3::ffi;
#[cfg(not(Py_LIMITED_API))]
use pyo3::ffi::PyList_GET_ITEM as list_item;
#[cfg(Py_LIMITED_API)]
use pyo3::ffi::PyList_GetItem as list_item;
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use toolvet::json::{Fault, Foreign, Kind, Number, Source, Text};
use toolvet::{Refusal, Registry, Tool};

use crate::strings::utf8;

const UNSTABLE: Fault = Fault::Foreign(Foreign::Unstable);

/// A reference that is counted only if `COUNTED`.
pub(crate) struct Held<'py, const COUNTED: bool>(ManuallyDrop<Bound<'py, PyAny>>);

impl<'py, const COUNTED: bool> Held<'py, COUNTED> {
    /// # Safety
    /// `object` is alive and, unless `COUNTED`, stays so for as long as the result is used.
    #[inline(always)]
    unsafe fn new(py: Python<'py>, object: *mut ffi::PyObject) -> Self {
        // SAFETY: the object is alive, and a reference that is not counted is never released.
        Self(ManuallyDrop::new(unsafe {
            if COUNTED {
                Bound::from_borrowed_ptr(py, object)
            } else {
                Bound::from_owned_ptr(py, object)
            }
        }))
    }
}

impl<'py, const COUNTED: bool> Deref for Held<'py, COUNTED> {
    type Target = Bound<'py, PyAny>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const COUNTED: bool> Clone for Held<'_, COUNTED> {
    #[inline(always)]
    fn clone(&self) -> Self {
        // SAFETY: what keeps this one alive keeps the copy alive.
        unsafe { Self::new(self.py(), self.as_ptr()) }
    }
}

impl<const COUNTED: bool> Drop for Held<'_, COUNTED> {
    #[inline(always)]
    fn drop(&mut self) {
        if COUNTED {
            // SAFETY: the reference was counted, and is not used again.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

/// A cursor over what `json.dumps` takes as ordinary data.
///
/// Unless `COUNTED`, it relies on nothing changing while it reads: it holds the interpreter's lock,
/// and gives up with a fault wherever it would have to run Python code.
#[derive(Clone)]
pub(crate) struct Objects<'py, const COUNTED: bool = true> {
    value: Held<'py, COUNTED>,
    /// Keeps the last key alive while its text is borrowed.
    key: Option<Held<'py, COUNTED>>,
    /// Set only if `COUNTED`.
    may_run_python: bool,
}

pub(crate) struct Members<'py, const COUNTED: bool> {
    dict: Held<'py, COUNTED>,
    position: ffi::Py_ssize_t,
}

pub(crate) struct Items<'py, const COUNTED: bool> {
    sequence: Held<'py, COUNTED>,
    is_list: bool,
    indexes: std::ops::Range<ffi::Py_ssize_t>,
}

impl<'py> Objects<'py> {
    pub(crate) fn new(value: &Bound<'py, PyAny>) -> Self {
        // SAFETY: `value` is alive, and the reference is counted.
        let value = unsafe { Held::new(value.py(), value.as_ptr()) };
        Self { value, key: None, may_run_python: true }
    }

    /// The quickest cursor that is safe in this build of Python. It must not be used after a fault.
    ///
    /// # Safety
    /// No Python code may run on this thread, and it may not detach from the interpreter, until
    /// the cursor, its marks and its containers have been dropped.
    #[inline(always)]
    unsafe fn quick<'v>(value: &'v Bound<'py, PyAny>) -> Objects<'v, { cfg!(Py_GIL_DISABLED) }> {
        // SAFETY: the borrow keeps `value` alive, and `value` all that is in it.
        let value = unsafe { Held::new(value.py(), value.as_ptr()) };
        Objects { value, key: None, may_run_python: false }
    }
}

/// Checks a call whose arguments are Python objects.
#[inline(always)]
pub(crate) fn check_objects<'r>(
    registry: &'r Registry,
    name: &[u8],
    arguments: &Bound<'_, PyAny>,
) -> Result<&'r Tool, Refusal> {
    // SAFETY: the engine runs no Python code itself, and has dropped the quick cursor before it
    // makes the careful one, which may.
    let quick = unsafe { Objects::quick(arguments) };
    registry.check_value_with(name, quick, || Objects::new(arguments))
}

/// The tool, if Python objects pass as its arguments with nothing to rewrite.
#[inline(always)]
pub(crate) fn check_objects_as_written<'r>(
    registry: &'r Registry,
    name: &[u8],
    arguments: &Bound<'_, PyAny>,
) -> Option<&'r Tool> {
    // SAFETY: the engine runs no Python code itself.
    registry.check_value_as_written(name, unsafe { Objects::quick(arguments) })
}

impl<'py, const COUNTED: bool> Objects<'py, COUNTED> {
    #[inline(never)]
    fn rarer_kind(&self) -> Result<Kind, Fault> {
        let value = &*self.value;
        Ok(match value {
            _ if value.is_none() => Kind::Null,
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
        self.may_run_python.then_some(()).ok_or(UNSTABLE)?;
        let digits = self.value.py().get_type::<PyInt>().call_method1("__repr__", (&*self.value,));
        Number::parse(
            &digits.and_then(|digits| digits.extract::<String>()).map_err(|_| Fault::HugeNumber)?,
        )
    }

    /// A plain dict of what a subclass's own `items` gives, which is what `json.dumps` would write.
    #[cold]
    fn plain_copy(&self) -> Result<Held<'py, COUNTED>, Fault> {
        self.may_run_python.then_some(()).ok_or(UNSTABLE)?;
        let copy = PyDict::new(self.value.py());
        let fill = || {
            for (index, item) in self.value.call_method0("items")?.try_iter()?.enumerate() {
                let (key, value): (Bound<'_, PyAny>, Bound<'_, PyAny>) = item?.extract()?;
                copy.set_item(key, value)?;
                // `items` may repeat a key, or never end.
                if copy.len() <= index
                    || copy.len() > self.value.cast::<PyDict>()?.len() + (1 << 20)
                {
                    return Ok(false);
                }
            }
            PyResult::Ok(true)
        };
        fill().unwrap_or(false).then_some(()).ok_or(UNSTABLE)?;
        // SAFETY: `copy` is alive, and the reference is counted.
        Ok(unsafe { Held::new(copy.py(), copy.as_ptr()) })
    }
}

#[inline(always)]
fn as_str<'s>(value: &'s Bound<'_, PyAny>) -> Option<Result<&'s str, Fault>> {
    let string = value.cast_exact::<PyString>().or_else(|_| value.cast::<PyString>()).ok()?;
    Some(utf8(string).ok_or(Fault::LoneSurrogate))
}

/// # Safety
/// `dict` is a dict and, unless `COUNTED`, does not change while the results are used.
#[inline(always)]
unsafe fn next_member<'py, const COUNTED: bool>(
    dict: &Bound<'py, PyAny>,
    position: &mut ffi::Py_ssize_t,
) -> Option<(Held<'py, COUNTED>, Held<'py, COUNTED>)> {
    let (mut key, mut value) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: the dict is locked for the call, `PyDict_Next` checks `position` against the dict as
    // it now is, and counted references are taken before the lock is released.
    with_critical_section(dict, || unsafe {
        (ffi::PyDict_Next(dict.as_ptr(), position, &raw mut key, &raw mut value) != 0)
            .then(|| (Held::new(dict.py(), key), Held::new(dict.py(), value)))
    })
}

/// A dict's members. pyo3's own iterator panics if the dict changes.
pub(crate) fn members<'py>(
    dict: &Bound<'py, PyDict>,
) -> impl Iterator<Item = (Held<'py, true>, Held<'py, true>)> {
    let mut position = 0;
    // SAFETY: it is a dict, and the references are counted.
    std::iter::from_fn(move || unsafe { next_member(dict, &mut position) })
}

impl<'py, const COUNTED: bool> Source<'static> for Objects<'py, COUNTED> {
    type Mark = Held<'py, COUNTED>;
    type Members = Members<'py, COUNTED>;
    type Items = Items<'py, COUNTED>;

    const SKIPS_UNREAD_VALUES: bool = true;

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Fault> {
        match &*self.value {
            value if value.is_exact_instance_of::<PyString>() => Ok(Kind::String),
            value
                if value.is_exact_instance_of::<PyInt>()
                    || value.is_exact_instance_of::<PyFloat>() =>
            {
                Ok(Kind::Number)
            }
            value if value.is_exact_instance_of::<PyDict>() => Ok(Kind::Object),
            value if value.is_exact_instance_of::<PyBool>() => Ok(Kind::Bool),
            value if value.is_exact_instance_of::<PyList>() => Ok(Kind::Array),
            _ => self.rarer_kind(),
        }
    }

    #[inline(always)]
    fn boolean(&mut self) -> Result<bool, Fault> {
        Ok(self.value.is(PyBool::new(self.value.py(), true)))
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Number, Fault> {
        if let Ok(float) = self.value.cast_exact::<PyFloat>() {
            return Number::from_f64(float.value());
        }
        if !self.value.is_exact_instance_of::<PyInt>() && !self.value.is_instance_of::<PyInt>() {
            return Number::from_f64(self.value.cast::<PyFloat>().map_err(|_| UNSTABLE)?.value());
        }
        let mut overflow = 0;
        // SAFETY: the value is a live int, for which this call runs no Python code and cannot fail.
        let value =
            unsafe { ffi::PyLong_AsLongLongAndOverflow(self.value.as_ptr(), &raw mut overflow) };
        if overflow == 0 { Ok(Number::Int(value)) } else { self.big_integer() }
    }

    #[inline(always)]
    fn skip_number(&mut self, fractions: bool) -> bool {
        match self.value.cast_exact::<PyFloat>() {
            Ok(float) => fractions && float.value().is_finite(),
            Err(_) => {
                self.value.is_exact_instance_of::<PyInt>()
                    && matches!(self.number(), Ok(Number::Int(_)))
            }
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Text<'_>, Fault> {
        as_str(&self.value).unwrap_or(Err(UNSTABLE)).map(Text::new)
    }

    #[inline(always)]
    fn array(&mut self) -> Result<Self::Items, Fault> {
        let (is_list, length) =
            match self.value.cast_exact::<PyList>().or_else(|_| self.value.cast::<PyList>()) {
                Ok(list) => (true, list.len()),
                Err(_) => (false, self.value.cast::<PyTuple>().map_err(|_| UNSTABLE)?.len()),
            };
        Ok(Items { sequence: self.value.clone(), is_list, indexes: 0..length.cast_signed() })
    }

    #[inline(always)]
    fn next_item(&mut self, items: &mut Self::Items) -> Result<bool, Fault> {
        let sequence = items.sequence.as_ptr();
        // SAFETY: the sequence is of the type that `is_list` says, and is locked for the call. The
        // index is below its length, which is checked again if it may have changed.
        with_critical_section(&items.sequence, || unsafe {
            if COUNTED && items.is_list && ffi::PyList_Size(sequence) != items.indexes.end {
                return Err(UNSTABLE);
            }
            let Some(index) = items.indexes.next() else {
                return Ok(None);
            };
            let item = if items.is_list {
                list_item(sequence, index)
            } else {
                ffi::PyTuple_GetItem(sequence, index)
            };
            Ok(Some(Held::new(items.sequence.py(), item)))
        })
        .map(|item| item.map(|item| self.value = item).is_some())
    }

    #[inline(always)]
    fn object(&mut self) -> Result<Self::Members, Fault> {
        let dict = if self.value.is_exact_instance_of::<PyDict>() {
            self.value.clone()
        } else {
            self.plain_copy()?
        };
        Ok(Members { dict, position: 0 })
    }

    #[inline(always)]
    fn next_key(&mut self, members: &mut Self::Members) -> Result<Option<Text<'_>>, Fault> {
        // SAFETY: `object` has made sure of a dict, and nothing changes under an uncounted cursor.
        let Some((key, value)) = (unsafe { next_member(&members.dict, &mut members.position) })
        else {
            return Ok(None);
        };
        self.value = value;
        let key = as_str(self.key.insert(key)).unwrap_or(Err(Fault::Foreign(Foreign::Key)))?;
        Ok(Some(Text::new(key)))
    }

    #[inline(always)]
    fn mark(&self) -> Self::Mark {
        self.value.clone()
    }

    #[inline(always)]
    fn rewind(&mut self, mark: &Self::Mark) {
        self.value = mark.clone();
    }

    fn identity(&self) -> Option<usize> {
        Some(self.value.as_ptr().addr())
    }
}
