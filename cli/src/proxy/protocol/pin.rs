//! Compares the server's tools with the catalog that `--pin` names.

use std::collections::HashSet;

use toolvet::json::{Limits, Value};
use toolvet::{Code, Format, Registry, Tool};

pub(super) struct Comparison<'r> {
    pin: &'r Registry,
    catalog: &'r Registry,
    /// The tools that `toolvet diff` would call changed.
    changed: HashSet<String>,
}

impl<'r> Comparison<'r> {
    pub(super) fn new(pin: &'r Registry, catalog: &'r Registry) -> Self {
        Self { pin, catalog, changed: pin.diff(catalog).changed.into_iter().collect() }
    }

    /// Why the server's definition `entry` is not the pinned one of its name, if it is not.
    pub(super) fn difference(&self, name: &str, entry: &str) -> Option<&'static str> {
        match (self.pin.resolve(name), self.catalog.resolve(name)) {
            (_, Err(_)) => Some("its definition cannot be used"),
            (Err(miss), Ok(_)) if miss.explain().kind() == Code::ToolUnavailable => {
                Some("its definition in the pinned catalog cannot be used")
            }
            (Err(_), Ok(_)) => Some("it is not in the pinned catalog"),
            (Ok(pinned), Ok(_)) => {
                let differs = self.changed.contains(name) && !self.is_stateless_form(entry, pinned);
                differs.then_some("it differs from the pinned catalog")
            }
        }
    }

    /// Whether `entry` is `pinned` as the SDKs list it from MCP 2026-07-28 on. That revision has no
    /// `execution`, and needs no object with the key `result` around an output of another type.
    fn is_stateless_form(&self, entry: &str, pinned: &Tool) -> bool {
        let mut entry = Value::parse(entry.as_bytes(), Limits::NONE).unwrap_or_default();
        if let Some(execution) = pinned.definition(Format::Mcp).remove("execution")
            && entry.get("execution").is_none()
        {
            entry.set("execution", execution);
        }
        if let Some(wrapper) = pinned.output_schema()
            && let Some(output) = wrapper.get("properties").and_then(|keys| keys.get("result"))
            && entry.get("outputSchema").map(Value::canonical) == Some(output.canonical())
        {
            entry.set("outputSchema", wrapper);
        }
        self.pin.updated(format!("[{entry}]")).is_ok_and(|one| one.tools().eq([pinned]))
    }
}

/// Whether a client reads `entry` as the core has read it for `tool`. The core also knows other
/// APIs' forms, such as a definition under `function`, and compares no text that stands beside that.
pub(super) fn is_in_mcp_form(entry: &str, tool: &Tool) -> bool {
    let definition = tool.definition(Format::Mcp);
    let is_known = |key: &str| key == "outputSchema" || definition.get(key).is_some();
    Value::parse(entry.as_bytes(), Limits::NONE).is_ok_and(|entry| {
        entry.members().iter().all(|(key, value)| *value == Value::Null || is_known(key))
    })
}
