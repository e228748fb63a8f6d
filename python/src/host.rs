//! The one door to the operations of `toolvet-host`.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use toolvet::json::Value;
use toolvet_host::{Answer, Operand, VALUE_LIMITS};

use crate::errors::OrRaise;
use crate::registry::{LARGE, Registry};
use crate::source::Objects;
use crate::strings::as_text;
use crate::tool::Tool;
use crate::values::to_python;

/// Performs an operation. Each operand is a registry, a tool, text, `None` or a call's arguments.
#[pyfunction]
#[pyo3(signature = (operation, *operands))]
pub(crate) fn perform<'py>(
    operation: &str,
    operands: &Bound<'py, PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, objects) = (operands.py(), Vec::from_iter(operands));
    let operands: Vec<_> = objects.iter().map(operand).collect();
    let is_large = |operand: &Operand<'_>| match operand {
        Operand::Text(text) => text.len() >= LARGE,
        Operand::Registry(registry) => registry.ranks() >= MANY_TOOLS,
        _ => false,
    };
    let work = || toolvet_host::perform(operation, &operands);
    match if operands.iter().any(is_large) { py.detach(work) } else { work() }.or_raise(py)? {
        Answer::Json(value) => to_python(py, &value),
        Answer::Registry(made) => {
            let source = objects.first().and_then(|first| first.cast::<Registry>().ok());
            Registry::derived(made, source.map(Bound::get)).into_bound_py_any(py)
        }
    }
}

/// Work on a catalog of this size is worth letting other threads run.
const MANY_TOOLS: usize = 1000;

fn operand<'a>(object: &'a Bound<'_, PyAny>) -> Operand<'a> {
    if let Some(text) = as_text(object) {
        Operand::Text(text)
    } else if let Ok(registry) = object.cast::<Registry>() {
        Operand::Registry(&registry.get().inner)
    } else if let Ok(tool) = object.cast::<Tool>() {
        Operand::Tool(&tool.get().tool)
    } else if object.is_none() {
        Operand::Absent
    } else {
        Operand::Value(Value::read(Objects::new(object), VALUE_LIMITS))
    }
}
