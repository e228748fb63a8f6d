//! A refusal as one of the exceptions of `toolvet.errors`.

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString, PyType};
use toolvet::Code;

use crate::convert::call_id;
use crate::strings::new_string;
use crate::values::{records, to_python};

/// What an exception holds. Its fields become Python objects only when they are asked for.
#[pyclass(frozen, module = "toolvet._native")]
pub(crate) struct Refusal(toolvet::Refusal);

#[pymethods]
impl Refusal {
    #[new]
    fn new(snapshot: &str) -> PyResult<Self> {
        let refusal = toolvet::Refusal::from_snapshot(snapshot.as_bytes());
        refusal.map(Self).ok_or_else(|| PyValueError::new_err("not the snapshot of a refusal"))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, (String,)) {
        (this.get_type(), (this.get().0.snapshot(),))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn code(&self) -> &str {
        self.0.code()
    }

    #[getter]
    fn reason(&self) -> &str {
        self.0.reason().as_str()
    }

    #[getter]
    fn status(&self) -> u16 {
        self.0.status()
    }

    #[getter]
    fn retryable(&self) -> bool {
        self.0.retryable()
    }

    #[getter]
    fn tool(&self) -> Option<&str> {
        self.0.tool()
    }

    #[getter]
    fn message(&self) -> &str {
        self.0.message()
    }

    #[getter]
    fn hint(&self) -> &str {
        self.0.hint()
    }

    #[getter]
    fn suggestions(&self) -> &[String] {
        self.0.suggestions()
    }

    #[getter]
    fn issues<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let issues = self.0.to_value().remove("issues").unwrap_or_default();
        records(py, "Issue", issues.items().iter().cloned())
    }

    fn to_json<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        new_string(py, &self.0.to_json())
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0.to_value())
    }

    fn render<'py>(&self, format: &str, id: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        to_python(id.py(), &self.0.render(format.parse().or_raise(id.py())?, call_id(id)?))
    }
}

/// The exception for `refusal`, not yet raised.
pub(crate) fn exception(py: Python<'_>, refusal: toolvet::Refusal) -> PyResult<Bound<'_, PyAny>> {
    static CLASSES: [PyOnceLock<Py<PyType>>; Code::ALL.len()] =
        [const { PyOnceLock::new() }; Code::ALL.len()];
    let name = refusal.kind().class_name();
    let exception = CLASSES[refusal.kind() as usize].import(py, "toolvet.errors", name)?.call0()?;
    exception.setattr(intern!(py, "_refusal"), Refusal(refusal))?;
    Ok(exception)
}

pub(crate) trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T, E: Into<toolvet::Refusal>> OrRaise<T> for Result<T, E> {
    #[inline(always)]
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|refusal| raise(py, refusal.into()))
    }
}

#[cold]
fn raise(py: Python<'_>, refusal: toolvet::Refusal) -> PyErr {
    exception(py, refusal).map_or_else(|error| error, PyErr::from_value)
}
