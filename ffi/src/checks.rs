//! Checking, parsing and repairing calls, and checking results.

use std::ffi::c_char;

use toolvet::{Refusal, RepairKind};

use crate::boundary::{all_named, attempt};
use crate::call::toolvet_call;
use crate::error::toolvet_error;
use crate::registry::toolvet_registry;
use crate::status::toolvet_status;
use crate::tool::toolvet_tool;

pub(crate) fn repair_kinds(json: &[u8]) -> Result<Vec<RepairKind>, Refusal> {
    all_named(json, "kinds")
}

/// The tool of exactly this name.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_resolve(
    registry: Option<&toolvet_registry>,
    name: *const c_char,
    name_len: usize,
    tool: Option<&mut *const toolvet_tool>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(tool, error, || {
        let registry = handle!(registry);
        Ok(registry.handle_of(registry.inner.resolve(bytes!(name, name_len))?))
    })
}

/// The tool, if the call may run. `arguments` is JSON text; NULL or blank text means `{}`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_check(
    registry: Option<&toolvet_registry>,
    name: *const c_char,
    name_len: usize,
    arguments: *const c_char,
    arguments_len: usize,
    tool: Option<&mut *const toolvet_tool>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(tool, error, || {
        let (registry, name) = (handle!(registry), bytes!(name, name_len));
        Ok(registry.handle_of(registry.inner.check(name, bytes!(arguments, arguments_len))?))
    })
}

/// Checks JSON text against the tool's `outputSchema`. Without one, any JSON passes.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_check_result_json(
    registry: Option<&toolvet_registry>,
    name: *const c_char,
    name_len: usize,
    result: *const c_char,
    result_len: usize,
    tool: Option<&mut *const toolvet_tool>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(tool, error, || {
        let (registry, name) = (handle!(registry), bytes!(name, name_len));
        Ok(registry.handle_of(registry.inner.check_result_json(name, bytes!(result, result_len))?))
    })
}

/// `toolvet_registry_check`, and the value that was checked.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_parse(
    registry: Option<&toolvet_registry>,
    name: *const c_char,
    name_len: usize,
    arguments: *const c_char,
    arguments_len: usize,
    call: Option<&mut *mut toolvet_call>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(call, error, || {
        let (registry, name) = (handle!(registry), bytes!(name, name_len));
        let call = registry.inner.parse(name, bytes!(arguments, arguments_len))?;
        Ok(toolvet_call::new(registry.handle_of(call.tool), call.arguments, &[]))
    })
}

/// A call that passes `toolvet_registry_check`, made by changes of the given kinds. `kinds` is a
/// JSON array of `name`, `syntax`, `type`, `key`, `enum`, `shape`, `drop_null`, `drop_empty` and
/// `drop_unknown`; NULL means all that drop nothing.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_repair(
    registry: Option<&toolvet_registry>,
    name: *const c_char,
    name_len: usize,
    arguments: *const c_char,
    arguments_len: usize,
    kinds: *const c_char,
    kinds_len: usize,
    call: Option<&mut *mut toolvet_call>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(call, error, || {
        let (registry, name) = (handle!(registry), bytes!(name, name_len));
        let kinds = optional!(kinds, kinds_len).map(repair_kinds).transpose()?;
        let kinds = kinds.as_deref().unwrap_or(RepairKind::DEFAULT);
        let call = registry.inner.repair(name, bytes!(arguments, arguments_len), kinds)?;
        Ok(toolvet_call::new(registry.handle_of(call.tool), call.arguments, &call.changes))
    })
}
