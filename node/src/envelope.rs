//! Finds the calls in a provider's response, or in one call, that JavaScript has recorded.
//!
//! This is the fast path of `vet` and `vetAll`. Each function takes a registry, a format, the kinds of
//! repair, and the recording's strings. It tokenizes a flat list with the [`Found`] of each call. The
//! answer is -1 if any call needs a closer look, and JavaScript then passes the whole as text.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};

use toolvet::json::{Host, Kind, Limits, Raw, Source, Value};
use toolvet::{Arguments as Sent, Call, Format, Registry};

use crate::State;
use crate::answer::{NOT_PLAIN, Outcome};
use crate::boundary::Arguments;
use crate::calls::vet_settings;
use crate::recording::{Reader, Rest};

/// A call's id, its name, and the index of the first string in its arguments. For an object, which has
/// been checked, the index of its first token and the tool's rank follow. For JSON text, which
/// JavaScript has yet to parse, two nulls do.
type Found<'a> = [Value<'a>; 5];

pub(crate) fn find_call(args: &Arguments<'_>, state: &mut State) -> Outcome {
    find(args, state, |format, call| Some(vec![Call::one(format, call).ok()?]))
}

pub(crate) fn find_calls(args: &Arguments<'_>, state: &mut State) -> Outcome {
    find(args, state, |format, response| Call::all_in(format, response).ok())
}

fn find(
    args: &Arguments<'_>,
    State { text, recording, tokenizer, .. }: &mut State,
    calls_in: fn(Format, Raw<'_>) -> Option<Vec<Call<'_>>>,
) -> Outcome {
    let (registry, (format, _)) = (args.registry(0)?, vet_settings(args, text)?);
    let envelope = Envelope::new(recording.source(args, 3));
    let root = envelope.next(&mut envelope.root.clone());
    let Some(calls) = root.and_then(|root| calls_in(format, root)) else { return NOT_PLAIN };
    let found: Option<Vec<_>> = calls.iter().map(|call| envelope.found(&registry, call)).collect();
    match found.filter(|_| !envelope.has_failed.get()) {
        Some(found) => tokenizer.write_list(args, found.into_iter().flatten()),
        None => NOT_PLAIN,
    }
}

/// A whole recording, which the core splits as far as it needs to.
struct Envelope<'a> {
    root: Reader<'a>,
    /// Where each value that the core has been given as a [`Raw::Held`] begins.
    held: RefCell<Vec<Rest<'a>>>,
    /// The recording's strings, as far as they have been fetched.
    strings: Vec<OnceCell<Box<[u8]>>>,
    /// The index after that of the last string which has been found to be a call's arguments.
    searched: Cell<usize>,
    /// Set if a part could not be read. What the core has made of the rest then does not count.
    has_failed: Cell<bool>,
}

impl<'a> Envelope<'a> {
    fn new(root: Reader<'a>) -> Self {
        let mut end = root.clone();
        end.skip_value();
        Self {
            root,
            held: Vec::with_capacity(16).into(),
            strings: vec![OnceCell::new(); end.string_index()],
            searched: Cell::new(0),
            has_failed: Cell::new(false),
        }
    }

    fn reader(&self, held: u32) -> Reader<'a> {
        let mut reader = self.root.clone();
        reader.rewind(&self.held.borrow()[held as usize]);
        reader
    }

    /// The value or the key at the cursor, which it moves past.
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
                    None => cell.set(reader.string().ok()?.to_cow().as_bytes().into()).ok()?,
                }
                Raw::String(cell.get()?)
            }
            kind => {
                if reader.skip_value() == 2 && kind == Kind::Array {
                    return Some(Raw::Json(b"[]"));
                }
                let mut held = self.held.borrow_mut();
                held.push(start);
                Raw::Held(self, held.len() as u32 - 1)
            }
        };
        Some(raw)
    }

    /// The index of the string that `text` is. Calls come in the order of their strings.
    fn index_of(&self, text: &[u8]) -> Option<usize> {
        let is_text =
            |cell: &OnceCell<Box<[u8]>>| cell.get().is_some_and(|own| std::ptr::eq(&**own, text));
        let start = self.searched.get();
        let index = start + self.strings[start..].iter().position(is_text)?;
        self.searched.set(index + 1);
        Some(index)
    }

    fn found<'c>(&self, registry: &Registry, call: &'c Call<'_>) -> Option<Found<'c>> {
        registry.check_envelope(call).ok()?;
        let name: Cow<'_, str> = match call.name(registry.separator()) {
            Cow::Borrowed(name) => str::from_utf8(name).ok()?.into(),
            Cow::Owned(name) => String::from_utf8(name).ok()?.into(),
        };
        let number = |index: usize| Value::from(index as i64);
        let (string, token, rank) = match call.arguments_as_sent() {
            // An empty string has no address of its own.
            Sent::Text([]) => return None,
            Sent::Text(text) => (self.index_of(text)?, Value::Null, Value::Null),
            Sent::Held(held) => {
                let reader = self.reader(held);
                let (string, token) = (reader.string_index(), reader.token_index());
                let tool = registry.check_value_as_written(name.as_bytes(), reader)?;
                (string, number(token), number(tool.rank()))
            }
        };
        Some([call.borrowed_id().clone(), Value::String(name), number(string), token, rank])
    }
}

impl Host for Envelope<'_> {
    fn parts(&self, value: u32, kind: Kind) -> Option<Vec<Raw<'_>>> {
        let mut reader = self.reader(value);
        (reader.kind() == Ok(kind)).then_some(())?;
        // Keys and values alike are read as an array's items.
        reader.array().ok()?;
        let mut parts = Vec::with_capacity(16);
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
