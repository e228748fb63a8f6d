//! Compares the server's tools with the catalog that `--pin` names.

use std::collections::HashSet;

use toolvet::{Format, Registry, Tool};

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

    /// Why the server's tool of this name is not the pinned one, if it is not.
    pub(super) fn difference(&self, name: &str) -> Option<&'static str> {
        match (self.pin.resolve(name), self.catalog.resolve(name)) {
            (_, Err(_)) => Some("its definition cannot be used"),
            (Err(_), Ok(_)) => Some("it is not in the pinned catalog"),
            (Ok(pinned), Ok(tool)) => {
                let differs = self.changed.contains(name) && !is_stateless_form(tool, pinned);
                differs.then_some("it differs from the pinned catalog")
            }
        }
    }
}

/// Whether `tool` is `pinned` as the SDKs list it from MCP 2026-07-28 on. That revision has no
/// `execution`, and needs no object with the key `result` around an output schema of another type.
fn is_stateless_form(tool: &Tool, pinned: &Tool) -> bool {
    let (tool, mut pinned) =
        (tool.definition(Format::Mcp).canonical(), pinned.definition(Format::Mcp));
    pinned.remove("execution");
    if pinned.canonical() == tool {
        return true;
    }
    let wrapper = pinned.remove("outputSchema");
    let output = wrapper.and_then(|mut wrapper| wrapper.remove("properties")?.remove("result"));
    output.is_some_and(|output| {
        pinned.set("outputSchema", output);
        pinned.canonical() == tool
    })
}
