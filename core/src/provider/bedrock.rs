//! Amazon Bedrock's Converse API.

use super::definition::DefinitionSyntax;
use super::dialect::{Counts, Dialect};
use super::fields::Field;
use super::response::is_blank;
use super::stream::{Collector, index_in};
use super::{Api, CallSyntax, NameRules, Output, anthropic, id_as_string};
use crate::json::{Member, Raw, RawMembers, Value};

pub(super) const API: Api = Api {
    name: "bedrock",
    definitions: DefinitionSyntax {
        input_schema: &["inputSchema"],
        output_schema: &[],
        other_keys: Some(&["strict"]),
        finish: tool_spec,
    },
    dialect: Some(&ORDINARY),
    strict_dialect: Some(&STRICT),
    calls: CallSyntax {
        keys: &[("toolUse", Field::Wrapper), ("toolUseId", Field::Id)],
        ..CallSyntax::PLAIN
    },
    output,
    events: Some(event),
    // It has no `"status": "error"`, since only Nova and Claude models accept that key.
    reply: |refusal, id| {
        let text = Value::object([("text", refusal.to_string().into())]);
        let result = [("toolUseId", id_as_string(id)), ("content", Value::Array(vec![text]))];
        Value::object([("toolResult", Value::object(result))])
    },
};

pub(super) const NAMES: NameRules =
    NameRules { max_length: 64, punctuation: "_-", starts_like_identifier: false };

/// The rules are those of Claude models, which are the narrowest among Bedrock's.
pub(super) const ORDINARY: Dialect = Dialect { title: "Bedrock", ..anthropic::ORDINARY };

pub(super) const STRICT: Dialect = Dialect {
    title: "Bedrock's strict mode",
    tolerated: &["$schema", "$ref", "$defs", "definitions", "const", "minLength", "maxLength"],
    together: Counts { tools: 20, ..Counts::UNLIMITED },
    ..anthropic::STRICT
};

const WRAPPER: &str = "toolSpec";

/// What `{"toolSpec": ...}` holds, with its schema taken out of `{"json": ...}`.
pub(super) fn take_tool_spec<'a>(entry: &mut Value<'a>) -> Option<Value<'a>> {
    matches!(entry.get(WRAPPER)?, Value::Object(_)).then_some(())?;
    let mut spec = entry.remove(WRAPPER)?;
    if let Some(schema) = spec.get_mut("inputSchema")
        && let Some(json) = schema.remove("json")
    {
        *schema = json;
    }
    Some(spec)
}

fn tool_spec(mut members: Vec<Member<'_>>) -> Value<'_> {
    // The API rejects an empty description.
    members.retain(|(key, value)| key != "description" || value.as_str() != Some(""));
    let mut spec = Value::Object(members);
    if let Some(schema) = spec.get_mut("inputSchema") {
        *schema = Value::object([("json", std::mem::take(schema))]);
    }
    Value::object([(WRAPPER, spec)])
}

/// Reads a response, its `output`, or the message in that.
fn output<'a>(response: &RawMembers<'a>) -> Option<Output<'a>> {
    let output = response.get("output").and_then(Raw::members);
    let inner = output.as_ref().unwrap_or(response).get("message").and_then(Raw::members);
    let message = inner.as_ref().unwrap_or(response);
    message.says("role", &["assistant"]).then_some(())?;
    let items = message.get("content")?.items()?;
    // Blocks that have a `type` are Anthropic's.
    items
        .iter()
        .all(|block| block.members().is_none_or(|block| !block.has("type")))
        .then_some(())?;
    let reason = response.get("stopReason");
    Some(Output { items, is_cut_off: reason.is_some_and(is_cut_off) })
}

fn is_cut_off(reason: Raw<'_>) -> bool {
    !reason.is_any(&["tool_use", "end_turn", "stop_sequence"])
}

/// Reads an event as the SDKs give it: under one key, which is its type.
fn event(event: &RawMembers<'_>, stream: &mut Collector) -> Option<()> {
    let (kind, body) = event.iter().find_map(|(kind, body)| Some((kind, body.members()?)))?;
    let index = index_in(&body, "contentBlockIndex").unwrap_or(0);
    match &*kind {
        b"messageStart" => stream.begin(),
        b"contentBlockStart" => _ = stream.start(index, body.get("start")?),
        b"contentBlockDelta" => match body.get("delta")?.members()?.get("toolUse") {
            Some(call) => stream.append(index, call.members()?.get("input")?),
            None if is_blank(body.get("delta")?) => {}
            None => stream.note_output((index, 0)),
        },
        b"contentBlockStop" => stream.close(index),
        b"messageStop" => stream.stop(is_cut_off(body.get("stopReason")?)),
        _ => kind.ends_with(b"Exception").then_some(())?,
    }
    Some(())
}
