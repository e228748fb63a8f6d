//! What `parse`, `repair` and `vet` return.

use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::tool::Tool;

/// A call that passed, and the value that was checked.
#[pyclass(frozen, get_all, module = "toolvet")]
pub(crate) struct Parsed {
    pub(crate) tool: Py<Tool>,
    pub(crate) arguments: Py<PyAny>,
}

#[pymethods]
impl Parsed {
    fn __repr__(&self, py: Python<'_>) -> String {
        format!(
            "Parsed(tool={:?}, arguments={:?})",
            self.tool.bind(py).as_any(),
            self.arguments.bind(py)
        )
    }
}

/// A call that passes `check`, and what was changed to make it so.
#[pyclass(frozen, get_all, module = "toolvet")]
pub(crate) struct Repaired {
    pub(crate) tool: Py<Tool>,
    pub(crate) arguments: Py<PyAny>,
    pub(crate) changes: Py<PyList>,
}

#[pymethods]
impl Repaired {
    /// The tool's name in the registry that made the repair.
    #[getter]
    fn name(&self) -> &str {
        self.tool.get().listed_name()
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let (tool, arguments) = (self.tool.bind(py).as_any(), self.arguments.bind(py));
        format!(
            "Repaired(tool={tool:?}, arguments={arguments:?}, changes={:?})",
            self.changes.bind(py)
        )
    }
}

/// What to do with a provider's tool call: run `tool` with `arguments`, or send `reply` back.
#[pyclass(frozen, module = "toolvet")]
pub(crate) struct Vetted {
    #[pyo3(get)]
    pub(crate) id: Py<PyAny>,
    #[pyo3(get)]
    pub(crate) tool: Option<Py<Tool>>,
    #[pyo3(get)]
    pub(crate) arguments: Option<Py<PyAny>>,
    /// `None` stands for an empty list, which most callers never ask for.
    pub(crate) changes: Option<Py<PyList>>,
    #[pyo3(get)]
    pub(crate) error: Option<Py<PyAny>>,
    #[pyo3(get)]
    pub(crate) reply: Option<Py<PyAny>>,
}

impl Vetted {
    pub(crate) fn run(
        id: Py<PyAny>,
        tool: Py<Tool>,
        arguments: Py<PyAny>,
        changes: Option<Py<PyList>>,
    ) -> Self {
        Self { id, tool: Some(tool), arguments: Some(arguments), changes, error: None, reply: None }
    }
}

#[pymethods]
impl Vetted {
    #[getter]
    fn changes<'py>(&self, py: Python<'py>) -> Bound<'py, PyList> {
        self.changes.as_ref().map_or_else(|| PyList::empty(py), |list| list.bind(py).clone())
    }

    /// Whether the call may run.
    #[getter]
    fn ok(&self) -> bool {
        self.tool.is_some()
    }

    fn __bool__(&self) -> bool {
        self.ok()
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        match (&self.tool, &self.error) {
            (Some(tool), _) => format!("Vetted(tool={:?})", tool.bind(py).as_any()),
            (_, error) => {
                format!("Vetted(error={:?})", error.as_ref().unwrap_or(&py.None()).bind(py))
            }
        }
    }
}
