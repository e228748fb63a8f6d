//! Puts the calls of a streamed response together. Each API's file reads its own events, and says
//! what they mean through the methods of [`Collector`].

mod draft;
mod partial_args;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

pub(crate) use self::draft::Draft;
use super::call::Call;
use super::response::is_blank;
use super::{APIS, Format};
use crate::json::{Raw, RawMembers};
use crate::refusal::{Code, Reason, Refusal};
use crate::sort::Arrange;

/// Reads one event into a collector. `None` if the event is not known to be of this API.
pub(super) type ReadEvent = fn(&RawMembers<'_>, &mut Collector) -> Option<()>;

/// An item's index in the response, and how many earlier items were given the same index.
pub(crate) type Position = (u64, usize);

/// Room beyond `max_bytes`, so that a small limit on one call does not limit the number of calls.
const SPARE_BYTES: usize = 1 << 20;
/// What one item is taken to cost, apart from its strings.
const ITEM_BYTES: usize = 512;
/// How many of the latest calls a piece that has only an id may belong to.
const MAX_INTERLEAVED: usize = 256;

/// How far a response has got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// No stop reason has come. If none ever does, the connection has broken.
    Pending,
    Finished,
    CutOff,
}

/// The items of one response, as far as they have come.
pub(crate) struct Collector {
    format: Format,
    max_bytes: usize,
    /// `None` for an item that is not a call for the host to run.
    items: BTreeMap<Position, Option<Draft>>,
    /// The last item that holds some output. If the output ran out, it did so there.
    last_output: Position,
    ending: Ending,
    /// Whether an error has come. Some gateways still send an ordinary stop reason after one.
    has_failed: bool,
    /// The calls that have changed since [`take_changed`](Self::take_changed).
    changed: Vec<Position>,
    /// The memory that the arguments of all calls take.
    argument_bytes: usize,
    /// The memory that all else takes: names, ids and the items themselves.
    other_bytes: usize,
    /// Whether some event was known to be of this format. `None` before the first event.
    is_recognized: Option<bool>,
    /// Why no call of this response can be answered.
    failure: Option<Refusal>,
}

impl Collector {
    pub(crate) fn new(format: Format, max_bytes: usize) -> Result<Self, Refusal> {
        if format.api().events.is_none() {
            let name = format.api().name;
            return Err(Refusal::bad_option(format!(
                r#"The format "{name}" has no streams. Pass each call to `vet`."#
            )));
        }
        Ok(Self {
            format,
            max_bytes,
            items: BTreeMap::new(),
            last_output: (0, 0),
            ending: Ending::Pending,
            has_failed: false,
            changed: Vec::new(),
            argument_bytes: 0,
            other_bytes: 0,
            is_recognized: None,
            failure: None,
        })
    }

    /// Takes one event. Those of an unknown type are passed over, since providers add new ones.
    pub(crate) fn feed(&mut self, event: Raw<'_>) -> Result<(), Refusal> {
        self.check_failure()?;
        if matches!(event, Raw::Json(text) if text.trim_ascii() == b"[DONE]") {
            return Ok(());
        }
        let Some(members) = event.members() else {
            self.lose_event();
            let why = event.error().map(|why| why.message());
            let needs = "An event must be one JSON object, without the `data:` before it.";
            return Err(Refusal::bad_option(needs).with_hint(why.unwrap_or_default()));
        };
        let is_error = members.get("error").is_some() || members.says("type", &["error"]);
        self.has_failed |= is_error;
        let is_recognized = self.read(&members) || is_error;
        *self.is_recognized.get_or_insert_default() |= is_recognized;
        if self.is_recognized == Some(false)
            && let Some(actual) = format_of(&members)
        {
            let name = self.format.api().name;
            let message = format!(r#"This event is in the format "{actual}", not "{name}"."#);
            return Err(Refusal::bad_option(message));
        }
        self.check_failure()
    }

    fn read(&mut self, event: &RawMembers<'_>) -> bool {
        self.format.api().events.and_then(|read| read(event, self)).is_some()
    }

    /// Spoils the calls that an unreadable event may have been a piece of.
    pub(crate) fn lose_event(&mut self) {
        for draft in self.items.values_mut().flatten().filter(|draft| !draft.is_closed) {
            draft.spoil(Reason::BadCall, "A piece of the call could not be read.".into());
        }
    }

    fn check_failure(&self) -> Result<(), Refusal> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The calls that have changed, in order.
    pub(crate) fn take_changed(&mut self) -> Vec<Position> {
        self.changed.arrange();
        self.changed.dedup();
        std::mem::take(&mut self.changed)
    }

    pub(crate) fn draft(&mut self, position: Position) -> Option<&mut Draft> {
        self.items.get_mut(&position)?.as_mut()
    }

    pub(crate) fn ending(&self) -> Ending {
        self.ending
    }

    /// All calls in order, of which those that may not be whole are marked as unfinished.
    pub(crate) fn finish(&mut self) -> Result<impl Iterator<Item = &Draft>, Refusal> {
        self.check_failure()?;
        if self.is_recognized == Some(false) {
            let name = self.format.api().name;
            return Err(Refusal::bad_option(format!(
                r#"None of the events is in the format "{name}". Pass a whole response to `vet_all`."#
            )));
        }
        for (position, draft) in &mut self.items {
            let Some(draft) = draft else { continue };
            // Text that is cut off shows it, unless it had not begun.
            let may_be_cut = *position == self.last_output || draft.awaits_arguments();
            draft.call.is_unfinished |=
                may_be_cut && self.ending != Ending::Finished || draft.awaits_partial_args();
        }
        Ok(self.items.values().flatten())
    }

    /// Counts memory that is kept for something other than arguments.
    pub(crate) fn charge(&mut self, bytes: usize) {
        self.other_bytes = self.other_bytes.saturating_add(bytes);
        let limit = self.max_bytes.saturating_add(SPARE_BYTES);
        if self.other_bytes > limit {
            let message = format!(
                "The response has too many calls, or too long names and ids: they are over the limit of {limit} bytes (max_bytes and 1 MiB)."
            );
            self.failure = Some(Refusal::new(Code::InvalidRequest, Reason::TooLarge, message));
            self.items.clear();
        }
    }
}

/// What events can say.
impl Collector {
    /// The response begins.
    pub(super) fn begin(&mut self) {
        if self.items.values().any(Option::is_some) {
            let message = "A second response has begun. Make a new stream for each response.";
            self.failure = Some(Refusal::bad_option(message));
        }
    }

    /// The response has given its stop reason.
    pub(super) fn stop(&mut self, is_cut_off: bool) {
        if self.ending != Ending::CutOff {
            let is_cut_off = is_cut_off || self.has_failed;
            self.ending = if is_cut_off { Ending::CutOff } else { Ending::Finished };
        }
    }

    /// The latest item that was given this index.
    pub(super) fn find(&self, index: u64) -> Option<Position> {
        self.items.range((index, 0)..=(index, usize::MAX)).next_back().map(|(at, _)| *at)
    }

    /// The latest call of which `is_meant` holds, for events that have no index.
    pub(super) fn find_call(&self, is_meant: impl Fn(&Draft) -> bool) -> Option<Position> {
        let mut latest = self.items.iter().rev().take(MAX_INTERLEAVED);
        latest.find(|(_, draft)| draft.as_ref().is_some_and(&is_meant)).map(|(at, _)| *at)
    }

    /// The index after all that have been used.
    pub(super) fn next_index(&self) -> u64 {
        let last = self.items.last_key_value().map_or((0, 0), |(at, _)| *at);
        last.max(self.last_output).0.saturating_add(1)
    }

    /// An item begins. It is written as in a whole response, but may lack its arguments.
    /// Returns the position that it gets.
    pub(super) fn start(&mut self, index: u64, item: Raw<'_>) -> Position {
        let call = self.call_in(item);
        // An SDK may have filled in the content of the first event, which then had this call too.
        let id = call.as_ref().and_then(|call| call.id.as_ref());
        let is_same = |at: &Position| self.items[at].as_ref().is_some_and(|draft| draft.has_id(id));
        let position =
            self.find(index).filter(is_same).unwrap_or_else(|| self.add(index, call.is_some()));
        match call {
            Some(call) => self.edit(position, |draft| draft.start(call)),
            None if is_blank(item) => {}
            None => self.note_output(position),
        }
        position
    }

    /// Adds an item, after any others that have this index.
    pub(super) fn add(&mut self, index: u64, is_call: bool) -> Position {
        // Some APIs have no event for the end of a call, but most calls end where the next begins.
        if let Some((&previous, Some(draft))) = self.items.iter_mut().next_back()
            && previous.0 <= index
        {
            draft.is_due = true;
            self.changed.push(previous);
        }
        let position = (index, self.find(index).map_or(0, |(_, earlier)| earlier + 1));
        self.items.insert(position, is_call.then(Draft::default));
        if is_call {
            self.reopen();
        }
        self.charge(ITEM_BYTES);
        position
    }

    /// A piece of the arguments, as a JSON string. If their call has not begun, it has no name.
    pub(super) fn append(&mut self, index: u64, piece: Raw<'_>) {
        let position = self.find(index).unwrap_or_else(|| self.add(index, true));
        self.edit(position, |draft| draft.append(&text_of(Some(piece))));
    }

    /// An item has ended.
    pub(super) fn close(&mut self, index: u64) {
        if let Some(position) = self.find(index)
            && let Some(draft) = self.draft(position)
        {
            draft.close();
            self.changed.push(position);
        }
    }

    /// An item that has ended is given again, whole.
    pub(super) fn restate(&mut self, index: u64, item: Raw<'_>) {
        let known = self.find(index).filter(|position| self.items[position].is_some());
        self.restate_at(known, index, self.call_in(item), item);
    }

    /// All items are given again, whole. Calls are matched by id, since gateways leave items out.
    pub(super) fn restate_all(&mut self, items: &[Raw<'_>]) {
        let ids = self.items.iter().filter_map(|(position, draft)| {
            Some((draft.as_ref()?.call.id.as_ref()?.to_json(), *position))
        });
        let mut by_id = HashMap::<_, Vec<_>>::default();
        ids.rev().for_each(|(id, position)| by_id.entry(id).or_default().push(position));
        for (index, &item) in (0..).zip(items) {
            let call = self.call_in(item);
            let same_id =
                call.as_ref().and_then(|call| by_id.get_mut(&call.id.as_ref()?.to_json())?.pop());
            let lacks_id = |at: &Position| {
                self.items[at].as_ref().is_some_and(|draft| draft.call.id.is_none())
            };
            self.restate_at(same_id.or(self.find(index).filter(lacks_id)), index, call, item);
        }
    }

    fn restate_at(
        &mut self,
        known: Option<Position>,
        index: u64,
        call: Option<Call<'_>>,
        item: Raw<'_>,
    ) {
        match call {
            Some(call) => {
                let position = known.unwrap_or_else(|| self.add(index, true));
                self.edit(position, |draft| draft.restate(call));
            }
            None if is_blank(item) => {}
            None => self.note_output((index, 0)),
        }
    }

    /// There is output at this position, such as text. A call before it was not cut off.
    pub(super) fn note_output(&mut self, position: Position) {
        self.last_output = self.last_output.max(position);
    }

    /// Changes the item at `position` if it is a call, and keeps all calls within the limits.
    pub(super) fn edit(&mut self, position: Position, change: impl FnOnce(&mut Draft)) {
        self.note_output(position);
        let Some(Some(draft)) = self.items.get_mut(&position) else { return };
        let (arguments_before, others_before) = (draft.text().len(), draft.call.envelope_bytes());
        change(draft);
        draft.limit(self.max_bytes);
        let of_other_calls = self.argument_bytes.saturating_sub(arguments_before);
        let limit = self.max_bytes.saturating_mul(2).saturating_add(SPARE_BYTES);
        if of_other_calls + draft.text().len() > limit {
            let message = format!(
                "The calls of this response are together over the limit of {limit} bytes (twice max_bytes, and 1 MiB)."
            );
            draft.spoil(Reason::TooLarge, message);
        }
        self.argument_bytes = of_other_calls + draft.text().len();
        let growth = draft.call.envelope_bytes().saturating_sub(others_before);
        if draft.text().len() != arguments_before {
            self.reopen();
        }
        self.changed.push(position);
        self.charge(growth);
    }

    /// More of a call has come. A stop reason speaks only for the output that came before it.
    fn reopen(&mut self) {
        if self.ending == Ending::Finished {
            self.ending = Ending::Pending;
        }
    }

    fn call_in<'a>(&self, item: Raw<'a>) -> Option<Call<'a>> {
        let mut call = Call::read(self.format, item).ok()?;
        // The call outlives its event, so it cannot keep a host's object.
        if let (Raw::Held(host, _), Some(arguments)) = (item, call.held.take()) {
            call.written = host.json(arguments).into();
        }
        Some(call)
    }
}

/// The name of a format that has this event, if there is one.
fn format_of(event: &RawMembers<'_>) -> Option<&'static str> {
    let reads = |format| Collector::new(format, 0).is_ok_and(|mut trial| trial.read(event));
    APIS.iter().find(|(format, _)| reads(*format)).map(|(_, api)| api.name)
}

/// The index under `key`, if it is a whole number.
pub(super) fn index_in(members: &RawMembers<'_>, key: &str) -> Option<u64> {
    str::from_utf8(&members.get(key)?.json()).ok()?.parse().ok()
}

/// The first of several choices or candidates, if this event has a piece of it.
pub(super) fn first_alternative<'a>(alternatives: Raw<'a>) -> Option<RawMembers<'a>> {
    let mut alternatives = alternatives.items()?.into_iter().filter_map(Raw::members);
    alternatives.find(|alternative| index_in(alternative, "index").unwrap_or(0) == 0)
}

/// The text in a string. Some servers send an object in its place, which stands for its own text.
pub(super) fn text_of(piece: Option<Raw<'_>>) -> Cow<'_, [u8]> {
    piece.map(|piece| piece.string().unwrap_or_else(|| piece.json())).unwrap_or_default()
}

/// One of Gemini's fields, which its Python SDK spells in snake case.
pub(super) fn either<'a>(members: &RawMembers<'a>, camel: &str, snake: &str) -> Option<Raw<'a>> {
    members.get(camel).or_else(|| members.get(snake))
}

/// Whether Gemini says that more of this call, or of this string, will follow.
pub(super) fn will_continue(piece: &RawMembers<'_>) -> bool {
    matches!(either(piece, "willContinue", "will_continue"), Some(Raw::Json(b"true")))
}
