//! `toolvet_tool`.

use std::ffi::c_char;
use std::sync::OnceLock;

use toolvet::{Format, Tool};

use crate::boundary::{attempt, lend, named, read};
use crate::error::toolvet_error;
use crate::status::toolvet_status;
use crate::text::toolvet_text;

/// A tool. The registry that gave it out owns it, and always gives the same pointer for it.
pub struct toolvet_tool {
    tool: Tool,
    // The names are copied at load, so that a host can dispatch on them with no allocation.
    name: toolvet_text,
    /// Only if it is not `name`.
    listed_name: Option<toolvet_text>,
    /// The server and the local name.
    origin: Option<(toolvet_text, toolvet_text)>,
    details: OnceLock<Box<Details>>,
}

struct Details {
    description: Option<toolvet_text>,
    input_schema: toolvet_text,
    output_schema: Option<toolvet_text>,
    fingerprint: toolvet_text,
}

impl toolvet_tool {
    pub(crate) fn new(tool: &Tool) -> Self {
        let text = toolvet_text::new;
        Self {
            tool: tool.clone(),
            name: text(tool.name()),
            listed_name: (tool.listed_name() != tool.name()).then(|| text(tool.listed_name())),
            origin: tool.server().map(|server| (text(server), text(tool.local_name()))),
            details: OnceLock::new(),
        }
    }

    fn details(&self) -> &Details {
        self.details.get_or_init(|| {
            Box::new(Details {
                description: self.tool.description().map(toolvet_text::owning),
                input_schema: toolvet_text::json(self.tool.input_schema()),
                output_schema: self.tool.output_schema().map(toolvet_text::json),
                fingerprint: toolvet_text::owning(self.tool.fingerprint()),
            })
        })
    }
}

/// The real name, server included.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_name(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| &tool.name)
}

/// The name by which the view that gave out this tool knows it.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_listed_name(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| tool.listed_name.as_ref().unwrap_or(&tool.name))
}

/// The server, or the namespace, that the tool belongs to; or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_server(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| tool.origin.as_ref().map(|(server, _)| server))
}

/// The name that its server knows it by.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_local_name(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| tool.origin.as_ref().map_or(&tool.name, |(_, name)| name))
}

/// An index for a table of handlers: below `toolvet_registry_ranks`, and the same in every view of
/// one catalog. An updated registry has new ranks.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_rank(tool: Option<&toolvet_tool>) -> usize {
    read(tool, |tool| tool.tool.rank())
}

/// The description, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_description(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| &tool.details().description)
}

/// The schema that arguments are checked against, as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_input_schema(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| &tool.details().input_schema)
}

/// The schema that results are checked against, as JSON; NULL if there is no usable one.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_output_schema(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| &tool.details().output_schema)
}

/// SHA-256, in hex, of the definition. Key order and spacing do not count.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_tool_fingerprint(
    tool: Option<&toolvet_tool>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(tool, len, |tool| &tool.details().fingerprint)
}

/// The definition as `toolvet_registry_list_tools` writes it.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_tool_definition(
    tool: Option<&toolvet_tool>,
    format: *const c_char,
    format_len: usize,
    json: Option<&mut *mut toolvet_text>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(json, error, || {
        let format = optional!(format, format_len).map_or(Ok(Format::Mcp), named)?;
        Ok(Box::new(toolvet_text::json(handle!(tool).tool.definition(format))))
    })
}
