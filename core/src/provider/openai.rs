//! OpenAI's Chat Completions and Responses APIs.

use super::definition::{DefinitionSyntax, typed};
use super::fields::Field;
use super::{Api, Call, CallSyntax, NameRules, Output, id_as_string};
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
    calls: CallSyntax {
        keys: &[(WRAPPER, Field::Wrapper)],
        types: &["function"],
        arguments_are_text: true,
        ..CallSyntax::PLAIN
    },
    output: chat_output,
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
        other_keys: Some(&["strict", "defer_loading"]),
        finish: not_strict_by_default,
    },
    calls: CallSyntax {
        keys: &[
            ("call_id", Field::CallId),
            ("namespace", Field::Namespace),
            ("status", Field::Status),
        ],
        types: &["function_call"],
        arguments_are_text: true,
        ..CallSyntax::PLAIN
    },
    output: |response| {
        let is_cut_off =
            response.get("status").is_some_and(|status| !status.is_any(&["completed"]));
        Some(Output { items: response.get("output")?.items()?, is_cut_off })
    },
    reply: |refusal, id| {
        Value::object([
            ("type", "function_call_output".into()),
            ("call_id", id_as_string(id)),
            ("output", refusal.to_string().into()),
        ])
    },
};

pub(super) const NAMES: NameRules = NameRules {
    spellings: &["openai", "openai_responses"],
    rejected_by: Some("OpenAI"),
    max_length: 64,
    punctuation: "_-",
    starts_like_identifier: false,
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
    let has_not_begun =
        |item: &Raw<'a>| Call::from_json(item.0).is_ok_and(|call| call.arguments().is_empty());
    let is_cut_off = match choice.get("finish_reason") {
        Some(reason) => reason.is_any(CUT_OFF),
        None => choice.has("finish_reason") && items.last().is_some_and(has_not_begun),
    };
    Some(Output { items, is_cut_off })
}
