//! `toolvet.Stream`.

use pyo3::prelude::*;

use crate::envelope::Envelope;
use crate::errors::OrRaise;
use crate::registry::{Registry, with_text};
use crate::results::Vetted;
use crate::strings::as_text;

/// Collects the tool calls of one streamed response. `Registry.stream` makes one.
#[pyclass(module = "toolvet")]
pub(crate) struct Stream {
    pub(crate) inner: toolvet::Stream,
    pub(crate) registry: Py<Registry>,
}

#[pymethods]
impl Stream {
    /// Takes the provider's next event, and gives the refusals that have just become certain.
    fn feed(&mut self, event: &Bound<'_, PyAny>) -> PyResult<Vec<Vetted>> {
        let (py, stream) = (event.py(), &mut self.inner);
        let envelope = Envelope::new();
        let refused = match as_text(event) {
            Some(json) => with_text(py, &json, || stream.feed(&json)),
            None => stream.feed_raw(envelope.root(event)),
        };
        envelope.finish().inspect_err(|_| stream.lose_event())?;
        refused.or_raise(py)?.into_iter().map(|one| self.registry.get().answer(py, one)).collect()
    }

    /// Every call's answer, as `vet_all` gives it for the whole response.
    fn finish(&mut self, py: Python<'_>) -> PyResult<Vec<Vetted>> {
        let stream = &mut self.inner;
        let answers = py.detach(move || stream.finish()).or_raise(py)?;
        answers.into_iter().map(|one| self.registry.get().answer(py, one)).collect()
    }
}
