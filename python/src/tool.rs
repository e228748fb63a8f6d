//! `toolvet.Tool`.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::OrRaise;
use crate::values::to_python;

/// A tool of a registry. Tools are equal if their definitions are.
#[pyclass(frozen, module = "toolvet")]
pub(crate) struct Tool {
    /// Boxed, since it is aligned more strictly than Python aligns its objects.
    tool: Box<toolvet::Tool>,
    /// The real name, server included.
    #[pyo3(get)]
    name: Py<PyString>,
}

impl Tool {
    pub(crate) fn new(py: Python<'_>, tool: &toolvet::Tool) -> PyResult<Py<Self>> {
        Py::new(
            py,
            Self { tool: Box::new(tool.clone()), name: PyString::new(py, tool.name()).unbind() },
        )
    }
}

#[pymethods]
impl Tool {
    /// The name by which the view that gave out this tool knows it.
    #[getter]
    pub(crate) fn listed_name(&self) -> &str {
        self.tool.listed_name()
    }

    /// The server, or the namespace, that the tool belongs to.
    #[getter]
    fn server(&self) -> Option<&str> {
        self.tool.server()
    }

    /// The name that its server knows it by.
    #[getter]
    fn local_name(&self) -> &str {
        self.tool.local_name()
    }

    #[getter]
    fn description(&self) -> Option<String> {
        self.tool.description()
    }

    /// The schema that arguments are checked against.
    #[getter]
    fn input_schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.tool.input_schema())
    }

    /// The schema that results are checked against, if there is a usable one.
    #[getter]
    fn output_schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.tool.output_schema().into())
    }

    /// SHA-256, in hex, of the definition. Key order and spacing do not count.
    #[getter]
    fn fingerprint(&self) -> String {
        self.tool.fingerprint()
    }

    /// The definition as `Registry.list_tools` writes it.
    #[pyo3(signature = (format = "mcp"))]
    fn definition<'py>(&self, py: Python<'py>, format: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.tool.definition(format.parse().or_raise(py)?))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.tool == other.tool
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.tool.name().hash(&mut hasher);
        hasher.finish()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Tool({})", self.name.bind(py).repr()?))
    }
}
