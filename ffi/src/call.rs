//! `toolvet_call`.

use std::ffi::c_char;

use toolvet::Change;
use toolvet::json::Value;

use crate::boundary::{free, lend, read};
use crate::text::toolvet_text;
use crate::tool::toolvet_tool;

/// A call that may run: the tool, and the arguments that were checked.
pub struct toolvet_call {
    /// Never followed here, so a call may be read and freed after its registry has gone.
    tool: *const toolvet_tool,
    arguments: toolvet_text,
    changes: toolvet_text,
}

impl toolvet_call {
    pub(crate) fn new(tool: &toolvet_tool, arguments: Value<'_>, changes: &[Change]) -> Box<Self> {
        Box::new(Self {
            tool,
            arguments: toolvet_text::json(arguments),
            changes: toolvet_text::json(changes.iter().map(Change::to_value).collect()),
        })
    }
}

/// The tool to run. The registry owns it, not the call.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_call_tool(call: Option<&toolvet_call>) -> *const toolvet_tool {
    read(call, |call| call.tool)
}

/// The arguments to run it with, as a compact JSON object whose integers are exact.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_call_arguments(
    call: Option<&toolvet_call>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(call, len, |call| &call.arguments)
}

/// What was repaired, as a JSON array of `{"kind", "path", "message"}`.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_call_changes(
    call: Option<&toolvet_call>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(call, len, |call| &call.changes)
}

/// Frees the call.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_call_free(call: Option<Box<toolvet_call>>) {
    free(call);
}
