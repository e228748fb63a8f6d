//! What the HTTP clients send, and what they make of an answer.

use pyo3::exceptions::{PyAttributeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyType;
use toolvet::json::Value;
use toolvet::{HttpCall, Profile};

use crate::convert::{call_id, text};
use crate::errors::OrRaise;
use crate::registry::text_or_value;
use crate::source::Objects;
use crate::values::{records, to_python};

type Any<'py> = Bound<'py, PyAny>;

/// The path and the body of a call to the `actions` API, or else to the `platform` API.
#[pyfunction]
pub(crate) fn write_call(
    is_action: bool,
    name: &Any<'_>,
    arguments: Option<&Any<'_>>,
) -> PyResult<(String, String)> {
    let (py, name) = (name.py(), text(name, "a tool's name")?);
    let profile = if is_action { Profile::Actions } else { Profile::Platform };
    let call = match text_or_value(arguments) {
        Ok(text) => HttpCall::new(profile, &name, &text),
        Err(value) => HttpCall::from_value(profile, &name, Objects::new(value)),
    };
    call.map(|call| (call.path, call.body)).or_raise(py)
}

/// The body of a successful answer, which has the key `expected`. Any other answer raises.
#[pyfunction]
pub(crate) fn read_answer<'py>(
    py: Python<'py>,
    status: u16,
    body: &[u8],
    expected: &str,
    tool: Option<&str>,
) -> PyResult<Any<'py>> {
    let error = match toolvet::read_answer(status, body, expected, tool) {
        Ok(body) => return to_python(py, &body),
        Err(error) => error,
    };
    let exception = py.import("toolvet.errors")?.call_method0(error.class_name())?;
    exception.setattr("_refusal", ErrorAnswer(error))?;
    Err(PyErr::from_value(exception))
}

/// What an exception holds in place of a `Refusal`, when a server has answered with it.
#[pyclass(frozen, module = "toolvet._native")]
pub(crate) struct ErrorAnswer(toolvet::ErrorAnswer);

#[pymethods]
impl ErrorAnswer {
    #[new]
    fn new(status: u16, body: &str, tool: Option<&str>) -> PyResult<Self> {
        let error = toolvet::read_answer(status, body.as_bytes(), "", tool).err();
        error.map(Self).ok_or_else(|| PyValueError::new_err("not the snapshot of an error"))
    }

    fn __reduce__<'a, 'py>(
        this: &'a Bound<'py, Self>,
    ) -> (Bound<'py, PyType>, (u16, String, Option<&'a str>)) {
        (this.get_type(), this.get().0.snapshot())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
        match (name, self.0.to_value().remove(name)) {
            (_, None) => Err(PyAttributeError::new_err(name.to_owned())),
            ("issues", Some(Value::Array(issues))) => {
                Ok(records(py, "Issue", issues.into_iter())?.into_any())
            }
            ("action", Some(action @ Value::Object(_))) => {
                records(py, "Action", [action].into_iter())?.get_item(0)
            }
            (_, Some(value)) => to_python(py, &value),
        }
    }

    fn to_json(&self) -> String {
        self.0.to_value().to_json()
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        to_python(py, &self.0.to_value())
    }

    fn render<'py>(&self, format: &str, id: &Any<'py>) -> PyResult<Any<'py>> {
        to_python(id.py(), &self.0.render(format.parse().or_raise(id.py())?, call_id(id)?))
    }
}
