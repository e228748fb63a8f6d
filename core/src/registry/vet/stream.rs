//! Vetting a response while it is streamed.

use std::fmt;

use super::Vetted;
use crate::budget::Budget;
use crate::check::RepairKind;
use crate::json::Raw;
use crate::provider::{Collector, Draft, Ending, Format};
use crate::refusal::Refusal;
use crate::registry::Registry;

/// Arguments are checked again once they have grown by one part in this many. A fault is thus found
/// soon, and all checks together read a call only a few times over.
const GROWTH: usize = 3;
/// Up to this many bytes, arguments are checked after every piece.
const SHORT: usize = 512;

/// Collects the tool calls of one streamed response. [`Registry::stream`] makes one.
pub struct Stream {
    registry: Registry,
    format: Format,
    repairs: Vec<RepairKind>,
    collector: Collector,
    /// The work spent on unfinished arguments. All their checks share one budget.
    spent: u64,
    is_finished: bool,
}

impl Registry {
    /// A collector for one streamed response. It fails if the format has no streams.
    ///
    /// ```
    /// # use toolvet::{Format, Registry, Vetted};
    /// let registry = Registry::from_json(br#"[{"name": "clock"}]"#)?;
    /// let mut stream = registry.stream(Format::Anthropic, &[])?;
    /// let refused = stream.feed(r#"{"type": "content_block_start", "index": 0, "content_block":
    ///     {"type": "tool_use", "id": "toolu_1", "name": "clok", "input": {}}}"#)?;
    /// assert_eq!(refused[0].id(), &"toolu_1".into());
    /// assert!(matches!(stream.finish()?[..], [Vetted::Refuse { .. }]));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn stream(&self, format: Format, repairs: &[RepairKind]) -> Result<Stream, Refusal> {
        Ok(Stream {
            registry: self.clone(),
            format,
            repairs: repairs.to_vec(),
            collector: Collector::new(format, self.limits().max_bytes)?,
            spent: 0,
            is_finished: false,
        })
    }
}

impl Stream {
    /// Takes the provider's next event as JSON text, and gives the refusals that have just become
    /// certain, each once. It approves nothing.
    ///
    /// It fails if `event` is no event of this format, if the response has more calls than
    /// `max_bytes` has room for, or after [`finish`](Self::finish).
    pub fn feed(&mut self, event: impl AsRef<[u8]>) -> Result<Vec<Vetted<'static>>, Refusal> {
        self.feed_raw(Raw::from(&event))
    }

    /// [`feed`](Self::feed), for a binding whose events are its language's own objects.
    #[doc(hidden)]
    #[cfg_attr(built_for_size, inline(never))]
    pub fn feed_raw(&mut self, event: Raw<'_>) -> Result<Vec<Vetted<'static>>, Refusal> {
        if self.is_finished {
            let message = "This stream has finished. Make a new stream for each response.";
            return Err(Refusal::bad_option(message));
        }
        self.collector.feed(event)?;
        let (mut refused, budget) = (Vec::new(), Budget::new());
        _ = budget.spend(usize::try_from(self.spent).unwrap_or(usize::MAX));
        for position in self.collector.take_changed() {
            let Some(draft) = self.collector.draft(position) else { continue };
            if let Some(refusal) = review(&self.registry, draft, &self.repairs, &budget) {
                let bytes = refusal.to_json().len();
                draft.refusal = Some(refusal.clone());
                refused.push(Vetted::refuse(self.format, &draft.call, refusal));
                self.collector.charge(bytes);
            }
        }
        self.spent = budget.spent();
        Ok(refused)
    }

    /// For a binding that cannot make JSON text of an event: refuses the calls that are under way.
    #[doc(hidden)]
    pub fn lose_event(&mut self) {
        self.collector.lose_event();
    }

    /// Every call's answer, as [`vet_all`](Registry::vet_all) gives it for the whole response. If no
    /// stop reason has come, the call that the stream ends in is `truncated`, unless
    /// [`feed`](Self::feed) has refused it: then that refusal stands.
    #[cfg_attr(built_for_size, inline)]
    pub fn finish(&mut self) -> Result<Vec<Vetted<'_>>, Refusal> {
        self.is_finished = true;
        let is_cancelled = self.collector.ending() == Ending::Pending;
        let answer = |draft: &Draft| {
            let answer = self.registry.vet_call(self.format, &draft.call, &self.repairs);
            match &draft.refusal {
                Some(refusal) if is_cancelled || matches!(answer, Vetted::Run(_)) => {
                    Vetted::refuse(self.format, &draft.call, refusal.clone())
                }
                _ => answer,
            }
        };
        Ok(self.collector.finish()?.map(answer).collect())
    }
}

/// The refusal of a call that has changed, if that has become certain and a check is due.
fn review(
    registry: &Registry,
    draft: &mut Draft,
    repairs: &[RepairKind],
    budget: &Budget,
) -> Option<Refusal> {
    if draft.refusal.is_some() {
        return None;
    }
    if draft.is_spoilt() {
        return registry.check_envelope(&draft.call).err();
    }
    let length = if draft.has_begun() { draft.text().len() } else { 0 };
    let is_due = std::mem::take(&mut draft.is_due);
    let has_grown =
        |checked| length > checked && (length <= SHORT || length - checked > checked / GROWTH);
    if draft.call.lacks_name() || !is_due && !draft.checked.is_none_or(has_grown) {
        return None;
    }
    draft.checked = Some(length);
    let name = draft.call.name(registry.separator());
    match registry.resolve(&name).or_else(|miss| registry.repair_name(&name, repairs).ok_or(miss)) {
        Ok(tool) => registry.early_refusal(tool, &draft.text()[..length], repairs, budget),
        Err(_) if draft.is_name_open && registry.may_begin_name(&name, repairs) => None,
        Err(miss) => Some(miss.explain()),
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Stream").field("format", &self.format).finish_non_exhaustive()
    }
}
