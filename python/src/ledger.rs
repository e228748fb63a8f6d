//! `toolvet.Ledger`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use toolvet::Refusal;
use toolvet_gateway::ledger::{self, Action, Query};

use crate::dumps::{json_text, unfit_option};
use crate::errors::OrRaise;
use crate::values::records;

pyo3::import_exception!(toolvet.errors, LedgerError);

type Any<'py> = Bound<'py, PyAny>;

/// An append-only record of actions, in a SQLite file or at a `postgresql://` URL.
#[pyclass(frozen, module = "toolvet")]
pub(crate) struct Ledger(pub(crate) ledger::Ledger);

/// Runs `work`, which may wait for the database, while other threads run.
fn waiting<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, ledger::Error> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(|error| LedgerError::new_err(error.to_string()))
}

/// Reads `str(value)`, so that a `date` or an aware `datetime` serves as a time.
fn parsed<T: FromStr<Err = Refusal>>(value: Option<&Any<'_>>) -> PyResult<Option<T>> {
    value.map(|value| value.str()?.to_str()?.parse().or_raise(value.py())).transpose()
}

impl Ledger {
    fn read<'py>(&self, py: Python<'py>, query: &Query) -> PyResult<Bound<'py, PyList>> {
        records(py, "Action", waiting(py, || self.0.actions(query))?.iter().map(Action::to_value))
    }
}

#[pymethods]
impl Ledger {
    #[new]
    #[pyo3(signature = (path, *, digest_key = None, read_only = false))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        digest_key: Option<&[u8]>,
        read_only: bool,
    ) -> PyResult<Self> {
        let open = if read_only { ledger::Ledger::open_read_only } else { ledger::Ledger::open };
        waiting(py, || {
            digest_key.into_iter().try_fold(open(path)?, ledger::Ledger::with_digest_key)
        })
        .map(Self)
    }

    /// The actions that pass every filter, the oldest first.
    #[pyo3(signature = (
        *, caller = None, tool = None, status = None, since = None, until = None,
        starting_after = None, limit = None, newest_first = false,
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn actions<'py>(
        &self,
        py: Python<'py>,
        caller: Option<String>,
        tool: Option<String>,
        status: Option<&Any<'_>>,
        since: Option<&Any<'_>>,
        until: Option<&Any<'_>>,
        starting_after: Option<String>,
        limit: Option<u32>,
        newest_first: bool,
    ) -> PyResult<Bound<'py, PyList>> {
        let (id, status, since, until) = (None, parsed(status)?, parsed(since)?, parsed(until)?);
        let query =
            Query { id, caller, tool, status, since, until, starting_after, limit, newest_first };
        self.read(py, &query)
    }

    /// The action of this id, or `None`.
    fn action<'py>(&self, py: Python<'py>, id: String) -> PyResult<Option<Any<'py>>> {
        Ok(self.read(py, &Query { id: Some(id), ..Query::default() })?.iter().next())
    }

    /// Checks the whole chain, and that it still holds an earlier `head`. It raises on any fault.
    #[pyo3(signature = (head = None))]
    fn verify<'py>(&self, py: Python<'py>, head: Option<&Any<'_>>) -> PyResult<Any<'py>> {
        let head = parsed(head)?;
        let verdict = waiting(py, || self.0.verify(head))?;
        if let Some(fault) = verdict.broken {
            return Err(LedgerError::new_err(format!("ledger {}: {}", self.0, fault.message)));
        }
        let mut verified = verdict.to_value();
        verified.remove("broken");
        records(py, "Verified", [verified].into_iter())?.get_item(0)
    }

    /// The digest that is kept of these arguments, or `None` if the ledger has no key.
    fn digest(&self, arguments: &Any<'_>) -> PyResult<Option<String>> {
        Ok(self.0.digest(&json_text(arguments, unfit_option)?))
    }

    /// The file's absolute path, or `None` for a ledger in PostgreSQL.
    #[getter]
    fn path(&self) -> Option<&Path> {
        self.0.path()
    }

    /// Closes the ledger's connections. Any later use is an error.
    fn close(&self, py: Python<'_>) {
        py.detach(|| self.0.close());
    }

    fn __enter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Bound<'_, PyTuple>) {
        self.close(_exception.py());
    }

    fn __repr__(&self) -> String {
        format!("<toolvet.Ledger {}>", self.0)
    }
}
