//! One call, while its pieces arrive.

use std::borrow::Cow;

use super::partial_args::PartialArgs;
use crate::json::{Limits, Raw, Scanner, Value};
use crate::provider::Call;
use crate::refusal::{Reason, Refusal};

const CONTRADICTION: &str = "The events of the stream contradict each other about this call.";

/// A call as far as it has come, and how far it has been checked.
#[derive(Default)]
pub(crate) struct Draft {
    /// Its `unquoted` has the text that has been streamed, and `written` any arguments that came as
    /// a value. Some APIs send `{}` there first, which the text then replaces.
    pub(crate) call: Call<'static>,
    /// Whether the provider has said that the call has ended.
    pub(crate) is_closed: bool,
    /// Whether more of the name may follow.
    pub(crate) is_name_open: bool,
    /// Whether the call may have ended since it was last checked.
    pub(crate) is_due: bool,
    /// How many bytes of its arguments have been checked. `None` until its name has passed.
    pub(crate) checked: Option<usize>,
    /// The refusal that was given before the response ended.
    pub(crate) refusal: Option<Refusal>,
    partial_args: Option<PartialArgs>,
    /// Whether the rest of the arguments is thrown away, because the call is refused in any case.
    is_full: bool,
}

impl Draft {
    /// The arguments, as far as they are known to have come.
    pub(crate) fn text(&self) -> &[u8] {
        self.call.arguments()
    }

    /// Whether the arguments so far are sure to be how the whole arguments begin.
    pub(crate) fn has_begun(&self) -> bool {
        self.is_closed || self.call.unquoted.as_ref().is_some_and(|text| !text.is_empty())
    }

    /// Whether the call looks like one with no arguments only because they have not come.
    pub(super) fn awaits_arguments(&self) -> bool {
        !self.is_closed && (!self.has_begun() || self.text().trim_ascii().is_empty())
    }

    /// Whether Gemini has said that more of the call will follow.
    pub(in crate::provider) fn awaits_partial_args(&self) -> bool {
        self.partial_args.is_some()
    }

    /// Whether the call has an id, and it is this one.
    pub(in crate::provider) fn has_id(&self, id: Option<&Value<'_>>) -> bool {
        id.is_some() && self.call.id.as_ref() == id
    }

    /// Takes the call as the event that begins it has it.
    pub(super) fn start(&mut self, call: Call<'_>) {
        // An item is `in_progress` when it begins.
        let call = Call { is_unfinished: false, ..call.into_owned() };
        *self = Self { call, refusal: self.refusal.take(), ..Self::default() };
    }

    /// Takes the id and a piece of the name from an event of Chat Completions. Some servers repeat
    /// the whole name with each piece of the arguments. `is_alone` says that this event has no such piece.
    pub(in crate::provider) fn append_name(
        &mut self,
        id: Option<&Value<'_>>,
        piece: &[u8],
        is_alone: bool,
    ) {
        if self.call.id.is_none() {
            self.call.id = id.cloned().map(Value::into_owned);
        }
        let (has_begun, name) = (self.has_begun(), self.call.name.to_mut());
        let is_repeated = name == piece && (has_begun || !is_alone || id.is_some());
        if piece.is_empty() || is_repeated {
        } else if has_begun && !name.is_empty() {
            self.spoil(Reason::BadCall, CONTRADICTION.into());
        } else {
            name.extend_from_slice(piece);
            (self.is_name_open, self.checked) = (!has_begun, None);
        }
    }

    /// Takes a piece of the arguments' text.
    pub(in crate::provider) fn append(&mut self, piece: &[u8]) {
        if piece.is_empty() || self.is_full {
            return;
        }
        if self.is_closed {
            return self.spoil(Reason::BadCall, CONTRADICTION.into());
        }
        let text = self.buffer();
        // JavaScript can cut a string between the halves of a surrogate pair, which come as WTF-8.
        if let ([.., 0xED, high @ 0xA0..=0xAF, a], [0xED, low @ 0xB0..=0xBF, b, rest @ ..]) =
            (&text[..], piece)
        {
            let bits =
                |first: u8, second: u8| u32::from(first & 0xF) << 6 | u32::from(second & 0x3F);
            let joined = char::from_u32(0x10000 + (bits(*high, *a) << 10 | bits(*low, *b)));
            text.truncate(text.len() - 3);
            text.extend(joined.unwrap_or_default().encode_utf8(&mut [0; 4]).bytes());
            return text.extend_from_slice(rest);
        }
        text.extend_from_slice(piece);
    }

    fn buffer(&mut self) -> &mut Vec<u8> {
        (self.call.written, self.call.loose_keys) = Default::default();
        self.is_name_open = false;
        self.call.unquoted.get_or_insert_default().to_mut()
    }

    /// Takes some of Gemini's `partialArgs`. Unless `will_continue`, they are the last.
    pub(in crate::provider) fn append_values(&mut self, values: &[Raw<'_>], will_continue: bool) {
        let (mut writer, mut text) = (self.partial_args.take().unwrap_or_default(), Vec::new());
        if values.iter().try_for_each(|value| writer.write(*value, &mut text)).is_none() {
            let message = "The pieces of the call's arguments are out of order, or malformed.";
            self.spoil(Reason::BadCall, message.into());
        }
        if will_continue {
            self.partial_args = Some(writer);
        } else {
            self.call.is_unfinished |= !writer.finish(&mut text);
        }
        self.append(&text);
    }

    pub(in crate::provider) fn close(&mut self) {
        self.is_due |= !std::mem::replace(&mut self.is_closed, true);
    }

    /// Takes the whole call, which must agree with the pieces that have come.
    pub(super) fn restate(&mut self, call: Call<'_>) {
        let is_named = !self.call.name.is_empty();
        if is_named && (self.call.name != call.name || self.call.namespace != call.namespace) {
            self.spoil(Reason::BadCall, CONTRADICTION.into());
        }
        self.restate_arguments(call.arguments());
        let Call { written, unquoted, fault, is_unfinished, .. } = std::mem::take(&mut self.call);
        let call = Call { written: Cow::default(), unquoted: None, ..call }.into_owned();
        let fault = fault.filter(|_| is_named || self.is_full).or(call.fault);
        let is_unfinished = is_unfinished || call.is_unfinished;
        self.call = Call { written, unquoted, fault, is_unfinished, ..call };
    }

    /// Takes the whole arguments, which must agree with the pieces that have come.
    pub(in crate::provider) fn restate_arguments(&mut self, whole: &[u8]) {
        let so_far = if self.has_begun() { self.text() } else { b"" };
        let read = |text| Value::read(Scanner::arguments(text), Limits::NONE).ok();
        match whole.strip_prefix(so_far) {
            _ if self.is_full || whole.is_empty() => {}
            Some([]) => {}
            Some(rest) if !self.is_closed || so_far.is_empty() => {
                self.buffer().extend_from_slice(rest);
            }
            // Gateways write the same value again in their own way.
            _ if read(so_far).zip(read(whole)).is_some_and(|(left, right)| left.same(&right)) => {}
            _ => self.spoil(Reason::BadCall, CONTRADICTION.into()),
        }
        self.close();
    }

    /// Keeps just enough of arguments that are over the limit for the check to see that they are.
    pub(super) fn limit(&mut self, max_bytes: usize) {
        if self.text().len() > max_bytes && !self.is_full {
            // Blanks, however many, would be read as `{}`.
            let kept = [&self.text()[..max_bytes], b"x"].concat();
            *self.buffer() = kept;
            (self.is_full, self.is_due) = (true, true);
        }
    }

    /// Makes this a call that is refused, whatever its arguments.
    pub(super) fn spoil(&mut self, reason: Reason, message: String) {
        *self.buffer() = Vec::new();
        self.call.fault.get_or_insert((reason, message));
        self.is_full = true;
    }

    /// Whether the call is refused whatever else may come.
    pub(crate) fn is_spoilt(&self) -> bool {
        self.is_full && self.call.fault.is_some()
    }
}
