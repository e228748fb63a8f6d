//! `toolvet.Registry`.

use std::borrow::Cow;
use std::ffi::CString;
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyString, PyType};
use toolvet::json::Scanner;
use toolvet::{Arguments, Call, Change, Diagnostic, Filter, Format, Options, Refusal, RepairKind};

use crate::convert::{
    as_text, dumps, envelope, json_text, strings, text, unfit_catalog, unfit_option,
};
use crate::errors::{OrRaise, exception};
use crate::results::{Diff, Parsed, Repaired, Vetted};
use crate::source::{Objects, check_objects};
use crate::tool::Tool;
use crate::values::{from_source, records, to_python};

/// Below this many bytes, letting other threads run costs more than the work.
const LARGE: usize = 32 << 10;

type Any<'py> = Bound<'py, PyAny>;

/// An immutable set of tools, shared freely between threads.
#[pyclass(frozen, module = "toolvet")]
pub(crate) struct Registry {
    pub(crate) inner: toolvet::Registry,
    /// The Python object for each rank, made on first use, so that a check creates none.
    tools: Arc<[OnceLock<Py<Tool>>]>,
}

#[inline(always)]
fn with_text<T: Send>(py: Python<'_>, text: &[u8], work: impl FnOnce() -> T + Send) -> T {
    if text.len() < LARGE { work() } else { py.detach(work) }
}

/// The arguments as JSON text, or the object itself if they are a value.
#[inline(always)]
pub(crate) fn text_or_value<'a, 'py>(
    arguments: Option<&'a Any<'py>>,
) -> Result<Cow<'a, [u8]>, &'a Any<'py>> {
    let Some(value) = arguments else { return Ok(Cow::Borrowed(b"")) };
    as_text(value).ok_or(value)
}

fn options(py: Python<'_>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Options> {
    let json = options.map_or(Ok("{}".into()), |options| dumps(options, unfit_option))?;
    Options::from_json(json.as_bytes()).or_raise(py)
}

fn repair_kinds(kinds: &Any<'_>, what: &str) -> PyResult<Vec<RepairKind>> {
    strings(kinds, what)?
        .iter()
        .map(|kind| kind.parse())
        .collect::<Result<_, _>>()
        .or_raise(kinds.py())
}

fn repair_or_none(kinds: Option<&Any<'_>>) -> PyResult<Vec<RepairKind>> {
    kinds.map_or(Ok(Vec::new()), |kinds| repair_kinds(kinds, "repair"))
}

/// Tells an argument that is `None` from one that is left out.
fn given<'py>(value: &Any<'py>) -> PyResult<Option<Any<'py>>> {
    Ok(Some(value.clone()))
}

impl Registry {
    fn of(inner: toolvet::Registry) -> Self {
        Self { tools: (0..inner.ranks()).map(|_| OnceLock::new()).collect(), inner }
    }

    /// Runs `load` on the catalog, and warns of disabled tools unless `known` has done so.
    fn load(
        catalog: &Any<'_>,
        known: Option<String>,
        load: impl FnOnce(&[u8]) -> Result<toolvet::Registry, Refusal> + Send,
    ) -> PyResult<Self> {
        let (py, json) = (catalog.py(), json_text(catalog, unfit_catalog)?);
        let inner = with_text(py, &json, || load(&json)).or_raise(py)?;
        if let Some(warning) =
            inner.load_warning().filter(|warning| Some(warning) != known.as_ref())
        {
            let category = py.import("toolvet.errors")?.getattr("DisabledToolWarning")?;
            PyErr::warn(py, &category, &CString::new(warning)?, 1)?;
        }
        Ok(Self::of(inner))
    }

    #[inline(always)]
    pub(crate) fn tool(&self, py: Python<'_>, tool: &toolvet::Tool) -> PyResult<Py<Tool>> {
        let slot = &self.tools[tool.rank()];
        if let Some(known) = slot.get() {
            return Ok(known.clone_ref(py));
        }
        let made = Tool::new(py, tool)?;
        Ok(slot.get_or_init(|| made).clone_ref(py))
    }

    #[inline(always)]
    fn verdict(
        &self,
        name: &Any<'_>,
        arguments: Option<&Any<'_>>,
    ) -> PyResult<Result<&toolvet::Tool, Refusal>> {
        let (py, name) = (name.py(), text(name, "a tool's name")?);
        Ok(match text_or_value(arguments) {
            Ok(text) => with_text(py, &text, || self.inner.check(&name, &text)),
            Err(value) => check_objects(&self.inner, &name, value),
        })
    }

    fn repaired(&self, py: Python<'_>, call: &toolvet::Repaired<'_, '_>) -> PyResult<Repaired> {
        Ok(Repaired {
            tool: self.tool(py, call.tool)?,
            arguments: to_python(py, &call.arguments)?.unbind(),
            changes: records(py, "Change", call.changes.iter().map(Change::to_value))?.unbind(),
        })
    }

    /// `held` are the arguments that [`envelope`] has set aside.
    fn vetted(
        &self,
        py: Python<'_>,
        format: Format,
        call: &Call<'_>,
        held: &[Any<'_>],
        kinds: &[RepairKind],
    ) -> PyResult<Vetted> {
        let vetted = self.inner.vet_with(format, call, |name, arguments| {
            let (Arguments::InString(text) | Arguments::Inline(text)) = arguments;
            let index = || str::from_utf8(text).ok()?.parse::<usize>().ok();
            match (matches!(arguments, Arguments::Inline(_)) && !held.is_empty())
                .then(index)
                .flatten()
            {
                Some(index) => self.inner.repair_value(name, Objects::new(&held[index]), kinds),
                None => with_text(py, text, || self.inner.repair(name, text, kinds))
                    .map(toolvet::Repaired::into_owned),
            }
        });
        let id = to_python(py, vetted.id())?.unbind();
        Ok(match vetted {
            toolvet::Vetted::Run(call) => {
                let Repaired { tool, arguments, changes } = self.repaired(py, &call)?;
                Vetted {
                    id,
                    tool: Some(tool),
                    arguments: Some(arguments),
                    changes,
                    error: None,
                    reply: None,
                }
            }
            toolvet::Vetted::Refuse { refusal, reply, .. } => Vetted {
                id,
                tool: None,
                arguments: None,
                changes: PyList::empty(py).unbind(),
                error: Some(exception(py, refusal)?.unbind()),
                reply: Some(to_python(py, &reply)?.unbind()),
            },
        })
    }
}

#[pymethods]
impl Registry {
    #[new]
    #[pyo3(signature = (tools, **options))]
    fn new(tools: &Any<'_>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let options = self::options(tools.py(), options)?;
        Self::load(tools, None, |json| options.load(json))
    }

    /// Loads the catalog in a JSON file.
    #[classmethod]
    #[pyo3(signature = (path, **options))]
    fn from_file(
        _: &Bound<'_, PyType>,
        path: &Any<'_>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let path = path.py().import("pathlib")?.call_method1("Path", (path,))?;
        Self::new(&path.call_method0("read_bytes")?, options)
    }

    /// Joins the catalogs of several servers, naming each tool `<server><separator><tool>`.
    #[classmethod]
    #[pyo3(signature = (servers, **options))]
    fn from_servers(
        _: &Bound<'_, PyType>,
        servers: &Any<'_>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let options = self::options(servers.py(), options)?;
        Self::load(servers, None, |json| options.load_servers_json(json))
    }

    #[classmethod]
    fn _from_snapshot(class: &Bound<'_, PyType>, snapshot: &str) -> PyResult<Self> {
        class
            .py()
            .detach(|| toolvet::Registry::from_snapshot(snapshot.as_bytes()))
            .map(Self::of)
            .or_raise(class.py())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Any<'py>, (String,))> {
        Ok((this.get_type().getattr("_from_snapshot")?, (this.get().inner.snapshot(),)))
    }

    /// The tool of exactly this name.
    fn resolve(&self, name: &Any<'_>) -> PyResult<Py<Tool>> {
        self.tool(name.py(), self.inner.resolve(&text(name, "a tool's name")?).or_raise(name.py())?)
    }

    /// The tool, if the call may run. `str` and `bytes` are JSON text; anything else is a value.
    #[pyo3(signature = (name, arguments = None))]
    fn check(&self, name: &Any<'_>, arguments: Option<&Any<'_>>) -> PyResult<Py<Tool>> {
        self.tool(name.py(), self.verdict(name, arguments)?.or_raise(name.py())?)
    }

    /// The error that `check` would raise, or `None`.
    #[pyo3(signature = (name, arguments = None))]
    fn diagnose<'py>(
        &self,
        name: &Any<'py>,
        arguments: Option<&Any<'py>>,
    ) -> PyResult<Option<Any<'py>>> {
        self.verdict(name, arguments)?
            .err()
            .map(|refusal| exception(name.py(), refusal))
            .transpose()
    }

    /// `check`, and the value that was checked.
    #[pyo3(signature = (name, text = None))]
    fn parse(&self, name: &Any<'_>, text: Option<&Any<'_>>) -> PyResult<Parsed> {
        let (py, name) = (name.py(), self::text(name, "a tool's name")?);
        let rebuilt = |call: toolvet::Parsed<'_, '_>| {
            PyResult::Ok((self.tool(py, call.tool)?, to_python(py, &call.arguments)?))
        };
        let (tool, arguments) = match text_or_value(text) {
            Ok(text) => match with_text(py, &text, || self.inner.check_as_written(&name, &text))
                .or_raise(py)?
            {
                Some(tool) => (self.tool(py, tool)?, from_source(py, Scanner::arguments(&text))?),
                None => {
                    rebuilt(with_text(py, &text, || self.inner.parse(&name, &*text)).or_raise(py)?)?
                }
            },
            Err(value) => {
                rebuilt(self.inner.parse_value(&name, Objects::new(value)).or_raise(py)?)?
            }
        };
        Ok(Parsed { tool, arguments: arguments.unbind() })
    }

    /// A call that passes `check`, made by changes of the given kinds.
    #[pyo3(signature = (name, arguments = None, kinds = None))]
    fn repair(
        &self,
        name: &Any<'_>,
        arguments: Option<&Any<'_>>,
        kinds: Option<&Any<'_>>,
    ) -> PyResult<Repaired> {
        let (py, name) = (name.py(), text(name, "a tool's name")?);
        let kinds = kinds.map(|kinds| repair_kinds(kinds, "kinds")).transpose()?;
        let kinds = kinds.as_deref().unwrap_or(RepairKind::DEFAULT);
        match text_or_value(arguments) {
            Ok(text) => self.repaired(
                py,
                &with_text(py, &text, || self.inner.repair(&name, &*text, kinds)).or_raise(py)?,
            ),
            Err(value) => self.repaired(
                py,
                &self.inner.repair_value(&name, Objects::new(value), kinds).or_raise(py)?,
            ),
        }
    }

    /// Checks each tool call in a provider's response, after any repairs of the given kinds.
    #[pyo3(signature = (format, response, repair = None))]
    fn vet_all(
        &self,
        format: &str,
        response: &Any<'_>,
        repair: Option<&Any<'_>>,
    ) -> PyResult<Vec<Vetted>> {
        let (py, (json, held)) = (response.py(), envelope(response)?);
        let (format, kinds) = (format.parse().or_raise(py)?, repair_or_none(repair)?);
        let calls = with_text(py, &json, || Call::all_in(format, &json)).or_raise(py)?;
        calls.iter().map(|call| self.vetted(py, format, call, &held, &kinds)).collect()
    }

    /// `vet_all` for one call, which cannot see why the response ended.
    #[pyo3(signature = (format, call, repair = None))]
    fn vet(&self, format: &str, call: &Any<'_>, repair: Option<&Any<'_>>) -> PyResult<Vetted> {
        let (py, (json, held)) = (call.py(), envelope(call)?);
        let (format, kinds) = (format.parse().or_raise(py)?, repair_or_none(repair)?);
        let call = with_text(py, &json, || Call::one(format, &json)).or_raise(py)?;
        self.vetted(py, format, &call, &held, &kinds)
    }

    /// Checks a value, which may be a string, against the tool's `outputSchema`.
    fn check_result(&self, name: &Any<'_>, value: &Any<'_>) -> PyResult<Py<Tool>> {
        let tool = self.inner.check_result(text(name, "a tool's name")?, Objects::new(value));
        self.tool(name.py(), tool.or_raise(name.py())?)
    }

    /// Checks JSON text against the tool's `outputSchema`.
    fn check_result_json(&self, name: &Any<'_>, text: &Any<'_>) -> PyResult<Py<Tool>> {
        let (py, name, text) =
            (name.py(), self::text(name, "a tool's name")?, self::text(text, "JSON text")?);
        self.tool(
            py,
            with_text(py, &text, || self.inner.check_result_json(&name, &text)).or_raise(py)?,
        )
    }

    /// The registry as one caller sees it. The filters are lists of real names or globs.
    #[pyo3(signature = (allow = None, deny = None, member_only = None, names = None, missing_ok = false))]
    #[pyo3(
        text_signature = "($self, allow=..., deny=None, member_only=None, names=None, missing_ok=False)"
    )]
    fn view(
        &self,
        py: Python<'_>,
        #[pyo3(from_py_with = given)] allow: Option<Any<'_>>,
        deny: Option<&Any<'_>>,
        member_only: Option<&Any<'_>>,
        names: Option<&str>,
        missing_ok: bool,
    ) -> PyResult<Self> {
        let list =
            |value: Option<&Any<'_>>, what| value.map(|value| strings(value, what)).transpose();
        if allow.as_ref().is_some_and(|allow| allow.is_none()) {
            Filter::from_json(br#"{"allow": null}"#).or_raise(py)?;
        }
        let filter = Filter {
            allow: list(allow.as_ref(), "allow")?,
            deny: list(deny, "deny")?.unwrap_or_default(),
            member_only: list(member_only, "member_only")?.unwrap_or_default(),
            names: names.map(str::parse).transpose().or_raise(py)?,
            missing_ok,
        };
        let inner = self.inner.view(filter).or_raise(py)?;
        Ok(if names.is_some() {
            Self::of(inner)
        } else {
            Self { inner, tools: self.tools.clone() }
        })
    }

    /// The callable tools, in the order of their real names, in one API's shape.
    #[pyo3(signature = (format = "mcp"))]
    fn list_tools<'py>(&self, py: Python<'py>, format: &str) -> PyResult<Bound<'py, PyList>> {
        let (format, list) = (format.parse().or_raise(py)?, PyList::empty(py));
        self.inner
            .tools()
            .try_for_each(|tool| list.append(to_python(py, &tool.definition(format))?))?;
        Ok(list)
    }

    /// A registry of a newer catalog, with this one's options and filters.
    fn updated(&self, tools: &Any<'_>) -> PyResult<Self> {
        Self::load(tools, self.inner.load_warning(), |json| self.inner.updated(json))
    }

    /// What has changed from this registry to `other`.
    fn diff(&self, py: Python<'_>, other: &Self) -> Diff {
        Diff(py.detach(|| self.inner.diff(&other.inner)))
    }

    /// A digest of the callable tools that ignores order and spacing.
    #[getter]
    fn fingerprint(&self, py: Python<'_>) -> String {
        py.detach(|| self.inner.fingerprint())
    }

    /// What loading found.
    #[getter]
    fn diagnostics<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        records(py, "Diagnostic", self.inner.diagnostics().iter().map(Diagnostic::to_value))
    }

    /// `diagnostics`, and the names and misspelt keywords that invite trouble.
    fn lint<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        records(py, "Diagnostic", py.detach(|| self.inner.lint()).iter().map(Diagnostic::to_value))
    }

    #[getter]
    fn profile(&self) -> &str {
        self.inner.profile().as_str()
    }

    fn __len__(&self) -> usize {
        self.inner.len()
    }

    fn __contains__(&self, name: &Any<'_>) -> bool {
        as_text(name).is_some_and(|name| self.inner.contains(name))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let tools: PyResult<Vec<_>> = self.inner.tools().map(|tool| self.tool(py, tool)).collect();
        PyList::new(py, tools?)?.try_iter()
    }

    fn __repr__<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        PyString::new(py, &format!("<toolvet.Registry, callable tools: {}>", self.inner.len()))
    }
}
