//! An error of the engine as one of the exceptions of `toolvet.errors`.

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};
use toolvet::Code;
use toolvet::json::Scanner;
use toolvet_host::Error;

use crate::strings::new_string;
use crate::values::from_source;

/// What an exception holds. Its fields become Python objects only when they are asked for.
#[pyclass(frozen, module = "toolvet._native")]
pub(crate) struct Refusal(Error);

#[pymethods]
impl Refusal {
    #[new]
    fn new(py: Python<'_>, snapshot: &str) -> PyResult<Self> {
        Error::from_snapshot(snapshot.as_bytes()).map(Self).or_raise(py)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, (String,)) {
        (this.get_type(), (this.get().snapshot(),))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn snapshot(&self) -> String {
        self.0.snapshot()
    }

    fn to_json<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        new_string(py, &self.0.to_json())
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_source(py, Scanner::new(self.0.to_json().as_bytes()))
    }
}

/// The exception for `error`, not yet raised.
pub(crate) fn exception(py: Python<'_>, error: impl Into<Error>) -> PyResult<Bound<'_, PyAny>> {
    static CLASSES: [PyOnceLock<Py<PyType>>; Code::ALL.len()] = [const { PyOnceLock::new() }; _];
    let (error, module) = (error.into(), "toolvet.errors");
    let exception = match (&error, error.class_name()) {
        (Error::Refused(refusal), name) => {
            CLASSES[refusal.kind() as usize].import(py, module, name)?.call0()?
        }
        (Error::Answered(_), name) => py.import(module)?.call_method0(name)?,
        (Error::Misuse(message), _) => return Err(PyTypeError::new_err(*message)),
    };
    exception.setattr(intern!(py, "_refusal"), Refusal(error))?;
    Ok(exception)
}

pub(crate) trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    #[inline(always)]
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| raise(py, error.into()))
    }
}

#[cold]
fn raise(py: Python<'_>, error: Error) -> PyErr {
    exception(py, error).map_or_else(|error| error, PyErr::from_value)
}
