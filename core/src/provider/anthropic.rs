//! Anthropic's Messages API.

use super::definition::{DefinitionSyntax, bare};
use super::fields::Field;
use super::{Api, CallSyntax, NameRules, Output, id_as_string};
use crate::json::{RawMembers, Value};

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
        finish: bare,
    },
    calls: CallSyntax {
        keys: &[
            ("input", Field::Input),
            ("toolset_name", Field::Namespace),
            // Where the TypeScript SDK and LangChain keep the text that they have completed.
            ("__json_buf", Field::StreamedText),
            ("partial_json", Field::StreamedText),
        ],
        types: &["tool_use"],
        ..CallSyntax::PLAIN
    },
    output,
    reply: |refusal, id| {
        Value::object([
            ("type", "tool_result".into()),
            ("tool_use_id", id_as_string(id)),
            ("content", refusal.to_string().into()),
            ("is_error", true.into()),
        ])
    },
};

pub(super) const NAMES: NameRules = NameRules {
    spellings: &["anthropic"],
    rejected_by: Some("Anthropic"),
    max_length: 128,
    punctuation: "_-",
    starts_like_identifier: false,
};

fn output<'a>(message: &RawMembers<'a>) -> Option<Output<'a>> {
    (message.says("role", &["assistant"]) || message.has("stop_reason")).then_some(())?;
    let content = message.get("content")?;
    let items = content.items().or_else(|| content.string().map(|_| Vec::new()))?;
    // Blocks without a `type`, such as Bedrock's, are another API's, and may hold calls.
    items.iter().all(|block| block.members().is_none_or(|block| block.has("type"))).then_some(())?;
    // A stream that has broken off leaves the reason null.
    let is_cut_off = message
        .says("stop_reason", &["max_tokens", "model_context_window_exceeded", "refusal"])
        || message.has("stop_reason") && message.get("stop_reason").is_none();
    Some(Output { items, is_cut_off })
}
