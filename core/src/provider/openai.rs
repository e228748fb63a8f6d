//! OpenAI's Chat Completions and Responses APIs.

use super::definition::{DefinitionSyntax, typed};
use super::dialect::{Counts, Dialect, Feature, Objects};
use super::fields::{Field, id_in};
use super::stream::{Collector, Draft, first_alternative, index_in, text_of};
use super::{
    Api, Arguments, Call, CallSyntax, Format, NameRules, Output, id_as_string, rename_callers,
};
use crate::json::{Member, Raw, RawMembers, Value};

pub(super) const CHAT: Api = Api {
    name: "openai",
    definitions: DefinitionSyntax {
        input_schema: &["parameters"],
        output_schema: &[],
        other_keys: Some(&["strict"]),
        finish: |members| {
            Value::object([("type", "function".into()), (WRAPPER, Value::Object(members))])
        },
    },
    dialect: Some(&ORDINARY),
    strict_dialect: Some(&STRICT),
    calls: CallSyntax {
        keys: &[(WRAPPER, Field::Wrapper)],
        types: &["function"],
        arguments_are_text: true,
        ..CallSyntax::PLAIN
    },
    output: chat_output,
    events: Some(chat_event),
    reply: |refusal, id| {
        Value::object([
            ("role", "tool".into()),
            ("tool_call_id", id_as_string(id)),
            ("content", refusal.to_string().into()),
        ])
    },
};

pub(super) const RESPONSES: Api = Api {
    name: "openai_responses",
    definitions: DefinitionSyntax {
        input_schema: &["parameters"],
        output_schema: &["output_schema"],
        other_keys: Some(&["strict", "defer_loading", "allowed_callers", "async"]),
        finish: |mut members| {
            rename_callers(&mut members, |caller| {
                caller.starts_with("code_execution").then_some("programmatic")
            });
            not_strict_by_default(members)
        },
    },
    dialect: Some(&ORDINARY),
    strict_dialect: Some(&STRICT),
    calls: CallSyntax {
        keys: &[
            ("call_id", Field::CallId),
            ("namespace", Field::Namespace),
            ("status", Field::Status),
        ],
        types: &["function_call"],
        repeated_key: Some("caller"),
        arguments_are_text: true,
        ..CallSyntax::PLAIN
    },
    output: |response| {
        let is_cut_off =
            response.get("status").is_some_and(|status| !status.is_any(&["completed"]));
        Some(Output { items: response.get("output")?.items()?, is_cut_off })
    },
    events: Some(responses_event),
    reply: |refusal, id| {
        Value::object([
            ("type", "function_call_output".into()),
            ("call_id", id_as_string(id)),
            ("output", refusal.to_string().into()),
        ])
    },
};

pub(super) const NAMES: NameRules =
    NameRules { max_length: 64, punctuation: "_-", starts_like_identifier: false };

pub(super) const ORDINARY: Dialect = Dialect {
    title: "OpenAI",
    bad_in_patterns: &[Feature::BeyondPython],
    needs_contents: true,
    takes_root_combinators: false,
    takes_old_drafts: false,
    // The limit is that of Chat Completions. Responses states none.
    most_tools: 128,
    ..Dialect::ANY
};

pub(super) const STRICT: Dialect = Dialect {
    title: "OpenAI's strict mode",
    keywords: Some(&[
        "type",
        "description",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "enum",
        "anyOf",
        "title",
        "$ref",
        "$defs",
        "pattern",
        "format",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minItems",
        "maxItems",
    ]),
    tolerated: &[
        "$schema",
        "definitions",
        "const",
        "default",
        "examples",
        "minLength",
        "maxLength",
    ],
    formats: Some(&[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
    ]),
    bad_in_patterns: &[Feature::BeyondPython, Feature::Lookaround, Feature::Backreference],
    objects: Objects::AllRequired,
    beside_reference: Some(&[]),
    is_strict: true,
    deepest: 10,
    longest_large_enum: 15_000,
    each: Counts { properties: 5000, enum_values: 1000, characters: 120_000, ..Counts::UNLIMITED },
    ..ORDINARY
};

/// The values of `finish_reason` that mean an early stop, at OpenAI and at the servers that copy it.
const CUT_OFF: &[&str] = &[
    "length",
    "content_filter",
    "max_tokens",
    "model_length",
    "insufficient_system_resource",
    "abort",
    "error",
];

/// The key under which Chat Completions keeps the rest of a definition, or of a call.
pub(super) const WRAPPER: &str = "function";

/// Left out, `strict` defaults to true, and the API then refuses most schemas.
fn not_strict_by_default(mut members: Vec<Member<'_>>) -> Value<'_> {
    if members.iter().all(|(key, _)| key != "strict") {
        members.push(("strict".into(), false.into()));
    }
    typed(members)
}

/// Reads a completion, one of its choices, or the message in one.
fn chat_output<'a>(response: &RawMembers<'a>) -> Option<Output<'a>> {
    // Several choices are alternatives, of which only one can continue the conversation.
    let first = match response.get("choices") {
        Some(choices) => match choices.items()?.first() {
            Some(choice) => Some(choice.members()?),
            None => return Some(Output::default()),
        },
        None => None,
    };
    let choice = first.as_ref().unwrap_or(response);
    let inner = choice.get("message").and_then(|message| message.members());
    let message = inner.as_ref().unwrap_or(choice);
    (inner.is_some() || message.says("role", &["assistant"]) || message.has("tool_calls"))
        .then_some(())?;
    let mut items = message.get("tool_calls").map_or(Some(Vec::new()), Raw::items)?;
    if items.is_empty() {
        items.extend(message.get("function_call"));
    }
    // A stream that has broken off leaves the reason null, but so do some servers for a whole
    // response. The text of the arguments shows which it is, unless it had not yet begun.
    let has_not_begun = |item: &Raw<'a>| {
        Call::read(Format::Openai, *item).is_ok_and(|call| {
            !call.is_nameless && matches!(call.arguments_as_sent(), Arguments::Text([]))
        })
    };
    let is_cut_off = match choice.get("finish_reason") {
        Some(reason) => reason.is_any(CUT_OFF),
        None => choice.has("finish_reason") && items.last().is_some_and(has_not_begun),
    };
    Some(Output { items, is_cut_off })
}

/// Reads a chunk, or the event in which the SDK's stream helper wraps one.
fn chat_event(event: &RawMembers<'_>, stream: &mut Collector) -> Option<()> {
    let wrapped = event.get("chunk").and_then(Raw::members);
    let chunk = wrapped.as_ref().unwrap_or(event);
    if let Some(choice) = chunk.get("choices").and_then(first_alternative) {
        // Some servers answer a request for a stream with one whole completion.
        let delta = choice.get("delta").or_else(|| choice.get("message"));
        if let Some(delta) = delta.and_then(Raw::members) {
            let pieces = delta.get("tool_calls").and_then(Raw::items).unwrap_or_default();
            let legacy = delta.get("function_call").filter(|_| pieces.is_empty());
            for piece in pieces.into_iter().chain(legacy).filter_map(Raw::members) {
                read_piece(&piece, stream);
            }
        }
        let reason = choice.get("finish_reason").filter(|reason| !reason.is_any(&[""]));
        reason.inspect(|reason| stream.stop(reason.is_any(CUT_OFF)));
    }
    chunk.has("choices").then_some(())
}

/// Reads a piece of a call. OpenAI gives each call its own index, but servers that copy its API
/// leave the index out or give all calls the same. Then a name with a new id begins a new call.
fn read_piece(piece: &RawMembers<'_>, stream: &mut Collector) {
    let wrapped = piece.get(WRAPPER).and_then(Raw::members);
    let function = wrapped.as_ref().unwrap_or(piece);
    let (name, arguments) = (text_of(function.get("name")), text_of(function.get("arguments")));
    let id = piece.get("id").filter(|id| !id.is_empty_string()).and_then(id_in);
    let (index, id) = (index_in(piece, "index"), id.as_ref());
    let latest = match index {
        Some(index) => stream.find(index),
        None => stream.find_call(|_| true),
    };
    let same_id = |index| {
        stream
            .find_call(|draft| draft.has_id(id))
            .filter(|(own, _)| Some(*own) == index || index.is_none())
    };
    let begins_another = |draft: &Draft| match id {
        _ if name.is_empty() || draft.call.lacks_name() => false,
        Some(_) => draft.call.id.is_some(),
        None => index.is_none() && draft.has_begun(),
    };
    let known = id.and_then(|_| same_id(index)).or_else(|| {
        latest.filter(|&at| stream.draft(at).is_none_or(|draft| !begins_another(draft)))
    });
    let position = known.unwrap_or_else(|| {
        let is_call = piece.get("type").is_none_or(|kind| kind.is_any(&["function", ""]));
        stream.add(index.unwrap_or(stream.next_index()), is_call)
    });
    stream.edit(position, |draft| {
        draft.append_name(id, &name, arguments.is_empty());
        draft.append(&arguments);
    });
}

fn responses_event(event: &RawMembers<'_>, stream: &mut Collector) -> Option<()> {
    let index = index_in(event, "output_index").unwrap_or(0);
    match event.get("type")?.string()?.strip_prefix(b"response.")? {
        b"created" => stream.begin(),
        b"output_item.added" => _ = stream.start(index, event.get("item")?),
        b"function_call_arguments.delta" => stream.append(index, event.get("delta")?),
        b"function_call_arguments.done" => {
            let arguments = text_of(event.get("arguments"));
            stream.edit(stream.find(index)?, |draft| draft.restate_arguments(&arguments));
        }
        b"output_item.done" => stream.restate(index, event.get("item")?),
        ending @ (b"completed" | b"incomplete" | b"failed") => {
            let response = event.get("response").and_then(Raw::members);
            let output = response.as_ref().and_then(RESPONSES.output).unwrap_or_default();
            stream.restate_all(&output.items);
            stream.stop(output.is_cut_off || ending != b"completed");
        }
        _ => {}
    }
    Some(())
}
