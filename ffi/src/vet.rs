//! Checking tool calls in the JSON that an API gives them in, and `toolvet_answers`.

use std::ffi::c_char;

use toolvet::Vetted;

use crate::boundary::{attempt, free, lend, named, read};
use crate::call::toolvet_call;
use crate::checks::repair_kinds;
use crate::error::toolvet_error;
use crate::registry::toolvet_registry;
use crate::status::toolvet_status;
use crate::text::toolvet_text;

/// What to do with each tool call of one response.
pub struct toolvet_answers(Vec<(toolvet_text, Answer)>);

type Answer = Result<Box<toolvet_call>, Box<toolvet_error>>;

impl toolvet_answers {
    pub(crate) fn new(registry: &toolvet_registry, all: Vec<Vetted<'_>>) -> Box<Self> {
        let with_id =
            |one: Vetted<'_>| (toolvet_text::json(one.id().clone()), answer(registry, one));
        Box::new(Self(all.into_iter().map(with_id).collect()))
    }
}

fn answer(registry: &toolvet_registry, vetted: Vetted<'_>) -> Answer {
    match vetted {
        Vetted::Run(call) => {
            Ok(toolvet_call::new(registry.handle_of(call.tool), call.arguments, &call.changes))
        }
        Vetted::Refuse { refusal, reply, .. } => {
            let mut error: Box<toolvet_error> = refusal.into();
            error.reply = Some(toolvet_text::json(reply));
            Err(error)
        }
    }
}

/// Checks each tool call in a whole response or an assistant's message, and skips what is not
/// yours to run. If the response says that its output ran out, the call that it ends in is refused.
/// `format` is as for `toolvet_error_render`. `kinds` is as for `toolvet_registry_repair`, but NULL
/// means no repairs.
///
/// The status is `TOOLVET_OK` even if every call is refused: ask `answers` about each.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_vet_all(
    registry: Option<&toolvet_registry>,
    format: *const c_char,
    format_len: usize,
    response: *const c_char,
    response_len: usize,
    kinds: *const c_char,
    kinds_len: usize,
    answers: Option<&mut *mut toolvet_answers>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(answers, error, || {
        let (registry, format) = (handle!(registry), named(bytes!(format, format_len))?);
        let kinds = optional!(kinds, kinds_len).map_or(Ok(Vec::new()), repair_kinds)?;
        let all = registry.inner.vet_all(format, bytes!(response, response_len), &kinds)?;
        Ok(toolvet_answers::new(registry, all))
    })
}

/// `toolvet_registry_vet_all` for one call, which cannot see why the response ended.
///
/// If the call may not run, `toolvet_error_reply` has what to send back. If `request` is no tool
/// call, the status is `TOOLVET_INVALID_OPTION`, and there is no reply.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_vet(
    registry: Option<&toolvet_registry>,
    format: *const c_char,
    format_len: usize,
    request: *const c_char,
    request_len: usize,
    kinds: *const c_char,
    kinds_len: usize,
    call: Option<&mut *mut toolvet_call>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(call, error, || {
        let (registry, format) = (handle!(registry), named(bytes!(format, format_len))?);
        let kinds = optional!(kinds, kinds_len).map_or(Ok(Vec::new()), repair_kinds)?;
        answer(registry, registry.inner.vet(format, bytes!(request, request_len), &kinds)?)
    })
}

/// How many calls the response has.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_answers_len(answers: Option<&toolvet_answers>) -> usize {
    read(answers, |answers| answers.0.len())
}

/// A call's id as JSON text, so a string has its quotes. It is `null` if the call has none.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_answers_id(
    answers: Option<&toolvet_answers>,
    index: usize,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(answers, len, |answers| answers.0.get(index).map(|(id, _)| id))
}

/// The call to run, or NULL if it is refused. `answers` owns it.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_answers_call(
    answers: Option<&toolvet_answers>,
    index: usize,
) -> Option<&toolvet_call> {
    read(answers, |answers| answers.0.get(index)?.1.as_deref().ok())
}

/// Why a call is refused, or NULL if it may run. `toolvet_error_reply` has what to send back.
/// `answers` owns it.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_answers_error(
    answers: Option<&toolvet_answers>,
    index: usize,
) -> Option<&toolvet_error> {
    read(answers, |answers| answers.0.get(index)?.1.as_ref().err().map(Box::as_ref))
}

/// Frees the answers, with their calls and errors.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_answers_free(answers: Option<Box<toolvet_answers>>) {
    free(answers);
}
