//! Python's text and data as JSON text.

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use toolvet::json::{Limits, Source, Value, write_string};
use toolvet::{Call, Reason, Refusal};

use crate::errors::OrRaise;
use crate::source::{Objects, members};
use crate::strings::utf8;

/// The bytes of a `str` or of `bytes`. Half of a surrogate pair is passed on, for the engine to refuse.
#[inline(always)]
pub(crate) fn as_text<'a>(value: &'a Bound<'_, PyAny>) -> Option<Cow<'a, [u8]>> {
    if value.is_exact_instance_of::<PyDict>() {
        return None;
    }
    let Ok(string) = value.cast_exact::<PyString>().or_else(|_| value.cast::<PyString>()) else {
        return value.cast::<PyBytes>().ok().map(|bytes| bytes.as_bytes().into());
    };
    utf8(string).map(|text| text.as_bytes().into()).or_else(|| with_surrogates(string))
}

#[cold]
fn with_surrogates(string: &Bound<'_, PyString>) -> Option<Cow<'static, [u8]>> {
    let bytes = string
        .py()
        .get_type::<PyString>()
        .call_method1("encode", (string, "utf-8", "surrogatepass"));
    bytes.and_then(|bytes| bytes.extract::<Vec<u8>>()).ok().map(Cow::Owned)
}

#[inline(always)]
pub(crate) fn text<'a>(value: &'a Bound<'_, PyAny>, what: &str) -> PyResult<Cow<'a, [u8]>> {
    as_text(value).ok_or_else(|| PyTypeError::new_err(format!("{what} must be str or bytes")))
}

/// JSON text as it is, or data written as JSON text.
pub(crate) fn json_text<'a>(
    value: &'a Bound<'_, PyAny>,
    unfit: fn(String) -> Refusal,
) -> PyResult<Cow<'a, [u8]>> {
    as_text(value).map_or_else(|| dumps(value, unfit).map(|json| json.into_bytes().into()), Ok)
}

pub(crate) fn call_id(id: &Bound<'_, PyAny>) -> PyResult<Value<'static>> {
    let json = dumps(id, unfit_option)?;
    Value::parse(json.as_bytes(), Limits::NONE).map(Value::into_owned).or_raise(id.py())
}

pub(crate) fn unfit_catalog(cause: String) -> Refusal {
    Refusal::bad_catalog(Reason::NotJson, format!("The catalog {cause}."))
}

pub(crate) fn unfit_option(cause: String) -> Refusal {
    Refusal::bad_option(format!("An argument {cause}."))
}

/// Data, or an SDK's pydantic models, as JSON text. What a lenient parser may have let in from a
/// third party is written so that the engine refuses the one definition that holds it.
pub(crate) fn dumps(value: &Bound<'_, PyAny>, unfit: fn(String) -> Refusal) -> PyResult<String> {
    let mut writer = Writer { out: String::new(), ancestors: Vec::new(), unfit, arguments: None };
    writer.value(value).map(|()| writer.out)
}

/// A response or a call as JSON text, and the arguments of its calls. The text has an index in
/// place of each, so that they are read as they are and get the answers that `check` gives.
pub(crate) fn envelope<'a, 'py>(
    value: &'a Bound<'py, PyAny>,
) -> PyResult<(Cow<'a, [u8]>, Vec<Bound<'py, PyAny>>)> {
    if let Some(text) = as_text(value) {
        return Ok((text, Vec::new()));
    }
    let mut writer = Writer {
        out: String::new(),
        ancestors: Vec::new(),
        unfit: unfit_option,
        arguments: Some(Vec::new()),
    };
    writer.value(value)?;
    Ok((writer.out.into_bytes().into(), writer.arguments.unwrap_or_default()))
}

const OUT_OF_RANGE: &str = "1e999";
/// A few objects that share one another can stand for more text than there is memory.
const MAX_TEXT_BYTES: usize = 2 << 30;

struct Writer<'py> {
    out: String,
    ancestors: Vec<usize>,
    unfit: fn(String) -> Refusal,
    /// Set while an [`envelope`] is written.
    arguments: Option<Vec<Bound<'py, PyAny>>>,
}

impl<'py> Writer<'py> {
    fn fail(&self, value: &Bound<'_, PyAny>, cause: String) -> PyResult<()> {
        Err((self.unfit)(cause)).or_raise(value.py())
    }

    fn value(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        if let Ok(string) = value.cast::<PyString>() {
            return self.string(string);
        }
        if value.is_none() {
            self.out.push_str("null");
        } else if let Ok(boolean) = value.cast::<PyBool>() {
            self.out.push_str(if boolean.is_true() { "true" } else { "false" });
        } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
            let number = Objects::new(value).number();
            self.out.push_str(&number.map_or(OUT_OF_RANGE.into(), |number| number.to_string()));
        } else if value.is_instance_of::<PyBytes>() {
            // A byte that is not UTF-8 becomes half of a surrogate pair, which the engine refuses.
            let text =
                value.py().get_type::<PyString>().call1((value, "utf-8", "surrogateescape"))?;
            return self.value(&text);
        } else if self.ancestors.contains(&value.as_ptr().addr()) {
            return self.fail(value, "contains itself".into());
        } else if self.out.len() > MAX_TEXT_BYTES {
            return self.fail(value, format!("is over the limit of {MAX_TEXT_BYTES} bytes"));
        } else if self.ancestors.len() > Limits::DEEPEST + 8 {
            self.out.push_str(OUT_OF_RANGE);
        } else {
            self.ancestors.push(value.as_ptr().addr());
            self.container(value)?;
            self.ancestors.pop();
        }
        Ok(())
    }

    fn string(&mut self, string: &Bound<'_, PyString>) -> PyResult<()> {
        match utf8(string) {
            Some(text) => write_string(&mut self.out, text),
            None => {
                self.out += &string
                    .py()
                    .import("json")?
                    .call_method1("dumps", (string,))?
                    .extract::<String>()?
            }
        }
        Ok(())
    }

    fn container(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        if let Ok(dict) = value.cast_exact::<PyDict>() {
            return self.members(dict);
        }
        if !value.is_instance_of::<PyList>() && !value.is_instance_of::<PyTuple>() {
            return self.model(value);
        }
        self.out.push('[');
        for (index, item) in value.try_iter()?.enumerate() {
            self.out.push_str(if index > 0 { "," } else { "" });
            self.value(&item?)?;
        }
        self.out.push(']');
        Ok(())
    }

    fn members(&mut self, dict: &Bound<'py, PyDict>) -> PyResult<()> {
        let mut separator = "";
        self.out.push('{');
        for (key, member) in members(dict) {
            let Ok(key) = key.cast::<PyString>() else {
                return self.fail(&key, "has a key that is not a string".into());
            };
            self.out.push_str(std::mem::replace(&mut separator, ","));
            self.string(key)?;
            self.out.push(':');
            match &mut self.arguments {
                Some(arguments)
                    if !member.is_none()
                        && as_text(&member).is_none()
                        && Call::argument_keys().any(|known| utf8(key) == Some(known)) =>
                {
                    self.out += &arguments.len().to_string();
                    arguments.push(Bound::clone(&member));
                }
                _ => self.value(&member)?,
            }
        }
        self.out.push('}');
        Ok(())
    }

    #[cold]
    fn model(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        let module = value.py().import("toolvet._plain")?;
        if self.arguments.is_some() {
            return self.value(&module.call_method1("fields", (value,))?);
        }
        let plain = module.call_method1("plain", (value,))?;
        if plain.is_none() {
            let kind = toolvet::escaped(&value.get_type().name()?.to_string());
            let advice = module.call_method1("advice", (value,))?;
            return self.fail(value, format!("holds a {kind}, which is not JSON{advice}"));
        }
        self.value(&plain)
    }
}

/// A collection of strings. A bare string would be taken letter by letter, so it is refused.
pub(crate) fn strings(value: &Bound<'_, PyAny>, what: &str) -> PyResult<Vec<String>> {
    let items = value.try_iter().ok().filter(|_| as_text(value).is_none());
    let strings =
        items.and_then(|items| items.map(|item| item?.extract()).collect::<PyResult<_>>().ok());
    let unfit =
        || Refusal::bad_option(format!("`{what}` must be a list of strings, even for one."));
    strings.ok_or_else(unfit).or_raise(value.py())
}
