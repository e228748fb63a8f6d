//! Finds the calls in a provider's response, or in one call, that JavaScript has recorded.
//!
//! This is the fast path of `vet` and `vetAll`. Each function takes a registry, a format, the kinds of
//! repair, the recording's strings, and the first short ones among them joined. It tokenizes a flat list
//! with the [`Found`] of each call. The answer is -1 if any call needs a closer look, and JavaScript
//! then passes the whole as text.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::slice;

use toolvet::json::{Host, Kind, Limits, Number, Raw, Source, Value};
use toolvet::{Arguments as Sent, Call, Registry};

use crate::State;
use crate::answer::{MAX_SAFE_INTEGER, NOT_PLAIN, Outcome};
use crate::boundary::Arguments;
use crate::calls::vet_settings;
use crate::recording::{Reader, Rest};

/// Which strings `lib/recorder.js` joins: those up to this long, among this many from the first.
const LONGEST_JOINED: usize = 256;
const MOST_JOINED: usize = 32;

/// The rank of a call's tool; the index of its id among the strings; its id, if that is a number; the
/// index of the first string in its arguments; and that of their first token, if they are an object.
/// An object has been checked, and JSON text is left for JavaScript to parse.
type Found = [Option<i64>; 5];

pub(crate) fn find_call(args: &Arguments<'_>, state: &mut State) -> Outcome {
    find(args, state, false)
}

pub(crate) fn find_calls(args: &Arguments<'_>, state: &mut State) -> Outcome {
    find(args, state, true)
}

fn find(
    args: &Arguments<'_>,
    State { text, recording, tokenizer, .. }: &mut State,
    is_response: bool,
) -> Outcome {
    let (registry, (format, _)) = (args.registry(0)?, vet_settings(args, text)?);
    let (joined, is_ascii) = args.text_and_is_ascii(4, text)?;
    let envelope = Envelope::new(recording.source(args, 3), joined, is_ascii);
    let Some(root) = envelope.next(&mut envelope.root.clone()) else { return NOT_PLAIN };
    let (one, all);
    let calls = if is_response {
        all = Call::all_in(format, root);
        all.as_deref()
    } else {
        one = Call::one(format, root);
        one.as_ref().map(slice::from_ref)
    };
    match calls {
        Ok(calls) if !envelope.has_failed.get() => {
            tokenizer.write_rows(args, calls.iter().map(|call| envelope.found(&registry, call)))
        }
        _ => NOT_PLAIN,
    }
}

/// A whole recording, which the core splits as far as it needs to.
struct Envelope<'a> {
    root: Reader<'a>,
    /// Where each value that the core has been given as a [`Raw::Held`] begins.
    held: RefCell<Vec<Rest<'a>>>,
    /// The recording's strings. One that has not come joined is fetched when it is needed.
    strings: Vec<OnceCell<Cow<'a, [u8]>>>,
    /// The index after that of the last string of the calls that have been found.
    searched: Cell<usize>,
    /// Set if a part could not be read. What the core has made of the rest then does not count.
    has_failed: Cell<bool>,
}

impl<'a> Envelope<'a> {
    fn new(root: Reader<'a>, mut joined: &'a [u8], is_ascii: bool) -> Self {
        let mut strings = Vec::with_capacity(MOST_JOINED);
        for units in root.string_lengths() {
            let is_joined = units <= LONGEST_JOINED && strings.len() < MOST_JOINED;
            let length = || if is_ascii { units } else { length_in_utf8(joined, units) };
            let string = is_joined.then(length).and_then(|length| joined.split_off(..length));
            strings.push(string.map_or_else(OnceCell::new, |string| Cow::from(string).into()));
        }
        let held = Vec::with_capacity(16).into();
        Self { root, held, strings, searched: Cell::new(0), has_failed: Cell::new(false) }
    }

    fn reader(&self, held: u32) -> Reader<'a> {
        let mut reader = self.root.clone();
        reader.rewind(&self.held.borrow()[held as usize]);
        reader
    }

    #[inline(always)]
    fn hold(&self, start: Rest<'a>) -> Raw<'_> {
        let mut held = self.held.borrow_mut();
        held.push(start);
        Raw::Held(self, held.len() as u32 - 1)
    }

    /// The value or the key at the cursor, which it moves past.
    #[inline(always)]
    fn next(&self, reader: &mut Reader<'a>) -> Option<Raw<'_>> {
        if let Some(key) = reader.known_key() {
            return Some(Raw::String(key.as_bytes()));
        }
        let start = reader.mark();
        let raw = match reader.kind().ok()? {
            Kind::Null => reader.null().ok().map(|()| Raw::Json(b"null"))?,
            Kind::Bool => Raw::Json(if reader.boolean().ok()? { b"true" } else { b"false" }),
            Kind::String => {
                let cell = self.strings.get(reader.string_index())?;
                match cell.get() {
                    Some(_) => _ = reader.skip_string().ok()?,
                    None => cell
                        .set(reader.keep_string().ok()?.into_owned().into_bytes().into())
                        .ok()?,
                }
                Raw::String(cell.get()?)
            }
            Kind::Number => reader.number().ok().map(|_| self.hold(start))?,
            Kind::Object => reader.skip_container().ok().map(|_| self.hold(start))?,
            Kind::Array if reader.skip_container().ok()? == 2 => Raw::Json(b"[]"),
            Kind::Array => self.hold(start),
        };
        Some(raw)
    }

    /// The index of the string that `text` is, from `start` on.
    fn index_of(&self, text: &[u8], start: usize) -> Option<i64> {
        let is_text = |cell: &OnceCell<Cow<'_, [u8]>>| {
            cell.get().is_some_and(|own| std::ptr::eq(&**own, text))
        };
        let index = start + self.strings[start..].iter().position(is_text)?;
        self.searched.set(self.searched.get().max(index + 1));
        Some(index as i64)
    }

    fn found(&self, registry: &Registry, call: &Call<'_>) -> Option<Found> {
        registry.check_envelope(call).ok()?;
        // Calls come in the order of their strings.
        let (name, start) = (call.name(registry.separator()), self.searched.get());
        let (id_string, id_number) = match call.borrowed_id() {
            Value::Null => (None, None),
            Value::String(id) => (Some(self.index_of(id.as_bytes(), start)?), None),
            Value::Number(Number::Int(id)) if id.unsigned_abs() <= MAX_SAFE_INTEGER => {
                (None, Some(*id))
            }
            _ => return None,
        };
        let (tool, string, token) = match call.arguments_as_sent() {
            Sent::Text(text) => (registry.resolve(&name).ok()?, self.index_of(text, start)?, None),
            Sent::Held(held) => {
                let reader = self.reader(held);
                let (string, token) = (reader.string_index() as i64, reader.token_index() as i64);
                (registry.check_value_as_written(&name, reader)?, string, Some(token))
            }
        };
        Some([Some(tool.rank() as i64), id_string, id_number, Some(string), token])
    }
}

/// How many bytes the first `units` UTF-16 units of `text` take.
fn length_in_utf8(text: &[u8], units: usize) -> usize {
    let mut counted = 0;
    let is_past = |&byte: &u8| {
        counted += usize::from(crate::tokenizer::units_begun_by(byte));
        counted > units
    };
    text.iter().position(is_past).unwrap_or(text.len())
}

impl Host for Envelope<'_> {
    fn parts(&self, value: u32, kind: Kind) -> Option<Vec<Raw<'_>>> {
        let mut reader = self.reader(value);
        (reader.kind() == Ok(kind)).then_some(())?;
        // Keys and values alike are read as an array's items.
        reader.array().ok()?;
        let mut parts = Vec::with_capacity(24);
        while reader.next_item(&mut ()) == Ok(true) {
            let part = self.next(&mut reader);
            self.has_failed.set(self.has_failed.get() || part.is_none());
            parts.push(part?);
        }
        Some(parts)
    }

    fn json(&self, value: u32) -> Vec<u8> {
        let value = Value::read(self.reader(value), Limits::NONE);
        self.has_failed.set(self.has_failed.get() || value.is_err());
        value.unwrap_or_default().to_json().into_bytes()
    }
}
