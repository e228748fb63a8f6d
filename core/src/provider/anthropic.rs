//! Anthropic's Messages API.

use super::definition::{DefinitionSyntax, bare};
use super::dialect::{Counts, Dialect, Feature, Objects, Recursion};
use super::fields::Field;
use super::response::is_blank;
use super::stream::{Collector, index_in};
use super::{Api, CallSyntax, NameRules, Output, id_as_string, rename_callers};
use crate::json::{Raw, RawMembers, Value};

pub(super) const API: Api = Api {
    name: "anthropic",
    definitions: DefinitionSyntax {
        input_schema: &["input_schema"],
        output_schema: &[],
        other_keys: Some(&[
            "strict",
            "defer_loading",
            "cache_control",
            "input_examples",
            "allowed_callers",
            "eager_input_streaming",
        ]),
        finish: |mut members| {
            rename_callers(&mut members, |caller| {
                (caller == "programmatic").then_some(CODE_CALLER)
            });
            bare(members)
        },
    },
    dialect: Some(&ORDINARY),
    strict_dialect: Some(&STRICT),
    calls: CallSyntax {
        keys: &[
            ("input", Field::Input),
            ("toolset_name", Field::Namespace),
            // Where the TypeScript SDK and LangChain keep the text that they have completed.
            ("__json_buf", Field::StreamedText),
            ("partial_json", Field::StreamedText),
        ],
        types: &["tool_use"],
        repeated_key: Some("toolset_name"),
        ..CallSyntax::PLAIN
    },
    output,
    events: Some(event),
    reply: |refusal, id| {
        Value::object([
            ("type", "tool_result".into()),
            ("tool_use_id", id_as_string(id)),
            ("content", refusal.to_string().into()),
            ("is_error", true.into()),
        ])
    },
};

pub(super) const NAMES: NameRules =
    NameRules { max_length: 128, punctuation: "_-", starts_like_identifier: false };

pub(super) const ORDINARY: Dialect = Dialect {
    title: "Anthropic",
    keys: Some(&NameRules::of_keys("_.-", false)),
    takes_root_combinators: false,
    takes_old_drafts: false,
    ..Dialect::ANY
};

pub(super) const STRICT: Dialect = Dialect {
    title: "Anthropic's strict mode",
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
        "default",
        "pattern",
        "format",
        "minItems",
    ]),
    tolerated: &["$schema", "$ref", "$defs", "definitions", "const"],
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
        "uri",
    ]),
    bad_in_patterns: &[
        Feature::BeyondPython,
        Feature::Lookaround,
        Feature::Backreference,
        Feature::WordBoundary,
        Feature::LargeCount,
    ],
    objects: Objects::Closed,
    needs_contents: true,
    beside_reference: Some(&["description"]),
    recursion: Recursion::None,
    is_strict: true,
    largest_min_items: 1,
    together: Counts { tools: 20, optional_keys: 24, unions: 16, ..Counts::UNLIMITED },
    ..ORDINARY
};

/// The values of `stop_reason` that mean an early stop.
const CUT_OFF: &[&str] =
    &["max_tokens", "model_context_window_exceeded", "refusal", "schema_enforcement_failed"];

/// The first version of the caller that stands for code which the model writes.
const CODE_CALLER: &str = "code_execution_20250825";

fn output<'a>(message: &RawMembers<'a>) -> Option<Output<'a>> {
    (message.says("role", &["assistant"]) || message.has("stop_reason")).then_some(())?;
    let content = message.get("content")?;
    let items = content.items().or_else(|| content.string().map(|_| Vec::new()))?;
    // Blocks without a `type`, such as Bedrock's, are another API's, and may hold calls.
    items.iter().all(|block| block.members().is_none_or(|block| block.has("type"))).then_some(())?;
    // A stream that has broken off leaves the reason null.
    let is_cut_off = message.says("stop_reason", CUT_OFF)
        || message.has("stop_reason") && message.get("stop_reason").is_none();
    Some(Output { items, is_cut_off })
}

fn event(event: &RawMembers<'_>, stream: &mut Collector) -> Option<()> {
    let index = index_in(event, "index").unwrap_or(0);
    let inner = |key| event.get(key).and_then(Raw::members);
    let stop = |message: &RawMembers<'_>, stream: &mut Collector| {
        message.get("stop_reason").inspect(|reason| stream.stop(reason.is_any(CUT_OFF)));
    };
    match &*event.get("type")?.string()? {
        // A call from the model's own code comes whole, in this event.
        b"message_start" => {
            stream.begin();
            let message = inner("message")?;
            stream.restate_all(&message.get("content").and_then(Raw::items).unwrap_or_default());
            stop(&message, stream);
        }
        b"content_block_start" => _ = stream.start(index, event.get("content_block")?),
        b"content_block_delta" => match inner("delta")?.get("partial_json") {
            Some(piece) => stream.append(index, piece),
            None if is_blank(event.get("delta")?) => {}
            None => stream.note_output((index, 0)),
        },
        b"content_block_stop" => stream.close(index),
        b"message_delta" => stop(&inner("delta")?, stream),
        b"message_stop" | b"ping" => {}
        _ => return None,
    }
    Some(())
}
