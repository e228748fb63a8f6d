//! Finds the calls in one record of a log. The core reads each provider's responses and calls; this
//! file knows only what logs put around them.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use toolvet::json::{Limits, Value};
use toolvet::{Call, Format};

/// The keys under which a request or a transcript lists the turns of a conversation.
const TRANSCRIPTS: [&str; 4] = ["messages", "contents", "input", "history"];
/// The keys under which loggers and batch jobs keep a request, a response or a message.
const ENVELOPES: [&str; 7] = ["request", "response", "result", "body", "message", "data", "kwargs"];
/// How deep lists, transcripts and envelopes may nest. Each level reads its text again.
const MAX_DEPTH: usize = 8;

type Members<'j> = BTreeMap<String, &'j RawValue>;

/// What a record holds.
pub(super) enum Found<'c> {
    /// The record is this call.
    Alone(&'c Call<'c>),
    /// This call is one of those in the record.
    Inside(&'c Call<'c>),
    /// The record, or an item in it, cannot be read, for this reason.
    Unreadable(String),
}

pub(super) struct CallFinder {
    /// The formats of responses. The last one that fitted comes first, since a log keeps to one.
    formats: Vec<Format>,
}

impl CallFinder {
    pub(super) fn new() -> Self {
        // MCP has no responses with calls, and would take anything for a malformed request.
        Self { formats: Format::ALL.iter().copied().filter(|&one| one != Format::Mcp).collect() }
    }

    /// Reports each call in a record. `is_item` says that the record is an item of an array.
    pub(super) fn find(&mut self, record: &[u8], is_item: bool, report: &mut dyn FnMut(Found<'_>)) {
        self.read(record, is_item, 0, report);
    }

    fn read(
        &mut self,
        json: &[u8],
        is_item: bool,
        depth: usize,
        report: &mut dyn FnMut(Found<'_>),
    ) {
        let call = Call::from_json(json);
        // A transcript that has a `name` passes for a call with no arguments, or with a list as such.
        let is_call = |call: &Call<'_>| {
            !matches!(call.arguments(), [] | [b'[', ..])
                || members(json).is_none_or(|members| transcripts(&members).next().is_none())
        };
        match &call {
            Ok(call) if is_call(call) => {
                report(if depth == 0 { Found::Alone(call) } else { Found::Inside(call) })
            }
            _ if depth >= MAX_DEPTH => report(Found::Unreadable(format!(
                "Lists and transcripts nest past the limit of {MAX_DEPTH} levels."
            ))),
            _ if is_item && let Some(items) = items(json) => self.list(&items, depth, report),
            Ok(_) => _ = self.container(json, depth, report),
            Err(_) if self.container(json, depth, report) || holds_no_call(json, is_item) => {}
            Err(why) => {
                report(Found::Unreadable(syntax_error(json).unwrap_or(why.message().into())))
            }
        }
    }

    fn list(&mut self, items: &[&RawValue], depth: usize, report: &mut dyn FnMut(Found<'_>)) {
        // Some APIs take a bare string for the user's turn.
        for item in items.iter().filter(|item| !item.get().starts_with('"')) {
            self.read(item.get().as_bytes(), true, depth + 1, report);
        }
    }

    /// Reads a message, a response, a transcript, or an envelope around some of those. Returns false
    /// if `json` is none of these.
    fn container(&mut self, json: &[u8], depth: usize, report: &mut dyn FnMut(Found<'_>)) -> bool {
        let Some(members) = members(json) else {
            // The core can still read a response that has invalid UTF-8 somewhere.
            return self.response(json, report).is_some();
        };
        if string(&members, "role").is_some_and(|role| !matches!(&*role, "assistant" | "model")) {
            return true;
        }
        let mut is_known = false;
        for turns in transcripts(&members) {
            self.list(&turns, depth, report);
            is_known = true;
        }
        let calls = self.response(json, report);
        let envelopes = ENVELOPES.iter().filter_map(|key| members.get(*key));
        for inner in envelopes.filter(|_| calls.unwrap_or(0) == 0 && depth < MAX_DEPTH) {
            is_known |= self.container(inner.get().as_bytes(), depth + 1, report);
        }
        is_known || calls.is_some()
    }

    /// Reports the calls in a response or an assistant's message, and returns how many there are.
    fn response(&mut self, json: &[u8], report: &mut dyn FnMut(Found<'_>)) -> Option<usize> {
        json.starts_with(b"{").then_some(())?;
        let mut readings =
            self.formats.iter().map(|&format| Call::all_in(format, json)).enumerate();
        let (index, calls) = readings.find_map(|(index, calls)| Some((index, calls.ok()?)))?;
        self.formats.swap(0, index);
        calls.iter().for_each(|call| report(Found::Inside(call)));
        Some(calls.len())
    }
}

/// Whether `json` is one of the things that stand among calls, such as a text or a tool's result.
/// A line that has some other `type` may be a call in a form that is not known, so it is reported.
fn holds_no_call(json: &[u8], is_item: bool) -> bool {
    let Some(members) = members(json) else { return false };
    let is_meant_as_call = || {
        Call::all_in(Format::Openai, &[b"[", json, b"]"].concat()).is_ok_and(|all| !all.is_empty())
    };
    match string(&members, "type").as_deref() {
        Some("message" | "text" | "reasoning" | "thinking" | "thought" | "user_input") => true,
        Some(kind) if kind.ends_with("_output") || kind.ends_with("_result") => true,
        Some(_) => is_item && !is_meant_as_call(),
        None => is_item && members.contains_key("text") && !is_meant_as_call(),
    }
}

/// Why `json` is not JSON, if it is not. The message has no line where that could only be the first.
fn syntax_error(json: &[u8]) -> Option<String> {
    let error = Value::parse(json, Limits::NONE).err()?;
    let is_one_line = memchr::memchr2(b'\n', b'\r', json).is_none();
    Some(if is_one_line { error.in_one_line() } else { error }.message())
}

fn members(json: &[u8]) -> Option<Members<'_>> {
    serde_json::from_slice(json).ok()
}

fn items(json: &[u8]) -> Option<Vec<&RawValue>> {
    serde_json::from_slice(json).ok()
}

fn string(members: &Members<'_>, key: &str) -> Option<String> {
    serde_json::from_str(members.get(key)?.get()).ok()
}

/// The lists of turns in an object.
fn transcripts<'j>(members: &Members<'j>) -> impl Iterator<Item = Vec<&'j RawValue>> {
    // A call's own `input` may be a list too, but a call has a name and no model.
    let may_be_call = members.contains_key("name") && !members.contains_key("model");
    let keys = TRANSCRIPTS.iter().filter(move |&&key| key != "input" || !may_be_call);
    keys.filter_map(|key| items(members.get(*key)?.get().as_bytes()))
}
