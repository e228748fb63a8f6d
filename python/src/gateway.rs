//! The gateway, as `toolvet.http.create_app` drives it.

use std::sync::Mutex;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use toolvet::json::{Limits, Value};
use toolvet_gateway::{self as gateway, Request, Step};

use crate::errors::OrRaise;
use crate::ledger::Ledger;
use crate::registry::Registry;
use crate::tool::Tool;
use crate::values::to_python;

/// The API of one registry, or of one caller's view of it.
#[pyclass(frozen, module = "toolvet._native")]
pub(crate) struct Gateway {
    inner: gateway::Gateway,
    #[pyo3(get)]
    registry: Py<Registry>,
}

#[pymethods]
impl Gateway {
    #[new]
    fn new(registry: Bound<'_, Registry>, ledger: Option<&Ledger>) -> PyResult<Self> {
        let ledger = ledger.map(|ledger| ledger.0.clone());
        let inner = gateway::Gateway::new(registry.get().inner.clone(), ledger);
        Ok(Self { inner: inner.or_raise(registry.py())?, registry: registry.unbind() })
    }

    #[getter]
    fn max_body_bytes(&self) -> usize {
        self.inner.max_body_bytes()
    }

    fn too_large(&self) -> Response {
        self.inner.too_large().into()
    }

    fn timed_out(&self) -> Response {
        self.inner.timed_out().into()
    }

    fn unauthorized(&self) -> Response {
        self.inner.unauthorized().into()
    }

    /// A `Response` to send, or a `Permit` to run a tool. It may wait for the ledger.
    fn handle<'py>(
        &self,
        py: Python<'py>,
        caller: &str,
        method: &str,
        path: &[u8],
        query: &[u8],
        body: &[u8],
    ) -> PyResult<Bound<'py, PyAny>> {
        match py.detach(|| self.inner.handle(caller, &Request { method, path, query, body })) {
            Step::Answer(response) => Response::from(response).into_bound_py_any(py),
            Step::Run { tool, arguments, permit } => Permit {
                tool: self.registry.get().tool(py, &tool)?,
                arguments: to_python(py, &arguments)?.unbind(),
                request_id: permit.request_id().into(),
                inner: Mutex::new(Some(permit)),
            }
            .into_bound_py_any(py),
        }
    }
}

/// Permission to run one tool call. Finishing it records the outcome.
#[pyclass(frozen, module = "toolvet._native")]
pub(crate) struct Permit {
    #[pyo3(get)]
    tool: Py<Tool>,
    #[pyo3(get)]
    arguments: Py<PyAny>,
    #[pyo3(get)]
    request_id: String,
    inner: Mutex<Option<Box<gateway::Permit>>>,
}

impl Permit {
    fn take(&self) -> PyResult<Box<gateway::Permit>> {
        let permit = self.inner.lock().ok().and_then(|mut permit| permit.take());
        permit.ok_or_else(|| PyRuntimeError::new_err("the action is sealed already"))
    }
}

#[pymethods]
impl Permit {
    /// Seals the action with a result in JSON text. If that is not strict JSON, it raises instead.
    fn executed(&self, py: Python<'_>, result: &str) -> PyResult<Response> {
        let result = py.detach(|| Value::parse(result.as_bytes(), Limits::NONE)).or_raise(py)?;
        let permit = self.take()?;
        Ok(py.detach(|| permit.executed(result)).into())
    }

    fn failed(&self, py: Python<'_>) -> PyResult<Response> {
        let permit = self.take()?;
        Ok(py.detach(|| permit.failed()).into())
    }
}

/// What to send back, in the types that ASGI takes. `fault` is for the log.
#[pyclass(frozen, get_all, module = "toolvet._native")]
pub(crate) struct Response {
    status: u16,
    headers: Vec<(&'static [u8], Vec<u8>)>,
    body: Vec<u8>,
    fault: Option<String>,
}

impl From<gateway::Response> for Response {
    fn from(response: gateway::Response) -> Self {
        let length = ("content-length", response.body.len().to_string());
        let headers = response.headers.into_iter().chain([length]);
        Self {
            status: response.status,
            headers: headers.map(|(name, value)| (name.as_bytes(), value.into())).collect(),
            body: response.body.into(),
            fault: response.fault.map(|fault| fault.to_string()),
        }
    }
}
