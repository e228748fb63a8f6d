//! What a registry says about its tools.

use std::ffi::c_char;

use toolvet::{Diagnostic, Format, Refusal, Tool};

use crate::boundary::{all_named, attempt, lend, named, read};
use crate::error::toolvet_error;
use crate::registry::toolvet_registry;
use crate::status::toolvet_status;
use crate::text::toolvet_text;
use crate::tool::toolvet_tool;

fn findings(all: &[Diagnostic]) -> Box<toolvet_text> {
    Box::new(toolvet_text::json(all.iter().map(Diagnostic::to_value).collect()))
}

/// How many tools can be called.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_len(registry: Option<&toolvet_registry>) -> usize {
    read(registry, |registry| registry.inner.len())
}

/// A callable tool, in the order of their real names; NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_tool(
    registry: Option<&toolvet_registry>,
    index: usize,
) -> Option<&toolvet_tool> {
    read(registry, |registry| {
        let ranks = || registry.inner.tools().map(Tool::rank).collect();
        registry.callable.get_or_init(ranks).get(index).map(|rank| registry.at(*rank))
    })
}

/// One more than the highest `toolvet_tool_rank` in the catalog.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_ranks(registry: Option<&toolvet_registry>) -> usize {
    read(registry, |registry| registry.inner.ranks())
}

/// Whether a tool of exactly this name can be called. It allocates nothing, hit or miss.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_contains(
    registry: Option<&toolvet_registry>,
    name: *const c_char,
    name_len: usize,
) -> bool {
    read(registry, |registry| {
        let contains = || Ok::<_, Refusal>(registry.inner.contains(bytes!(name, name_len)));
        contains().unwrap_or(false)
    })
}

/// `mcp`, `platform` or `actions`.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_profile(
    registry: Option<&toolvet_registry>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(registry, len, |registry| {
        registry.profile.get_or_init(|| toolvet_text::new(registry.inner.profile().as_str()))
    })
}

/// SHA-256, in hex, of the callable tools. Order and spacing do not count.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_fingerprint(
    registry: Option<&toolvet_registry>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(registry, len, |registry| {
        registry.fingerprint.get_or_init(|| toolvet_text::owning(registry.inner.fingerprint()))
    })
}

/// One line to log if the load has disabled any tool; otherwise NULL.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_load_warning(
    registry: Option<&toolvet_registry>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(registry, len, |registry| {
        let warning = || registry.inner.load_warning().map(toolvet_text::owning);
        registry.load_warning.get_or_init(warning)
    })
}

/// The callable tools as a JSON array, in the order of their real names. `format` is `mcp`,
/// `openai`, `openai_responses`, `anthropic`, `gemini`, `gemini_interactions`, `bedrock` or `http`;
/// NULL means `mcp`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_list_tools(
    registry: Option<&toolvet_registry>,
    format: *const c_char,
    format_len: usize,
    json: Option<&mut *mut toolvet_text>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(json, error, || {
        let format = optional!(format, format_len).map_or(Ok(Format::Mcp), named)?;
        Ok(Box::new(toolvet_text::json(handle!(registry).inner.list_tools(format))))
    })
}

/// What loading found, as a JSON array of `{"tool", "severity", "code", "path", "message"}`.
#[must_use]
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_diagnostics(
    registry: Option<&toolvet_registry>,
    json: Option<&mut *mut toolvet_text>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(json, error, || Ok(findings(&handle!(registry).inner.diagnostics())))
}

/// `toolvet_registry_diagnostics`, and then what invites trouble here or at a provider.
#[must_use]
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_lint(
    registry: Option<&toolvet_registry>,
    json: Option<&mut *mut toolvet_text>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(json, error, || Ok(findings(&handle!(registry).inner.lint())))
}

/// `toolvet_registry_lint` for just these providers, a JSON array such as `["openai_strict"]`. It also
/// says what a view for each would lose.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_lint_for(
    registry: Option<&toolvet_registry>,
    providers: *const c_char,
    providers_len: usize,
    json: Option<&mut *mut toolvet_text>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(json, error, || {
        let providers = all_named(bytes!(providers, providers_len), "providers")?;
        Ok(findings(&handle!(registry).inner.lint_for(&providers)))
    })
}

/// What has changed from `registry` to `newer`, as
/// `{"added", "removed", "changed", "breaking", "details"}`.
#[must_use]
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_diff(
    registry: Option<&toolvet_registry>,
    newer: Option<&toolvet_registry>,
    json: Option<&mut *mut toolvet_text>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(json, error, || {
        let diff = handle!(registry).inner.diff(&handle!(newer).inner);
        Ok(Box::new(toolvet_text::json(diff.to_value())))
    })
}
