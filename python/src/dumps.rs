//! Python's data, and the SDKs' objects, as JSON text.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyType};
use toolvet::json::{Limits, Source, write_string};
use toolvet::{Reason, Refusal};

use crate::errors::OrRaise;
use crate::source::{Objects, members};
use crate::strings::{as_text, utf8};

/// JSON text as it is, or data written as JSON text.
pub(crate) fn json_text<'a>(
    value: &'a Bound<'_, PyAny>,
    unfit: fn(String) -> Refusal,
) -> PyResult<Cow<'a, [u8]>> {
    as_text(value).map_or_else(|| write(value, unfit).map(|json| json.into_bytes().into()), Ok)
}

fn unfit_catalog(cause: String) -> Refusal {
    Refusal::bad_catalog(Reason::NotJson, format!("The catalog {cause}."))
}

pub(crate) fn unfit_option(cause: String) -> Refusal {
    Refusal::bad_option(format!("An argument {cause}."))
}

/// Data, or an SDK's pydantic models, as JSON text. What a lenient parser may have let in from a
/// third party is written so that the engine refuses the one definition that holds it.
fn write(value: &Bound<'_, PyAny>, unfit: fn(String) -> Refusal) -> PyResult<String> {
    let mut writer = Writer { out: String::new(), ancestors: Vec::new(), unfit };
    writer.value(value).map(|()| writer.out)
}

/// Data as JSON text. What is not data is the fault of a catalog, or else of an option.
#[pyfunction]
#[pyo3(signature = (value, is_catalog = false))]
pub(crate) fn dumps<'py>(
    value: &Bound<'py, PyAny>,
    is_catalog: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let json = write(value, if is_catalog { unfit_catalog } else { unfit_option })?;
    Ok(PyBytes::new(value.py(), json.as_bytes()))
}

/// A number that the engine refuses, to stand for what cannot be written.
pub(crate) const OUT_OF_RANGE: &str = "1e999";
/// A few objects that share one another can stand for more text than there is memory.
const MAX_TEXT_BYTES: usize = 2 << 30;

struct Writer {
    out: String,
    ancestors: Vec<usize>,
    unfit: fn(String) -> Refusal,
}

impl Writer {
    fn fail(&self, value: &Bound<'_, PyAny>, cause: String) -> PyResult<()> {
        Err((self.unfit)(cause)).or_raise(value.py())
    }

    fn value(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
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

    fn container(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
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

    fn members(&mut self, dict: &Bound<'_, PyDict>) -> PyResult<()> {
        let (start, mut separator) = (self.out.len(), "");
        self.out.push('{');
        for (key, member) in members(dict) {
            let Ok(key) = key.cast::<PyString>() else {
                return self.fail(&key, "has a key that is not a string".into());
            };
            self.out.push_str(std::mem::replace(&mut separator, ","));
            self.string(key)?;
            self.out.push(':');
            if member.is_instance_of::<PyType>() && !opens_map_of_subschemas(&self.out[..start]) {
                let module = member.py().import("toolvet._plain")?;
                self.value(&module.call_method1("schema_of", (&*member, key))?)?;
            } else {
                self.value(&member)?;
            }
        }
        self.out.push('}');
        Ok(())
    }

    #[cold]
    fn model(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let module = value.py().import("toolvet._plain")?;
        let plain = module.call_method1("plain", (value,))?;
        if plain.is_none() {
            let kind = toolvet::escaped(&value.get_type().name()?.to_string());
            let advice = module.call_method1("advice", (value,))?;
            return self.fail(value, format!("holds a {kind}, which is not JSON{advice}"));
        }
        self.value(&plain)
    }
}

/// Whether the object that follows this text has names for keys. A property may well be named
/// `parameters`, and is no place for a whole schema.
fn opens_map_of_subschemas(json: &str) -> bool {
    let key = json.strip_suffix("\":").and_then(|json| json.rsplit('"').next());
    matches!(
        key,
        Some("properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions")
    )
}
