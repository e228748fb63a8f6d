//! `toolvet.Registry`.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use toolvet::json::Scanner;
use toolvet::{Arguments, Call, Change, Format, Refusal, RepairKind};

use crate::envelope::Envelope;
use crate::errors::{OrRaise, exception};
use crate::results::{Parsed, Repaired, Vetted};
use crate::source::{Objects, check_objects, check_objects_as_written};
use crate::stream::Stream;
use crate::strings::{as_text, text};
use crate::tool::Tool;
use crate::values::{from_source, plain_copy, records, to_python};

/// Below this many bytes, letting other threads run costs more than the work.
pub(crate) const LARGE: usize = 32 << 10;

type Any<'py> = Bound<'py, PyAny>;

/// An immutable set of tools, shared freely between threads.
#[pyclass(frozen, module = "toolvet")]
pub(crate) struct Registry {
    pub(crate) inner: toolvet::Registry,
    /// The Python object for each rank, made on first use, so that a check creates none.
    tools: Arc<[OnceLock<Py<Tool>>]>,
}

#[inline(always)]
pub(crate) fn with_text<T: Send>(
    py: Python<'_>,
    text: &[u8],
    work: impl FnOnce() -> T + Send,
) -> T {
    if text.len() < LARGE { work() } else { py.detach(work) }
}

/// The arguments as JSON text, or the object itself if they are a value.
#[inline(always)]
fn text_or_value<'a, 'py>(arguments: Option<&'a Any<'py>>) -> Result<Cow<'a, [u8]>, &'a Any<'py>> {
    let Some(value) = arguments else { return Ok(Cow::Borrowed(b"")) };
    as_text(value).ok_or(value)
}

/// A bare string would be taken letter by letter, so it is refused.
fn repair_kinds(kinds: &Any<'_>, what: &str) -> PyResult<Vec<RepairKind>> {
    let items = kinds.try_iter().ok().filter(|_| as_text(kinds).is_none());
    let names = items.and_then(|items| {
        items.map(|item| item?.extract()).collect::<PyResult<Vec<String>>>().ok()
    });
    let unfit =
        || Refusal::bad_option(format!("`{what}` must be a list of strings, even for one."));
    names
        .ok_or_else(unfit)
        .and_then(|names| names.iter().map(|name| name.parse()).collect())
        .or_raise(kinds.py())
}

fn repair_or_none(kinds: Option<&Any<'_>>) -> PyResult<Vec<RepairKind>> {
    kinds.map_or(Ok(Vec::new()), |kinds| repair_kinds(kinds, "repair"))
}

impl Registry {
    /// A view that keeps the names of its `source` also keeps its `Tool` objects.
    pub(crate) fn derived(inner: toolvet::Registry, source: Option<&Self>) -> Self {
        let tools = match source.filter(|source| source.inner.shares_tools_with(&inner)) {
            Some(source) => source.tools.clone(),
            None => (0..inner.ranks()).map(|_| OnceLock::new()).collect(),
        };
        Self { inner, tools }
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

    /// The tool and its arguments, if the call passes with nothing to rewrite, as nearly all do. No
    /// value of the engine's is then made on the way. An error has the refusal, if that is known already.
    #[inline(always)]
    fn as_written<'py>(
        &self,
        py: Python<'py>,
        name: &[u8],
        arguments: Result<&[u8], &Any<'py>>,
    ) -> PyResult<Result<Parsed, Option<Refusal>>> {
        let (tool, arguments) = match arguments {
            Ok(text) => match with_text(py, text, || self.inner.check_as_written(name, text)) {
                Ok(Some(tool)) => (tool, from_source(py, Scanner::arguments(text))?),
                other => return Ok(Err(other.err())),
            },
            Err(value) => {
                // The copy is what is checked, since the caller's object may change.
                let copy = plain_copy(value, &mut self.inner.limits().max_values, 0);
                let Some(copy) = copy else { return Ok(Err(None)) };
                let Some(tool) = check_objects_as_written(&self.inner, name, &copy) else {
                    return Ok(Err(None));
                };
                (tool, copy)
            }
        };
        Ok(Ok(Parsed { tool: self.tool(py, tool)?, arguments: arguments.unbind() }))
    }

    /// `envelope` has the objects that `call` was read from, unless that was text.
    #[inline(always)]
    fn vetted<'py>(
        &self,
        py: Python<'py>,
        format: Format,
        call: &Call<'_>,
        envelope: &Envelope<'py>,
        kinds: &[RepairKind],
    ) -> PyResult<Vetted> {
        let held;
        let arguments = match call.arguments_as_sent() {
            Arguments::Text(text) => Ok(text),
            Arguments::Held(value) => {
                held = envelope.get(value);
                Err(&held)
            }
        };
        let name = call.name(self.inner.separator());
        let refusal = match self.inner.check_envelope(call) {
            Err(refusal) => Some(refusal),
            Ok(()) => match self.as_written(py, &name, arguments)? {
                Ok(Parsed { tool, arguments }) => {
                    let id = to_python(py, call.borrowed_id())?.unbind();
                    return Ok(Vetted::run(id, tool, arguments, None));
                }
                Err(refusal) => refusal.filter(|_| kinds.is_empty()),
            },
        };
        let repaired = match (refusal, arguments) {
            (Some(refusal), _) => Err(refusal),
            (None, Ok(text)) => with_text(py, text, || self.inner.repair(&name, text, kinds))
                .map(toolvet::Repaired::into_owned),
            (None, Err(value)) => self.inner.repair_value(&name, Objects::new(value), kinds),
        };
        self.answer(py, toolvet::Vetted::of(format, call, repaired))
    }

    pub(crate) fn answer(&self, py: Python<'_>, vetted: toolvet::Vetted<'_>) -> PyResult<Vetted> {
        let id = to_python(py, vetted.id())?.unbind();
        Ok(match vetted {
            toolvet::Vetted::Run(call) => {
                let Repaired { tool, arguments, changes } = self.repaired(py, &call)?;
                Vetted::run(id, tool, arguments, Some(changes))
            }
            toolvet::Vetted::Refuse { refusal, reply, .. } => Vetted {
                id,
                tool: None,
                arguments: None,
                changes: None,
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
    fn new<'py>(
        tools: &Any<'py>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, Self>> {
        let methods = tools.py().import("toolvet._methods")?;
        Ok(methods.call_method1("load", (tools, options))?.cast_into()?)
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
        let arguments = text_or_value(text);
        match self.as_written(py, &name, arguments.as_deref().map_err(|value| *value))? {
            Ok(parsed) => return Ok(parsed),
            Err(Some(refusal)) => return Err(refusal).or_raise(py),
            Err(None) => {}
        }
        let call = match &arguments {
            Ok(text) => with_text(py, text, || self.inner.parse(&name, &**text)),
            Err(value) => self.inner.parse_value(&name, Objects::new(value)),
        };
        let call = call.or_raise(py)?;
        Ok(Parsed {
            tool: self.tool(py, call.tool)?,
            arguments: to_python(py, &call.arguments)?.unbind(),
        })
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
        let (py, json, envelope) = (response.py(), as_text(response), Envelope::new());
        let (format, kinds) = (format.parse().or_raise(py)?, repair_or_none(repair)?);
        let calls = match &json {
            Some(json) => with_text(py, json, || Call::all_in(format, json)),
            None => Call::all_in(format, envelope.root(response)),
        };
        envelope.finish()?;
        calls
            .or_raise(py)?
            .iter()
            .map(|call| self.vetted(py, format, call, &envelope, &kinds))
            .collect()
    }

    /// `vet_all` for one call, which cannot see why the response ended.
    #[pyo3(signature = (format, call, repair = None))]
    fn vet(&self, format: &str, call: &Any<'_>, repair: Option<&Any<'_>>) -> PyResult<Vetted> {
        let (py, json, envelope) = (call.py(), as_text(call), Envelope::new());
        let (format, kinds) = (format.parse().or_raise(py)?, repair_or_none(repair)?);
        // A call is large, and is used where it was made.
        let call = match &json {
            Some(json) => with_text(py, json, || Call::one(format, json)),
            None => Call::one(format, envelope.root(call)),
        };
        envelope.finish()?;
        match &call {
            Ok(call) => self.vetted(py, format, call, &envelope, &kinds),
            Err(refusal) => Err(refusal.clone()).or_raise(py),
        }
    }

    /// A collector for the tool calls of one streamed response.
    #[pyo3(signature = (format, repair = None))]
    fn stream(this: &Bound<'_, Self>, format: &str, repair: Option<&Any<'_>>) -> PyResult<Stream> {
        let (format, kinds) = (format.parse().or_raise(this.py())?, repair_or_none(repair)?);
        let inner = this.get().inner.stream(format, &kinds).or_raise(this.py())?;
        Ok(Stream { inner, registry: this.clone().unbind() })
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

    fn __len__(&self) -> usize {
        self.inner.len()
    }

    fn __contains__(&self, name: &Any<'_>) -> bool {
        as_text(name).is_some_and(|name| self.inner.contains(name))
    }
}
