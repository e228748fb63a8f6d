//! `toolvet_stream`: checking the tool calls of a response while it is streamed.

use std::ffi::c_char;

use toolvet::{Refusal, Stream, Vetted};

use crate::boundary::{attempt, free, named};
use crate::checks::repair_kinds;
use crate::error::toolvet_error;
use crate::registry::toolvet_registry;
use crate::status::toolvet_status;
use crate::vet::toolvet_answers;

/// Collects the tool calls of one streamed response. Only one thread may use it at a time.
pub struct toolvet_stream {
    inner: Stream,
    registry: Box<toolvet_registry>,
    /// Stays set if a panic has left the stream half changed.
    is_busy: bool,
}

impl toolvet_stream {
    fn advance(
        &mut self,
        step: impl FnOnce(&mut Stream) -> Result<Vec<Vetted<'_>>, Refusal>,
    ) -> Result<Box<toolvet_answers>, Box<toolvet_error>> {
        if std::mem::replace(&mut self.is_busy, true) {
            return Err(toolvet_error::bug());
        }
        let answers = step(&mut self.inner).map(|all| toolvet_answers::new(&self.registry, all));
        self.is_busy = false;
        Ok(answers?)
    }
}

/// Begins one streamed response. `format` and `kinds` are as for `toolvet_registry_vet_all`. The
/// stream may outlive the registry, and keeps its tools alive.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_stream(
    registry: Option<&toolvet_registry>,
    format: *const c_char,
    format_len: usize,
    kinds: *const c_char,
    kinds_len: usize,
    stream: Option<&mut *mut toolvet_stream>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(stream, error, || {
        let (registry, format) = (handle!(registry), named(bytes!(format, format_len))?);
        let kinds = optional!(kinds, kinds_len).map_or(Ok(Vec::new()), repair_kinds)?;
        let inner = registry.inner.stream(format, &kinds)?;
        let registry = registry.derived(registry.inner.clone());
        Ok(Box::new(toolvet_stream { inner, registry, is_busy: false }))
    })
}

/// Takes the provider's next event, as JSON text without the `data:` before it. `refused` gets the
/// calls that have just become certain to be refused, each once, and is most often empty.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_stream_feed(
    stream: Option<&mut toolvet_stream>,
    event: *const c_char,
    event_len: usize,
    refused: Option<&mut *mut toolvet_answers>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(refused, error, || {
        let (stream, event) = (handle!(stream), bytes!(event, event_len));
        stream.advance(|stream| stream.feed(event))
    })
}

/// Every call's answer, as `toolvet_registry_vet_all` gives it for the whole response. If no stop
/// reason has come, the call that the stream ends in is refused. No event can be fed after this.
#[must_use]
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_stream_finish(
    stream: Option<&mut toolvet_stream>,
    answers: Option<&mut *mut toolvet_answers>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(answers, error, || handle!(stream).advance(Stream::finish))
}

/// Frees the stream. Its answers may outlive it.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_stream_free(stream: Option<Box<toolvet_stream>>) {
    free(stream);
}
