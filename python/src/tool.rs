//! `toolvet.Tool`.

use pyo3::prelude::*;
use pyo3::types::PyString;

/// A tool of a registry. Tools are equal if their definitions are.
#[pyclass(frozen, module = "toolvet")]
pub(crate) struct Tool {
    /// Boxed, since it is aligned more strictly than Python aligns its objects.
    pub(crate) tool: Box<toolvet::Tool>,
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

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Tool({})", self.name.bind(py).repr()?))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.tool == other.tool
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.name.bind(py).hash()
    }
}
