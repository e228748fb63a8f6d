//! Gemini's `generateContent` and Interactions APIs. The Python SDK spells each key in snake case.

use super::definition::{DefinitionSyntax, bare, typed};
use super::dialect::{Counts, Dialect, Objects, Recursion};
use super::fields::Field;
use super::response::is_blank;
use super::stream::{Collector, Draft, either, first_alternative, index_in, will_continue};
use super::{Api, CallSyntax, NameRules, Output, id_as_string, is_missing};
use crate::json::{Raw, RawMembers, Value};
use crate::refusal::Refusal;

pub(super) const GENERATE_CONTENT: Api = Api {
    name: "gemini",
    definitions: DefinitionSyntax {
        input_schema: &["parametersJsonSchema", "parameters_json_schema", OPENAPI_INPUT],
        output_schema: &["responseJsonSchema", "response_json_schema"],
        other_keys: Some(&["behavior"]),
        finish: bare,
    },
    dialect: Some(&ORDINARY),
    strict_dialect: None,
    calls: CallSyntax {
        keys: &[
            ("functionCall", Field::Wrapper),
            ("function_call", Field::Wrapper),
            ("args", Field::Input),
            ("willContinue", Field::Unfinished),
            ("will_continue", Field::Unfinished),
            ("partialArgs", Field::Unfinished),
            ("partial_args", Field::Unfinished),
        ],
        ..CallSyntax::PLAIN
    },
    output: content_output,
    events: Some(content_event),
    reply: |refusal, id| {
        let id = (!is_missing(&id)).then(|| ("id", id_as_string(id)));
        let response = Value::object([("error", refusal.to_string().into())]);
        Value::object(id.into_iter().chain([name_of(refusal), ("response", response)]))
    },
};

pub(super) const INTERACTIONS: Api = Api {
    name: "gemini_interactions",
    definitions: DefinitionSyntax {
        input_schema: &["parameters"],
        output_schema: &[],
        other_keys: Some(&[]),
        finish: typed,
    },
    dialect: Some(&ORDINARY),
    strict_dialect: None,
    calls: CallSyntax { types: &["function_call"], ..CallSyntax::PLAIN },
    output: interaction_output,
    events: Some(interaction_event),
    reply: |refusal, id| {
        Value::object([
            ("type", "function_result".into()),
            ("call_id", id_as_string(id)),
            name_of(refusal),
            ("result", refusal.to_string().into()),
            ("is_error", true.into()),
        ])
    },
};

pub(super) const NAMES: NameRules =
    NameRules { max_length: 128, punctuation: "_-.:", starts_like_identifier: true };

pub(super) const ORDINARY: Dialect = Dialect {
    title: "Gemini",
    beside_reference: Some(&["description", "default"]),
    recursion: Recursion::Optional,
    // Requests fail at a sum of about 960.
    each: Counts { max_items: 900, ..Counts::UNLIMITED },
    most_tools: 512,
    ..Dialect::ANY
};

pub(super) const OPENAPI: Dialect = Dialect {
    title: "Gemini's `parameters`",
    keywords: Some(&[
        "type",
        "description",
        "properties",
        "required",
        "items",
        "enum",
        "anyOf",
        "title",
        "default",
        "nullable",
        "pattern",
        "format",
        "minimum",
        "maximum",
        "minItems",
        "maxItems",
        "minLength",
        "maxLength",
        "minProperties",
        "maxProperties",
        "example",
        "propertyOrdering",
    ]),
    formats: Some(&["date-time", "int32", "int64", "float", "double"]),
    keys: Some(&NameRules::of_keys("_", true)),
    objects: Objects::Listed,
    needs_contents: true,
    takes_root_combinators: false,
    takes_old_drafts: false,
    recursion: Recursion::None,
    is_openapi: true,
    ..ORDINARY
};

/// The keys of the schemas that are in Gemini's own dialect, which derives from OpenAPI.
pub(super) const OPENAPI_INPUT: &str = "parameters";
pub(super) const OPENAPI_OUTPUT: &str = "response";

/// The values of an interaction's `status` that say that the model has finished.
const FINISHED: &[&str] = &["completed", "requires_action"];

fn name_of(refusal: &Refusal) -> (&str, Value<'_>) {
    ("name", refusal.tool().unwrap_or("unknown").into())
}

/// Reads a response, one of its candidates, or the content of one.
fn content_output<'a>(response: &RawMembers<'a>) -> Option<Output<'a>> {
    // Several candidates are alternatives, of which only one can continue the conversation.
    let candidates = response.get("candidates").map_or(Some(Vec::new()), Raw::items)?;
    let first = candidates.first().and_then(|candidate| candidate.members());
    let candidate = first.as_ref().unwrap_or(response);
    let reason = finish_reason(candidate);
    let inner = candidate.get("content").and_then(Raw::members);
    let content = inner.as_ref().unwrap_or(candidate);
    (is_response(response) || reason.is_some() || content.has("parts")).then_some(())?;
    Some(Output {
        items: content.get("parts").map_or(Some(Vec::new()), Raw::items)?,
        is_cut_off: reason.is_some_and(|reason| !reason.is_any(&["STOP"])),
    })
}

fn is_response(response: &RawMembers<'_>) -> bool {
    ["candidates", "promptFeedback", "prompt_feedback"].iter().any(|key| response.has(key))
}

fn finish_reason<'a>(candidate: &RawMembers<'a>) -> Option<Raw<'a>> {
    let reason = either(candidate, "finishReason", "finish_reason");
    reason.filter(|reason| !reason.is_any(&["FINISH_REASON_UNSPECIFIED"]))
}

/// Reads one chunk, which is written as a response is.
fn content_event(chunk: &RawMembers<'_>, stream: &mut Collector) -> Option<()> {
    if let Some(candidate) = chunk.get("candidates").and_then(first_alternative) {
        let parts = candidate.get("content").and_then(|content| content.members()?.get("parts"));
        parts.and_then(Raw::items).into_iter().flatten().for_each(|part| read_part(part, stream));
        finish_reason(&candidate).inspect(|reason| stream.stop(!reason.is_any(&["STOP"])));
    }
    is_response(chunk).then_some(())
}

/// Reads a part of a chunk: a whole call, a piece of one, or something else.
fn read_part(part: Raw<'_>, stream: &mut Collector) {
    let call =
        part.members().and_then(|part| either(&part, "functionCall", "function_call")?.members());
    let Some(call) = call else {
        if !is_blank(part) {
            stream.note_output((stream.next_index(), 0));
        }
        return;
    };
    let will_continue = will_continue(&call);
    let values =
        either(&call, "partialArgs", "partial_args").and_then(Raw::items).unwrap_or_default();
    let (id, name) = (call.get("id").and_then(Raw::value), call.get("name").and_then(Raw::string));
    let is_continued = |draft: &Draft| {
        let name = name.as_ref().filter(|name| !name.is_empty());
        draft.awaits_partial_args()
            && (id.is_none() || draft.call.id.is_none() || draft.has_id(id.as_ref()))
            && name.is_none_or(|name| *name == draft.call.name)
    };
    let position = match stream.find_call(is_continued) {
        Some(position) => position,
        None if values.is_empty() && !will_continue => {
            return stream.restate(stream.next_index(), part);
        }
        None => stream.start(stream.next_index(), part),
    };
    stream.edit(position, |draft| {
        draft.append_values(&values, will_continue);
        match call.get("args").map(Raw::json).filter(|arguments| **arguments != *b"{}") {
            Some(arguments) if !will_continue => draft.restate_arguments(&arguments),
            None if !will_continue => draft.close(),
            _ => {}
        }
    });
}

fn interaction_output<'a>(interaction: &RawMembers<'a>) -> Option<Output<'a>> {
    let steps = interaction.get("steps").or_else(|| interaction.get("outputs"));
    let mut items = match steps {
        Some(steps) => steps.items()?,
        None => interaction.has("steps").then(Vec::new)?,
    };
    // An interaction that is fetched again has its history too. Calls before the last input have run.
    let is_input = |step: &Raw<'_>| {
        step.members().is_some_and(|step| step.says("type", &["function_result", "user_input"]))
    };
    items.drain(..items.iter().rposition(is_input).unwrap_or(0));
    let status = interaction.get("status");
    let is_cut_off = status.is_some_and(|status| !status.is_any(FINISHED));
    Some(Output { items, is_cut_off })
}

fn interaction_event(event: &RawMembers<'_>, stream: &mut Collector) -> Option<()> {
    let index = index_in(event, "index").unwrap_or(0);
    let inner = |key| event.get(key).and_then(Raw::members);
    let stop = |status: Raw<'_>, stream: &mut Collector| {
        if !status.is_any(&["in_progress", "queued"]) {
            stream.stop(!status.is_any(FINISHED));
        }
    };
    match &*event.get("event_type")?.string()? {
        b"interaction.created" => stream.begin(),
        b"step.start" => _ = stream.start(index, event.get("step")?),
        b"step.delta" => match inner("delta")? {
            delta if delta.says("type", &["arguments_delta"]) => {
                stream.append(index, delta.get("arguments")?)
            }
            _ if is_blank(event.get("delta")?) => {}
            _ => stream.note_output((index, 0)),
        },
        b"step.stop" => stream.close(index),
        b"interaction.status_update" => stop(event.get("status")?, stream),
        b"interaction.completed" => {
            let interaction = inner("interaction")?;
            stream.restate_all(&interaction_output(&interaction).unwrap_or_default().items);
            stop(interaction.get("status")?, stream);
        }
        _ => {}
    }
    Some(())
}
